"""Python numbers as the bits of a data type."""

from __future__ import annotations

import numbers

from asmgen.build.context import mistake
from asmgen.core.dtypes import DType
from asmgen.core.numbers import PACKINGS, float_bits
from asmgen.gcn.constants import INLINE_FLOATS, INLINE_INTEGERS
from asmgen.gcn.dsl.registers import words_in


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
    return [word - (1 << 32) if word - (1 << 32) in INLINE_INTEGERS else word for word in words]


def inline(number: object, dtype: DType) -> int | float | None:
    """`number` as an inline constant of an instruction on `dtype`, if it is one."""
    bits = bits_of(number, dtype)
    if dtype.name in PACKINGS and isinstance(number, numbers.Real) and number in INLINE_FLOATS:
        return float(number)
    signed = bits - (1 << dtype.bits) if bits >> dtype.bits - 1 and not dtype.is_float else bits
    return signed if signed in INLINE_INTEGERS else None


def is_inline(source: float) -> bool:
    """Whether an operand that `words_of` or `inline` gave costs no literal."""
    return isinstance(source, float) or source in INLINE_INTEGERS


def _float_bits(number: float, format: str) -> int | None:
    if format not in (*PACKINGS, "bf16"):
        return 0 if number == 0 else None
    try:
        return float_bits(number, format)
    except OverflowError:
        return None
