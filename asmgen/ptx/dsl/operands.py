"""Operands that are spelt out, for what a plain number, list or pointer does not say."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from typing import Any

from asmgen import ir
from asmgen.build import Builder, Value, Var
from asmgen.build.context import mistake
from asmgen.build.values import Register
from asmgen.core.dtypes import f32, f64
from asmgen.core.errors import ParseError, UsageError
from asmgen.ptx.dsl.arguments import adapt
from asmgen.ptx.dsl.pointers import Ptr
from asmgen.ptx.dsl.values import Exact, Lenient, Symbol
from asmgen.spec import Shape

_SELECTOR = re.compile(r"b[0-7]{1,4}|h[0-3]{1,2}")


class Literal(Exact):
    """A constant, as it was spelt."""

    def __init__(self, operand: ir.Operand, shape: Shape) -> None:
        super().__init__(shape)
        self.operand = operand

    def use(self, builder: Builder) -> ir.Operand:
        return self.operand

    def __repr__(self) -> str:
        return f"literal({self.operand.text!r})"


class _Compound(Exact):
    """An operand that `spell` makes out of the operands for `parts`."""

    def __init__(self, shape: Shape, spell: Callable[..., ir.Operand], *parts: Any) -> None:
        super().__init__(shape)
        self._spell = spell
        self._parts = parts

    def use(self, builder: Builder) -> ir.Operand:
        return self._spell(*[adapt((), part).convert(part, builder) for part in self._parts])

    def __repr__(self) -> str:
        return f"<{self.shape}>"


def literal(text: str) -> Literal:
    """A constant that is written exactly as `text`: `0f7FC00001`, `1e-3`, `WARP_SZ`, `(1 << 4) - 1`.

    As in assembly, an integer that is too wide for its operand is cut down, where a Python int is refused.
    """
    from asmgen.ptx.syntax import evaluate, parse_operand

    if not isinstance(text, str):
        raise mistake("immediate", f"literal takes the text of a constant, got {text!r}")
    try:
        operand = parse_operand(text)
        term = evaluate(operand)
    except ParseError as error:
        raise mistake("immediate", f"{text!r} is not a constant: {error.diagnostics[0].message}") from None
    except UsageError as error:
        raise mistake("immediate", str(error)) from None
    if term.symbol is not None:
        raise mistake("immediate", f"{text!r} is not a constant, as it names {term.symbol}")
    if isinstance(term.value, int):
        return Literal(operand, Shape("integer", term.value))
    is_single = text.lstrip("( \t").startswith(("0f", "0F"))
    return Literal(operand, Shape("literal", f32 if is_single else f64))


def selection(register: Value, part: str) -> Exact:
    """The operand `register.b0` of a video instruction. `part` picks bytes or half-words: `h1`, `b3210`."""
    if not isinstance(part, str) or not _SELECTOR.fullmatch(part):
        raise mistake("operand-type", f"a selector looks like b0, h1, b3210 or h10, not {part!r}")
    shape = Shape("selection", part, (_shape(_register("selection", register)),))
    selection = _Compound(shape, lambda name: ir.Name(f"{name}.{part}"), register)
    selection.is_place = isinstance(register, Var)
    return selection


def minus(source: Value | Exact) -> Exact:
    """The operand `-source`, for an instruction that negates as it reads. Python's `-value` emits a `neg`."""
    if not (isinstance(source, Exact) and source.shape.sort == "selection"):
        _register("minus", source)
    shape = Shape("minus", None, (_shape(source),))
    return _Compound(shape, lambda name: ir.Modified((name,), ("-", "")), source)


def offset(base: Value, distance: int) -> Exact:
    """The operand `base+distance`, without brackets. The assembler does the addition, in bytes."""
    if not isinstance(base, Value) or (isinstance(base, Ptr) and base.offset):
        raise mistake("operand-type", f"offset takes a register or a whole variable, got {base!r}")
    number = _integer(distance)
    shape = Shape("offset", None, (_shape(base),))
    return _Compound(shape, lambda name: ir.Expression.of([name, number]), base)


def element(array: Ptr[Any], index: Value | int, plus: int | None = None) -> Exact:
    """The operand `array[index]` or `array[index+plus]`, which counts the elements of a variable."""
    if not (isinstance(array, Ptr) and isinstance(array.base, Symbol)) or array.offset:
        raise mistake("operand-type", f"element takes a whole variable, got {array!r}")
    if not isinstance(index, Value):
        number = _integer(_integer(index).value + _integer(plus or 0).value)
        shape = Shape("element", None, (_shape(array),))
        return _Compound(shape, lambda name: ir.Expression((name, number), ("", "[", "]")), array)
    shape = Shape("element", None, (_shape(array), _shape(_register("element", index))))
    rest, gaps = ((_integer(plus),), ("", "[", "+", "]")) if plus is not None else ((), ("", "[", "]"))
    return _Compound(shape, lambda *names: ir.Expression((*names, *rest), gaps), array, index)


def unified(address: Ptr[Any]) -> Exact:
    """The operand `[address].unified`, for a variable that has one address on the host and all devices."""
    if not isinstance(address, Ptr):
        raise mistake("operand-type", f"unified takes a pointer, got {address!r}")
    number = _integer(address.offset)
    has_offset = bool(address.offset or address.spells_zero)

    def spell(base: ir.Operand) -> ir.Operand:
        return ir.Address((ir.Expression.of([base, number]) if has_offset else base,), ("[", "].unified"))

    return _Compound(Shape("address", None, (_shape(address.base),)), spell, address.base)


def lenient(operand: Any) -> Lenient:
    """`operand` just as it is written and unchecked, for what ptxas allows and the manual does not.

    Examples are an `offset` as a value, a vector of mixed types, and an address without its brackets.
    """
    return Lenient(operand)


def _shape(argument: Any) -> Shape:
    return adapt((), argument).shape


def _register(taker: str, value: object) -> Register:
    if not isinstance(value, Register):
        raise mistake("operand-type", f"{taker} takes a register, got {value!r}")
    return value


def _integer(number: Any) -> ir.Number:
    if not hasattr(number, "__index__") or not -(1 << 63) <= operator.index(number) < 1 << 64:
        raise mistake("immediate", f"expected an integer of at most 64 bits, got {number!r}")
    return ir.Number(str(operator.index(number)), operator.index(number))
