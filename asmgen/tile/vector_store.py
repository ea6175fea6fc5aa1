"""Rounds accumulators and writes them out with ordinary stores, each warp's to adjacent addresses."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from asmgen.core.dtypes import DType
from asmgen.ptx import Ptr, Value, b32, laneid, ops, s64
from asmgen.tile.accumulator import Accumulator
from asmgen.tile.epilogue import TileStore
from asmgen.tile.shared import Index, SharedTile
from asmgen.tile.sizes import LANES, SLAB_ROWS, VECTOR_BYTES, WARP_ROWS
from asmgen.tile.staging import pack, stage


class VectorStore:
    """Stores the accumulators of `warps` warps to a row-major `matrix` of `shape`, with rows `stride` apart.

    The accumulators are a multiple of `columns` wide. A lane holds only pairs of neighbours, so the
    elements go through shared memory, and leave 16 bytes to a lane. Rows must start at multiples of 16
    bytes, and one that ends between two is overrun.
    """

    def __init__(
        self, matrix: Ptr[Any], shape: Sequence[Value], stride: Value, warps: int, *, columns: int = 64
    ) -> None:
        self._matrix, self._shape, self._stride = matrix, shape, stride
        self._dtype: DType = matrix.element
        piece = TileStore.piece(self._dtype, columns=columns)
        self._buffers = SharedTile.allocate(piece, warps, name="staging")

    def __call__(self, sums: Accumulator, row: Index, column: Index, warp: Value) -> None:
        """Write `sums` with their corner at (row, column). `warp` counts the warps that store."""
        buffer, width = self._buffers[warp], self._buffers.shape[1]
        for top in range(0, sums.shape[0], SLAB_ROWS):
            for left in range(0, sums.shape[1], width):
                stage(pack(self._dtype, sums.slab(top // SLAB_ROWS)[left // 2 :][: width // 2]), buffer)
                ops.bar.warp.sync(-1)
                self._send(buffer, row + warp % 4 * WARP_ROWS + top, column + left)
                ops.bar.warp.sync(-1)

    def _send(self, buffer: SharedTile, top: Value, left: Index) -> None:
        length = VECTOR_BYTES // self._dtype.size
        across = buffer.shape[1] // length
        for first in range(0, WARP_ROWS * across, LANES):
            line, place = (laneid + first) // across % WARP_ROWS, laneid % across * length
            words = ops.ld.shared.v4.b32(buffer.element(line, place).cast(b32))
            row, column = top + line, left + place
            target = self._matrix + (row.to(s64) * self._stride + column.to(s64))
            inside = (row < self._shape[0]) & (column < self._shape[1])
            ops.st.global_.v4.b32(target.cast(b32), words, pred=inside)
