"""Opcode patterns, such as `ld.global` and `v_mfma_*`.

A pattern is words with dots between them, and each may use the wildcards of file names. The first
must match the operation. Each of the others must match one of its modifiers, wherever that stands,
and `shared` also matches `shared::cta`.
"""

import functools
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from asmgen.core.errors import UsageError
from asmgen.ir.statements import Instruction, Statement


def select(statements: Iterable[Statement], patterns: Sequence[str]) -> list[Instruction]:
    """The instructions among `statements` that match any of `patterns`, or all if there are none."""
    instructions = [s for s in statements if isinstance(s, Instruction)]
    for pattern in patterns:
        if not isinstance(pattern, str) or "" in pattern.split(".") or pattern.split() != [pattern]:
            raise UsageError(f"an opcode pattern looks like 'ld.global' or '*.f64', not {pattern!r}")

    @functools.cache
    def is_wanted(opcode: str) -> bool:
        return any(_matches(opcode, pattern) for pattern in patterns)

    return [i for i in instructions if is_wanted(i.opcode)] if patterns else instructions


def _matches(opcode: str, pattern: str) -> bool:
    operation, *modifiers = opcode.split(".")
    first, *others = pattern.split(".")
    return fnmatchcase(operation, first) and all(
        any(fnmatchcase(modifier, word) or fnmatchcase(modifier, f"{word}::*") for modifier in modifiers)
        for word in others
    )
