"""The classic steps to a fast f32 product. Each function sums a tile, and `STEPS` lists them in order."""

from __future__ import annotations

from typing import Any

from asmgen import lang
from asmgen.kernels.common.outer_products import add_outer
from asmgen.kernels.gemm.portable import panels
from asmgen.kernels.gemm.portable.kernel import Design, Factor, Sums
from asmgen.lang import Tensor, f32


@lang.func
def naive(a: Factor, b: Factor, design: Design) -> Sums:
    """A thread to an element. A warp goes down a column, so each of its loads of A touches 32 lines."""
    column, row = divmod(lang.thread_id.x, design.tile[0])
    return _dot(a.matrix, b.matrix, row, column)


@lang.func
def coalesced(a: Factor, b: Factor, design: Design) -> Sums:
    """A warp goes along a row instead. It reads one element of A, and one line of B."""
    row, column = divmod(lang.thread_id.x, design.tile[1])
    return _dot(a.matrix, b.matrix, row, column)


@lang.func
def _dot(a: Tensor, b: Tensor, row: Any, column: Any) -> Sums:
    total = f32(0)
    if row < len(a) and column < len(b):
        for x, y in zip(a[row], b[column], strict=True):
            total = lang.fma(x, y, total)
    return Sums([row], [column], [[total]])


@lang.func
def tiled(a: Factor, b: Factor, design: Design) -> Sums:
    """The block loads each element once, into shared memory.

    A thread with a share of m × n sums then reads m + n elements for m · n multiply-adds.
    """
    (height, width), depth = design.tile, design.depth
    left, right = lang.shared(f32, (height, depth)), lang.shared(f32, (depth, width))
    corner = zip(divmod(lang.thread_id.x, design.teams[1]), design.share, strict=True)
    rows, columns = [[place * side + step for step in lang.unroll(side)] for place, side in corner]
    sums = lang.local(f32, design.share)
    for start in range(0, a.matrix.shape[1], depth):
        _copy(left, a.matrix[:, start:], design.threads)
        _copy(right, b.matrix.T[start:], design.threads)
        lang.barrier()
        for k in lang.unroll(depth):
            add_outer(sums, [left[row, k] for row in rows], [right[k, column] for column in columns])
        lang.barrier()
    return Sums(rows, columns, sums)


@lang.func
def _copy(to: Tensor, source: Tensor, threads: int) -> None:
    """Fill `to` from the corner of `source`, with zeros beyond its edges."""
    for first in lang.unroll(0, to.size, threads):
        row, column = divmod(first + lang.thread_id.x, to.shape[1])
        is_inside = (row < source.shape[0]) & (column < source.shape[1])
        to[row, column] = lang.load(source.at(row, column), where=is_inside)


@lang.func
def vectorised(a: Factor, b: Factor, design: Design) -> Sums:
    """Every access moves 16 bytes where it can. For that, A is transposed on its way into shared memory."""
    return _by_panels(a, b, design, panels.compact(design), padding=0)


@lang.func
def conflict_free(a: Factor, b: Factor, design: Design) -> Sums:
    """A share is spread out, so that lanes read neighbouring banks. Padding does the same for the stores."""
    return _by_panels(a, b, design, panels.spread(design), panels.PADDING)


@lang.func
def _by_panels(a: Factor, b: Factor, design: Design, starts: panels.Starts, padding: int) -> Sums:
    (left, right), sums = panels.allocate(a, b, design, starts, padding), lang.local(f32, design.share)
    for _ in range(0, a.matrix.shape[1], design.depth):
        fetched = left.fetch(), right.fetch()
        left.put(fetched[0])
        right.put(fetched[1])
        lang.barrier()
        for k in lang.unroll(design.depth):
            add_outer(sums, left.read(k), right.read(k))
        lang.barrier()
    return panels.as_sums(starts, sums)


@lang.func
def double_buffered(a: Factor, b: Factor, design: Design) -> Sums:
    """Nothing is waited for: the next panels load during a step, and the next registers during each k."""
    depth, starts = design.depth, panels.spread(design)
    both, sums = panels.allocate(a, b, design, starts, panels.PADDING), lang.local(f32, design.share)

    def publish(fetched: list[Any]) -> list[Any]:
        for panel, packs in zip(both, fetched, strict=True):
            panel.put(packs)
        # After the barrier, ptxas would put these loads off until they are needed.
        following = [panel.fetch() for panel in both]
        lang.barrier()
        return following

    fetched = publish([panel.fetch() for panel in both])
    operands, to_other = [panel.read(0) for panel in both], depth * (both[0].pitch + both[1].pitch)
    for _ in lang.loop(0, a.matrix.shape[1], depth, unroll=False):
        for k in lang.unroll(1, depth + 1):
            if k == depth:
                for panel in both:
                    panel.to, panel.own = panel.to + to_other, panel.own + to_other
                fetched, to_other = publish(fetched), -to_other
            following = [panel.read(k % depth) for panel in both]
            add_outer(sums, *operands)
            operands = following
    return panels.as_sums(starts, sums)


STEPS = {
    "naive": Design(naive, (32, 32)),
    "coalesced": Design(coalesced, (32, 32)),
    "tiled": Design(tiled, (32, 32), 32),
    "blocks-1d": Design(tiled, (64, 64), 8, share=(8, 1)),
    "blocks-2d": Design(tiled, (128, 128), 8, share=(8, 8), resident=2),
    "vectorised": Design(vectorised, (128, 128), 8, share=(8, 8), resident=2),
    "conflict-free": Design(conflict_free, (128, 128), 8, share=(8, 8), resident=2),
}
