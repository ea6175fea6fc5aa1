"""Comparison and selection."""

from __future__ import annotations

import numpy as np

from asmgen import ir
from asmgen.core.dtypes import DType, as_dtype
from asmgen.sim.floats import format_of
from asmgen.sim.grid import Array
from asmgen.sim.lanes import lane_type, pack, unpack
from asmgen.sim.ptx.computing import Function, on_bits
from asmgen.sim.ptx.numerics import Mode
from asmgen.sim.ptx.program import Step
from asmgen.sim.ptx.semantics.logic import BITWISE
from asmgen.sim.ptx.site import Site, semantics

RELATIONS: dict[str, Function] = {
    "eq": np.equal,
    "ne": np.not_equal,
    "lt": np.less,
    "le": np.less_equal,
    "gt": np.greater,
    "ge": np.greater_equal,
    "lo": np.less,
    "ls": np.less_equal,
    "hi": np.greater,
    "hs": np.greater_equal,
}

_FLOAT_RELATIONS: dict[str, Function] = RELATIONS | {
    "ne": lambda a, b: (a < b) | (a > b),
    "equ": lambda a, b: ~((a < b) | (a > b)),
    "neu": np.not_equal,
    "ltu": lambda a, b: ~(a >= b),
    "leu": lambda a, b: ~(a > b),
    "gtu": lambda a, b: ~(a <= b),
    "geu": lambda a, b: ~(a < b),
    "num": lambda a, b: ~(np.isnan(a) | np.isnan(b)),
    "nan": lambda a, b: np.isnan(a) | np.isnan(b),
}


def _numbers(site: Site, dtype: DType) -> Function:
    """Makes an operand's bits into lanes that compare as `dtype` does."""
    if dtype.is_float:
        mode, form = Mode.of(site), format_of(dtype)
        return lambda bits: mode.read(form, unpack(bits, dtype))
    number = lane_type(dtype)
    return (lambda bits: bits.view(number)) if dtype.lanes == 1 else (lambda bits: unpack(bits, dtype))


def _comparison(site: Site) -> Function:
    dtype = as_dtype(site["t"])
    relation = (_FLOAT_RELATIONS if dtype.is_float else RELATIONS)[site["comparison"]]
    numbers = _numbers(site, dtype)
    return lambda a, b: relation(numbers(a), numbers(b))


@semantics("setp")
def set_predicate(site: Site) -> Step:
    compare, combine = _comparison(site), BITWISE.get(site["combine"])
    is_packed, is_pair = as_dtype(site["t"]).lanes > 1, isinstance(site.operand("p"), ir.Pair)
    if not (is_packed or is_pair or combine):
        return on_bits(site, compare)

    def compute(a: Array, b: Array, *c: Array) -> Array | list[Array]:
        holds = compare(a, b)
        pair = [holds[::2], holds[1::2]] if is_packed else [holds, ~holds]
        pair = [combine(outcome, *c) for outcome in pair] if combine else pair
        return pair if is_pair else pair[0]

    return on_bits(site, compute)


@semantics("set")
def set_value(site: Site) -> Step:
    compare, combine = _comparison(site), BITWISE.get(site["combine"])
    source, result = as_dtype(site["t"]), as_dtype(site["result"] or site["t"])
    width = result.bits // source.lanes
    truth = np.dtype(f"u{width // 8}").type(format_of(result).one if result.is_float else (1 << width) - 1)

    def compute(a: Array, b: Array, *c: Array) -> Array:
        holds = combine(compare(a, b), c[0].repeat(source.lanes)) if combine else compare(a, b)
        return pack(holds * truth, source if source.lanes > 1 else result)

    return on_bits(site, compute)


@semantics("selp")
def select(site: Site) -> Step:
    return on_bits(site, lambda a, b, c: np.where(c, a, b))


@semantics("slct")
def select_by_sign(site: Site) -> Step:
    numbers = _numbers(site, as_dtype(site["c_type"]))
    return on_bits(site, lambda a, b, c: np.where(numbers(c) >= 0, a, b))
