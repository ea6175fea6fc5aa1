"""The statements that only GCN has."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from asmgen.ir import Operand, Statement


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Assignment(Statement):
    """`name = value`. The same with `.set` is a `Directive`."""

    name: str
    value: Operand

    def parts(self) -> Sequence[str]:
        return self.name, self.value.text


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Verbatim(Statement):
    """A line that only its surroundings give a meaning.

    It is a line of metadata, a line of a macro that awaits its arguments, a call with arguments that
    are no operands, or text that a conditional leaves out. `name` is the word that it starts with, if any.
    """

    name: str
    rest: str

    def parts(self) -> Sequence[str]:
        return self.name, self.rest
