"""Logic, shifts, and the counting and moving of bits.

NumPy defines a shift by the width or more, as C does not: every bit goes.
"""

from __future__ import annotations

import numpy as np

from asmgen.core.dtypes import as_dtype
from asmgen.sim.bits import bit_length, by_truth_table, joined, reversed_bits
from asmgen.sim.grid import Array
from asmgen.sim.ptx.computing import Function, on_bits, on_lanes
from asmgen.sim.ptx.program import Step
from asmgen.sim.ptx.site import Site, semantics

BITWISE: dict[str, Function] = {"and": np.bitwise_and, "or": np.bitwise_or, "xor": np.bitwise_xor}

_NOT_FOUND = 0xFFFF_FFFF

_PERMUTATIONS = {
    "f4e": (0x3210, 0x4321, 0x5432, 0x6543),
    "b4e": (0x5670, 0x6701, 0x7012, 0x0123),
    "rc8": (0x0000, 0x1111, 0x2222, 0x3333),
    "ecl": (0x3210, 0x3211, 0x3222, 0x3333),
    "ecr": (0x0000, 0x1110, 0x2210, 0x3210),
    "rc16": (0x1010, 0x3232, 0x1010, 0x3232),
}
"""The selectors that each mode of `prmt` chooses among."""


@semantics("and", "or", "xor", "not")
def bitwise(site: Site) -> Step:
    return on_bits(site, BITWISE.get(site.words[0], np.invert))


@semantics("cnot")
def is_zero(site: Site) -> Step:
    return on_lanes(site, np.logical_not)


@semantics("lop3")
def look_up(site: Site) -> Step:
    table, combine = site.constant("table"), BITWISE.get(site["combine"])

    def compute(a: Array, b: Array, c: Array, _: Array, *q: Array) -> Array | list[Array]:
        result = by_truth_table(table, a, b, c)
        return [result, combine(result != 0, *q)] if combine else result

    return on_bits(site, compute)


# Shifts


def _amount(count: Array, like: Array) -> Array:
    """`count`, up to the width of `like`, in its type."""
    return np.minimum(count, 8 * like.itemsize).astype(like.dtype, copy=False)


def _bounded(site: Site) -> Function:
    """What `.clamp` or `.wrap` makes of a count."""
    return (lambda count: np.minimum(count, 32)) if "clamp" in site else (lambda count: count & 31)


def _low_ones(count: Array, like: Array) -> Array:
    return ~(~like.dtype.type(0) << _amount(count, like))


@semantics("shl", "shr")
def shift(site: Site) -> Step:
    operation = np.left_shift if "shl" in site else np.right_shift
    adapt = on_lanes if as_dtype(site["t"]).family == "signed" else on_bits
    return adapt(site, lambda a, count: operation(a, _amount(count, a)))


@semantics("shf.l", "shf.r")
def funnel_shift(site: Site) -> Step:
    bounded = _bounded(site)
    if "l" in site:
        return on_lanes(site, lambda low, high, count: joined(low, high) << bounded(count) >> 32)
    return on_lanes(site, lambda low, high, count: joined(low, high) >> bounded(count))


# Counting and finding bits


@semantics("popc", "clz")
def count_bits(site: Site) -> Step:
    return on_lanes(site, np.bitwise_count if "popc" in site else lambda a: 8 * a.itemsize - bit_length(a))


@semantics("bfind")
def find_highest(site: Site) -> Step:
    wants_shift = "shiftamt" in site

    def compute(a: Array) -> Array:
        length = bit_length(np.where(a < 0, ~a, a))
        return np.where(length == 0, _NOT_FOUND, 8 * a.itemsize - length if wants_shift else length - 1)

    return on_lanes(site, compute)


@semantics("fns")
def find_nth(site: Site) -> Step:
    places = np.arange(32)

    def compute(mask: Array, base: Array, n: Array) -> Array:
        mask, base, n = mask[:, None], base[:, None], n.view(np.int32).astype(np.int64)[:, None]
        is_passed = np.where(n > 0, places >= base, np.where(n < 0, places <= base, places == base))
        is_set = (mask >> places & 1 == 1) & is_passed & (base < 32)
        upward = is_set.cumsum(axis=1)
        rank = np.where(n < 0, upward[:, -1:] - upward + 1, upward)
        is_found = is_set & (rank == np.maximum(np.abs(n), 1))
        # The GPU can't negate the least integer, and gives 0 for it.
        return np.where(is_found.any(axis=1) | (n[:, 0] == -(2**31)), is_found.argmax(axis=1), _NOT_FOUND)

    return on_lanes(site, compute)


# Fields and permutations


def _extended(a: Array, length: Array) -> Array:
    """The low `length` bits of `a`, extended as its type's sign says."""
    spare = 8 * a.itemsize - _amount(length, a)
    return a << spare >> spare


def _field_bound(number: Array, like: Array) -> Array:
    """A field's start or length. In 32 bits the GPU reads the low byte alone, and in 64 all of it."""
    return _amount(number & 255 if like.itemsize == 4 else number, like)


@semantics("bfe")
def extract_field(site: Site) -> Step:
    return on_lanes(
        site, lambda a, start, length: _extended(a >> _field_bound(start, a), _field_bound(length, a))
    )


@semantics("bfi")
def insert_field(site: Site) -> Step:
    def compute(field: Array, base: Array, start: Array, length: Array) -> Array:
        start = _field_bound(start, base)
        mask = _low_ones(_field_bound(length, base), base) << start
        return base & ~mask | field << start & mask

    return on_bits(site, compute)


@semantics("bmsk")
def make_mask(site: Site) -> Step:
    bounded = _bounded(site)
    return on_bits(site, lambda start, length: _low_ones(bounded(length), start) << bounded(start))


@semantics("szext")
def extend(site: Site) -> Step:
    bounded = _bounded(site)
    return on_lanes(site, lambda a, length: _extended(a, bounded(length)))


@semantics("brev")
def reverse(site: Site) -> Step:
    return on_bits(site, reversed_bits)


@semantics("prmt")
def permute(site: Site) -> Step:
    selectors = np.array(_PERMUTATIONS[site["mode"]], np.uint32) if site["mode"] else None

    def compute(a: Array, b: Array, selector: Array) -> Array:
        selector = selector if selectors is None else selectors[selector & 3]
        nibbles = selector[:, None] >> np.array([0, 4, 8, 12], np.uint32)
        chosen = (joined(a, b)[:, None] >> (nibbles & 7) * 8).astype(np.int8)
        return np.where(nibbles & 8, chosen >> 7, chosen).view(np.uint32)[:, 0]

    return on_bits(site, compute)
