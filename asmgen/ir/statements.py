"""Statements: the flat, immutable nodes that a module is a run of.

A statement's text is its `parts()` with its `gaps` before, between and after them. The gaps hold
all punctuation, spaces and comments: the first has the indent, and the last runs to the end of
the line, or to the next statement on it. For `@%p bra done; // why` they are `@`, a space, a space
and `; // why` with the line end. Statements are compared by identity.
"""

from __future__ import annotations

from collections.abc import Sequence

from asmgen.core.location import Location, Origin
from asmgen.ir.nodes import node
from asmgen.ir.operands import Gaps, Operand, weave


@node
class Statement:
    """The base of all statements."""

    gaps: Gaps
    origin: Origin

    def parts(self) -> Sequence[str]:
        """The words between the gaps."""
        return ()

    @property
    def location(self) -> Location:
        """Where this was written, in assembly or in Python. Edits around it don't change that."""
        return self.origin.resolve()

    @property
    def line(self) -> int:
        return self.location.line

    @property
    def text(self) -> str:
        """The statement exactly as it is printed, with its indent and line end."""
        return weave(self.gaps, self.parts())

    def __str__(self) -> str:
        return self.text.strip()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {str(self)!r} at {self.location}>"


@node
class Instruction(Statement):
    """An operation with its modifiers, as in `ld.global.f32`. It runs only where `guard` holds.

    A file may have spaces or comments among the modifiers. `spelling` then keeps them, so that
    `opcode` need not.
    """

    opcode: str
    operands: tuple[Operand, ...] = ()
    guard: Operand | None = None
    spelling: str | None = None

    def parts(self) -> Sequence[str]:
        parts = [self.spelling or self.opcode]
        for operand in self.operands:
            parts.append(operand.text)
        return parts if self.guard is None else [self.guard.text, *parts]


@node
class Directive(Statement):
    """A word to the assembler, as in `.version 8.0`."""

    name: str
    operands: tuple[Operand, ...] = ()

    def parts(self) -> Sequence[str]:
        return [self.name, *[operand.text for operand in self.operands]]


@node
class Label(Statement):
    """A name for the place where it stands."""

    name: str

    def parts(self) -> Sequence[str]:
        return (self.name,)


@node
class ScopeOpen(Statement):
    """The start of a block, whose names last until its `ScopeClose`."""


@node
class ScopeClose(Statement):
    """The end of a block."""


@node
class Trivia(Statement):
    """Text that means nothing to the assembler: blank lines, and comments on lines of their own."""
