"""Blackwell's tensor memory, and the sums that its tensor cores keep there."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from asmgen import ptx
from asmgen.build.context import mistake
from asmgen.core.dtypes import DType
from asmgen.core.spelling import one_of
from asmgen.ptx import Value, b32, f32, ops, s32, u32
from asmgen.tile.accumulator import Accumulator
from asmgen.tile.descriptors import MatrixDescriptors
from asmgen.tile.instruction_descriptors import InstructionDescriptor
from asmgen.tile.pairs import Pair
from asmgen.tile.roles import warp_index
from asmgen.tile.shared import Index, SharedTile
from asmgen.tile.sizes import K_BYTES, SLAB_ROWS, WARP_ROWS

_SIZES = (32, 64, 128, 256, 512)
_LANE = 1 << 16
"""What the next lane adds to an address."""


class TensorMemory:
    """At least `columns` columns, in each block of `pair`. Every thread makes it, and later calls `free`.

    A block of a pair must know that the other has started, as it does after `publish_barriers`.
    """

    def __init__(self, columns: int, pair: Pair | None = None) -> None:
        if not 0 < columns <= _SIZES[-1]:
            raise mistake(
                "tile", f"a block has {_SIZES[-1]} columns of tensor memory, and can't take {columns}"
            )
        self.pair = pair = pair or Pair(1)
        self.columns = next(size for size in _SIZES if size >= columns)
        slot, self._allocates = ptx.shared(u32, 1, name="tensor_address"), warp_index() == 0
        with ptx.when(self._allocates, uniform=True):
            ops.tcgen05.alloc[pair.modifier].sync.aligned.shared__cta.b32(slot, self.columns)
            # Until then, no other block can start on this multiprocessor.
            ops.tcgen05.relinquish_alloc_permit[pair.modifier].sync.aligned()
        ops.bar.sync(0)
        self.address: Value = slot[0]

    def free(self) -> None:
        """Give the columns back, once all threads have come here. Their uses of them must be over."""
        self.pair.sync()
        with ptx.when(self._allocates, uniform=True):
            ops.tcgen05.dealloc[self.pair.modifier].sync.aligned.b32(self.address, self.columns)


class Band(NamedTuple):
    """Sixteen rows to each warp, in registers. Add `row` and `column` to the places of `sums.layout`."""

    sums: Accumulator
    row: Index
    column: Index


@dataclass(frozen=True, slots=True)
class TensorAccumulator:
    """`rows` × `columns` sums in `memory`, from its column `first`. Each block of a pair has half the rows.

    Indexing gives the accumulators of the same shape that follow it.
    """

    dtype: DType
    rows: int
    columns: int
    memory: TensorMemory
    first: Index = 0

    def __post_init__(self) -> None:
        blocks = self.memory.pair.size
        heights, step = (SLAB_ROWS * blocks, 2 * SLAB_ROWS * blocks), 8 * blocks * (1 + (self.dtype is s32))
        if (
            self.dtype not in (f32, s32)
            or self.rows not in heights
            or self.columns not in range(step, 257, step)
        ):
            raise mistake(
                "tile",
                f"an accumulator in tensor memory can't be {self.rows} × {self.columns} of {self.dtype}",
                f"it holds f32 or s32, in {one_of(heights)} rows, and a multiple of {step} columns up to 256",
            )
        if isinstance(self.first, int) and self.first + self.width > self.memory.columns:
            end = self.first + self.width
            raise mistake(
                "tile", f"these sums end at column {end}, and their memory has {self.memory.columns}"
            )

    @staticmethod
    def width_of(rows: int, columns: int, blocks: int = 1) -> int:
        """The columns of memory that such sums take. A pair of 64 rows each has half in its upper lanes."""
        return columns // 2 if (rows, blocks) == (2 * SLAB_ROWS, 2) else columns

    @property
    def width(self) -> int:
        return self.width_of(self.rows, self.columns, self.memory.pair.size)

    def __getitem__(self, index: Index) -> TensorAccumulator:
        return replace(self, first=index * self.width + self.first)

    def mma(
        self, a: SharedTile, b: SharedTile, *, accumulate: Value | bool = True, negate: bool = False
    ) -> None:
        """Start adding `a @ b`, or with `negate` subtracting it, from one thread. A commit tells of its end.

        Where `accumulate` is false, the sums count as zero. In a pair, `a` and `b` are the leader's halves.
        """
        pair, (rows, depth), step = self.memory.pair, a.shape, K_BYTES // a.tile.dtype.size
        if b.shape[0] != depth or (rows * pair.size, b.shape[1] * pair.size) != (self.rows, self.columns):
            halves = ", in each of two blocks," * (pair.size - 1)
            message = (
                f"a {a.shape} tile times a {b.shape} tile{halves} does not give {self.rows, self.columns}"
            )
            raise mistake("tile", message)
        if depth % step:
            raise mistake("tile", f"{a.tile.dtype} is multiplied {step} deep at a time, not {depth}")
        left, right = MatrixDescriptors(a, 1, tcgen05=True), MatrixDescriptors(b, 0, tcgen05=True)
        factors, transposed = (a.tile.dtype, b.tile.dtype), (left.is_transposed, right.is_transposed)
        how = InstructionDescriptor.of(
            (self.rows, self.columns), self.dtype, factors, transposed=transposed, negate=negate
        )
        multiply, address = ops.tcgen05.mma[pair.modifier][how.kind], self._address().view(b32)

        ops.tcgen05.fence__after_thread_sync()
        for k in range(0, depth, step):
            multiply(address, left.at(0, k), right.at(k, 0), how.bits, True if k else accumulate)

    def read(self, warp: Value, warpgroups: int = 1) -> Iterator[Band]:
        """Start loading this block's finished sums, a band at each turn, placed within the block's tile.

        So many `warpgroups` divide the columns, and `warp` counts their warps. `wait` ends the loads.
        """
        quarter, (span, rest) = warp % 4, divmod(self.width, warpgroups)
        if rest or span % 8:
            raise mistake(
                "tile", f"{warpgroups} warpgroups can't have equal multiples of 8 of {self.width} columns"
            )
        left = warp // 4 * span if warpgroups > 1 else 0
        address = self._address() + quarter * (32 * _LANE) + left
        # A warp reads the 32 lanes of its quarter, but a layout puts its rows at 16 times its number.
        halves = 1 if self.rows == SLAB_ROWS else 2
        row, column = quarter * (WARP_ROWS * (halves - 1)), left
        if self.width < self.columns:
            row, column = row - quarter // 2 * SLAB_ROWS, left + quarter // 2 * self.width

        ops.tcgen05.fence__after_thread_sync()
        for top in range(0, halves * WARP_ROWS, WARP_ROWS):
            sums = Accumulator(self.dtype, SLAB_ROWS, span, cleared=False)
            for start, count in _powers_of_two(span // 8):
                registers = sums.registers[4 * start : 4 * (start + count)]
                load = ops.tcgen05.ld.sync.aligned._16x256b[f"x{count}"].b32
                load(ptx.at(address, top * _LANE + 8 * start), out=registers)
            yield Band(sums, row + top, column)

    @staticmethod
    def wait() -> None:
        """Wait until the warp's loads are over, so that after a barrier the memory can be used again."""
        ops.tcgen05.wait__ld.sync.aligned()
        ops.tcgen05.fence__before_thread_sync()

    def _address(self) -> Value:
        return self.memory.address + self.first


def _powers_of_two(total: int) -> list[tuple[int, int]]:
    """`total` cut into the fewest powers of two, each with its start."""
    counts = [1 << bit for bit in reversed(range(total.bit_length())) if total >> bit & 1]
    return [(sum(counts[:index]), count) for index, count in enumerate(counts)]
