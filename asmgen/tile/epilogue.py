"""Rounds accumulators to 16 bits and writes them out, through shared memory and the copy engine."""

from __future__ import annotations

import math
from collections.abc import Sequence

from asmgen.build.context import mistake
from asmgen.core.dtypes import DType
from asmgen.ptx import Value, laneid, ops
from asmgen.tile.accumulator import SLAB_ROWS, Accumulator
from asmgen.tile.layout import Tile
from asmgen.tile.roles import elect_one
from asmgen.tile.shared import Index, SharedTile

_WARP_ROWS = 16
_BLOCK_COLUMNS = 16
_BUFFERS = 2


class TileStore:
    """Stores the accumulators of `warps` warps to the tensor map `destination`, whose tile is `piece(dtype)`.

    Each warp sends its own rows, a piece at a time, so warps never wait for one another. With two
    buffers, it fills one while the copy engine reads the other. What lies outside the array is dropped.
    """

    def __init__(self, destination: object, dtype: DType, warps: int) -> None:
        if dtype.name not in ("f16", "bf16"):
            raise mistake("tile", f"a TileStore writes f16 or bf16, not {dtype}")
        self._destination = destination
        self._piece = self.piece(dtype)
        self._buffers = SharedTile.allocate(self._piece, warps * _BUFFERS, "staging")

    @staticmethod
    def piece(dtype: DType) -> Tile:
        """The tile that one copy writes."""
        return Tile(dtype, (_WARP_ROWS, 128 // dtype.size))

    @classmethod
    def shared_bytes(cls, dtype: DType, warps: int) -> int:
        """The shared memory that such a store takes."""
        return cls.piece(dtype).nbytes * warps * _BUFFERS

    def __call__(self, sums: Accumulator, row: Index, column: Index, warp: Value) -> None:
        """Start writing `sums` with their corner at (row, column). `warp` counts the warps that store."""
        width = self._piece.shape[1]
        rows, columns = sums.shape
        if columns % width:
            raise mistake("tile", f"a TileStore writes {width} columns at a time, and there are {columns}")
        pieces = [(slab, left) for slab in range(rows // SLAB_ROWS) for left in range(0, columns, width)]
        # The next call starts at the first buffer again, so the pieces must go round a whole number of times.
        buffers = math.gcd(len(pieces), _BUFFERS)
        own, top, sends = self._buffers[warp * _BUFFERS], row + warp % 4 * _WARP_ROWS, elect_one()
        for index, (slab, left) in enumerate(pieces):
            buffer = own[index % buffers]
            ops.cp.async_.bulk.wait_group.read(buffers - 1)
            ops.bar.warp.sync(-1)
            self._stage(sums.slab(slab)[left // 2 : (left + width) // 2], buffer)
            # The copy engine reads through the async proxy, which a barrier alone does not order.
            ops.fence.proxy.async_.shared__cta()
            ops.bar.warp.sync(-1)
            buffer.store(self._destination, (top + slab * SLAB_ROWS, column + left), pred=sends)
            ops.cp.async_.bulk.commit_group()

    def finish(self) -> None:
        """Wait until the buffers have been read, as a block must before it exits."""
        ops.cp.async_.bulk.wait_group.read(0)

    def _stage(self, sums: Sequence[Value], buffer: SharedTile) -> None:
        """Write one piece, 16 × 16 at a time. Each lane gives the address of eight elements of one row."""
        pack = ops.cvt.rn[f"{self._piece.dtype}x2"].f32
        pairs = [pack(high, low) for low, high in zip(sums[::2], sums[1::2], strict=True)]
        row, half = laneid % _WARP_ROWS, laneid // _WARP_ROWS * 8
        for block in range(len(pairs) // 4):
            place = buffer.element(row, half + block * _BLOCK_COLUMNS)
            ops.stmatrix.sync.aligned.m8n8.x4.shared.b16(place, pairs[4 * block : 4 * block + 4])
