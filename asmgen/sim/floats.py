"""Floating-point formats of 4 to 64 bits: what bits stand for, and which bits a value rounds to."""

from __future__ import annotations

import enum
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from asmgen.core.dtypes import DType
from asmgen.sim.exact import Exact, to_odd
from asmgen.sim.grid import Array


class Rounding(enum.Enum):
    NEAREST_EVEN = enum.auto()
    TOWARD_ZERO = enum.auto()
    DOWN = enum.auto()
    UP = enum.auto()


@dataclass(frozen=True)
class Format:
    """A binary format, kept in the low bits of an unsigned integer.

    `specials` says what the top codes are: infinity and NaNs, one NaN, or numbers like the rest.
    `native` is NumPy's own type for the format, where it has one.
    """

    exponent_bits: int
    fraction_bits: int
    specials: Literal["ieee", "nan", "none"] = "ieee"
    is_signed: bool = True
    native: type[np.floating[Any]] | None = None

    @cached_property
    def nan(self) -> int:
        """Every bit but the sign. In a format with no NaN, this is the largest number."""
        return (1 << self.exponent_bits + self.fraction_bits) - 1

    @cached_property
    def sign(self) -> int:
        return self.nan + 1 if self.is_signed else 0

    @cached_property
    def infinity(self) -> int:
        """What an overflow gives, which is `nan` in a format with no infinity."""
        return self.nan & -self.least_normal if self.specials == "ieee" else self.nan

    @cached_property
    def largest(self) -> int:
        return self.infinity - (self.specials != "none")

    @cached_property
    def least_normal(self) -> int:
        return 1 << self.fraction_bits

    @cached_property
    def bias(self) -> int:
        return (1 << self.exponent_bits - 1) - 1

    @cached_property
    def one(self) -> int:
        return self.bias << self.fraction_bits

    @cached_property
    def storage(self) -> np.dtype[Any]:
        return np.min_scalar_type(self.nan | self.sign)

    def is_nan(self, bits: Array) -> Array:
        return bits & self.nan > (self.infinity if self.specials == "ieee" else self.largest)

    def flush(self, bits: Array) -> Array:
        """`bits`, with a zero of the same sign for each subnormal."""
        return np.where(bits & self.nan < self.least_normal, bits & self.sign, bits)

    def quieted(self, bits: Array, source: Format) -> Array:
        """Quiet NaNs with the signs of `bits`, which are in `source`, and what fits of their payloads."""
        payload = bits.astype(np.uint64) << 64 - source.fraction_bits >> 64 - self.fraction_bits
        signs = (bits >= source.sign) * self.storage.type(self.sign)
        return payload.astype(self.storage) | signs | (self.infinity | self.least_normal >> 1)

    def decode(self, bits: Array) -> Array:
        """The values of `bits`, in float64."""
        if self.native is not None and self.storage.itemsize > 2:
            return bits.view(self.native).astype(np.float64, copy=False)
        return self._values.take(bits & (self.nan | self.sign))

    def encode(
        self, number: Exact | Array, rounding: Rounding = Rounding.NEAREST_EVEN, *, saturate: bool = False
    ) -> Array:
        """The bits that `number` rounds to. With `saturate`, nothing but NaN goes past the largest number.

        Every NaN becomes `nan`, and an unsigned format takes the magnitude.
        """
        number = number if isinstance(number, Exact) else Exact(number)
        is_plain = rounding is Rounding.NEAREST_EVEN and not saturate and isinstance(number.scale, int)
        if is_plain and not number.scale and (self.native is not None or self is BF16):
            bits = self._nearest(number)
        else:
            bits = self._magnitude(number, rounding, saturate)
            bits |= np.signbit(number.value) * self.storage.type(self.sign)
        bits[np.isnan(number.value)] = self.nan
        return bits

    def _nearest(self, number: Exact) -> Array:
        """The common case, by NumPy's own conversions."""
        values = to_odd(number) if self is not F64 and np.ndim(number.error) else number.value
        if self.native is not None:
            return values.astype(self.native).view(self.storage)
        # bf16 is the upper half of an f32.
        singles = values.astype(np.float32)
        bits = to_odd(Exact(singles, values - singles)).view(np.uint32)
        return (bits + 0x7FFF + (bits >> 16 & 1) >> 16).astype(np.uint16)

    def _magnitude(self, number: Exact, rounding: Rounding, saturate: bool) -> Array:
        # Codes count up as magnitudes do, so a step to a neighbour is ±1 even from one binade to the next.
        code, rest = self._truncated(number)
        excess = number.error * np.sign(number.value)
        is_inward: Any = False
        if rounding is Rounding.NEAREST_EVEN:
            code += (rest > 0.5) | (rest == 0.5) & ((excess > 0) | (excess == 0) & (code & 1 == 1))
        else:
            is_inward = (np.signbit(number.value) & self.is_signed) == (rounding is Rounding.UP)
            is_inward |= rounding is Rounding.TOWARD_ZERO
            code += ~is_inward & ((rest > 0) | (excess > 0))
            code -= is_inward & (rest == 0) & (excess < 0)
        if not self.fraction_bits:
            code -= code > 0
        is_infinite = np.isinf(number.value)
        is_held = saturate | is_inward & ~is_infinite
        overflow = np.where(is_held, np.uint64(self.largest), np.uint64(self.infinity))
        return np.where(is_infinite | (code > self.largest), overflow, code).astype(self.storage)

    def _truncated(self, number: Exact) -> tuple[Array, Array]:
        """How many steps of the format lie below the magnitude, and what part of a step is left over."""
        fraction, exponent = np.frexp(np.abs(number.value))
        exponent = np.where(fraction == 0, self._least_exponent, exponent + number.scale - 1)
        binade = np.maximum(exponent, self._least_exponent)
        steps = np.ldexp(fraction, np.maximum(exponent - binade + self.fraction_bits + 1, -2))
        whole = np.floor(steps)
        binades_below = np.minimum(binade - self._least_exponent, 1 << self.exponent_bits).astype(np.uint64)
        return (binades_below << self.fraction_bits) + whole.astype(np.uint64), steps - whole

    @cached_property
    def _least_exponent(self) -> int:
        """A format with no fraction has no zero either: its lowest code is one more power of two."""
        return bool(self.fraction_bits) - self.bias

    @cached_property
    def _values(self) -> Array:
        codes = np.arange(self.nan + 1)
        exponent, fraction = np.divmod(codes, self.least_normal)
        is_normal = exponent - self.bias >= self._least_exponent
        scale = np.maximum(exponent - self.bias, self._least_exponent) - self.fraction_bits
        values = np.ldexp((fraction + is_normal * self.least_normal).astype(np.float64), scale)
        values[self.largest + 1 :] = np.inf
        values[self.is_nan(codes)] = np.nan
        return np.concatenate([values, -values]) if self.is_signed else values


F64 = Format(11, 52, native=np.float64)
F32 = Format(8, 23, native=np.float32)
F16 = Format(5, 10, native=np.float16)
BF16 = Format(8, 7)

TF32 = Format(8, 10)
"""In a register, these 19 bits are the top of an f32's."""

_BY_NAME = {
    "f64": F64,
    "f32": F32,
    "f16": F16,
    "bf16": BF16,
    "e5m2": Format(5, 2),
    "e4m3": Format(4, 3, "nan"),
    "e3m2": Format(3, 2, "none"),
    "e2m3": Format(2, 3, "none"),
    "e2m1": Format(2, 1, "none"),
    "e2m1p4": Format(2, 1, "none"),
    "ue8m0": Format(8, 0, "nan", is_signed=False),
    "ue5m3": Format(5, 3, "nan", is_signed=False),
    "ue4m3": Format(4, 3, "nan", is_signed=False),
}


def format_of(dtype: DType) -> Format:
    """The format of `dtype`, or of each of its lanes."""
    return _BY_NAME[dtype.name.partition("x")[0]]
