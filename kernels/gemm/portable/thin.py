"""Sums a tile of very few rows. Reading B is then all the work, so it goes straight to registers."""

from __future__ import annotations

from typing import Any

from asmgen import lang
from asmgen.kernels.common.outer_products import add_outer
from asmgen.kernels.gemm.portable.kernel import Design, Factor, Sums
from asmgen.kernels.gemm.portable.panels import RUN
from asmgen.lang import f32


@lang.func
def thin(a: Factor, b: Factor, design: Design) -> Sums:
    """Each thread has all the rows, for one run of columns and one of each step's runs of K.

    Neighbouring threads follow B's memory. At the end, each totals one element of the tile.
    """
    (height, width), thread, slices = design.tile, lang.thread_id.x, design.depth // RUN
    group, part = divmod(thread, slices) if b.packs.along_k else divmod(thread, width // RUN)[::-1]
    sums = lang.local(f32, (height, RUN))
    for start in lang.loop(part * RUN, a.matrix.shape[1], design.depth, unroll=False):
        for left, right in zip(_square(a, 0, start), _square(b, group * RUN, start), strict=True):
            add_outer(sums, left, right)
    partial = lang.shared(f32, (slices, height * width + RUN))
    for row in lang.unroll(height):
        lang.store(partial.at(part, row * width + group * RUN), sums[row])
    lang.barrier()
    row, column = divmod(thread, width)
    return Sums([row], [column], [[sum(partial[each, thread] for each in lang.unroll(slices))]])


@lang.func
def _square(factor: Factor, row: Any, k: Any) -> list[Any]:
    """A run of rows for each of a run of k, with zeros beyond the edges."""
    along_k, width = factor.packs.along_k, min(factor.packs.width, RUN)
    matrix, top, left = (factor.matrix, row, k) if along_k else (factor.matrix.T, k, row)
    lines: list[Any] = []
    for line in lang.unroll(RUN):
        lines.append([])
        for place in lang.unroll(0, RUN, width):
            is_inside = (top + line < len(matrix)) & (left + place < matrix.shape[1])
            lines[-1] += lang.load(matrix.at(top + line, left + place), width, f32, where=is_inside)
    return [*zip(*lines, strict=True)] if along_k else lines
