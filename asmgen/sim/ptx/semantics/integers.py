"""Integer arithmetic."""

from __future__ import annotations

from typing import Any

import numpy as np

from asmgen.core.dtypes import as_dtype
from asmgen.sim.findings import Unsupported
from asmgen.sim.grid import Array
from asmgen.sim.lanes import lane_type, unpack
from asmgen.sim.ptx.computing import Function, integer_semantics, on_bits, on_lanes
from asmgen.sim.ptx.program import Slot, Step
from asmgen.sim.ptx.site import Site
from asmgen.sim.ptx.strand import Strand

_CARRY = Slot("CC.CF", 1)
"""Subtraction adds the complement, so that it leaves this set where there was no borrow."""

_LOW_WORD = 0xFFFF_FFFF


def saturated(values: Array, number: np.dtype[Any]) -> Array:
    """`values`, held to the range of the integer type `number`."""
    own, limits = np.iinfo(values.dtype), np.iinfo(number)
    return np.minimum(np.maximum(values, max(own.min, limits.min)), min(own.max, limits.max))


def _number(site: Site) -> np.dtype[Any]:
    return lane_type(as_dtype(site["t"]))


# Sums and differences


@integer_semantics("add", "sub", "addc", "subc")
def add(site: Site) -> Step:
    name = site.variant.form.name
    operation, number = np.add if name.startswith("add") else np.subtract, _number(site)
    if "cc" in site or name.endswith("c"):
        return _carrying(site, lambda a, b: (a, b if operation is np.add else ~b))
    if "sat" in site:
        return on_lanes(site, lambda a, b: saturated(operation(a, b, dtype=np.int64), number))
    return on_bits(site, operation) if as_dtype(site["t"]).lanes == 1 else on_lanes(site, operation)


def _carrying(site: Site, terms: Function) -> Step:
    """Adds the two `terms` that the operands give, and the carry if the instruction takes it."""
    write, number = site.destination("d"), _number(site)
    reads = [site.source(name) for name in "abc" if site.has(name)]
    takes, sets = "carry" in site.variant.subjects("reads"), "carry" in site.variant.subjects("writes")
    saturates, subtracts, bits = "sat" in site, site.words[0] == "sub", f"u{number.itemsize}"

    def step(strand: Strand) -> None:
        a, b = terms(*[read(strand).view(number) for read in reads])
        carry = strand.registers[_CARRY][strand.select] if takes else subtracts
        if saturates:
            total = saturated(a.astype(np.int64) + b + carry, number).astype(bits)
        else:
            a, b = a.view(bits), b.view(bits)
            total = a + b + carry
        if sets:
            strand.registers[_CARRY][strand.select] = (total < a) | (total == a) & carry
        write(strand, total)

    return step


@integer_semantics("sad")
def distance(site: Site) -> Step:
    return on_lanes(site, lambda a, b, c: np.maximum(a, b) - np.minimum(a, b) + c)


# Products


def _wide_product(a: Array, b: Array) -> Array:
    return np.multiply(a, b, dtype=f"{a.dtype.kind}{2 * a.itemsize}")


def _high_product(a: Array, b: Array) -> Array:
    if a.itemsize < 8:
        return (_wide_product(a, b) >> 8 * a.itemsize).astype(a.dtype)
    x, y = a.view(np.uint64), b.view(np.uint64)
    x_low, x_high, y_low, y_high = x & _LOW_WORD, x >> 32, y & _LOW_WORD, y >> 32
    middle = x_high * y_low + (x_low * y_low >> 32)
    high = x_high * y_high + (middle >> 32) + (x_low * y_high + (middle & _LOW_WORD) >> 32)
    return (high - (a < 0) * y - (b < 0) * x).view(a.dtype)


def _product_of_24(a: Array, b: Array) -> Array:
    return _wide_product(a << 8 >> 8, b << 8 >> 8)


_PRODUCTS: dict[str, Function] = {
    ".lo": np.multiply,
    ".hi": _high_product,
    ".wide": _wide_product,
    "24.lo": lambda a, b: _product_of_24(a, b).astype(a.dtype),
    "24.hi": lambda a, b: (_product_of_24(a, b) >> 16).astype(a.dtype),
}


@integer_semantics(*[f"mul{part}" for part in _PRODUCTS])
def multiply(site: Site) -> Step:
    product = _PRODUCTS[site.variant.form.name.removeprefix("mul")]
    return on_bits(site, product) if product is np.multiply else on_lanes(site, product)


@integer_semantics(*[f"mad{part}" for part in _PRODUCTS], "madc.lo", "madc.hi")
def multiply_add(site: Site) -> Step:
    product = _PRODUCTS[site.variant.form.name.removeprefix("mad").removeprefix("c")]
    if site.variant.form.name == "madc.hi" and ("sat" in site or _number(site).itemsize == 2):
        # The manual has no such instruction. ptxas takes it, and ignores the .sat or the size.
        raise Unsupported(site.instruction.opcode)
    if "cc" in site or "sat" in site or "madc" in site:
        return _carrying(site, lambda a, b, c: (product(a, b), c))
    return (on_bits if product is np.multiply else on_lanes)(site, lambda a, b, c: product(a, b) + c)


@integer_semantics("clmad.lo", "clmad.hi")
def carryless_multiply_add(site: Site) -> Step:
    places, is_high = np.arange(64, dtype=np.uint64)[:, None], "hi" in site

    def compute(a: Array, b: Array, c: Array) -> Array:
        terms = a >> 64 - places if is_high else a << places
        return np.bitwise_xor.reduce(terms * (b >> places & 1)) ^ c

    return on_bits(site, compute)


@integer_semantics("dp4a", "dp2a.lo", "dp2a.hi")
def dot_product(site: Site) -> Step:
    count, first = 4 if "dp4a" in site else 2, 2 * ("hi" in site)
    a_type = as_dtype(f"{site['a_type'][0]}{32 // count}x{count}")
    b_type = as_dtype(f"{site['b_type'][0]}8x4")

    def compute(a: Array, b: Array, c: Array) -> Array:
        rows = unpack(a, a_type).reshape(-1, count).astype(np.int32)
        columns = unpack(b, b_type).reshape(-1, 4)[:, first : first + count]
        return (rows * columns).sum(axis=1).astype(np.uint32) + c

    return on_bits(site, compute)


@integer_semantics("div", "rem")
def divide(site: Site) -> Step:
    wants_quotient = "div" in site

    def compute(a: Array, b: Array) -> Array:
        remainder = np.fmod(a, b)
        result = (a - remainder) // b if wants_quotient else remainder
        # The manual leaves division by zero open. The GPU gives all ones.
        result[b == 0] = ~result.dtype.type(0)
        return result

    return on_lanes(site, compute)


# Sign and order


@integer_semantics("abs", "neg")
def sign(site: Site) -> Step:
    return on_lanes(site, np.abs if "abs" in site else np.negative)


@integer_semantics("min", "max")
def extreme(site: Site) -> Step:
    choose = np.minimum if "min" in site else np.maximum
    return on_lanes(site, (lambda a, b: np.maximum(choose(a, b), 0)) if "relu" in site else choose)
