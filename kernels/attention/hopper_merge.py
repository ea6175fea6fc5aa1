"""Joins the results of blocks that each attended to a part of the keys.

A part's output is weighed by its share of the whole sum of exponentials, which its log-sum-exp gives. The
parts are added in a fixed order, so a call gives the same bits every time.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from asmgen import Device, lang
from asmgen.kernels.attention.hopper_scratch import PACK
from asmgen.kernels.common.parts import follow_previous, pairwise, unravel
from asmgen.kernels.common.plans import ceil_div, power_of_two, scratch
from asmgen.lang import Tensor, f32
from asmgen.runtime import ArrayView

_BLOCK = 128
_EACH = 4
"""The parts that one thread reads, all at once."""

MOST_PARTS = 32 * _EACH
"""The threads that have the same elements are in one warp."""

_LOWEST = -3.0e38


@dataclass(frozen=True, slots=True)
class Parts:
    """The f32 results of a split kernel. `outputs` has its four axes, and `lses` is (parts, all queries)."""

    outputs: ArrayView
    lses: ArrayView

    @classmethod
    def allocate(cls, count: int, q: ArrayView, out: ArrayView, device: Device) -> Parts:
        """Room for the queries `q`, with rows of whole packs that hold those of `out`."""
        (batches, heads, queries, _), columns = q.shape, ceil_div(out.shape[3], PACK) * PACK
        outputs = scratch(device, q, (count * batches, heads, queries, columns), f32)
        return cls(outputs, scratch(device, q, (count, batches * heads * queries), f32))

    def merge(self, out: ArrayView, lse: ArrayView | None, device: Device) -> None:
        """Set `out`, whose rows may be overrun to a whole pack, and `lse`."""
        (count, queries), columns = self.lses.shape, self.outputs.shape[3]
        outputs = replace(
            self.outputs, shape=(count, queries, columns), strides=(queries * columns, columns, 1)
        )
        team = power_of_two(ceil_div(count, _EACH))
        blocks = ceil_div(queries * columns // PACK * team, _BLOCK)
        merge_parts.launch(out, lse, outputs, self.lses, grid=blocks, device=device, overlap=True, team=team)


@lang.kernel(block=_BLOCK)
def merge_parts(
    out: Tensor, lse: Tensor[f32] | None, outputs: Tensor[f32], lses: Tensor[f32], *, team: int
) -> None:
    """A `team` of threads makes one pack of a row."""
    parts, queries, columns = outputs.shape
    query, pack, member = unravel(lang.global_id.x, [queries, columns // PACK, team])
    place, is_query = unravel(query, out.shape[:3]), query < queries
    follow_previous()
    own = [(part, is_query & (part < parts)) for part in [member + team * n for n in lang.unroll(_EACH)]]
    logarithms = [lang.load(lses.at(part, query), where=exists, fill=-math.inf) for part, exists in own]
    packs = [lang.load(outputs.at(part, query, pack * PACK), PACK, where=exists) for part, exists in own]

    # The peak stays finite, so that where no key has any weight the output is zero, and not NaN.
    peak = lang.fmax(lang.warp_reduce(pairwise(logarithms, lang.fmax), "max", team), _LOWEST)
    weights = [lang.fast.exp(logarithm - peak) for logarithm in logarithms]
    total = _weighted_sum(weights, [1.0] * _EACH, team)
    inverse = lang.select(total == 0, 0.0, lang.fast.rcp(total))
    results = [_weighted_sum(weights, column, team) * inverse for column in zip(*packs, strict=True)]
    if is_query & (member == 0):
        lang.store(out.at(*place, pack * PACK), results)
        if lse is not None and pack == 0:
            lse[*place] = peak + lang.fast.log(total)


@lang.func
def _weighted_sum(weights: Sequence[Any], values: Sequence[Any], team: int) -> Any:
    terms = [weight * value for weight, value in zip(weights, values, strict=True)]
    return lang.warp_reduce(pairwise(terms), "add", team)
