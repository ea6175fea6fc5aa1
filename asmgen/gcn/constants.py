"""How a number becomes an operand: as one of the inline constants, which are free, or as a 32-bit literal."""

from __future__ import annotations

import functools
import math
import struct
from typing import NamedTuple

from asmgen.core.numbers import PACKINGS
from asmgen.gcn.operands import Literal

INLINE_INTEGERS = range(-16, 65)
INLINE_FLOATS = (0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0)
_INVERSE_TAU = {"f16": 0x3118, "bf16": 0x3E22, "f32": 0x3E22F983, "f64": 0x3FC45F306DC9C882}
_PRINTED_INVERSE_TAU = 0.15915494
"""The hardware's bf16 1/2π is not the nearest one, so llvm-mc knows it only by this spelling."""

_FLOAT_BITS = {"f16": 16, "bf16": 16, "f32": 32, "f64": 64}


class Encoded(NamedTuple):
    """The `bits` that an operand reads. A literal that is not `is_exact` has lost a double's low half."""

    bits: int
    is_inline: bool
    is_exact: bool = True


class _Reading(NamedTuple):
    """How an operand type reads numbers: its width, and the format in which it has floats."""

    width: int
    floats: str


def _reading(type: str) -> _Reading:
    element, is_packed, _ = type.partition("x")
    width = 32 if is_packed else int(element.lstrip("bfiu"))
    is_float = element in _FLOAT_BITS
    return _Reading(width, element if is_float else "f64" if width == 64 else "f32")


@functools.lru_cache(maxsize=4096)
def encode(number: Literal, type: str) -> Encoded | None:
    """`number`, with its modifiers applied, as an operand of `type` holds it. None if it does not fit."""
    if isinstance(number.value, float):
        magnitude = abs(number.value) if number.abs else number.value
        return _encode_float(-magnitude if number.neg else magnitude, type, may_be_inline=not number.lit)
    width, floats = _reading(type)
    if not -(1 << width - 1) <= number.value < 1 << width:
        return None
    # An integer operand of 16 bits sees its constants as 32, so 0xffff is not -1 to it.
    if (width, floats) == (16, "f32"):
        return Encoded(number.value % (1 << 32), is_inline=number.value in INLINE_INTEGERS and not number.lit)
    sign = 1 << _FLOAT_BITS[floats] - 1
    bits = number.value % (1 << width)
    bits = (bits & ~sign if number.abs else bits) ^ (sign if number.neg else 0)
    return _encode_integer(bits, type, may_be_inline=not number.lit)


def _encode_integer(bits: int, type: str, may_be_inline: bool) -> Encoded | None:
    width, floats = _reading(type)
    signed = bits - (bits >> width - 1 << width)
    if may_be_inline and (signed in INLINE_INTEGERS or bits in _inline_patterns(floats)):
        return Encoded(bits, is_inline=True)
    if type == "f64" and bits in _inline_patterns(floats):
        return Encoded(bits, is_inline=False)
    if not -(1 << 31) <= signed < 1 << 32:
        return None
    if type != "f64":
        return Encoded(bits, is_inline=False)
    # A double's literal is its high half.
    bits = (bits & 0xFFFFFFFF) << 32
    return Encoded(bits, is_inline=may_be_inline and bits in _inline_patterns(floats))


def _encode_float(value: float, type: str, may_be_inline: bool) -> Encoded | None:
    width, floats = _reading(type)
    bits = (
        _INVERSE_TAU[floats]
        if (type, value) == ("bf16", _PRINTED_INVERSE_TAU)
        else _float_bits(value, floats)
    )
    if bits is None:
        return None
    if may_be_inline and (bits in INLINE_INTEGERS or bits in _inline_patterns(floats)):
        return Encoded(bits, is_inline=True)
    if type == "f64":
        return Encoded(bits >> 32 << 32, is_inline=False, is_exact=bits & 0xFFFFFFFF == 0)
    # llvm-mc holds every 16-bit literal to the range of f16.
    is_in_range = width == 32 or (width == 16 and _float_bits(value, "f16") is not None)
    return Encoded(bits, is_inline=False) if is_in_range else None


@functools.cache
def _inline_patterns(floats: str) -> frozenset[int | None]:
    return frozenset({_INVERSE_TAU[floats], *(_float_bits(value, floats) for value in INLINE_FLOATS)})


def _float_bits(value: float, floats: str) -> int | None:
    """`value` rounded to the format, unless it overflows, or is so small that it loses digits."""
    if floats == "bf16":
        single = _float_bits(value, "f32")
        return single and single + 0x7FFF + (single >> 16 & 1) >> 16
    try:
        packed = struct.pack(PACKINGS[floats], value)
    except OverflowError:
        return None
    (rounded,) = struct.unpack(PACKINGS[floats], packed)
    least_normal = math.ldexp(1, {"f16": -14, "f32": -126, "f64": -1022}[floats])
    return None if rounded != value and abs(rounded) < least_normal else int.from_bytes(packed, "little")
