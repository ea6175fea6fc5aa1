"""An accumulator that each warp adds to by itself, with `mma.sync`."""

from __future__ import annotations

from asmgen.build.context import mistake
from asmgen.ptx import Value, b32, laneid, ops
from asmgen.tile.accumulator import Accumulator
from asmgen.tile.elements import require_product
from asmgen.tile.operand import RegisterOperand
from asmgen.tile.shared import SharedTile
from asmgen.tile.sizes import K_BYTES, SLAB_ROWS


class WarpAccumulator(Accumulator):
    """It has wgmma's layout, in which a warp has 16 of each 64 rows, so every part for that serves."""

    def mma(
        self,
        a: SharedTile | RegisterOperand,
        b: SharedTile,
        *,
        accumulate: Value | bool = True,
        negate: bool = False,
    ) -> None:
        """Add `a @ b` at once, for floats of 8 or 16 bits. `b` is column-major, and can't be negated."""
        require_product(self, a.shape, b.shape)
        if negate or not b.tile.column_major or self.shape[1] % 16:
            raise mistake("tile", "mma.sync adds a product with a multiple of 16 columns of a column-major b")
        if accumulate is not True:
            for register in self.registers:
                register.set(0, pred=True if accumulate is False else ~accumulate)
        if isinstance(a, SharedTile):
            source, a = a, RegisterOperand(a.tile.dtype, *a.shape)
            a.load(source)
        step = K_BYTES // a.dtype.size
        multiply = ops.mma.sync.aligned[f"m16n8k{step}"].row.col.f32[a.dtype][b.tile.dtype].f32
        # Eight lanes give the lines of each half of K, for two bands of eight columns.
        depth, column = laneid // 8 % 2 * (step // 2), laneid // 16 * 8 + laneid % 8
        for k in range(0, b.shape[0], step):
            for left in range(0, self.shape[1], 16):
                place = b.element(depth + k, column + left)
                right = ops.ldmatrix.sync.aligned.m8n8.x4.shared.b16(place, out=[b32] * 4)
                for top in range(0, self.shape[0], SLAB_ROWS):
                    for band in (0, 1):
                        sums = self.slab(top // SLAB_ROWS)[left // 2 + 4 * band :][:4]
                        multiply(a.at(top, k), right[2 * band : 2 * band + 2], sums, out=sums)

    def wait(self, pending: int = 0) -> None:
        """Nothing is ever unfinished."""
