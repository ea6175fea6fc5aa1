"""The left side of a product, held in a warpgroup's registers so that wgmma needn't read it from memory."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from asmgen import ptx
from asmgen.build.context import mistake
from asmgen.core.dtypes import DType
from asmgen.ptx import Ptr, Value, b32, bf16, e4m3, e5m2, f16, f32, laneid, ops, tid
from asmgen.tile.elements import require_like
from asmgen.tile.shared import SharedTile
from asmgen.tile.sizes import K_BYTES, SLAB_ROWS

if TYPE_CHECKING:
    from asmgen.tile.accumulator import Accumulator


class RegisterOperand:
    """`rows` × `columns` floats of 16 or 8 bits, for the left side of `Accumulator.mma`.

    Those of 16 bits lie as an accumulator's of that shape do, but two to a register. They must not
    be changed while a product that reads them is unfinished.
    """

    def __init__(self, dtype: DType, rows: int, columns: int) -> None:
        fits = min(rows, columns) > 0 and rows % SLAB_ROWS == 0 and columns * dtype.size % K_BYTES == 0
        if dtype not in (f16, bf16, e4m3, e5m2) or not fits:
            raise mistake(
                "tile",
                f"an operand in registers can't be {rows} × {columns} of {dtype}",
                "it holds f16, bf16 or FP8, in a multiple of 64 rows, each a multiple of 32 bytes",
            )
        self.dtype = dtype
        self.shape = (rows, columns)
        self._depth = K_BYTES // dtype.size
        self.registers = [ptx.var(b32, name="pair") for _ in range(rows * columns * dtype.size // 512)]

    def at(self, row: int, column: int) -> list[ptx.Var]:
        """The registers of the slice for one wgmma that starts at this element."""
        first = 4 * (row // SLAB_ROWS * (self.shape[1] // self._depth) + column // self._depth)
        return self.registers[first : first + 4]

    def convert(self, sums: Accumulator) -> None:
        """Become `sums`, rounded to nearest. No element changes threads."""
        require_like(self, sums.shape, sums.dtype, f32)
        for index in range(len(self.registers)):
            self.set_pair(index, *sums.registers[2 * index : 2 * index + 2])

    def set_pair(self, index: int, low: Value, high: Value) -> None:
        """Round two f32 values to the elements that an accumulator has at 2 × `index` and after it."""
        self._require_16_bits("be rounded from an accumulator")
        ops.cvt.rn[f"{self.dtype}x2"].f32(high, low, out=self.registers[index])

    def load(self, source: SharedTile) -> None:
        """Become a tile in shared memory, of either order."""
        read = ops.ldmatrix.sync.aligned.m8n8.x4["trans" if source.tile.column_major else None].shared.b16
        for line, registers in self._slices(source, "be loaded from"):
            read(line, out=registers)

    def store(self, destination: SharedTile) -> None:
        """Write a tile in shared memory, of either order."""
        write = ops.stmatrix.sync.aligned.m8n8.x4["trans" if destination.tile.column_major else None]
        for line, registers in self._slices(destination, "be stored to"):
            write.shared.b16(line, registers)

    def _slices(self, memory: SharedTile, deed: str) -> Iterator[tuple[Ptr[Any], list[ptx.Var]]]:
        """For each wgmma's slice, the line of `memory` that this lane points to, and the registers."""
        require_like(self, memory.shape, memory.tile.dtype, self.dtype)
        if by_columns := memory.tile.column_major:
            self._require_16_bits(f"{deed} a column-major tile")
        # Eight lanes give the lines of each quarter of a warp's 16 rows of a slice.
        row, column = tid.x % 128 // 32 * 16 + (laneid & 8), laneid // 16 * (self._depth // 2)
        row, column = (row, column + laneid % 8) if by_columns else (row + laneid % 8, column)
        first, swizzle = memory.tile.offset(row, column), memory.tile.swizzle
        for top in range(0, self.shape[0], SLAB_ROWS):
            for left in range(0, self.shape[1], self._depth):
                # A move along a swizzled line flips bits of the address. The rest of it is a constant.
                move = memory.tile.offset(top, left)
                along = move % swizzle if swizzle else 0
                yield memory.start + (first ^ along) + (move - along), self.at(top, left)

    def _require_16_bits(self, purpose: str) -> None:
        if self.dtype.bits != 16:
            raise mistake("tile", f"an operand must have 16 bits to {purpose}, and this is {self.dtype}")
