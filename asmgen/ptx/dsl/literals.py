"""Python numbers as PTX literals."""

from __future__ import annotations

import functools
import struct

from asmgen.core.dtypes import DType
from asmgen.core.numbers import float_bits
from asmgen.ir import Number
from asmgen.spec import Mismatch

_LARGEST_DECIMAL = 1 << 20


@functools.lru_cache(maxsize=4096)
def integer_literal(value: int) -> Number:
    """`value` in decimal, or in hexadecimal where it is large enough to be a pattern of bits."""
    return Number(f"{value:#x}" if value > _LARGEST_DECIMAL else str(value), value)


def float_literal(value: float, bits: int) -> Number:
    """`value` as the exact pattern of an f32 or an f64."""
    code, prefix = (">f", "0f") if bits == 32 else (">d", "0d")
    try:
        packed = struct.pack(code, float(value))
    except OverflowError:
        raise too_large(value, f"f{bits}") from None
    return Number(prefix + packed.hex().upper(), struct.unpack(code, packed)[0])


def packed_bits(value: float, dtype: DType) -> int:
    """The bits of `value` in each lane of a type that has no literals of its own."""
    element = dtype.name.partition("x")[0]
    if element not in ("f16", "bf16"):
        raise Mismatch("immediate", f"{dtype} has no constants; convert an f32 with cvt")
    try:
        bits = float_bits(value, element)
    except OverflowError:
        raise too_large(value, dtype) from None
    return sum(bits << (16 * lane) for lane in range(dtype.lanes))


def too_large(value: float, dtype: object, allowed: range | None = None) -> Mismatch:
    """The complaint that a type can't hold `value`."""
    span = f", which holds {allowed[0]} to {allowed[-1]}" if allowed else ""
    return Mismatch("immediate", f"{value} does not fit in {dtype}{span}")
