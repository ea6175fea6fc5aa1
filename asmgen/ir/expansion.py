"""What macros add to a module: the statements that the assembler sees are not those that were written."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from asmgen.ir.statements import Statement

if TYPE_CHECKING:
    from asmgen.ir.edit import Editor
    from asmgen.ir.module import Module


@dataclass(frozen=True, slots=True, eq=False)
class Expansion:
    """The statements that are left once macros, repetitions, conditionals and includes are worked out.

    Most are the module's own. For each of the others, `sources` has the written statement that it is
    a copy of, and the calls and includes that led there, from the innermost out.
    """

    statements: tuple[Statement, ...]
    sources: Mapping[Statement, tuple[Statement, tuple[Statement, ...]]]


@runtime_checkable
class MacroDialect(Protocol):
    """What a `Dialect` that has macros offers besides."""

    def expansion(self, module: Module) -> Expansion:
        """What `module` expands to, or a `ParseError`."""

    def expand(self, module: Module) -> Module:
        """The same program with no macros, in one file."""

    def editor(self, module: Module) -> Editor:
        """An editor that knows where things go in such a module."""
