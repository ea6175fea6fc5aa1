"""Deals the tiles of a matrix out to blocks that stay resident until all are done."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from asmgen import ptx
from asmgen.ptx import Value, ctaid, nctaid, ops
from asmgen.tile.clusters import Cluster


class Work(NamedTuple):
    """The first `row` and `column` of a block's tile. At the matrix's edge, it may lie outside."""

    row: Value
    column: Value


class TileSchedule:
    """This block's tiles of a matrix of `shape`, which is cut into pieces of `tile_shape`.

    A cluster takes a rectangle of neighbours at a time. The rectangles are ordered in bands, `band`
    high, that run back and forth, so that those in progress share operands in the L2 cache.
    Iterating is a run-time loop, and every role that iterates sees the same tiles.
    """

    def __init__(
        self,
        shape: tuple[Value, Value],
        tile_shape: tuple[int, int],
        cluster: Cluster | None = None,
        band: int = 8,
    ) -> None:
        self._tile_shape = tile_shape
        self._cluster = cluster = cluster or Cluster()
        self._band = band
        self._down = (shape[0] - 1) // (tile_shape[0] * cluster.rows) + 1
        self._across = (shape[1] - 1) // (tile_shape[1] * cluster.columns) + 1

    @staticmethod
    def blocks(
        shape: tuple[int, int], tile_shape: tuple[int, int], cluster: tuple[int, int], resident: int
    ) -> int:
        """The grid for such a schedule, on a device that holds `resident` blocks of the kernel at once."""
        down, across = (
            -(-side // (tile * count)) for side, tile, count in zip(shape, tile_shape, cluster, strict=True)
        )
        size = cluster[0] * cluster[1]
        return min(down * across, resident // size) * size

    def __iter__(self) -> Iterator[Work]:
        cluster = self._cluster
        first, stride = ctaid.x // cluster.size, nctaid.x // cluster.size
        for index in ptx.loop(first, self._down * self._across, stride, unroll=False):
            down, across = self._place(index)
            row = (down * cluster.rows + cluster.row) * self._tile_shape[0]
            column = (across * cluster.columns + cluster.column) * self._tile_shape[1]
            yield Work(row, column)

    def _place(self, index: Value) -> tuple[Value, Value]:
        in_a_band = self._across * self._band
        band = index // in_a_band
        within = index - band * in_a_band
        top = band * self._band
        height = ops.min.u32(self._down - top, self._band)
        across = within // height
        down = top + within - across * height
        return down, ops.selp.u32(across, self._across - 1 - across, band % 2 == 0)
