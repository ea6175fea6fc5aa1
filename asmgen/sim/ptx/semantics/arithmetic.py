"""Floating-point arithmetic that is exact or correctly rounded, in every precision and mixture of them."""

from __future__ import annotations

import dataclasses
import functools

import numpy as np

from asmgen.sim import exact
from asmgen.sim.findings import Unsupported
from asmgen.sim.floats import BF16, F16, F32, F64, Format, Rounding, format_of
from asmgen.sim.grid import Array
from asmgen.sim.ptx.computing import Function, float_semantics, on_bits, on_lanes, types_of
from asmgen.sim.ptx.numerics import Mode, extreme, with_payloads
from asmgen.sim.ptx.program import Step
from asmgen.sim.ptx.semantics.approximations import approximate
from asmgen.sim.ptx.site import Site

_OUT_OF_BOUNDS = 0x7FF7
"""The NaN with which a tensor copy fills what lies outside the tensor."""

_NATIVE: dict[str, Function] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "rcp": np.reciprocal,
    "sqrt": np.sqrt,
}

_EXACT: dict[str, Function] = {
    "mul": exact.multiply,
    "div": exact.divide,
    "rcp": lambda a: exact.divide(np.ones_like(a), a),
    "sqrt": exact.square_root,
}


@float_semantics("fma", "mad", *_NATIVE)
def rounded(site: Site) -> Step:
    if "approx" in site:
        return approximate(site)
    name, types = site.words[0], types_of(site)
    result, *sources = map(format_of, types)
    mode = _mode(site, result, sources)
    if {F16, BF16} == set(sources):
        compute = _mixed_product(result, sources[1])
    else:
        compute = _general(name, mode, result, sources)
    if mode == Mode() and result in (F32, F64) and set(sources) == {result}:
        compute = _native(_NATIVE[name], result) if name in _NATIVE else _fused(compute, result)
    if result is F64:
        compute = _keeping_payloads(compute, name)
    if "oob" in site:
        compute = _zero_out_of_bounds(compute, result)
    return on_bits(site, compute) if types[0].lanes == 1 else on_lanes(site, compute)


def fused_doubles(mode: Mode) -> Function:
    """`fma.f64` on bits, of which the tensor cores' f64 products are a chain."""
    return _keeping_payloads(_general("fma", mode, F64, [F64] * 3), "fma")


def _mode(site: Site, result: Format, sources: list[Format]) -> Mode:
    mode = Mode.of(site)
    if result is F64:
        # rcp takes .ftz, and keeps subnormals all the same.
        return dataclasses.replace(mode, ftz=False)
    if result in (F16, BF16) and F32 in sources:
        return dataclasses.replace(mode, rounding=Rounding.TOWARD_ZERO)
    if result is BF16 and mode.rounding is not Rounding.NEAREST_EVEN:
        # The manual has no such instruction. ptxas takes it, and ignores the rounding or the type.
        raise Unsupported(site.instruction.opcode)
    return mode


def _mixed_product(own: Format, other: Format) -> Function:
    """The second factor is rounded to the type of the first before they are multiplied."""
    return lambda a, c: own.encode(own.decode(a) * own.decode(own.encode(other.decode(c))))


def _general(name: str, mode: Mode, result: Format, sources: list[Format]) -> Function:
    # Below f64, a product fits in float64, and a quotient or root is never so near a boundary as to cross it.
    operation = (_EXACT if result is F64 else _NATIVE)[name] if name in _EXACT else _sum(name, mode, result)
    return lambda *values: mode.write(result, operation(*map(mode.read, sources, values)))


def _sum(name: str, mode: Mode, result: Format) -> Function:
    rounds_down = mode.rounding is Rounding.DOWN
    fused = functools.partial(exact.multiply_add, is_double=result is F64, rounds_down=rounds_down)
    if name in ("add", "sub"):
        return lambda a, b: fused(b, np.full_like(b, 1 if name == "add" else -1), a)
    return fused


def _native(operation: Function, form: Format) -> Function:
    number = np.dtype(form.native)

    def compute(*values: Array) -> Array:
        result = operation(*[value.view(number) for value in values])
        bits = result.view(form.storage)
        bits[np.isnan(result)] = form.nan
        return bits

    return compute


def _fused(general: Function, form: Format) -> Function:
    """Rounding to f64 and then to f32 is right unless the first leaves a tie, which is rare."""
    least_normal = np.finfo(np.float32).tiny

    def compute(a: Array, b: Array, c: Array) -> Array:
        total = np.multiply(a.view(np.float32), b.view(np.float32), dtype=np.float64) + c.view(np.float32)
        bits = total.astype(np.float32).view(np.uint32)
        is_tie = total.view(np.uint64) << 35 == 1 << 63
        is_doubtful = is_tie | ~(np.abs(total) >= least_normal) & (total != 0)
        if is_doubtful.any():
            bits[is_doubtful] = general(a[is_doubtful], b[is_doubtful], c[is_doubtful])
        return bits

    return compute if form is F32 else general


def _keeping_payloads(compute: Function, name: str) -> Function:
    """Among several NaNs, the GPU's arithmetic prefers b, then c. Division, which is a routine, prefers a."""
    first = 0 if name == "div" else 1
    return lambda *values: with_payloads(compute(*values), *values[first:], values[0])


def _zero_out_of_bounds(compute: Function, form: Format) -> Function:
    def masked(a: Array, b: Array, c: Array) -> Array:
        is_outside = (a & form.nan == _OUT_OF_BOUNDS) | (b & form.nan == _OUT_OF_BOUNDS)
        return np.where(is_outside, 0, compute(a, b, c))

    return masked


# Sign, order and class


@float_semantics("abs", "neg")
def sign(site: Site) -> Step:
    form, flushes, negates = format_of(types_of(site)[0]), "ftz" in site, "neg" in site

    def compute(a: Array) -> Array:
        bits = form.flush(a) if flushes else a
        bits = bits ^ form.sign if negates else bits & form.nan
        return with_payloads(bits, a) if form is F64 else np.where(form.is_nan(a), form.nan, bits)

    return on_lanes(site, compute)


@float_semantics("copysign")
def copy_sign(site: Site) -> Step:
    form = format_of(types_of(site)[0])
    return on_bits(site, lambda sign, magnitude: sign & form.sign | magnitude & form.nan)


@float_semantics("min", "max")
def least_or_greatest(site: Site) -> Step:
    form = format_of(types_of(site)[0])
    choose = functools.partial(extreme, form, is_least="min" in site, nan_wins="NaN" in site)
    flushes, drops_signs, mixes_signs = "ftz" in site, "abs" in site, "xorsign" in site

    def compute(*values: Array) -> Array:
        rivals = [form.flush(value) for value in values] if flushes else values
        bits = functools.reduce(choose, [rival & form.nan for rival in rivals] if drops_signs else rivals)
        if mixes_signs:
            bits = np.where(form.is_nan(bits), bits, bits | (values[0] ^ values[1]) & form.sign)
        return with_payloads(bits, *values[::-1]) if form is F64 else bits

    return on_lanes(site, compute)


@float_semantics("testp")
def classify(site: Site) -> Step:
    if not site["class"]:
        # ptxas takes this, and leaves the result unwritten.
        raise Unsupported(f"{site.instruction.opcode} with no class")
    form = format_of(types_of(site)[1])
    tests: dict[str, Function] = {
        "finite": lambda size: size < form.infinity,
        "infinite": lambda size: size == form.infinity,
        "number": lambda size: size <= form.infinity,
        "notanumber": lambda size: size > form.infinity,
        "normal": lambda size: (size == 0) | (size >= form.least_normal) & (size < form.infinity),
        "subnormal": lambda size: (size != 0) & (size < form.least_normal),
    }
    test = tests[site["class"]]
    return on_bits(site, lambda a: test(a & form.nan))
