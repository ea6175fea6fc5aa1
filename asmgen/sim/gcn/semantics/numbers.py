"""The types of operands: which values their bits stand for under a float mode, and which bits a result has.

A type is named as in a mnemonic, `f16` or `i24`, and `f16x2` is two of them side by side. Floats of 32 bits
or fewer are held in float32, and integers in 32 or 64 bits.
"""

from __future__ import annotations

import functools
from dataclasses import dataclass
from typing import Any, NamedTuple

import ml_dtypes
import numpy as np

from asmgen.core.targets import Target
from asmgen.sim.exact import Exact
from asmgen.sim.floats import BF16, F16, F32, F64, Format, Rounding
from asmgen.sim.gcn.registers import Mode
from asmgen.sim.grid import Array

_ROUNDINGS = (Rounding.NEAREST_EVEN, Rounding.UP, Rounding.DOWN, Rounding.TOWARD_ZERO)
KEEPS_INPUTS, KEEPS_RESULTS = 1, 2
"""The bits of a denormal mode."""


@dataclass(frozen=True)
class Integer:
    bits: int
    is_signed: bool

    @functools.cached_property
    def limits(self) -> tuple[int, int]:
        least = -(self.is_signed << self.bits - 1)
        return least, least + (1 << self.bits) - 1

    def read(self, raw: Array, mode: Mode) -> Array:
        """The values in the low bits of `raw`."""
        spare = 8 * raw.itemsize - self.bits
        if not self.is_signed:
            return raw & self.limits[1] if spare else raw
        signed: Array = raw.view(np.int64 if raw.itemsize == 8 else np.int32)
        return signed << spare >> spare if spare else signed

    def write(self, value: Any, mode: Mode, clamp: bool = False) -> Array:
        """An integer wraps unless `clamp`. A float is cut toward zero and saturates, and NaN gives 0."""
        if value.dtype.kind == "f":
            value, clamp = np.nan_to_num(value.astype(np.float64)), True
            value = np.clip(value, *self.limits).astype(np.int64)
        elif clamp:
            value = np.clip(value.astype(np.int64, copy=False), *self.limits)
        raw = value.astype(np.uint64 if self.bits == 64 else np.uint32, copy=False)
        return raw if self.bits >= 32 else raw & (1 << self.bits) - 1


@dataclass(frozen=True)
class Float:
    """A format. MODE steers f16, f32 and f64; the others round to nearest and keep their denormals."""

    form: Format

    @functools.cached_property
    def bits(self) -> int:
        return self.form.sign.bit_length()

    def rounding(self, mode: Mode) -> Rounding:
        if self.form.native is None:
            return Rounding.NEAREST_EVEN
        return _ROUNDINGS[mode.round_32 if self.form is F32 else mode.round_16_64]

    def denormals(self, mode: Mode) -> int:
        if self.form.native is None:
            return KEEPS_INPUTS | KEEPS_RESULTS
        return mode.denormals_32 if self.form is F32 else mode.denormals_16_64

    def read(self, raw: Array, mode: Mode) -> Array:
        """The values in the low bits of `raw`. A signalling NaN stays one."""
        if not self.denormals(mode) & KEEPS_INPUTS:
            raw = self.form.flush(raw)
        if self.bits >= 32:
            return raw.view(self.form.native)
        return self.values.take(raw & 2 * self.form.sign - 1)

    def write(self, value: Exact | Array, mode: Mode, clamp: bool = False) -> Array:
        """`value`, rounded once. `clamp` holds it between 0 and 1."""
        form, raw = self.form, self._rounded(value, self.rounding(mode))
        if mode.fp16_overflow and self.bits <= 16 and form is not BF16:
            is_finite = np.isfinite(value.value if isinstance(value, Exact) else value)
            raw = np.where(is_finite & (raw & form.nan > form.largest), raw & form.sign | form.largest, raw)
        if not self.denormals(mode) & KEEPS_RESULTS:
            raw = form.flush(raw)
        if clamp:
            held = np.where(raw > form.infinity, 0, np.minimum(raw, form.one))
            raw = held if mode.dx10_clamp else np.where(form.is_nan(raw), raw, held)
        return raw if self.bits >= 32 else raw.astype(np.uint32)

    @functools.cached_property
    def values(self) -> Array:
        """What each code of a narrow format stands for."""
        form, codes = self.form, np.arange(2 * self.form.sign, dtype=np.uint32)
        values = form.decode(codes).astype(np.float32).view(np.uint32)
        payloads = codes % form.least_normal << F32.fraction_bits - form.fraction_bits
        nans = values & F32.sign | F32.infinity | payloads
        return np.where(form.is_nan(codes), nans, values).view(np.float32)

    def _rounded(self, value: Exact | Array, rounding: Rounding) -> Array:
        form = self.form
        if not isinstance(value, Exact):
            if form.native is not None and rounding is Rounding.NEAREST_EVEN:
                return value.astype(form.native, copy=False).view(form.storage)
            if form is BF16 and value.dtype == np.float32:
                return value.astype(ml_dtypes.bfloat16).view(form.storage)
            value = Exact(value.astype(np.float64, copy=False))
        raw = form.encode(value, rounding)
        if form.specials == "ieee":
            raw[raw == form.nan] = form.infinity | form.least_normal >> 1
        return raw


@dataclass(frozen=True)
class UnsignedZero(Float):
    """gfx942's floats of eight bits. Their bias is one more than `form`'s, and the code of -0 is the NaN."""

    def write(self, value: Exact | Array, mode: Mode, clamp: bool = False) -> Array:
        assert not isinstance(value, Exact)
        form = self.form
        raw = form.encode(2 * value.astype(np.float64)).astype(np.uint32)
        below, largest = self.values[form.largest - 1 : form.largest + 1]
        overflows = ~(np.abs(value) < largest + (largest - below) / 2)
        is_nan = ~np.isfinite(value) if mode.fp16_overflow else overflows
        return np.where(is_nan, form.sign, np.where(raw == form.sign, 0, raw))

    @functools.cached_property
    def values(self) -> Array:
        values = Float(self.form).values / 2
        values[self.form.sign] = np.nan
        return values


_FLOATS = {
    "f64": Float(F64),
    "f32": Float(F32),
    "f16": Float(F16),
    "bf16": Float(BF16),
    "fp8": Float(Format(4, 3, "nan")),
    "bf8": Float(Format(5, 2)),
    "fp6": Float(Format(2, 3, "none")),
    "bf6": Float(Format(3, 2, "none")),
    "fp4": Float(Format(2, 1, "none")),
}
_ON_GFX942 = {"fp8": UnsignedZero(Format(4, 3, "none")), "bf8": UnsignedZero(Format(5, 2, "none"))}


class Type(NamedTuple):
    """`size` elements side by side. The values of more than one have a first axis for them."""

    element: Integer | Float
    size: int

    @property
    def bits(self) -> int:
        return self.element.bits * self.size

    @property
    def words(self) -> int:
        return -(-self.bits // 32)


def float_named(name: str, target: Target) -> Float:
    return (_FLOATS | _ON_GFX942 if target.name == "gfx942" else _FLOATS)[name]


@functools.cache
def type_named(name: str, target: Target) -> Type:
    name, _, size = name.partition("x")
    element = float_named(name, target) if name in _FLOATS else Integer(int(name[1:]), name[0] == "i")
    return Type(element, int(size or 1))


def unpacked(words: Array, bits: int, size: int) -> Array:
    """The first `size` fields of `bits` in `words`, along the first axis. Bits above a field are junk."""
    if bits >= 32:
        return words if bits == 32 else words[1::2].astype(np.uint64) << 32 | words[::2]
    word, shift = _places(bits, size)
    fields = words[word] >> shift
    return fields if 32 % bits == 0 else fields | words.take(word + 1, axis=0, mode="clip") << 32 - shift


def packed(fields: Array, bits: int) -> Array:
    """The inverse of `unpacked`, for fields with no junk."""
    if bits == 32:
        return fields
    if bits == 64:
        return np.stack([fields, fields >> 32], axis=1).reshape(-1, *fields.shape[1:]).astype(np.uint32)
    words = np.zeros((-(-len(fields) * bits // 32), *fields.shape[1:]), np.uint32)
    for place, field in enumerate(fields):
        word, shift = divmod(place * bits, 32)
        words[word] |= field << shift
        if shift + bits > 32:
            words[word + 1] |= field >> 32 - shift
    return words


def stacked(*values: Array) -> Array:
    """`values` along a new first axis."""
    return np.stack(np.broadcast_arrays(*values))


@functools.cache
def _places(bits: int, size: int) -> tuple[Array, Array]:
    word, shift = np.divmod(np.arange(size, dtype=np.uint32) * bits, 32)
    return word, shift[:, None, None]
