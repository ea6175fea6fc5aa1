"""A rectangle of blocks that work on neighbouring tiles, and share the loads that they have in common."""

from __future__ import annotations

from typing import NamedTuple

from asmgen import ptx
from asmgen.ptx import Value, ops, special, u16


class Multicast(NamedTuple):
    """The `blocks` blocks, named by the bits of `mask`, that want one tile. This one copies `share`."""

    blocks: int
    share: Value
    mask: Value


class Cluster:
    """Makes the kernel run in clusters of `rows` × `columns` blocks, along the grid's x.

    `row` and `column` are this block's place. A cluster of one block is no cluster at all.
    Instead, a cluster may be `layers` blocks that divide the sums of one tile; this one is `layer`.
    One that is layers of rectangles has its rows along the grid's x, its columns along y, and these along z.
    """

    def __init__(self, rows: int = 1, columns: int = 1, *, layers: int = 1) -> None:
        self.rows, self.columns, self.layers, self.size = rows, columns, layers, rows * columns * layers
        self.row: Value | int = 0
        self.column: Value | int = 0
        self.layer: Value | int = 0
        self.first_rank: Value | int = 0
        """That of the first block in this one's rectangle."""
        if 1 < layers < self.size:
            ptx.launch_bounds(cluster=(rows, columns, layers))
            place = special.cluster_ctaid
            self.row, self.column, self.layer = (ops.mov.u32(at) for at in (place.x, place.y, place.z))
            self.first_rank = self.layer * (rows * columns)
        elif self.size > 1:
            ptx.launch_bounds(cluster=self.size)
            rank = ops.mov.u32(special.cluster_ctarank)
            if layers > 1:
                self.layer = rank
            else:
                self.row = rank % rows
                self.column = rank // rows

    def rank_in(self, layer: Value | int) -> Value | int:
        """The rank of the block that has this one's place in that `layer`."""
        return (layer * self.columns + self.column) * self.rows + self.row

    def divide(self, steps: Value) -> tuple[Value | int, Value]:
        """The first of this layer's share of so many `steps`, and their number, which may be 0."""
        if self.layers == 1:
            return 0, steps
        first, end = (steps * layer // self.layers for layer in (self.layer, self.layer + 1))
        return first, end - first

    def same_row(self) -> Multicast | None:
        """The blocks in this one's row, if there are others."""
        if self.columns == 1:
            return None
        first_row = sum(1 << (column * self.rows) for column in range(self.columns))
        return self._multicast(self.columns, self.column, first_row << self.row)

    def same_column(self) -> Multicast | None:
        """The blocks in this one's column, if there are others."""
        if self.rows == 1:
            return None
        return self._multicast(self.rows, self.row, (1 << self.rows) - 1 << self.column * self.rows)

    def publish_barriers(self) -> None:
        """Wait until every thread of the cluster, and TMA, can use the barriers made so far."""
        if self.size == 1:
            # A copy reaches its mbarrier through the generic proxy, so no proxy fence is needed.
            ops.bar.sync(0)
        else:
            # The fence releases all that matters, so the barrier can skip its own, costlier, release.
            ops.fence.mbarrier_init.release.cluster()
            ops.barrier.cluster.arrive.relaxed.aligned()
            ops.barrier.cluster.wait.aligned()

    def _multicast(self, blocks: int, index: Value | int, mask: Value | int) -> Multicast:
        mask = mask << self.first_rank if self.layers > 1 else mask
        return Multicast(blocks, ops.mov.u32(index), ops.mov.u32(mask).to(u16))
