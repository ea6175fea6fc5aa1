"""One instruction to be judged, and the module that a batch of them is judged in."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from asmgen.core.targets import Target, Version
from asmgen.spec import Shape

_BRACKETS = {"vector": "{}", "address": "[]", "group": "()"}
_SIGNS = {"negation": "!", "minus": "-"}
_NAMES = {
    "sink": "_",
    "label": "$top",
    "function": "callee",
    "prototype": "$prototype",
    "branch targets": "$branches",
    "call targets": "$callees",
}
_SPECIALS = {"u32": "%tid.x", "u64": "%clock64", "pred": "%is_explicit_cluster", "b32": "%envreg0"}

_PREAMBLE = """\
.version {version}
.target {target}{mode}
.address_size 64
.global .align 128 .b8 a_global[1024];
.shared .align 1024 .b8 a_shared[4096];
.const .align 128 .b8 a_const[1024];
.global .texref a_texref;
.global .surfref a_surfref;
{sampler}
.func callee() {{ ret; }}
.entry sweep(.param .align 128 .b8 a_param[128], .param .u32 selector) {{
.local .align 128 .b8 a_local[128];
.reg .u32 %selector; .reg .pred %skip;
ld.param.u32 %selector, [selector]; setp.eq.u32 %skip, %selector, 0;
$top: {lists}
"""
_LISTS = {
    "$prototype": "$prototype: .callprototype _ ();",
    "$branches": "$branches: .branchtargets $top;",
    "$callees": "$callees: .calltargets callee;",
}

FIRST_LINE = _PREAMBLE.count("\n") + 1
"""The line of the first case in a module. Each takes one."""


@dataclass(frozen=True, slots=True)
class Case:
    """An instruction, and the header that it is under. `change` says how it differs from a drawn one.

    `is_independent` asks for the texture mode in which samplers stand apart from textures.
    """

    opcode: str
    operands: tuple[Shape, ...]
    target: Target
    version: Version
    is_independent: bool = False
    change: str = field(default="none", compare=False)

    def __str__(self) -> str:
        numbers = itertools.count()
        return f"{self.opcode} {', '.join(_spell(shape, numbers) for shape in self.operands)}".rstrip()

    @property
    def needs_sampler(self) -> bool:
        """Whether its module is in independent texture mode, as it must be to declare a sampler."""
        return self.is_independent or "a_samplerref" in str(self)


def module_text(cases: Sequence[Case]) -> str:
    """A kernel with each of `cases`, which share their target, version and texture mode."""
    first = cases[0]
    lines = "".join(map(_line, cases))
    preamble = _PREAMBLE.format(
        version=first.version,
        target=first.target,
        mode=", texmode_independent" if first.needs_sampler else "",
        sampler=".global .samplerref a_samplerref;" if first.needs_sampler else "",
        lists=" ".join(text for name, text in _LISTS.items() if name in lines),
    )
    return f"{preamble}{lines}ret;\n}}\n"


def _line(case: Case) -> str:
    text = str(case)
    counts = {type: int(number) + 1 for type, number in re.findall(r"%(\w+)_(\d+)\b", text)}
    registers = "".join(f".reg .{type} %{type}_<{count}>; " for type, count in counts.items())
    # With a way around each case, one that never returns does not make dead code of the rest.
    return f"{{ {registers}@%skip bra $next; {text}; $next: }}\n"


def _spell(shape: Shape, numbers: Iterator[int]) -> str:
    parts = [_spell(item, numbers) for item in shape.items]
    match shape.sort:
        case "register":
            return f"%{shape.detail}_{next(numbers)}"
        case "special register":
            return _SPECIALS[shape.detail.name]
        case "integer" | "float":
            return str(shape.detail)
        case "literal":
            return "0f3FC00000" if shape.detail.bits == 32 else "1.5"
        case "variable":
            return f"a_{shape.detail}"
        case "offset":
            return f"{parts[0]}+128"
        case "element":
            return f"{parts[0]}[0]"
        case "selection":
            return f"{parts[0]}.{shape.detail}"
        case "pair":
            return "|".join(parts)
        case sort if sort in _SIGNS:
            return _SIGNS[sort] + parts[0]
        case sort if sort in _BRACKETS:
            return _BRACKETS[sort][0] + ", ".join(parts) + _BRACKETS[sort][1]
    return _NAMES[shape.sort]
