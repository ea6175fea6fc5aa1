"""Three ways to write a tile of C."""

from __future__ import annotations

from collections.abc import Iterator

from asmgen import DType, ptx
from asmgen.kernels.gemm.ladder.kernel import Kernel, Step
from asmgen.ptx import Value, b32, ops, s64, tid
from asmgen.tile import Accumulator, SharedTile, Tile, TileStore, Work, warp_index

_WARPGROUP = 128
_AMONG_CONSUMERS = 2
"""A named barrier."""


class FromRegisters:
    """From v1: each thread writes its own sums. A warp's store is 16 bytes to each of eight rows."""

    def __init__(self, kernel: Kernel) -> None:
        self._c = kernel.c

    @staticmethod
    def tile(step: Step, dtype: DType) -> Tile:
        return Tile(dtype, step.tile, swizzle=0)

    def write(self, sums: Accumulator, work: Work, warpgroup: Value | int) -> None:
        c, (top, left) = self._c, _first_element(sums, warpgroup)
        row, column = work.row + top, work.column + left
        first = c.start + (row.to(s64) * c.stride + column.to(s64))
        for down, across, pair in _pairs(sums, c.tile.dtype):
            is_inside = (row + down < c.shape[0]) & (column + across < c.shape[1])
            ops.st.global_.b32((first + c.stride * down + across).cast(b32), pair, pred=is_inside)

    def finish(self) -> None:
        pass


class WholeTile:
    """From v8: the consumers gather the tile in shared memory, and one thread gives it to TMA."""

    def __init__(self, kernel: Kernel) -> None:
        self._c, self._step = kernel.c, kernel.step
        self._buffer = SharedTile.allocate(kernel.c.tile, name="c_tile")

    @staticmethod
    def tile(step: Step, dtype: DType) -> Tile:
        return Tile(dtype, step.tile, swizzle=0)

    def write(self, sums: Accumulator, work: Work, warpgroup: Value | int) -> None:
        if self._step.overlapped:  # v9 waits for the last tile's copy only now, when it is long done.
            self.finish()
            self._meet()
        # The rows are 512 bytes apart, so the eight that a warp writes at once all meet in four banks.
        first = self._buffer.element(*_first_element(sums, warpgroup))
        for down, across, pair in _pairs(sums, self._c.tile.dtype):
            ops.st.shared.b32((first + (down * sums.shape[1] + across)).cast(b32), pair)
        # TMA reads through the async proxy, which a barrier alone does not order.
        ops.fence.proxy.async_.shared__cta()
        self._meet()
        with ptx.when(tid.x == 0):
            self._buffer.store(self._c.map, (work.row, work.column))
            ops.cp.async_.bulk.commit_group()
        if not self._step.overlapped:
            self.finish()

    def finish(self) -> None:
        ops.cp.async_.bulk.wait_group.read(0)

    def _meet(self) -> None:
        ops.bar.sync(_AMONG_CONSUMERS, _WARPGROUP * self._step.consumers)


class WarpByWarp:
    """v10: `TileStore`. Each warp fills swizzled buffers of its own with stmatrix, and sends them itself."""

    def __init__(self, kernel: Kernel) -> None:
        self._store = TileStore(kernel.c.map, kernel.c.tile.dtype, warps=4 * kernel.step.consumers)

    @staticmethod
    def tile(step: Step, dtype: DType) -> Tile:
        return TileStore.piece(dtype)

    def write(self, sums: Accumulator, work: Work, warpgroup: Value | int) -> None:
        self._store(sums, work.row + warpgroup * sums.shape[0], work.column, warp_index())

    def finish(self) -> None:
        self._store.finish()


def _first_element(sums: Accumulator, warpgroup: Value | int) -> tuple[Value, Value]:
    """Where this thread's first sum lies in the block's tile."""
    row, column = sums.layout.element(tid.x % _WARPGROUP, 0)
    return row + warpgroup * sums.shape[0], column


def _pairs(sums: Accumulator, dtype: DType) -> Iterator[tuple[int, int, Value]]:
    """A thread's sums, two neighbours to a register, with their distance down and across from its first."""
    for index in range(0, len(sums.registers), 2):
        low, high = sums.registers[index : index + 2]
        yield *sums.layout.element(0, index), ops.cvt.rn[f"{dtype}x2"].f32(high, low, out=b32)
