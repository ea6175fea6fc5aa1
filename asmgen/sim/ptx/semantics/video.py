"""The video instructions, which compute on bytes and half-words in 64-bit integers.

No current GPU has the scalar ones, and what ptxas puts in their place departs from the manual. These
follow the GPU, and a comment marks each departure.
"""

from __future__ import annotations

import numpy as np

from asmgen import ir
from asmgen.sim.grid import Array
from asmgen.sim.ptx.computing import Function, on_bits
from asmgen.sim.ptx.program import Step
from asmgen.sim.ptx.semantics.comparisons import RELATIONS
from asmgen.sim.ptx.semantics.integers import saturated
from asmgen.sim.ptx.site import Site, semantics

_OPERATIONS: dict[str, Function] = {
    "vadd": np.add,
    "vsub": np.subtract,
    "vavrg": lambda a, b: a + b + (a + b >= 0) >> 1,
    "vabsdiff": lambda a, b: np.abs(a - b),
    "vmin": np.minimum,
    "vmax": np.maximum,
}

_SECOND_OPERATIONS: dict[str, Function] = {"add": np.add, "min": np.minimum, "max": np.maximum}

_SIZES = {"b": 1, "h": 2, "w": 4}


def _suffix(site: Site, index: int, default: str) -> tuple[int, list[int]]:
    """The size of the parts that an operand's suffix picks, and their numbers, the lowest lane's first."""
    suffix = site.operand(index).text.partition(".")[2].strip() or default
    return _SIZES[suffix[0]], [int(digit) for digit in reversed(suffix[1:])]


def _number(type_name: str | None, size: int) -> np.dtype[np.integer]:
    return np.dtype(f"{'i' if type_name == 's32' else 'u'}{size}")


def _parts(words: Array, number: np.dtype[np.integer]) -> Array:
    """A copy of `words`, as a row of parts for each thread."""
    return np.array(words).view(number).reshape(len(words), -1)


def _picker(site: Site, index: int, type_name: str | None) -> Function:
    size, (part,) = _suffix(site, index, "w0")
    number = _number(type_name, size)
    return lambda word: _parts(word, number)[:, part].astype(np.int64)


def _operation(site: Site) -> Function:
    if site["comparison"]:
        relation = RELATIONS[site["comparison"]]
        return lambda a, b: relation(a, b).astype(np.int64)
    if site["overflow"]:
        shift, wraps = np.left_shift if "vshl" in site else np.right_shift, "wrap" in site
        return lambda a, count: shift(a, count & 31 if wraps else np.minimum(count, 32))
    return _OPERATIONS[site["op"]]


def _saturation(site: Site, number: np.dtype[np.integer]) -> Function:
    """What `.sat` does to a result that is to be a `number`."""
    if "sat" not in site:
        return lambda result: result
    if site["overflow"]:
        # A shift keeps 34 bits, and is held to a whole word even when only a part is written.
        return lambda result: saturated(result << 30 >> 30, _number(site["d_type"], 4))
    if number.itemsize < 4:
        # A negative result counts as too large.
        return lambda result: saturated(result.view(np.uint64), number)
    # An unsigned word is free to overflow.
    return lambda result: saturated(result, number) if number.kind == "i" else np.maximum(result, 0)


@semantics("vadd", "vsub", "vabsdiff", "vmin", "vmax", "vshl", "vshr", "vset")
def scalar(site: Site) -> Step:
    pick_a, pick_b = _picker(site, 1, site["a_type"]), _picker(site, 2, site["b_type"])
    size, (part,) = _suffix(site, 0, "w0")
    # vset's c takes the sign of a.
    number = _number(site["d_type"] or site["a_type"], size)
    operation, saturate, second = (
        _operation(site),
        _saturation(site, number),
        _SECOND_OPERATIONS.get(site["then"]),
    )
    is_cut, wide = site["op"] in ("vadd", "vsub") or (site["overflow"] and "sat" in site), f"{number.kind}8"

    def compute(a: Array, b: Array, c: Array | None = None) -> Array:
        result = saturate(operation(pick_a(a), pick_b(b)))
        if c is None:
            return result.astype(np.uint32)
        if second:
            # A sum or a saturated shift is cut to a signed word, and every result is compared as c's type.
            result = result.astype(np.int32) if is_cut else result
            return second(result.astype(wide), c.view(number)).astype(np.uint32)
        merged = _parts(c, number)
        # The upper half-word is taken from the same place in the result, not from its low end.
        merged[:, part] = result >> 16 * part if size == 2 else result
        return merged.view(np.uint32)[:, 0]

    return on_bits(site, compute)


@semantics("vmad")
def multiply_add(site: Site) -> Step:
    pick_a, pick_b = _picker(site, 1, site["a_type"]), _picker(site, 2, site["b_type"])
    minus_a, minus_b, minus_c = (isinstance(site.operand(name), ir.Modified) for name in "abc")
    negates = minus_a != minus_b
    is_signed = "s32" in (site["a_type"], site["b_type"]) or negates or minus_c
    number, saturates = np.dtype(np.int32 if is_signed else np.uint32), "sat" in site
    carry, scale = "po" in site or negates or minus_c, int((site["scale"] or "0").removeprefix("shr"))

    def compute(a: Array, b: Array, c: Array) -> Array:
        # Whole words count as signed, whatever their types.
        product = pick_a(a).astype(np.int32).astype(np.int64) * pick_b(b).astype(np.int32)
        total = (~product if negates else product) + (~c if minus_c else c).view(np.int32) + carry
        total = (total.view(f"{number.kind}8") >> scale).view(np.int64)
        return (saturated(total, number) if saturates else total).astype(np.uint32)

    return on_bits(site, compute)


@semantics(*[f"{name}{count}" for name in (*_OPERATIONS, "vset") for count in (2, 4)])
def by_lane(site: Site) -> Step:
    own, other = ("h10", "h32") if site["N"] == 2 else ("b3210", "b7654")
    (size, kept), (_, a_parts), (_, b_parts) = (
        _suffix(site, 0, own),
        _suffix(site, 1, own),
        _suffix(site, 2, other),
    )
    d_number, a_number, b_number = (_number(site[f"{name}_type"], size) for name in "dab")
    operation, saturates, sums = _operation(site), "sat" in site, "add" in site

    def compute(a: Array, b: Array, c: Array) -> Array:
        both = np.stack([a, b], axis=1)
        lanes = operation(both.view(a_number)[:, a_parts].astype(np.int64), both.view(b_number)[:, b_parts])
        if sums:
            return c + lanes[:, kept].sum(axis=1).astype(np.uint32)
        merged = _parts(c, d_number)
        merged[:, kept] = (saturated(lanes, d_number) if saturates else lanes)[:, kept]
        return merged.view(np.uint32)[:, 0]

    return on_bits(site, compute)
