"""Modules, and the functions in them."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from asmgen.core.targets import Target, as_target
from asmgen.ir.dialect import Binary, Dialect
from asmgen.ir.signature import Signature
from asmgen.ir.statements import Instruction, Statement

MAX_FILE_SIZE = 256 << 20


@dataclass(frozen=True, eq=False, repr=False)
class Function:
    """A view of one kernel or function: the module's statements from `start` up to `stop`."""

    module: Module
    name: str
    is_kernel: bool
    start: int
    stop: int

    @property
    def statements(self) -> tuple[Statement, ...]:
        return self.module.statements[self.start : self.stop]

    def instructions(self) -> list[Instruction]:
        return [s for s in self.statements if isinstance(s, Instruction)]

    def __repr__(self) -> str:
        return f"<Function {self.name}>"


@dataclass(frozen=True, eq=False, repr=False)
class Module:
    """One file's worth of assembly. `str(module)` is its text.

    `known_signatures` holds what a builder knew of its kernels that the text can't say,
    such as the type behind a pointer.
    """

    statements: tuple[Statement, ...]
    dialect: Dialect
    known_signatures: Mapping[str, Signature] = field(default_factory=dict)

    def __str__(self) -> str:
        return "".join([statement.text for statement in self.statements])

    def __repr__(self) -> str:
        return f"<Module {self.dialect.name}: {', '.join(self.functions) or 'no functions'}>"

    @functools.cached_property
    def target(self) -> Target | None:
        """The target that the module names."""
        return self.dialect.target(self)

    @functools.cached_property
    def functions(self) -> Mapping[str, Function]:
        """The kernels and functions defined here, by name."""
        return {function.name: function for function in self.dialect.functions(self)}

    @functools.cached_property
    def signatures(self) -> Mapping[str, Signature]:
        """How each kernel is launched, by name."""
        return {
            name: self.known_signatures.get(name) or self.dialect.signature(function)
            for name, function in self.functions.items()
            if function.is_kernel
        }

    def instructions(self) -> list[Instruction]:
        """The instructions, in order."""
        return [s for s in self.statements if isinstance(s, Instruction)]

    def format(self) -> str:
        """The text in the canonical layout."""
        return self.dialect.format(self)

    def assemble(self, target: Target | str | None = None, options: Sequence[str] = ()) -> Binary:
        """Machine code for `target`, or else the module's own. `options` go to the assembler."""
        chosen = None if target is None else as_target(target, self.dialect.name)
        return self.dialect.assemble(self, chosen, options)
