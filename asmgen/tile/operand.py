"""The left side of a product, held in a warpgroup's registers so that wgmma needn't read it from memory."""

from __future__ import annotations

from typing import TYPE_CHECKING

from asmgen import ptx
from asmgen.build.context import mistake
from asmgen.core.dtypes import DType
from asmgen.ptx import Value, b32, bf16, f16, f32, laneid, ops, tid
from asmgen.tile.shared import SharedTile

if TYPE_CHECKING:
    from asmgen.tile.accumulator import Accumulator

_SLAB = (64, 16)
"""What one wgmma takes, in four registers of each thread."""


class RegisterOperand:
    """`rows` × `columns` elements of a 16-bit type, for the left side of `Accumulator.mma`.

    They lie as an accumulator's of that shape do, but two to a register. They must not be
    changed while a product that reads them is unfinished.
    """

    def __init__(self, dtype: DType, rows: int, columns: int) -> None:
        if dtype not in (f16, bf16) or min(rows, columns) < 1 or rows % _SLAB[0] or columns % _SLAB[1]:
            raise mistake(
                "tile",
                f"an operand in registers can't be {rows} × {columns} of {dtype}",
                "it holds f16 or bf16, in a multiple of 64 rows and a multiple of 16 columns",
            )
        self.dtype = dtype
        self.shape = (rows, columns)
        self.registers = [ptx.var(b32, name="pair") for _ in range(rows * columns // 256)]

    def at(self, row: int, column: int) -> list[ptx.Var]:
        """The registers of the 64 × 16 slice that starts at this element."""
        first = 4 * (row // _SLAB[0] * (self.shape[1] // _SLAB[1]) + column // _SLAB[1])
        return self.registers[first : first + 4]

    def convert(self, sums: Accumulator) -> None:
        """Become `sums`, rounded to nearest. No element changes threads."""
        self._require_like(sums.shape, sums.dtype, f32)
        for index in range(len(self.registers)):
            self.set_pair(index, *sums.registers[2 * index : 2 * index + 2])

    def set_pair(self, index: int, low: Value, high: Value) -> None:
        """Round two f32 values to the elements that an accumulator has at 2 × `index` and after it."""
        ops.cvt.rn[f"{self.dtype}x2"].f32(high, low, out=self.registers[index])

    def load(self, source: SharedTile) -> None:
        """Become a tile in shared memory, of either order."""
        self._require_like(source.shape, source.tile.dtype, self.dtype)
        by_columns = source.tile.column_major
        read = ops.ldmatrix.sync.aligned.m8n8.x4["trans" if by_columns else None].shared.b16
        # Eight lanes give the lines of each 8 × 8 quarter of a warp's 16 × 16 elements.
        row, column = tid.x % 128 // 32 * 16 + (laneid & 8), laneid // 16 * 8
        row, column = (row, column + laneid % 8) if by_columns else (row + laneid % 8, column)
        for top in range(0, self.shape[0], _SLAB[0]):
            for left in range(0, self.shape[1], _SLAB[1]):
                read(source.element(row + top, column + left), out=self.at(top, left))

    def _require_like(self, shape: tuple[int, int], dtype: DType, wanted: DType) -> None:
        if shape != self.shape or dtype is not wanted:
            raise mistake(
                "tile", f"this operand needs a {self.shape} tile of {wanted}, got {shape} of {dtype}"
            )
