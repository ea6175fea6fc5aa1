"""An instruction together with what the spec knows of it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from asmgen.gcn.binding.cells import Cell
from asmgen.gcn.operands import Literal, SettingValue, Value
from asmgen.spec import Kind, Mismatch, Variant
from asmgen.spec.forms import Role

_LONGEST_CLAUSE = 64
_SHORT_FORMATS = ("sop1", "sop2", "sopc", "sopk", "sopp", "vop1", "vop2", "vopc")


class BoundOperand(NamedTuple):
    """An operand that goes by position, under the `name` and `role` that its form gives it.

    `kind` is the one that it fits. Its first register must be a multiple of `alignment`, and below any
    `limit`. `literal` is what it puts into the instruction's extra word, if anything.
    """

    name: str
    role: Role
    value: Value
    kind: Kind
    cells: tuple[Cell, ...]
    alignment: int = 1
    limit: int | None = None
    literal: int | str | None = None

    @property
    def is_read(self) -> bool:
        return self.role in ("in", "inout")

    @property
    def is_written(self) -> bool:
        return self.role != "in"


Pairs = tuple[tuple[BoundOperand, BoundOperand], ...]


@dataclass(frozen=True, slots=True, eq=False)
class Bound:
    """What an instruction is, and what it touches.

    `apart` pairs a result with each source that it must not overlap, and `same_or_apart` with each that it
    may equal but not overlap in part. `banks` has operands whose registers must differ modulo a number.
    `doubts` are what llvm-mc lets pass but is unlikely to be meant.

    For a dual issue `x :: y`, `variant`, `operands` and `options` are those of `x`, and `second` is `y`.
    The other fields cover both.
    """

    variant: Variant
    operands: tuple[BoundOperand, ...]
    options: Mapping[str, SettingValue]
    reads: frozenset[Cell]
    writes: frozenset[Cell]
    partial: frozenset[Cell]
    implicit_reads: frozenset[Cell]
    implicit_writes: frozenset[Cell]
    apart: Pairs = ()
    same_or_apart: Pairs = ()
    banks: tuple[tuple[BoundOperand, BoundOperand, int], ...] = ()
    doubts: tuple[Mismatch, ...] = ()
    second: Bound | None = None

    @property
    def name(self) -> str:
        """The mnemonic without its suffix. An alias has that of the form that it stands for."""
        return self.variant.form.alias_of or self.variant.form.name

    @property
    def format(self) -> str:
        """The encoding, as in `vop2` or `smem`."""
        return str(self.variant.facts["format"])

    @property
    def all_operands(self) -> tuple[BoundOperand, ...]:
        """`operands`, and then those of the second half of a dual issue."""
        return self.operands + self.second.operands if self.second else self.operands

    @property
    def words(self) -> int:
        """How many 32-bit words it is encoded in."""
        has_literal = any(operand.literal is not None for operand in self.all_operands)
        has_literal |= self.is_a("state_write") and not self.operands[-1].cells
        is_extended = has_literal or self.is_a("dpp") or self.is_a("sdwa")
        return (1 if self.format in _SHORT_FORMATS else 2) * (1 + self.is_a("block_scaled")) + is_extended

    @property
    def clause_length(self) -> int:
        """How many of the next instructions this one makes a clause of."""
        if self.is_a("clause") and isinstance(length := self.operands[0].value, Literal):
            return 1 + int(length.value) % _LONGEST_CLAUSE
        return 0

    def is_a(self, group: str) -> bool:
        """Whether an `is` line puts this, or its second half, into the class `group`."""
        return group in self.variant.subjects("is") or (self.second is not None and self.second.is_a(group))

    def operand(self, name: str) -> BoundOperand | None:
        """The operand that the form calls `name`, if it is there."""
        return next((operand for operand in self.operands if operand.name == name), None)
