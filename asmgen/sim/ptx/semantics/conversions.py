"""`cvt`, between integers and floats of every size."""

from __future__ import annotations

import dataclasses

import numpy as np

from asmgen.core.dtypes import DType, as_dtype, bf16, f16, f32, f64, tf32
from asmgen.sim import exact
from asmgen.sim.floats import F32, TF32, Rounding, format_of
from asmgen.sim.grid import Array
from asmgen.sim.lanes import interleave, lane_type, pack, unpack
from asmgen.sim.ptx.computing import Function, float_semantics, integer_semantics, on_bits, on_lanes, types_of
from asmgen.sim.ptx.numerics import Mode
from asmgen.sim.ptx.program import Step
from asmgen.sim.ptx.semantics.integers import saturated
from asmgen.sim.ptx.site import Site

_TF32_STEP = F32.least_normal // TF32.least_normal

_TO_WHOLE: dict[str, Function] = {"rni": np.rint, "rzi": np.trunc, "rmi": np.floor, "rpi": np.ceil}


@integer_semantics("cvt")
def resize(site: Site) -> Step:
    number = lane_type(types_of(site)[0])
    return on_lanes(site, (lambda a: saturated(a, number)) if "sat" in site else (lambda a: a))


@integer_semantics("cvt.pack")
def pack_integers(site: Site) -> Step:
    to = as_dtype(site["to"])

    def field(bits: Array) -> Array:
        return np.clip(bits.view(np.int32), to.integers[0], to.integers[-1]).view(np.uint32) % (1 << to.bits)

    return on_bits(site, lambda a, b, c=0: c << 2 * to.bits | field(a) << to.bits | field(b))


@float_semantics("cvt")
def convert(site: Site) -> Step:
    to, source = types_of(site)[:2]
    if not source.is_float:
        mode, form = dataclasses.replace(Mode.of(site), ftz=False), format_of(to)
        return on_lanes(site, lambda a: mode.write(form, exact.from_integers(a)))
    if not to.is_float:
        return on_bits(site, _to_integer(site, to, source))
    if to.lanes == 1:
        return on_bits(site, _one_float(site, to, source))
    names = [spec.name for spec in site.variant.operands[1:]]
    compute = _packed_floats(site, to, source)
    return on_bits(site, lambda *values: compute(**dict(zip(names, values, strict=True))))


def _to_integer(site: Site, to: DType, source: DType) -> Function:
    read, whole, number = _reader(site, source), _TO_WHOLE[site["to_integer"]], lane_type(to)
    least, greatest = to.integers[0], to.integers[-1]
    for_nan = 1 << to.bits - 1 if 64 in (to.bits, source.bits) else 0

    def compute(a: Array) -> Array:
        values = whole(read(a))
        integers = np.maximum(values, least).astype(number)
        integers[values >= greatest] = greatest
        bits = pack(integers, to)
        bits[np.isnan(values)] = for_nan
        return bits

    return compute


def _one_float(site: Site, to: DType, source: DType) -> Function:
    """A NaN becomes the one NaN of its type, unless f64 is involved or the GPU merely moves bits."""
    if to is source and to.bits > 16 and len(site.words) == 3:
        return lambda a: a
    if to is f32 and source is bf16 and "ftz" not in site:
        return lambda a: a.astype(np.uint32) << 16
    if "rna" in site:
        return _tf32_by_integers(saturates="satfinite" in site)
    read, write, whole = _reader(site, source), _writer(site, to), _TO_WHOLE.get(site["to_integer"])

    def compute(a: Array) -> Array:
        return write(whole(read(a)) if whole else read(a))

    if f64 not in (to, source) or "sat" in site:
        return compute
    own, other, flushes = format_of(to), format_of(source), "ftz" in site and source is f32

    def keeping_payloads(a: Array) -> Array:
        # Flushing is a multiplication by one, which a payload does not survive.
        nans = own.quieted(np.full_like(a, other.nan) if flushes else a, other)
        return np.where(other.is_nan(a), nans, compute(a))

    return keeping_payloads


def _tf32_by_integers(*, saturates: bool) -> Function:
    """The GPU has no instruction for ties away from zero. ptxas adds half a step, which shows in NaNs."""

    def compute(a: Array) -> Array:
        bits = np.where(a & F32.nan < F32.infinity, a + _TF32_STEP // 2, a) // _TF32_STEP * _TF32_STEP
        return np.where(bits & F32.nan < F32.infinity, bits, bits - _TF32_STEP) if saturates else bits

    return compute


def _packed_floats(site: Site, to: DType, source: DType) -> Function:
    read, write = _reader(site, source), _writer(site, to)
    scales = format_of(as_dtype("ue8m0"))

    def compute(a: Array, b: Array | None = None, scale: Array | None = None, **others: Array) -> Array:
        values = read(interleave(*a[::-1]) if isinstance(a, list) else a if b is None else interleave(b, a))
        if scale is not None:
            factors = scales.decode(np.ascontiguousarray(scale).view(np.uint8)).repeat(2 // scale.itemsize)
            values = values * factors if to.bits > source.bits else values / factors
        if "random" in others:
            values = _dithered(values, others["random"], to)
        return pack(write(values), to)

    return compute


def _reader(site: Site, source: DType) -> Function:
    """Gives the value of each lane."""
    if source.name == "s2f6x2":
        return lambda bits: unpack(bits, source).view(np.int8) / 64
    # On the way to f16, the GPU pays no heed to .ftz.
    flushes = "ftz" in site and source is f32 and types_of(site)[0] is not f16
    mode, form = Mode(ftz=flushes or "scaled::n1::ue8m0" in site), format_of(source)
    return lambda bits: mode.read(form, unpack(bits, source))


def _writer(site: Site, to: DType) -> Function:
    """Gives the bits of each lane."""
    mode = dataclasses.replace(Mode.of(site), ftz="ftz" in site and to is f32)
    if "rs" in site:
        mode = dataclasses.replace(mode, rounding=Rounding.TOWARD_ZERO)
    if to is tf32:
        return lambda values: mode.write(TF32, values) * _TF32_STEP
    if to.name == "s2f6x2":
        whole, least = np.rint if "rn" in site else np.trunc, 0 if mode.relu else -128
        return lambda values: np.maximum(np.fmin(whole(values * 64), 127), least).astype(np.int8)
    form = format_of(to)
    return lambda values: mode.write(form, values)


def _dithered(values: Array, random: Array, to: DType) -> Array:
    """`values`, each grown by a random part of a step of `to`, so that cutting them rounds stochastically."""
    form = format_of(to)
    width = min(32 // to.lanes, F32.fraction_bits - form.fraction_bits)
    parts = unpack(random, as_dtype(f"u{32 // to.lanes}x{to.lanes}")) & (1 << width) - 1
    binade = np.frexp(np.maximum(np.abs(values), 2.0 ** (1 - form.bias)))[1] - 1
    return values + np.copysign(
        np.ldexp(parts.astype(np.float64), binade - form.fraction_bits - width), values
    )
