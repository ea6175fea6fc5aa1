"""Takes apart the operands that are a name and something more: `a+4`, `a[1]`, `a[i+1]`."""

from __future__ import annotations

from dataclasses import dataclass

from asmgen import ir
from asmgen.core.errors import UsageError
from asmgen.ptx.syntax import evaluate
from asmgen.ptx.syntax.constants import WARP_SIZE
from asmgen.ptx.syntax.tokens import Cursor


@dataclass(frozen=True, slots=True)
class Place:
    """`base` plus `distance`. For an element, that counts elements, and is added to any register `index`."""

    base: str
    distance: int | None = None
    is_element: bool = False
    index: str | None = None


def is_constant(operand: ir.Operand) -> bool:
    """Whether `operand` is a number or a constant expression."""
    first = operand.items[0] if isinstance(operand, ir.Expression) else operand
    return isinstance(first, ir.Number) or first.text == WARP_SIZE


def place_of(operand: ir.Operand) -> Place:
    """What a name, or an expression that starts with one, comes to. Raises `UsageError`."""
    if not isinstance(operand, ir.Expression):
        return Place(operand.text)
    base, *others = operand.items
    if not others or is_constant(others[0]):
        term = evaluate(operand)
        return Place(term.symbol or base.text, int(term.value) if others else None, term.indexed)
    cursor = Cursor(operand.gaps[-1])
    while cursor.word != "]":
        if cursor.kind == "end":
            raise UsageError(f"{operand} is not a name plus a constant")
        cursor.take()
    index = ir.Expression(tuple(others), ("", *operand.gaps[2:-1], operand.gaps[-1][: cursor.start]))
    inner = place_of(index)
    return Place(base.text, inner.distance, True, inner.base)
