"""MFMA, SMFMAC and WMMA: one batched product for all the waves. They run in every lane, whatever EXEC is."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from asmgen.gcn.matrices import Layout, Product
from asmgen.sim.findings import Unsupported
from asmgen.sim.floats import BF16, Rounding
from asmgen.sim.gcn.registers import Mode, Waves
from asmgen.sim.gcn.semantics.arithmetic import fused
from asmgen.sim.gcn.semantics.numbers import Float, Integer, packed, type_named, unpacked
from asmgen.sim.gcn.semantics.operands import option_bit
from asmgen.sim.gcn.site import Site, Step, semantics
from asmgen.sim.grid import Array

Matrices = Callable[[Waves, Mode], Array]
"""Gives an operand's values, by wave, block, row and column."""

_LANE = np.arange(64)
_B_LANES = (
    _LANE,
    _LANE % 32,
    _LANE % 32 + 32,
    (_LANE + 16) % 64,
    *[_LANE % 16 + row for row in (0, 16, 32, 48)],
)
"""Where each lane of B comes from, for each value of blgp."""

_XF32_BITS = 0xFFFFE000
_SCALE_BLOCK = 32
_EVERY_LANE = np.ones((1, 1), bool)


@functools.cache
def _places(layout: Layout, product: Product) -> tuple[Array, tuple[int, ...]]:
    """Where each slot of each lane is in the flattened matrices, and their shape.

    Each 16 lanes of a WMMA work from their own copy of A and B, and so count as a block.
    """
    slot, lane = np.indices((layout.slots, product.wave))
    block, row, column = layout.element(lane, slot)
    indices = np.broadcast_arrays(lane // 16 if product.family == "wmma" else block, row, column)
    shape = tuple(int(index.max()) + 1 for index in indices)
    return np.ravel_multi_index(indices, shape), shape


def _gathering(layout: Layout, product: Product, lanes: Array | None = None) -> Callable[[Array], Array]:
    """Arranges values by slot, wave and lane as matrices. Each lane takes its values from one of `lanes`."""
    places, shape = _places(layout, product)
    slot, lane = np.divmod(np.argsort(places, axis=None), product.wave)
    order = slot * product.wave + (lane if lanes is None else lanes[lane])

    def gather(values: Array) -> Array:
        count = values.shape[1]
        return values.swapaxes(0, 1).reshape(count, -1).take(order, axis=1).reshape(count, *shape)

    return gather


def _lanes_of(site: Site, product: Product, place: int) -> Array | None:
    """cbsz hands one block of A to its neighbours, and blgp moves B between lanes."""
    options: Any = site.bound.options
    if product.family != "mfma" or product.a_type == "f64" or "f8f6f4" in site.name:
        return None
    if place == 1:
        return _B_LANES[options.get("blgp", 0)]
    sharing, chosen = 1 << options.get("cbsz", 0), options.get("abid", 0)
    if sharing > product.blocks:
        raise Unsupported(f"cbsz:{options['cbsz']} in a product of {product.blocks} blocks")
    return _LANE + (chosen % sharing - _LANE // product.m % sharing) * product.m


def _element(site: Site, type: str, place: int) -> Integer | Float:
    if type.startswith("iu"):
        type = "ui"[option_bit(site, "neg_lo", place)] + type[2:]
    return type_named(type.removeprefix("x"), site.target).element


def _factor(site: Site, product: Product, place: int) -> Matrices:
    """A or B."""
    layout, type = (product.b, product.b_type) if place else (product.a, product.a_type)
    element, read = _element(site, type, place), site.words(f"src{place}")
    gather = _gathering(layout, product, _lanes_of(site, product, place))
    lists = ("neg", "neg") if type == "f64" else ("neg_lo", "neg_hi")
    negated = [isinstance(element, Float) and option_bit(site, option, place) for option in lists]
    signs = 1.0 - 2 * np.resize(negated, layout.slots)[:, None, None] if any(negated) else None
    flushes = site.target.name == "gfx90a" and type == "bf16"

    def matrices(waves: Waves, mode: Mode) -> Array:
        raw = unpacked(read(waves), layout.bits, layout.slots)
        values = element.read(
            raw & _XF32_BITS if type == "xf32" else BF16.flush(raw) if flushes else raw, mode
        )
        return gather(values if signs is None else values * signs)

    return matrices


def _scaled(site: Site, product: Product, place: int, factor: Matrices) -> Matrices:
    """Lane l has the power of two for line l % m, and for the elements from 32·(l // m) on along k."""
    read = site.bits(f"scale_src{place}")
    shift = 8 * option_bit(site, "op_sel", place) + 16 * option_bit(site, "op_sel_hi", place)
    powers = np.append(np.ldexp(1.0, np.arange(255) - 127), np.nan)

    def matrices(waves: Waves, mode: Mode) -> Array:
        scales = powers.take(read(waves) >> shift & 0xFF).reshape(len(waves), 1, -1, product.m)
        scales = scales.repeat(_SCALE_BLOCK, axis=2)
        return factor(waves, mode) * (scales if place else scales.swapaxes(2, 3))

    return matrices


def _spread(site: Site, product: Product, factor: Matrices) -> Matrices:
    """A with its zeros. Each stored element has two bits that say where it is among four."""
    options: Any = site.bound.options
    slots, read, gather = product.a.slots, site.words("src2"), _gathering(product.a, product)
    shift = 0 if options.get("cbsz", 0) % 4 else options.get("abid", 0) * 2 * slots % 32

    def matrices(waves: Waves, mode: Mode) -> Array:
        places = gather(unpacked(read(waves) >> shift, 2, slots) & 3)
        fours = np.where(places[..., None] == np.arange(4), factor(waves, mode)[..., None], 0)
        return (
            fours.reshape(len(waves), 1, product.m, -1, 2, 4).sum(axis=4).reshape(-1, 1, product.m, product.k)
        )

    return matrices


def _addend(site: Site, product: Product, element: Integer | Float, shift: int) -> Matrices:
    """C, by slot, wave and lane. A constant is the same for every element."""
    name, layout = "vdst" if product.family == "sparse" else "src2", product.d
    read = site.words(name, layout.bits // 32)
    shift *= bool(site.cells(name))
    is_float = isinstance(element, Float)
    has_abs = is_float and option_bit(site, "neg_hi", 2)
    has_neg = is_float and (option_bit(site, "neg_lo", 2) or option_bit(site, "neg", 2))

    def values(waves: Waves, mode: Mode) -> Array:
        raw = unpacked(read(waves), layout.bits, layout.slots)
        sums = element.read(raw >> shift if shift else raw, mode)
        sums = np.abs(sums) if has_abs else sums
        return -sums if has_neg else sums

    return values


def _mode(site: Site, product: Product, mode: Mode) -> Mode:
    """Products round to nearest. Only those of f32 heed the denormal mode, and gfx90a flushes 16 bits."""
    flushes = site.target.name == "gfx90a" and product.a_type in ("f16", "bf16")
    kept = 0 if flushes else 3
    singles = mode.denormals_32 if product.a_type == "f32" else kept
    return mode._replace(round_32=0, round_16_64=0, denormals_32=singles, denormals_16_64=kept)


@semantics(r"v_(mfma(?!_ld)|smfmac|wmma)_\w+")
def _multiply(site: Site) -> Step:
    product = Product.of(site.bound.variant, site.lanes)
    if "reserved" in (product.a_type, product.b_type):
        raise Unsupported("a reserved type in cbsz or blgp")
    a, b = _factor(site, product, 0), _factor(site, product, 1)
    if site.bound.is_a("block_scaled"):
        a, b = _scaled(site, product, 0, a), _scaled(site, product, 1, b)
    if product.family == "sparse":
        a = _spread(site, product, a)
    element, (places, shape) = _element(site, product.d_type, 2), _places(product.d, product)
    shift = 16 * option_bit(site, "op_sel", 2) if element.bits == 16 else 0
    c, old, write = _addend(site, product, element, shift), site.words("vdst"), site.set_words("vdst")
    clamp = bool(site.bound.options.get("clamp"))
    blocks, rows, columns = np.unravel_index(places, shape)

    def summed(a: Array, b: Array, c: Array, mode: Mode) -> Array:
        """The whole sum, rounded once."""
        sums = np.matmul(a.astype(np.float64, copy=False), b.astype(np.float64, copy=False))
        sums = sums.reshape(len(sums), -1).take(places, axis=1).swapaxes(0, 1) + c
        return element.write(sums.astype(np.int64) if product.d_type == "i32" else sums, mode, clamp)

    def chained(a: Array, b: Array, c: Array, mode: Mode) -> Array:
        """One fused multiply and add after another, along k."""
        for k in range(product.k):
            x, y = a[:, blocks, rows, k].swapaxes(0, 1), b[:, blocks, k, columns].swapaxes(0, 1)
            raw = element.write(fused(Rounding.NEAREST_EVEN, x, y, c), mode)
            c = element.read(raw, mode)
        return raw

    accumulate = chained if product.a_type in ("f32", "f64") else summed

    def step(waves: Waves) -> None:
        mode = _mode(site, product, waves.mode)
        raw = accumulate(a(waves, mode), b(waves, mode), c(waves, mode), mode)
        if element.bits == 16:
            raw = raw << shift | old(waves) & 0xFFFF0000 >> shift
        write(waves, packed(raw, max(element.bits, 32)), None if waves.is_full else _EVERY_LANE)

    return step
