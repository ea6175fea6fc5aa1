"""Deals out the tiles of groups whose sizes are in the device's memory."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from asmgen import ptx
from asmgen.kernels.gemm.hopper import Design
from asmgen.kernels.grouped.windows import clipped
from asmgen.ptx import Ptr, Value, ctaid, laneid, nctaid, ops, s64, u32
from asmgen.tile import Cluster, Tile, TileSchedule, Work

_LANES = 32
_ALL_LANES = -1


class Counts(NamedTuple):
    """The number of rows in each of so many `groups`, `stride` apart from `start` on.

    The groups have `room` rows between them if they are `packed` one after another, and else each.
    """

    start: Ptr[Any]
    stride: Value
    groups: Value
    room: Value
    packed: bool


@dataclass(frozen=True, slots=True)
class GroupSchedule:
    """This block's tiles of all the groups, which have so many `columns` and are stored a `piece` at a time.

    The tiles are numbered in one run, each group's in a `TileSchedule`'s order, and clusters take them in
    turn. A tile's `batch` is its group and its window, and its `row` lies in that window.

    Every lane of a warp must iterate. Each looks after one of 32 groups, so that empty ones pass quickly.
    """

    counts: Counts
    columns: Value
    design: Design
    cluster: Cluster
    piece: Tile

    def __iter__(self) -> Iterator[Work]:
        ops.griddepcontrol.wait()  # The last kernel may still be writing the counts.
        index = ptx.var(u32, ctaid.x // self.cluster.size)
        taken = ptx.var(u32, 0)
        for first in ptx.loop(0, self.counts.groups, _LANES, unroll=False):
            start, end = _rows(self.counts, first + laneid, taken)
            tiles = ops.selp.u32(self._within(end - start).count(), 0, start < end)
            tiles_end = _running_total(tiles, operator.add)
            tiles_start, all_tiles = tiles_end - tiles, _from_lane(tiles_end, _LANES - 1)
            for _ in ptx.loop(unroll=False):
                ptx.break_(index >= all_tiles)
                lane = ops.popc.b32(ops.vote.sync.ballot.b32(tiles_end <= index, _ALL_LANES))
                number = index - _from_lane(tiles_start, lane)
                yield self._work(first + lane, _from_lane(start, lane), _from_lane(end, lane), number)
                index += nctaid.x // self.cluster.size
            index -= all_tiles

    def _within(self, rows: Value) -> TileSchedule:
        design = self.design
        return TileSchedule(
            (rows, self.columns), design.tile, self.cluster, band=design.band, inside=self.piece.shape
        )

    def _work(self, group: Value, start: Value, end: Value, number: Value) -> Work:
        """Tile `number` of the `group` that has the rows from `start` to before `end`."""
        work = self._within(end - start).work(number)
        window, row = clipped(start + work.row, end, self.design.tile[0])
        own_row, own_column = work.own
        return Work(row, work.column, (group, window), own=(own_row - work.row + row, own_column))


def _rows(counts: Counts, group: Value, taken: ptx.Var) -> tuple[Value, Value]:
    """Where this lane's `group` starts and ends, which is within the room whatever the counts say.

    `taken` is the rows of the packed groups before this warp's, and moves past these.
    """
    count = counts.start[ops.min.u32(group, counts.groups - 1).to(s64) * counts.stride]
    # A negative count becomes 0 here, and one beyond 32 bits the largest that fits.
    count = count if count.dtype is u32 else ops.cvt.sat.u32[count.dtype](count)
    rows = ops.selp.u32(ops.min.u32(count, counts.room), 0, group < counts.groups)
    if not counts.packed:
        return ops.mov.u32(0), rows

    def add(one: Value, other: Value) -> Value:
        total: Value = ops.min.u32(one + other, counts.room)
        return total

    end = add(taken, _running_total(rows, add))
    start = ops.selp.u32(taken, ops.shfl.sync.up.b32(end, 1, 0, _ALL_LANES, out=u32), laneid == 0)
    taken.set(_from_lane(end, _LANES - 1))
    return start, end


def _running_total(value: Value, add: Callable[[Value, Value], Value]) -> Value:
    """The sum of `value` over the lanes up to this one."""
    for distance in (1, 2, 4, 8, 16):
        below, exists = ops.shfl.sync.up.b32(value, distance, 0, _ALL_LANES, out=(u32, ptx.pred))
        value = ops.selp.u32(add(value, below), value, exists)
    return value


def _from_lane(value: Value, lane: Value | int) -> Value:
    shared: Value = ops.shfl.sync.idx.b32(value, lane, _LANES - 1, _ALL_LANES, out=u32)
    return shared
