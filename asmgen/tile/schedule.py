"""Deals the tiles of a matrix out to blocks that stay resident until all are done."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator, Sequence

from asmgen import ptx
from asmgen.ptx import Value, ctaid, nctaid, ops, u32
from asmgen.tile.clusters import Cluster
from asmgen.tile.order import Work, banded, digits, tiles_in

_Division = Callable[[Value, Value], Value]


class TileSchedule:
    """This block's tiles of a matrix of `shape`, which is cut into pieces of `tile_shape`.

    Sizes before the last two of `shape` are those of a batch, whose matrices are made in order.

    A cluster takes a rectangle of neighbours at a time. The rectangles are ordered in bands, `band`
    high, that run back and forth, so that those in progress share operands in the L2 cache.
    Iterating is a run-time loop, and every role that iterates sees the same tiles.

    TMA is several times slower at lines outside an array. So with `inside`, a tile that
    would overhang the edge moves back over its neighbour, as far as a multiple of so many rows and
    columns. It must then store only what is its `own`.
    """

    def __init__(
        self,
        shape: Sequence[Value],
        tile_shape: tuple[int, int],
        cluster: Cluster | None = None,
        *,
        band: int = 8,
        inside: tuple[int, int] | None = None,
    ) -> None:
        self._tile_shape = tile_shape
        self._cluster = cluster = cluster or Cluster()
        self._band = band
        *self._batch, rows, columns = shape
        self._down = (rows - 1) // (tile_shape[0] * cluster.rows) + 1
        self._across = (columns - 1) // (tile_shape[1] * cluster.columns) + 1
        self._last = inside and [
            (ops.max.u32(side, tile) - tile + (grain - 1)) // grain * grain
            for side, tile, grain in zip((rows, columns), tile_shape, inside, strict=True)
        ]

    @staticmethod
    def rectangles(shape: Sequence[int], tile_shape: tuple[int, int], cluster: tuple[int, int]) -> int:
        """How many pieces of work there are for clusters to take."""
        return tiles_in(shape, [tile * count for tile, count in zip(tile_shape, cluster, strict=True)])

    @staticmethod
    def blocks(
        shape: Sequence[int], tile_shape: tuple[int, int], cluster: tuple[int, int], resident: int
    ) -> int:
        """The grid for such a schedule, on a device that holds `resident` blocks of the kernel at once."""
        size = cluster[0] * cluster[1]
        return min(TileSchedule.rectangles(shape, tile_shape, cluster), resident // size) * size

    def __iter__(self) -> Iterator[Work]:
        divisors = [ops.mov.u32(self._band), self._across * self._band, (self._down - 1) % self._band + 1]
        divide = _dividing_by(*divisors, *[self._down * self._across][: len(self._batch)])
        first, stride = ctaid.x // self._cluster.size, nctaid.x // self._cluster.size
        for index in ptx.loop(first, self.count(), stride, unroll=False):
            yield self.work(index, divide)

    def ahead(self, threads: Value) -> Iterator[Work]:
        """The same tiles for one role, whose `threads` work out the first now, and each next one early.

        Call it before the barriers are published, so that the first loads need not wait for divisions.
        """
        held = [ptx.var(u32, 0, name="work") for _ in range(len(self._batch) + (4 if self._last else 2))]
        first, stride = ctaid.x // self._cluster.size, nctaid.x // self._cluster.size

        def hold(index: Value) -> None:
            row, column, batch, own = self.work(index)
            for register, value in zip(held, (row, column, *batch, *own), strict=True):
                register.set(value)

        def tiles() -> Iterator[Work]:
            (row, column, *rest), axes = held, len(self._batch)
            for index in ptx.loop(first, self.count(), stride, unroll=False):
                yield Work(row, column, tuple(rest[:axes]), tuple(rest[axes:]))
                with ptx.when(index + stride < self.count()):
                    hold(index + stride)

        with ptx.when(threads):
            hold(first)
        return tiles()

    def count(self) -> Value:
        """How many rectangles there are."""
        return math.prod(self._batch, start=self._down * self._across)

    def work(self, index: Value, divide: _Division = operator.floordiv) -> Work:
        """This block's tile of rectangle number `index`."""
        cluster = self._cluster
        batch, within = [], index
        if self._batch:
            matrix = divide(index, in_a_matrix := self._down * self._across)
            batch, within = digits(matrix, self._batch), index - matrix * in_a_matrix
        down, across = banded(within, self._down, self._across, self._band, ops.min.u32, _select, divide)
        row = (down * cluster.rows + cluster.row) * self._tile_shape[0]
        column = (across * cluster.columns + cluster.column) * self._tile_shape[1]
        if not self._last:
            return Work(row, column, tuple(batch))
        inside = ops.min.u32(row, self._last[0]), ops.min.u32(column, self._last[1])
        return Work(*inside, tuple(batch), own=(row, column))


def _dividing_by(*divisors: Value) -> _Division:
    """A division that is several times quicker than `div`, by whatever equals one of `divisors`."""
    reciprocals = [0xFFFFFFFF // divisor for divisor in divisors]

    def divide(dividend: Value, divisor: Value) -> Value:
        reciprocal = reciprocals[0]
        for known, its in zip(divisors[1:], reciprocals[1:], strict=True):
            reciprocal = _select(divisor == known, its, reciprocal)
        low = ops.mul.hi.u32(dividend, reciprocal)  # This is the quotient, or one less.
        return _select(dividend - low * divisor < divisor, low, low + 1)

    return divide


def _select(condition: Value, chosen: Value, other: Value) -> Value:
    result: Value = ops.selp.u32(chosen, other, condition)
    return result
