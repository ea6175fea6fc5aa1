"""Attention and its gradients for any GPU, type and head size.

A block has `ROWS` queries, or so many keys, and meets as many of the others at a time. Every product streams
its operands through shared memory, so a head may have any size. A block makes `width` columns of a result:
for a wider head, several blocks each compute the scores. Operands are laid out by `packing`.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from asmgen import DType, lang
from asmgen.kernels.common.block_products import streams
from asmgen.kernels.common.block_products.cores import general_multiplier
from asmgen.kernels.common.block_products.multipliers import Multiplier, Sums
from asmgen.kernels.common.parts import follow_previous, pairwise, unravel
from asmgen.kernels.common.plans import ceil_div
from asmgen.lang import Tensor, f32

ROWS = 64
THREADS = 128
TEAM = 16
"""The threads that add up one row in `row_products`."""

_LOG2_E = math.log2(math.e)
_LOWEST = -3.4028234663852886e38
"""A maximum starts here. From minus infinity, the distance to a hidden score would be NaN."""


class _Block(NamedTuple):
    """A block's multipliers, for scores and for their product with a matrix, and its shared memory."""

    scoring: Multiplier
    weighing: Multiplier
    stages: Any
    weights: Any

    def scores(self, own: Tensor, top: Any, other: Tensor, first: Any) -> Sums:
        """The products of the rows of `own` from `top` on with those of `other` from `first` on."""
        unit = self.scoring
        a, b = streams.along(unit, own, top, ROWS), streams.along(unit, other, first, ROWS)
        return streams.multiply(unit, self.stages, unit.zeros(), a, b, own.shape[1])

    def weigh(self, sums: Sums, weights: Sums, matrix: Tensor, first: Any, left: Any) -> Sums:
        """Add `weights`, rounded to the operands' type, times the part of `matrix` from this corner on."""
        rows, columns = self.scoring.own()
        run = self.scoring.run
        for row, own in zip(rows, weights, strict=True):
            start = self.weights.at(row, columns[0])
            for at, offset in zip(lang.unroll(0, len(own), run), self.scoring.offsets[::run], strict=True):
                lang.store(start + offset, own[at : at + run])
        b = streams.down(self.weighing, matrix, first, left)
        return streams.multiply(
            self.weighing, self.stages, sums, self.weights, b, min(len(matrix) - first, ROWS)
        )

    def masked(
        self, values: Sums, top: Any, first: Any, is_seen: Callable[[Any, Any], Any], fill: float
    ) -> Sums:
        rows, columns = self.scoring.own()
        columns = [first + column for column in columns]
        return [
            [
                lang.select(is_seen(row, column), value, fill)
                for column, value in zip(columns, own, strict=True)
            ]
            for row, own in zip([top + row for row in rows], values, strict=True)
        ]

    def store(self, out: Tensor, sums: Sums, top: Any, left: Any) -> None:
        rows, columns = self.weighing.own()
        for row, own in zip(rows, sums, strict=True):
            if top + row < len(out):
                line = out[top + row, left + columns[0] :]
                for offset, value in zip(self.weighing.offsets, own, strict=True):
                    if offset < len(line):
                        line[offset] = value


@lang.func
def _block(dtype: DType, width: int) -> _Block:
    scoring = general_multiplier(lang.target(), dtype, ROWS, ROWS, THREADS)
    weights = scoring.tile(lang.shared(dtype, ROWS * scoring.pitch(ROWS)).ptr, ROWS, ROWS)
    return _Block(
        scoring, replace(scoring, columns=width, crosswise=True), streams.stages_for(scoring), weights
    )


def blocks_for(shape: Any, width: int) -> list[Any]:
    batches, heads, length, size = shape
    return [batches, heads, ceil_div(length, ROWS), ceil_div(size, width)]


@lang.func
def _place(out: Tensor, width: int, latest_first: bool) -> tuple[Any, Any, Any, Any]:
    """This block's batch and head, and the corner of its part of that head's result."""
    counts = blocks_for(out.shape, width)
    batch, head, tile, part = unravel(lang.block_id.x, counts)
    return batch, head, (counts[2] - 1 - tile if latest_first else tile) * ROWS, part * width


@lang.kernel(block=THREADS)
def attention(
    out: Tensor,
    lse: Tensor[f32] | None,
    q: Tensor,
    k: Tensor,
    v: Tensor,
    scale: f32,
    *,
    causal: bool,
    width: int,
) -> None:
    """The softmax is online: when a row's maximum rises, what it has summed so far is scaled down."""
    follow_previous()
    block, (batch, head, top, left) = _block(q.dtype, width), _place(out, width, causal)
    shared_head, keys = head // (q.shape[1] // k.shape[1]), k.shape[2]
    q, k, v = q[batch, head], k[batch, shared_head], v[batch, shared_head]
    sums, team = block.weighing.zeros(), block.scoring.team
    peaks, totals = [f32(_LOWEST) for _ in sums], [f32(0) for _ in sums]
    for first in lang.loop(0, min(top + ROWS, keys) if causal else keys, ROWS, unroll=False):
        scores = [[each * (scale * _LOG2_E) for each in row] for row in block.scores(q, top, k, first)]
        if first + ROWS > keys or (causal and first == top):
            scores = block.masked(scores, top, first, lambda i, j: _sees(i, j, keys, causal), -math.inf)
        for at, row in enumerate(scores):
            peak = lang.fmax(peaks[at], lang.warp_reduce(pairwise(row, lang.fmax), "max", team))
            shrink, peaks[at] = lang.fast.exp2(peaks[at] - peak), peak
            scores[at] = [lang.fast.exp2(each - peak) for each in row]
            totals[at] = lang.fma(totals[at], shrink, pairwise(scores[at]))
            sums[at] = [each * shrink for each in sums[at]]
        sums = block.weigh(sums, scores, v, first, left)

    rows, columns = block.scoring.own()
    for at, row in enumerate(rows):
        total = lang.warp_reduce(totals[at], "add", team)
        # As in PyTorch, a query whose scores are all minus infinity gets zeros.
        factor = lang.select(total == 0, 0, 1 / total)
        sums[at] = [each * factor for each in sums[at]]
        if lse is not None and (left + columns[0] == 0) & (top + row < len(q)):
            lse[batch, head, top + row] = (peaks[at] + lang.log2(total)) * (1 / _LOG2_E)
    block.store(out[batch, head], sums, top, left)


def _sees(query: Any, key: Any, keys: Any, causal: bool) -> Any:
    return (key < keys) & (key <= query) if causal else key < keys


@lang.kernel(block=THREADS)
def row_products(sums: Tensor[f32], grad: Tensor, output: Tensor) -> None:
    """What the softmax's gradient takes from each of a query's terms."""
    follow_previous()
    row, lane = divmod(lang.global_id.x, TEAM)
    place, total = unravel(min(row, sums.size - 1), sums.shape), f32(0)
    for column in range(lane, output.shape[3], TEAM):
        total = lang.fma(grad[*place, column], output[*place, column], total)
    total = lang.warp_reduce(total, "add", TEAM)
    if (lane == 0) & (row < sums.size):
        sums[*place] = total


@lang.kernel(block=THREADS)
def query_gradients(
    dq: Tensor,
    grad: Tensor,
    q: Tensor,
    k: Tensor,
    v: Tensor,
    lse: Tensor[f32],
    products: Tensor[f32],
    scale: f32,
    *,
    causal: bool,
    width: int,
) -> None:
    follow_previous()
    block, (batch, head, top, left) = _block(q.dtype, width), _place(dq, width, causal)
    shared_head, keys = head // (q.shape[1] // k.shape[1]), k.shape[2]
    grad, q, k, v = grad[batch, head], q[batch, head], k[batch, shared_head], v[batch, shared_head]
    sums, (rows, columns) = block.weighing.zeros(), block.scoring.own()

    def by_query(notes: Tensor) -> Sums:
        return [[note] * len(columns) for note in _notes(notes[batch, head], top, rows)]

    for first in lang.loop(0, min(top + ROWS, keys) if causal else keys, ROWS, unroll=False):
        weights = _weights(block.scores(q, top, k, first), by_query(lse), scale)
        slopes = _slopes(weights, block.scores(grad, top, v, first), by_query(products))
        if first + ROWS > keys or (causal and first == top):
            slopes = block.masked(slopes, top, first, lambda i, j: _sees(i, j, keys, causal), 0)
        sums = block.weigh(sums, slopes, k, first, left)
    block.store(dq[batch, head], [[each * scale for each in row] for row in sums], top, left)


@lang.kernel(block=THREADS)
def key_gradients(
    out: Tensor,
    grad: Tensor,
    q: Tensor,
    k: Tensor,
    v: Tensor | None,
    lse: Tensor[f32],
    products: Tensor[f32],
    scale: f32,
    *,
    causal: bool,
    width: int,
) -> None:
    """`out` is dk, or with no `v`, dv. The scores are transposed, so that a block's rows are keys."""
    follow_previous()
    block, (batch, shared_head, top, left) = _block(q.dtype, width), _place(out, width, False)
    group, queries, k = q.shape[1] // k.shape[1], q.shape[2], k[batch, shared_head]
    sums, (rows, columns) = block.weighing.zeros(), block.scoring.own()

    def by_query(notes: Tensor, first: Any) -> Sums:
        return [_notes(notes, first, columns)] * len(rows)

    for head in lang.loop(shared_head * group, (shared_head + 1) * group, unroll=False):
        for first in lang.loop(top if causal else 0, queries, ROWS, unroll=False):
            scores = block.scores(k, top, q[batch, head], first)
            factors = _weights(scores, by_query(lse[batch, head], first), scale)
            if v is not None:
                changes = block.scores(v[batch, shared_head], top, grad[batch, head], first)
                factors = _slopes(factors, changes, by_query(products[batch, head], first))
            if first + ROWS > queries or (causal and first == top):
                factors = block.masked(
                    factors, top, first, lambda j, i: (i < queries) & _sees(i, j, len(k), causal), 0
                )
            sums = block.weigh(sums, factors, (grad if v is None else q)[batch, head], first, left)
    if v is not None:
        sums = [[each * scale for each in row] for row in sums]
    block.store(out[batch, shared_head], sums, top, left)


def _notes(notes: Tensor, first: Any, queries: list[Any]) -> list[Any]:
    """A number for each query. Beyond the last, any will do."""
    return [notes[min(first + query, len(notes) - 1)] for query in queries]


def _weights(scores: Sums, lse: Sums, scale: Any) -> Sums:
    def weight(score: Any, logarithm: Any) -> Any:
        return lang.fast.exp(lang.fma(score, scale, -lang.maximum(logarithm, _LOWEST)))

    return [list(map(weight, *rows)) for rows in zip(scores, lse, strict=True)]


def _slopes(weights: Sums, changes: Sums, products: Sums) -> Sums:
    def slope(weight: Any, change: Any, product: Any) -> Any:
        return weight * (change - product)

    return [list(map(slope, *rows)) for rows in zip(weights, changes, products, strict=True)]
