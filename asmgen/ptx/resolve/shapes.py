"""Describes a parsed operand by the `Shape` that asmgen.ptx.kinds judges."""

from __future__ import annotations

import functools

from asmgen.core.dtypes import as_dtype, f32, f64, find_dtype
from asmgen.core.errors import UsageError
from asmgen.ir import Address, Composite, Group, Modified, Name, Number, Operand, Pair, Vector
from asmgen.ptx.nodes import HANDLES
from asmgen.ptx.resolve.names import Names, Symbol
from asmgen.ptx.syntax import evaluate
from asmgen.ptx.syntax.constants import WARP_SIZE, is_single_precision
from asmgen.spec import Mismatch, Register, Shape

UNKNOWN = Shape("unknown")
"""The shape of a name that is not declared."""

_SORTS: dict[type, str] = {Vector: "vector", Address: "address", Group: "group", Pair: "pair"}
_KEYWORDS = {"_": Shape("sink"), WARP_SIZE: Shape("integer", 32)}
_COMPONENTS = ("x", "y", "z", "w", "r", "g", "b", "a")


def shape_of(operand: Operand, names: Names) -> Shape:
    """The shape of `operand` among these `names`. Raises `Mismatch` if it can be no operand at all."""
    if isinstance(operand, Name):
        symbol = names.find(operand.text)
        return _named(symbol, operand.text) if symbol else _KEYWORDS.get(operand.text, UNKNOWN)
    if not isinstance(operand, Composite):
        return _constant(operand)
    if sort := _SORTS.get(type(operand)):
        if sort == "address" and "." in (base := next(operand.items[0].names(), Name("")).text):
            raise Mismatch("operand-type", f"{base} can't be an address", "move it to a register first")
        return Shape(sort, None, tuple([shape_of(item, names) for item in operand.items]))
    if isinstance(operand, Modified):
        sort = "negation" if operand.gaps[0].startswith("!") else "minus"
        return Shape(sort, None, (shape_of(operand.items[0], names),))
    return _displaced(operand, names) if _is_symbol(operand.items[0]) else _constant(operand)


def is_keyword(name: str) -> bool:
    """Whether `name` has a meaning with no declaration, and is no register."""
    return name in _KEYWORDS


def _is_symbol(operand: Operand) -> bool:
    return isinstance(operand, Name) and operand.text != WARP_SIZE


def _constant(operand: Operand) -> Shape:
    try:
        value = evaluate(operand).value
    except UsageError as error:
        raise Mismatch("immediate", str(error)) from None
    if isinstance(value, int):
        return Shape("integer", value)
    return Shape("literal", f32 if is_single_precision(operand.text.lstrip("( \t")) else f64)


def _displaced(operand: Composite, names: Names) -> Shape:
    """`name+4`, `name[1]` or `name[index+1]`, or else a name that stands apart from its selector."""
    first, *rest = operand.items
    if not rest:
        return shape_of(Name(first.text + "".join(operand.gaps[1].split())), names)
    is_element = "[" in operand.gaps[1]
    if "." in first.text:
        raise Mismatch("operand-type", f"nothing can be added to {first}", "move it to a register first")
    parts = [shape_of(first, names)]
    if (
        is_element
        and (symbol := names.find(first.text))
        and not (symbol.variable and symbol.variable.dimensions)
    ):
        raise Mismatch("operand-type", f"{first} is not an array", f"to add bytes, write [{first}+4]")
    if is_element and _is_symbol(rest[0]):
        parts.append(index := shape_of(rest[0], names))
        if index != UNKNOWN and not (
            index.sort == "register" and index.detail.family not in ("float", "predicate")
        ):
            raise Mismatch("operand-type", f"an index must be an integer, but {rest[0]} is {index}")
    elif len(rest) > 1 or not (isinstance(rest[0], Number) and isinstance(rest[0].value, int)):
        _constant(operand)
    return Shape("element" if is_element else "offset", None, tuple(parts))


def _named(symbol: Symbol, text: str) -> Shape:
    selector = text.partition(".")[2]
    variable = symbol.variable
    if variable is not None and symbol.sort == "register":
        return _register(variable.type, variable.vector, selector)
    if symbol.special is not None:
        return _special(symbol.special, selector)
    if selector:
        raise Mismatch("operand-type", f"{symbol.name} is not a register, so it has no part .{selector}")
    if variable is not None:
        return Shape("variable", variable.type if variable.type in HANDLES else variable.space)
    return Shape(symbol.sort)


@functools.lru_cache(maxsize=1024)
def _register(type: str, length: int, selector: str) -> Shape:
    dtype = find_dtype(type)
    if dtype is None:
        return UNKNOWN
    scalar = Shape("register", dtype)
    return (
        Shape("selection", selector, (scalar,))
        if selector and length == 1
        else _part(scalar, length, selector)
    )


@functools.lru_cache(maxsize=1024)
def _special(register: Register, selector: str) -> Shape:
    if selector and not register.components:
        raise Mismatch("operand-type", f"%{register.name} is not a vector, so it has no part .{selector}")
    narrower = tuple(Shape("special register", as_dtype(type)) for type in register.former_types)
    scalar = Shape("special register", as_dtype(register.type), narrower)
    return _part(scalar, len(register.components) or 1, selector)


def _part(scalar: Shape, length: int, selector: str) -> Shape:
    if selector and selector not in _COMPONENTS:
        cure = "its components are .x, .y, .z and .w, or .r, .g, .b and .a"
        raise Mismatch("operand-type", f"a vector has no component .{selector}", cure)
    return scalar if selector or length == 1 else Shape("vector", None, (scalar,) * length)
