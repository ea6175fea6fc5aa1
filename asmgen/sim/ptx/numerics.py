"""What the modifiers of a floating-point instruction do to its operands and its result."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from asmgen.sim.exact import Exact
from asmgen.sim.floats import F64, Format, Rounding
from asmgen.sim.grid import Array
from asmgen.sim.ptx.site import Site

_ROUNDINGS = {
    "rn": Rounding.NEAREST_EVEN,
    "rna": Rounding.NEAREST_AWAY,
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
            bits = form.flush(bits)
        if self.sat:
            bits = np.where(bits > form.infinity, 0, np.minimum(bits, form.one))
        if self.relu:
            bits[bits >= form.sign] = 0
        if self.pzo:
            bits[bits == form.sign] = 0
        return bits


def with_payloads(bits: Array, *operands: Array) -> Array:
    """An f64 result, with each NaN made as the GPU makes it: from the first of `operands` that is one.

    Narrower arithmetic has one NaN for every occasion.
    """
    is_nan = np.isnan(bits.view(np.float64))
    if not is_nan.any():
        return bits
    nans = np.full_like(bits, _INVALID)
    for operand in reversed(operands):
        nans = np.where(F64.is_nan(operand), operand | _QUIET, nans)
    return np.where(is_nan, nans, bits)
