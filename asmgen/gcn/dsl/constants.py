"""Python numbers as the bits of a data type."""

from __future__ import annotations

import math
import numbers
import struct

from asmgen.build.context import mistake
from asmgen.core.dtypes import DType
from asmgen.gcn.dsl.registers import words_in

_PACKINGS = {"f16": "<e", "f32": "<f", "f64": "<d"}
_INLINE_INTEGERS = range(-16, 65)
_INLINE_MAGNITUDES = (0.5, 1.0, 2.0, 4.0)


def bits_of(number: object, dtype: DType) -> int:
    """The bits of `number` as a `dtype`, which it must fit. A packed type has it in each lane."""
    if dtype.is_float and isinstance(number, numbers.Real):
        width = dtype.bits // dtype.lanes
        bits = _float_bits(float(number), dtype.name.partition("x")[0])
        if bits is not None:
            return sum(bits << width * lane for lane in range(dtype.lanes))
    elif isinstance(number, numbers.Integral) and int(number) in dtype.integers:
        return int(number) % (1 << dtype.bits)
    raise mistake("immediate", f"{number!r} does not fit {dtype}")


def words_of(number: object, dtype: DType) -> list[int | float]:
    """`number` as the source of a 32-bit move for each of its registers."""
    if dtype.name == "f32" and (free := inline(number, dtype)) is not None:
        return [free]
    bits = bits_of(number, dtype)
    words = [bits >> 32 * index & 0xFFFFFFFF for index in range(words_in(dtype))]
    return [word - (1 << 32) if word - (1 << 32) in _INLINE_INTEGERS else word for word in words]


def inline(number: object, dtype: DType) -> int | float | None:
    """`number` as an inline constant of an instruction on `dtype`, if it is one."""
    bits = bits_of(number, dtype)
    if dtype.name in _PACKINGS and isinstance(number, numbers.Real) and abs(number) in _INLINE_MAGNITUDES:
        return float(number)
    signed = bits - (1 << dtype.bits) if bits >> dtype.bits - 1 and not dtype.is_float else bits
    return signed if signed in _INLINE_INTEGERS else None


def is_inline(source: float) -> bool:
    """Whether an operand that `words_of` or `inline` gave costs no literal."""
    return isinstance(source, float) or source in _INLINE_INTEGERS


def _float_bits(number: float, name: str) -> int | None:
    if name == "bf16":
        if math.isfinite(number) and number:
            # Rounding to eight bits at once avoids rounding twice, by way of f32.
            step = max(math.frexp(number)[1], -125) - 8
            number = math.copysign(round(math.ldexp(number, -step)) * 2.0**step, number)
        single = _float_bits(number, "f32")
        return single and single >> 16
    try:
        return int.from_bytes(struct.pack(_PACKINGS[name], number), "little")
    except (OverflowError, KeyError):
        return 0 if number == 0 else None
