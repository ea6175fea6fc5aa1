"""The kernels that add up the last axis of `x`.

Each deals a line's elements to as many parts as the last axis of `totals` has, and writes the sum of each.
"""

from __future__ import annotations

import math
import operator
from typing import Any

from asmgen import lang
from asmgen.kernels.common.parts import follow_previous, is_dense, pairwise, row_of, team_reduce, unravel
from asmgen.kernels.common.plans import ceil_div
from asmgen.kernels.common.views import PACK_BYTES
from asmgen.kernels.memory.trees import THREADS
from asmgen.lang import Tensor, f32, u32

LOADS = 4
"""The loads that a thread has under way at once."""


@lang.kernel(block=THREADS)
def sum_by_tree(totals: Tensor, x: Tensor, *, loads: int, tree: Any) -> None:
    """A part is a block, whose threads each add up `loads` elements before they meet in `tree`."""
    follow_previous()
    row, part = divmod(lang.block_id.x, totals.shape[-1])
    line, first = row_of(x, row), part * (loads * THREADS) + lang.thread_id.x
    mine = [first + step * THREADS for step in lang.unroll(loads)]
    total = tree(sum(lang.load(line.at(at), None, f32, where=at < len(line)) for at in mine), operator.add)
    if lang.thread_id.x == 0:
        row_of(totals, row)[part] = total


@lang.kernel(block=THREADS)
def sum_along(totals: Tensor, x: Tensor, *, team: int) -> None:
    """A part is a `team` of threads. The teams of a line stride through it together."""
    follow_previous()
    parts, member = totals.shape[-1], lang.thread_id.x % team
    row, part = divmod(lang.block_id.x * (THREADS // team) + lang.thread_id.x // team, parts)
    if team == THREADS or row < math.prod(x.shape[:-1]):
        total = team_reduce(_stride_through(row_of(x, row), part * team + member, parts * team), team)
        if member == 0:
            row_of(totals, row)[part] = total


@lang.kernel(block=THREADS)
def sum_cooperatively(totals: Tensor, x: Tensor, partials: Tensor[f32], counter: Tensor[u32]) -> None:
    """The whole grid adds up each line in turn, and so needs no second launch."""
    for row in range(math.prod(x.shape[:-1])):
        mine = _stride_through(row_of(x, row), lang.global_id.x, lang.global_size.x)
        total = lang.grid_reduce(mine, partials, counter)
        if lang.global_id.x == 0:
            row_of(totals, row)[0] = total


@lang.kernel(block=1)
def clear(counter: Tensor[u32]) -> None:
    follow_previous()
    counter[0] = 0


def _stride_through(line: Tensor, thread: Any, threads: Any) -> Any:
    """One thread's share of the sum. The few elements before and after the aligned packs go one by one."""
    width = PACK_BYTES // line.dtype.size if is_dense(line) else 1
    head = min(-u32(line.ptr.address) // line.dtype.size % width, len(line)) if width > 1 else 0
    head = lang.s32(head)
    packs, sums = (len(line) - head) // width, [0.0] * width
    for first in lang.loop(thread, packs, LOADS * threads, unroll=False):
        mine = [first + step * threads for step in lang.unroll(LOADS)]
        sums = _plus(
            sums,
            [
                lang.load(line.at(head + at * width), width, f32, where=at < packs, cache="streaming")
                for at in mine
            ],
        )
    total = pairwise(sums)
    for at in lang.loop(thread, len(line) - packs * width, threads, unroll=False):
        total += line[at if at < head else at + packs * width]
    return total


@lang.kernel(block=THREADS)
def sum_across(totals: Tensor, x: Tensor, *, width: int, lanes: int) -> None:
    """For lines that lie side by side. A block takes `lanes` packs of `width` lines, and one part of them."""
    follow_previous()
    *stack, length = x.shape
    parts, depth, lines = totals.shape[-1], THREADS // lanes, math.prod(stack)
    part, group = divmod(lang.block_id.x, ceil_div(lines, lanes * width))
    level, lane = divmod(lang.thread_id.x, lanes)
    row, sums = (group * lanes + lane) * width, [0.0] * width
    line, apart = row_of(x, row), parts * depth
    for first in lang.loop(part * depth + level, length if row < lines else 0, LOADS * apart, unroll=False):
        mine = [first + step * apart for step in lang.unroll(LOADS)]
        sums = _plus(
            sums, [lang.load(line.at(at), width, f32, where=at < length, cache="streaming") for at in mine]
        )
    cells = lang.shared(f32, (depth, lanes * width))
    lang.store(cells.at(level, lane * width), sums)
    lang.barrier()
    for column in range(lang.thread_id.x, min(lanes * width, lines - group * lanes * width), THREADS):
        total = 0.0
        for level in range(depth):
            total += cells[level, column]
        totals[*unravel(group * lanes * width + column, stack), part] = total


def _plus(sums: list[Any], packs: list[list[Any]]) -> list[Any]:
    return [total + pairwise(terms) for total, terms in zip(sums, zip(*packs, strict=True), strict=True)]
