"""The approximate instructions.

Each gives the true value rounded to nearest, which is within the error that the manual allows but is
not always the GPU's answer to the last bit. What the manual fixes, such as flushing, is followed.
"""

from __future__ import annotations

import numpy as np

from asmgen.sim.floats import F64, format_of
from asmgen.sim.grid import Array
from asmgen.sim.ptx.computing import Function, float_semantics, on_bits, on_lanes, types_of
from asmgen.sim.ptx.numerics import Mode, with_payloads
from asmgen.sim.ptx.program import Step
from asmgen.sim.ptx.site import Site

_HIGH_WORD = 0xFFFF_FFFF << 32


def _divide_by_reciprocal(a: Array, b: Array) -> Array:
    """The reciprocal of a divisor past 2^126 is subnormal, and is flushed."""
    return np.where(np.abs(b) > 2.0**126, a * np.copysign(0, b), a / b)


_FUNCTIONS: dict[str, Function] = {
    "div": _divide_by_reciprocal,
    "div.full": np.divide,
    "rcp": np.reciprocal,
    "sqrt": np.sqrt,
    "rsqrt": lambda a: 1 / np.sqrt(a),
    "sin": np.sin,
    "cos": np.cos,
    "lg2": np.log2,
    "ex2": np.exp2,
    "tanh": np.tanh,
}


@float_semantics("div.full", "rsqrt", "sin", "cos", "lg2", "ex2", "tanh")
def approximate(site: Site) -> Step:
    function, mode, form = _FUNCTIONS[site.variant.form.name], Mode.of(site), format_of(types_of(site)[0])

    def compute(*values: Array) -> Array:
        return mode.write(form, function(*[mode.read(form, value) for value in values]))

    if form is not F64:
        return on_lanes(site, compute)
    if mode.ftz:
        return on_bits(site, lambda a: compute(a & _HIGH_WORD) & _HIGH_WORD)
    return on_bits(site, lambda a: with_payloads(compute(a), a))
