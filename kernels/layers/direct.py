"""Convolutions in which each thread adds up the terms of its own outputs."""

from __future__ import annotations

import itertools
import math
from typing import Any, NamedTuple

from asmgen import Device, lang
from asmgen.kernels.common.block_products.multipliers import Sums
from asmgen.kernels.common.copies.moves import move
from asmgen.kernels.common.parts import follow_previous, unravel
from asmgen.kernels.common.plans import Launch, Plan, ceil_div, scratch
from asmgen.kernels.layers.problem import Convolution, Pair
from asmgen.lang import Constant, Tensor, f32, s32

_THREADS = 256
_MOST_FILTERS = 8
_RUN = 4
"""The outputs of each filter that a thread makes, where it makes several."""

_APART = 32
"""A thread's outputs in one row are so far apart, which keeps its neighbours' accesses coalesced."""

_MOST_UNROLLED = 25
_MOST_PATCH = 8192


class Share(NamedTuple):
    """A thread's outputs: `rows` × `columns` of each of its `filters`. It takes `taps` at a time."""

    stride: Pair
    dilation: Pair
    taps: Pair = (1, 1)
    filters: int = 1
    rows: int = 1
    columns: int = 1

    @property
    def spots(self) -> list[Pair]:
        return list(itertools.product(range(self.rows), range(0, self.columns * _APART, _APART)))

    def threads(self, rows: Any, columns: Any) -> list[Any]:
        """How many it takes down and across an image."""
        across = columns if self.columns == 1 else ceil_div(columns, self.columns * _APART) * _APART
        return [ceil_div(rows, self.rows), across]

    def reach(self, outputs: Pair, taps: Pair) -> Pair:
        """The sides of the input that so many outputs see through so many taps."""
        sides = zip(outputs, self.stride, taps, self.dilation, strict=True)
        height, width = [(count - 1) * step + (size - 1) * gap + 1 for count, step, size, gap in sides]
        return height, width


@lang.kernel(block=_THREADS)
def direct(
    out: Tensor, x: Tensor, weight: Tensor, bias: Tensor | None, top: s32, left: s32, *, share: Share
) -> None:
    _convolve(out, x, weight, bias, top, left, share)


@lang.kernel(block=_THREADS)
def constant_filter(
    out: Tensor, x: Tensor, weight: Constant, bias: Tensor | None, top: s32, left: s32, *, share: Share
) -> None:
    _convolve(out, x, weight, bias, top, left, share)


def _convolve(out: Tensor, x: Tensor, weight: Tensor, bias: Any, top: Any, left: Any, share: Share) -> None:
    """All threads of a block have the same filters, so each weight is one broadcast."""
    follow_previous()
    group, chunk, first = unravel(lang.block_id.x, _direct_blocks(out.shape, share))
    image, down, across = unravel(
        chunk * _THREADS + lang.thread_id.x, [len(out), *share.threads(*out.shape[3:])]
    )
    if image >= len(out):
        return
    row, column = down * share.rows, across + across // _APART * ((share.columns - 1) * _APART)
    top, left = row * share.stride[0] - top, column * share.stride[1] - left
    filters, sums = _start(weight[group], first, share)
    for channel, plane in enumerate(x[image, group]):
        weights = [each[channel] for each in filters]
        sums = _weigh(sums, lambda r, c: _padded(plane, top + r, left + c), weights, share)  # noqa: B023
    _finish(out[image, group], None if bias is None else bias[group], sums, first, row, column, share)


@lang.kernel(block=lambda tile: math.prod(tile))
def tiled(
    out: Tensor,
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    top: s32,
    left: s32,
    *,
    share: Share,
    tile: Pair,
    taps: Pair,
) -> None:
    """A block makes a `tile` of outputs. The patch of input that so many `taps` need is read once."""
    follow_previous()
    image, group, down, across, first = unravel(lang.block_id.x, _tiled_blocks(out.shape, share, tile))
    top, left = down * tile[0] * share.stride[0] - top, across * tile[1] * share.stride[1] - left
    row, column = divmod(lang.thread_id.x, tile[1])
    patch = lang.shared(f32, share.reach(tile, taps))
    own = lang.tensor(patch.at(row * share.stride[0], column * share.stride[1]), patch.shape)
    filters, sums = _start(weight[group], first, share)
    for channel, plane in enumerate(x[image, group]):
        for r in range(0, weight.shape[3], taps[0]):
            for c in range(0, weight.shape[4], taps[1]):
                corner = top + r * share.dilation[0], left + c * share.dilation[1]
                lang.barrier()
                for place in range(lang.thread_id.x, patch.size, lang.block_size.x):
                    i, j = divmod(place, patch.shape[1])
                    patch[i, j] = _padded(plane, corner[0] + i, corner[1] + j)
                lang.barrier()
                weights = [each[channel, r : r + taps[0], c : c + taps[1]] for each in filters]
                sums = _weigh(sums, lambda i, j: own[i, j], weights, share)
    row, column = down * tile[0] + row, across * tile[1] + column
    _finish(out[image, group], None if bias is None else bias[group], sums, first, row, column, share)


def _direct_blocks(shape: Any, share: Share) -> list[Any]:
    images, groups, filters, rows, columns = shape
    down, across = share.threads(rows, columns)
    return [groups, ceil_div(images * down * across, _THREADS), ceil_div(filters, share.filters)]


def _tiled_blocks(shape: Any, share: Share, tile: Pair) -> list[Any]:
    images, groups, filters, rows, columns = shape
    return [images, groups, *map(ceil_div, (rows, columns, filters), (*tile, share.filters))]


def _start(weight: Tensor, first: Any, share: Share) -> tuple[list[Any], Sums]:
    """This thread's filters and its sums. The last filter stands in for those that are missing."""
    filters = [weight[min(first * share.filters + at, len(weight) - 1)] for at in lang.unroll(share.filters)]
    zero = f32(0)
    return filters, [[zero] * len(share.spots) for _ in filters]


def _padded(plane: Tensor, row: Any, column: Any) -> Any:
    is_inside = (row >= 0) & (row < plane.shape[0]) & (column >= 0) & (column < plane.shape[1])
    return lang.load(plane.at(row, column), dtype=f32, where=is_inside)


def _weigh(sums: Sums, read: Any, filters: list[Any], share: Share) -> Sums:
    """Add one channel's terms. `read(row, column)` counts from the first output's first tap."""
    (height, width), (row_step, column_step), (row_gap, column_gap) = share.taps, share.stride, share.dilation
    for top in range(0, filters[0].shape[0], height):
        for left in range(0, filters[0].shape[1], width):
            for c in lang.unroll(width):
                # Outputs that lie above each other share most of their inputs.
                seen: dict[Pair, Any] = {}
                for r in lang.unroll(height):
                    places = [
                        (i * row_step + r * row_gap, j * column_step + c * column_gap) for i, j in share.spots
                    ]
                    for i, j in [each for each in places if each not in seen]:
                        seen[i, j] = read(top * row_gap + i, left * column_gap + j)
                    weights = [f32(each[top + r, left + c]) for each in filters]
                    sums = [
                        [
                            lang.fma(seen[place], weight, total)
                            for place, total in zip(places, own, strict=True)
                        ]
                        for weight, own in zip(weights, sums, strict=True)
                    ]
    return sums


def _finish(out: Tensor, bias: Any, sums: Sums, first: Any, row: Any, column: Any, share: Share) -> None:
    for at, own in enumerate(sums):
        channel = first * share.filters + at
        if channel < len(out):
            added = 0 if bias is None else f32(bias[channel])
            for (i, j), total in zip(share.spots, own, strict=True):
                if (row + i < out.shape[1]) & (column + j < out.shape[2]):
                    out[channel, row + i, column + j] = total + added


def plan_naive(device: Device, problem: Convolution) -> Plan:
    yield _launch(direct, problem, Share(problem.geometry.stride, problem.geometry.dilation))


def plan_constant(device: Device, problem: Convolution) -> Plan:
    if not (weight := problem.weight).is_contiguous:
        problem = problem._replace(weight=scratch(device, weight, weight.shape, weight.dtype))
        yield from move(device, problem.weight, weight)
    share = _unrolled(problem)._replace(filters=1)
    # Loads of what is read-only may be moved before the wait for the previous kernel.
    yield _launch(constant_filter, problem, share)._replace(overlap=False)


def plan_blocked(device: Device, problem: Convolution) -> Plan:
    share, (rows, columns) = _unrolled(problem), problem.out.shape[3:]
    if rows >= _RUN:
        share = share._replace(rows=_RUN)
    elif columns >= 2 * _RUN * _APART:
        share = share._replace(columns=_RUN)
    yield _launch(direct, problem, share)


def plan_tiled(device: Device, problem: Convolution) -> Plan:
    out, x, weight, bias, geometry = problem
    share, rows = _unrolled(problem), 1 if out.shape[3] == 1 else 8
    sides = [rows, _THREADS // rows, *weight.shape[3:]]
    # Long strides and wide filters make a patch too large, so whichever stretches it most is halved.
    while math.prod(share.reach(tile := (sides[0], sides[1]), taps := (sides[2], sides[3]))) > _MOST_PATCH:
        spans = [(side - 1) * step for side, step in zip(sides, share.stride + share.dilation, strict=True)]
        sides[spans.index(max(spans))] //= 2
    if taps != weight.shape[3:]:
        share = share._replace(taps=(1, 1))
    blocks = math.prod(_tiled_blocks(out.shape, share, tile))
    constants = {"share": share, "tile": tile, "taps": taps}
    yield Launch(tiled, (out, x, weight, bias, *geometry.padding), blocks, constants)


def _unrolled(problem: Convolution) -> Share:
    (_, filters, _, height, width), (stride, _, dilation) = problem.weight.shape, problem.geometry
    taps = height if height <= _MOST_UNROLLED // 2 else 1, width if height * width <= _MOST_UNROLLED else 1
    return Share(stride, dilation, taps, ceil_div(filters, ceil_div(filters, _MOST_FILTERS)))


def _launch(kernel: lang.Kernel, problem: Convolution, share: Share) -> Launch:
    *arrays, geometry = problem
    blocks = math.prod(_direct_blocks(problem.out.shape, share))
    return Launch(kernel, (*arrays, *geometry.padding), blocks, {"share": share})
