"""The values that a variable starts with, as the text of its initialiser."""

from __future__ import annotations

import numbers
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from asmgen.build.context import mistake
from asmgen.build.plans import blame
from asmgen.core.dtypes import DType, f32, f64
from asmgen.core.targets import Version
from asmgen.ptx.dsl.builder import Builder
from asmgen.ptx.dsl.literals import float_literal, integer_literal, packed_bits, too_large
from asmgen.ptx.dsl.namespace import require_identifier
from asmgen.ptx.dsl.operands import Literal
from asmgen.ptx.dsl.pointers import Ptr
from asmgen.ptx.dsl.values import Exact, Symbol
from asmgen.spec import Gate, Mismatch

_PER_LINE = 16
_MASKS = Gate(Version(7, 1))
_MASKS_OF_NUMBERS = Gate(Version(7, 3))


@dataclass(frozen=True, slots=True)
class _Generic:
    pointer: Ptr[Any]


@dataclass(frozen=True, slots=True)
class _Byte:
    of: Any
    index: int


def generic(pointer: Ptr[Any]) -> _Generic:
    """In an initialiser, the generic address of a variable. By itself, it gives its address in its space."""
    if not (isinstance(pointer, Ptr) and isinstance(pointer.base, Symbol)):
        raise mistake("initializer", f"generic takes a variable, or a place in one, got {pointer!r}")
    return _Generic(pointer)


def byte_of(address: Any, index: int) -> _Byte:
    """In an initialiser, one byte of an address, from 0 for the lowest. Packed structures need this."""
    if index not in range(8):
        raise mistake("initializer", f"an address has the bytes 0 to 7, not {index!r}")
    return _Byte(address, index)


def initializer(initial: Any, dtype: DType | str, room: int | None, builder: Builder) -> str:
    """The text for `initial`, in a variable that has `room` for so many values of `dtype`."""
    if isinstance(dtype, str):
        return _fields(initial, dtype)
    count = 0

    def spell(value: Any) -> str:
        nonlocal count
        if hasattr(value, "tolist"):
            value = value.tolist()
        if not isinstance(value, list | tuple | range | bytes | bytearray):
            count += 1
            return _scalar(value, dtype, builder)
        items = [spell(item) for item in value]
        lines = [", ".join(items[at : at + _PER_LINE]) for at in range(0, len(items), _PER_LINE)]
        return "{" + ",\n    ".join(lines) + "}"

    try:
        text = spell(initial)
    except Mismatch as mismatch:
        raise blame(mismatch) from None
    if room is not None and count > room:
        raise mistake("initializer", f"there are {count} initial values, and the variable holds {room}")
    return text


def _scalar(value: Any, dtype: DType, builder: Builder) -> str:
    if not isinstance(value, int | numbers.Real):
        return _address(value, builder)
    if dtype in (f32, f64):
        return float_literal(float(value), dtype.bits).text
    if dtype.is_float:
        return hex(packed_bits(float(value), dtype))
    if not isinstance(value, int | numbers.Integral):
        raise mistake("initializer", f"a variable of {dtype} can't start as {value}")
    # As in assembly, a pattern of bits may be written with either sign.
    if not -(1 << (dtype.bits - 1)) <= int(value) < 1 << min(dtype.bits, 64):
        raise too_large(int(value), dtype, dtype.integers)
    return integer_literal(int(value)).text


def _address(value: Any, builder: Builder) -> str:
    match value:
        case _Byte(of=of, index=index):
            is_number = isinstance(of, int | Literal)
            builder.require("byte_of", _MASKS_OF_NUMBERS if is_number else _MASKS)
            return f"0xFF{'00' * index}({of if isinstance(of, int) else _address(of, builder)})"
        case _Generic(pointer=Ptr(base=Symbol() as symbol, offset=offset)):
            return f"generic({symbol.declare(builder)})" + (f"+{offset}" if offset else "")
        case Ptr(base=Symbol() as symbol, offset=offset):
            return symbol.declare(builder) + (f"+{offset}" if offset else "")
        case Exact() if isinstance(value, Literal) or value.shape.sort == "function":
            return value.use(builder).text
    raise mistake(
        "initializer",
        f"{value!r} is not known when the module is loaded",
        "an initial value is a number, a literal, a function, the address of a variable, or a list of those",
    )


def _fields(initial: Any, handle: str) -> str:
    if not isinstance(initial, Mapping) or not all(isinstance(v, int | str) for v in initial.values()):
        example = "{'width': 64, 'filter_mode': 'nearest'}"
        raise mistake("initializer", f"a {handle} starts from a dictionary of its fields, as in {example}")
    fields = (
        f"{require_identifier(key)} = {int(value) if isinstance(value, int) else require_identifier(value)}"
        for key, value in initial.items()
    )
    return f"{{{', '.join(fields)}}}"
