"""Turns the arguments of a call into PTX operands.

An argument may stand for several sorts of operand: a pointer is an address, a variable's name
or an integer in a register. Each has a list of readings, and the first that fits is taken.
"""

from __future__ import annotations

import functools
import numbers
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from asmgen import ir
from asmgen.build import Adapter, Builder, Label, Value, sink
from asmgen.build.builder import Converter
from asmgen.build.values import Register
from asmgen.core.dtypes import DType, as_dtype, f32, pred, u64
from asmgen.ptx.dsl.declared import Declared
from asmgen.ptx.dsl.literals import float_literal, integer_literal, too_large
from asmgen.ptx.dsl.pointers import Ptr
from asmgen.ptx.dsl.values import Exact, Lenient, Negation, Special, Symbol
from asmgen.ptx.kinds import fits, spread
from asmgen.spec import Kind, Mismatch, Shape, alternatives

_SINK = ir.Name("_")
_COMPOSITES: dict[str, type[ir.Composite]] = {
    "vector": ir.Vector,
    "pair": ir.Pair,
    "address": ir.Address,
    "group": ir.Group,
}
_BRACKETS = {
    **dict.fromkeys(("addr", "bracketed", "indexed", "sampled"), "address"),
    "pair": "pair",
    "group": "group",
}


def adapt(kinds: Sequence[Kind], argument: Any) -> Adapter:
    """The first reading of `argument` that is one of `kinds`, or else its plainest one, to complain of."""
    readings = list(_readings(kinds, argument))
    return next((each for each in readings if any(admits(kind, each.shape) for kind in kinds)), readings[0])


def admits(kind: Kind, shape: Shape) -> bool:
    """Whether the builder takes an operand of this shape where `kind` is wanted."""
    if shape.sort != "lenient":
        return fits(kind, shape)
    # Its type is the assembler's to judge. All that matters here is which brackets a list or tuple gets.
    given, wanted = shape.items[0].sort, _BRACKETS.get(kind.name, "vector")
    return given == wanted or given not in _COMPOSITES


def _readings(kinds: Sequence[Kind], argument: Any) -> Iterator[Adapter]:
    match argument:
        case DType():
            yield Adapter(Shape("register", argument), _register)
        case Register():
            shape = Shape("register", argument.dtype)
            read: Converter = _declared if isinstance(argument, Declared) else _register
            yield Adapter(shape, read)
            yield Adapter(Shape("address", None, (shape,)), _bracketed(read))
        case Exact():
            yield Adapter(argument.shape, _used)
        case Lenient():
            for shape, convert in _plain_readings(argument.of):
                yield Adapter(Shape("lenient", None, (shape,)), functools.partial(_unwrapped, convert))
        case Ptr():
            yield from _pointer_readings(kinds, argument)
        case Value():
            yield from _lazy_readings(argument)
        case Label():
            yield Adapter(Shape("label"), lambda label, _: label.use())
        case numbers.Real():
            yield from _number_readings(kinds, argument)
        case list() | tuple():
            yield from _composite_readings(kinds, argument)
        case _ if argument is sink:
            yield Adapter(Shape("sink"), lambda *_: _SINK)
        case _:
            yield Adapter(Shape(f"Python {type(argument).__name__}"), lambda *_: _SINK)


def _plain_readings(argument: Any) -> list[Adapter]:
    """The readings that add nothing to what was written: no instruction, and no brackets to a register."""
    readings = list(_readings((), argument))
    if isinstance(argument, Ptr | list | tuple):
        return [each for each in readings if each.convert is not _held]
    return readings[:1]


def _unwrapped(convert: Converter, lenient: Lenient, builder: Builder) -> ir.Operand:
    return convert(lenient.of, builder)


def _register(register: Register, builder: Builder) -> ir.Operand:
    # Only the error needs the builder's help, and this runs for nearly every operand.
    return register.operand if register.scope in builder.body.scopes else builder.read(register)


def _declared(register: Declared, builder: Builder) -> ir.Operand:
    return builder.read(register)


def _held(value: Value, builder: Builder) -> ir.Operand:
    return builder.read(value.held())


def _used(value: Special | Symbol | Negation | Exact, builder: Builder) -> ir.Operand:
    return value.use(builder)


def _bracketed(convert: Converter) -> Converter:
    return lambda argument, builder: ir.Address((convert(argument, builder),), ("[", "]"))


def _lazy_readings(value: Value) -> Iterator[Adapter]:
    yield from _direct_readings(value)
    yield Adapter(Shape("register", value.dtype), _held)


def _direct_readings(value: Value) -> Iterator[Adapter]:
    if isinstance(value, Special):
        if value.length:
            whole = Shape("vector", None, (value.shape,) * value.length)
            yield Adapter(whole, lambda special, builder: special.use(builder, as_vector=True))
        yield Adapter(value.shape, _used)
    elif isinstance(value, Symbol):
        yield Adapter(Shape("variable", value.space), _used)
    elif isinstance(value, Negation):
        inner = value.of.shape if isinstance(value.of, Special) else Shape("register", pred)
        yield Adapter(Shape("negation", None, (inner,)), _used)


def _pointer_readings(kinds: Sequence[Kind], pointer: Ptr[Any]) -> Iterator[Adapter]:
    is_named = isinstance(pointer.base, Symbol)
    base = Shape("variable", pointer.space) if is_named else Shape("register", pointer.dtype)
    wanted = [space for kind in kinds if kind.name == "addr" for space in alternatives(kind.arguments[0])]
    # Global addresses are generic ones as they stand, and the assembler converts a variable's.
    also_generic = is_named or pointer.space == "global"
    if wanted and pointer.space not in (None, *wanted) and not (also_generic and "generic" in wanted):
        yield Adapter(Shape(f"pointer to {pointer.space} memory"), _held)
        return
    if is_named:
        yield Adapter(base, displaced)
    if not pointer.is_place:
        yield Adapter(Shape("register", pointer.dtype), _held)
    yield Adapter(Shape("address", None, (base,)), _address)


def displaced(pointer: Ptr[Any], builder: Builder) -> ir.Operand:
    """The operand `base+offset`."""
    base = pointer.base.use(builder) if isinstance(pointer.base, Symbol) else builder.read(pointer.base)
    if not pointer.offset and not pointer.spells_zero:
        return base
    return ir.Expression((base, ir.Number(str(pointer.offset), pointer.offset)), ("", "+", ""))


def _address(pointer: Ptr[Any], builder: Builder) -> ir.Operand:
    bounds = pointer.bounds
    if bounds is not None and pointer.offset not in bounds:
        size = pointer.element.size
        index = (pointer.offset - bounds.start) // size
        raise Mismatch("out-of-bounds", f"element {index} is outside an array of {len(bounds) // size}")
    return ir.Address((displaced(pointer, builder),), ("[", "]"))


def _number_readings(kinds: Sequence[Kind], number: Any) -> Iterator[Adapter]:
    is_whole = isinstance(number, numbers.Integral)
    plain = Shape("integer", int(number)) if is_whole else Shape("float", float(number))
    for kind in kinds:
        if kind.name == "imm":
            dtype = as_dtype(kind.arguments[0])
            if dtype.is_float or (not is_whole and dtype.family == "bits"):
                yield Adapter(
                    Shape("float", 0.0) if is_whole else plain, functools.partial(_float, dtype.bits)
                )
            elif is_whole:
                yield Adapter(plain, _integer_of(dtype))
        elif kind.name == "float_literal":
            yield Adapter(Shape("literal", f32), functools.partial(_float, 32))
        elif kind.name == "fraction":
            yield Adapter(Shape("float", float(number)), functools.partial(_float, 32))
    if not kinds:
        # Nothing is known of what a function takes, so the assembler is left to convert.
        yield Adapter(plain, _integer_of(u64) if is_whole else functools.partial(_float, 64))
    yield Adapter(plain, functools.partial(_constant, kinds))
    if is_whole:
        yield Adapter(Shape("address", None, (plain,)), _bracketed(_integer_of(u64)))


def _float(bits: int, number: float, _: Builder) -> ir.Operand:
    return float_literal(number, bits)


def _integer_of(dtype: DType) -> Callable[[int, Builder], ir.Operand]:
    # As in assembly, a pattern of bits may be written with either sign.
    allowed = (
        range(2) if dtype is pred else range(-(1 << (min(dtype.bits, 64) - 1)), 1 << min(dtype.bits, 64))
    )

    def convert(number: int, _: Builder) -> ir.Operand:
        number = int(number)
        if number not in allowed:
            raise too_large(number, dtype, range(2) if dtype is pred else dtype.integers)
        return integer_literal(number)

    return convert


def _constant(kinds: Sequence[Kind], number: int, _: Builder) -> ir.Operand:
    if not any(fits(kind, Shape("integer", int(number))) for kind in kinds):
        raise Mismatch("immediate", f"{number} is out of range")
    return integer_literal(int(number))


def _composite_readings(kinds: Sequence[Kind], parts: Sequence[Any]) -> Iterator[Adapter]:
    """A list is a vector. A tuple is whatever the instruction has there: `d|p`, `[map, {x}]` or `(a, b)`."""
    sorts = ["vector", "address"] if isinstance(parts, list) else list(_COMPOSITES)
    for kind in [kind for kind in kinds if _inner_kinds(kind, 0)] + [Kind("")]:
        adapters = [adapt(_inner_kinds(kind, index), part) for index, part in enumerate(parts)]
        shapes = tuple(adapter.shape for adapter in adapters)
        converters = [adapter.convert for adapter in adapters]
        for sort in sorts:
            if sort != "address" or len(parts) != 1 or not isinstance(parts[0], Ptr):
                yield Adapter(Shape(sort, None, shapes), functools.partial(_composite, sort, converters))
    if len(parts) == 1 and isinstance(parts[0], Ptr):
        *_, only = _pointer_readings(kinds, parts[0])
        if only.shape.sort == "address":
            yield Adapter(only.shape, lambda parts, builder: only.convert(parts[0], builder))


def _inner_kinds(kind: Kind, index: int) -> list[Kind]:
    parts = spread(list(kind.arguments)) if kind.arguments else []
    arguments = parts[:1] if kind.name == "vec" else parts[index : index + 1]
    return [inner for argument in arguments for inner in alternatives(argument) if isinstance(inner, Kind)]


def _composite(sort: str, converters: list[Converter], parts: Sequence[Any], builder: Builder) -> ir.Operand:
    return _COMPOSITES[sort].of(
        [convert(part, builder) for convert, part in zip(converters, parts, strict=True)]
    )


def default_result(kind: Kind) -> Any:
    """What `out=` would be for a result of this kind."""
    if kind.name == "vec":
        return [default_result(_inner_kinds(kind, 0)[0])] * kind.arguments[1]
    if kind.name in ("couple", "quadruple"):
        return [default_result(_inner_kinds(kind, index)[0]) for index in range(len(kind.arguments))]
    if kind.name in ("selected", "shuffled"):
        return default_result(_inner_kinds(kind, 0)[0])
    if kind.name == "pair":
        return tuple(default_result(_inner_kinds(kind, index)[0]) for index in range(2))
    if kind.arguments and isinstance(kind.arguments[0], str):
        return as_dtype(kind.arguments[0])
    return sink if kind.name == "sink" else ()
