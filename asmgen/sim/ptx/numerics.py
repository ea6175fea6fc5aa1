"""The rules that floating-point instructions share: their modifiers, their NaNs, and which is the greater."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from asmgen.sim.exact import Exact
from asmgen.sim.floats import F64, Format, Rounding
from asmgen.sim.grid import Array
from asmgen.sim.ptx.site import Site

_ROUNDINGS = {
    "rn": Rounding.NEAREST_EVEN,
    "rz": Rounding.TOWARD_ZERO,
    "rm": Rounding.DOWN,
    "rp": Rounding.UP,
}

_QUIET = 1 << 51
_INVALID = 0xFFF8 << 48


@dataclass(frozen=True, slots=True)
class Mode:
    """The fields are named for their modifiers."""

    rounding: Rounding = Rounding.NEAREST_EVEN
    ftz: bool = False
    sat: bool = False
    relu: bool = False
    satfinite: bool = False
    pzo: bool = False

    @classmethod
    def of(cls, site: Site) -> Mode:
        rounding = next((_ROUNDINGS[word] for word in site.words if word in _ROUNDINGS), _ROUNDINGS["rn"])
        return cls(rounding, *[word in site for word in ("ftz", "sat", "relu", "satfinite", "pzo")])

    def read(self, form: Format, bits: Array) -> Array:
        """The values of an operand, in float64."""
        return form.decode(form.flush(bits) if self.ftz else bits)

    def write(self, form: Format, number: Exact | Array) -> Array:
        """The bits of a result."""
        bits = form.encode(number, self.rounding, saturate=self.satfinite)
        if self.ftz:
            bits = self._flushed(form, bits, number)
        if self.sat:
            bits = np.where(bits > form.infinity, 0, np.minimum(bits, form.one))
        if self.relu:
            bits[bits >= form.sign] = 0
        if self.pzo:
            bits[bits == form.sign] = 0
        return bits

    def _flushed(self, form: Format, bits: Array, number: Exact | Array) -> Array:
        """A result is flushed if it would be subnormal when rounded to full precision."""
        is_tiny = bits & form.nan < form.least_normal
        if (bits & form.nan == form.least_normal).any():
            value, error, scale = number if isinstance(number, Exact) else Exact(number)
            doubled = form.encode(Exact(value, error, scale + 1), self.rounding)
            is_tiny = doubled & form.nan < 2 * form.least_normal
        return np.where(is_tiny, bits & form.sign, bits)


def with_payloads(bits: Array, *operands: Array, quiets: bool = True) -> Array:
    """An f64 result, with each NaN made as the GPU makes it: from the first of `operands` that is one.

    Narrower arithmetic has one NaN for every occasion.
    """
    is_nan = np.isnan(bits.view(np.float64))
    if not is_nan.any():
        return bits
    nans = np.full_like(bits, _INVALID)
    for operand in reversed(operands):
        nans = np.where(F64.is_nan(operand), operand | _QUIET * quiets, nans)
    return np.where(is_nan, nans, bits)


def extreme(form: Format, a: Array, b: Array, *, is_least: bool, nan_wins: bool = False) -> Array:
    """The bits of the lesser or the greater of `a` and `b`, where -0 is less than +0."""
    signed = f"i{a.itemsize}"
    is_a_less = (a.view(signed) < b.view(signed)) ^ (a & b >= form.sign)
    bits = np.where(is_a_less == is_least, a, b)
    is_a_nan, is_b_nan = form.is_nan(a), form.is_nan(b)
    if is_a_nan.any() or is_b_nan.any():
        bits = np.where(is_a_nan, b, np.where(is_b_nan, a, bits))
        bits[is_a_nan | is_b_nan if nan_wins else is_a_nan & is_b_nan] = form.nan
    return bits
