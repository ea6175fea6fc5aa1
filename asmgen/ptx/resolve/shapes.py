"""Describes a parsed operand by the `Shape` that asmgen.ptx.kinds judges."""

from __future__ import annotations

import functools

from asmgen.core.dtypes import f32, f64, find_dtype
from asmgen.core.errors import UsageError
from asmgen.ir import Address, Composite, Group, Modified, Name, Number, Operand, Pair, Vector
from asmgen.ptx.resolve.names import Names
from asmgen.ptx.syntax import evaluate
from asmgen.spec import Mismatch, Shape

_SORTS: dict[type, str] = {Vector: "vector", Address: "address", Group: "group", Pair: "pair"}
_COMPONENTS = ("x", "y", "z", "w", "r", "g", "b", "a")
_HANDLES = ("texref", "samplerref", "surfref")


def shape_of(operand: Operand, names: Names) -> Shape:
    """The shape of `operand` among these `names`. Raises `Mismatch` if it means nothing there."""
    if isinstance(operand, Name):
        return _named(operand.text, names)
    if isinstance(operand, Composite) and (sort := _SORTS.get(type(operand))):
        return Shape(sort, None, tuple([shape_of(item, names) for item in operand.items]))
    if isinstance(operand, Modified):
        sort = "negation" if "!" in operand.gaps[0] else "minus"
        return Shape(sort, None, (shape_of(operand.items[0], names),))
    if (
        isinstance(operand, Composite)
        and isinstance(operand.items[0], Name)
        and operand.items[0].text != "WARP_SZ"
    ):
        return _displaced(operand, names)
    return _constant(operand)


def _constant(operand: Operand) -> Shape:
    try:
        value = evaluate(operand).value
    except UsageError as error:
        raise Mismatch("immediate", str(error)) from None
    if isinstance(value, int):
        return Shape("integer", value)
    return Shape("literal", f32 if operand.text.lstrip("( \t").startswith(("0f", "0F")) else f64)


def _displaced(operand: Composite, names: Names) -> Shape:
    """`name+4`, `name[1]` or `name[index+1]`."""
    base = shape_of(operand.items[0], names)
    if len(operand.items) == 1:
        return base
    second = operand.items[1]
    is_element = "[" in operand.gaps[1]
    if is_element and isinstance(second, Name) and second.text != "WARP_SZ":
        return Shape("element", None, (base, shape_of(second, names)))
    if len(operand.items) > 2 or not (isinstance(second, Number) and isinstance(second.value, int)):
        _constant(operand)
    return Shape("element" if is_element else "offset", None, (base,))


def _named(text: str, names: Names) -> Shape:
    symbol = names.find(text)
    if symbol is None:
        if text == "_":
            return Shape("sink")
        if text == "WARP_SZ":
            return Shape("integer", 32)
        raise Mismatch("undeclared", f"{text.partition('.')[0]} is not declared")
    selector = text[len(symbol.name) + 1 :] if "." in text else ""
    if symbol.variable is not None:
        variable = symbol.variable
        if symbol.sort == "register":
            return _register(symbol.sort, variable.type, variable.vector, text.partition(".")[2])
        if variable.type in _HANDLES:
            return Shape("variable", variable.type)
        return Shape("variable", variable.space)
    if symbol.special is not None:
        special = symbol.special
        return _register(symbol.sort, special.type, len(special.components) or 1, selector)
    return Shape(symbol.sort)


@functools.lru_cache(maxsize=1024)
def _register(sort: str, type: str, length: int, selector: str) -> Shape:
    dtype = find_dtype(type)
    if dtype is None:
        raise Mismatch("declaration", f"a register can't be of type .{type}")
    scalar = Shape(sort, dtype)
    if length == 1:
        return Shape("selection", selector, (scalar,)) if selector else scalar
    if not selector:
        return Shape("vector", None, (scalar,) * length)
    if selector not in _COMPONENTS:
        raise Mismatch("operand-type", f"a vector has no component .{selector}")
    return scalar
