"""Deals the tiles of a matrix out to work-groups, so that those which share an L2 cache share operands."""

from __future__ import annotations

import math
from collections.abc import Sequence

from asmgen import gcn
from asmgen.build.context import current
from asmgen.gcn import Value
from asmgen.tile.order import Work, banded, digits, tiles_in

_CHIPLETS = {"gfx942": 8, "gfx950": 8}


class TileSchedule:
    """A tile for each work-group, of a matrix of `shape` that is cut into pieces of `tile_shape`.

    Sizes before the last two of `shape` are those of a batch. The tiles are ordered in bands, `band` high.
    The hardware deals work-groups to its `chiplets` in turn, and each has its own L2 cache, so each gets a
    contiguous run of that order. Any number of chiplets is right; by default it is that of the target's
    largest GPU.
    """

    def __init__(
        self,
        shape: Sequence[Value],
        tile_shape: tuple[int, int],
        *,
        band: int = 4,
        chiplets: int | None = None,
    ) -> None:
        *self._batch, rows, columns = shape
        self._tile_shape, self._band = tile_shape, band
        self._chiplets = chiplets or _CHIPLETS.get(current().target.name, 1)
        self._down, self._across = (rows - 1) // tile_shape[0] + 1, (columns - 1) // tile_shape[1] + 1

    @staticmethod
    def blocks(shape: Sequence[int], tile_shape: tuple[int, int]) -> int:
        """The grid for such a schedule."""
        return tiles_in(shape, tile_shape)

    def work(self) -> Work:
        """This work-group's tile."""
        index: Value = gcn.group_id.x
        in_a_matrix, chiplets = self._down * self._across, self._chiplets
        if chiplets > 1:
            count, chiplet = math.prod(self._batch, start=in_a_matrix), index % chiplets
            index = chiplet * (count // chiplets) + gcn.minimum(chiplet, count % chiplets) + index // chiplets
        *batch, within = digits(index, [*self._batch, in_a_matrix])
        down, across = banded(within, self._down, self._across, self._band, gcn.minimum, gcn.select)
        return Work(down * self._tile_shape[0], across * self._tile_shape[1], tuple(batch))
