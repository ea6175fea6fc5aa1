"""A block of a product, held in a warpgroup's registers and added to by wgmma."""

from __future__ import annotations

from asmgen import ptx
from asmgen.build.context import mistake
from asmgen.core.dtypes import DType
from asmgen.ptx import Value, f32, ops, s32
from asmgen.tile.descriptors import MatrixDescriptors
from asmgen.tile.elements import require_product
from asmgen.tile.fragments import Fragment
from asmgen.tile.operand import RegisterOperand
from asmgen.tile.shared import SharedTile
from asmgen.tile.sizes import K_BYTES, SLAB_ROWS


class Accumulator:
    """`rows` × `columns` sums, which start at zero unless `cleared` is false.

    `layout` says which element each of `registers` is.
    """

    def __init__(self, dtype: DType, rows: int, columns: int, *, cleared: bool = True) -> None:
        if dtype not in (f32, s32) or rows < 1 or rows % SLAB_ROWS or columns not in range(8, 257, 8):
            raise mistake(
                "tile",
                f"an accumulator can't be {rows} × {columns} of {dtype}",
                "it holds f32 or s32, in a multiple of 64 rows, and a multiple of 8 columns up to 256",
            )
        self.dtype = dtype
        self.shape = (rows, columns)
        self.layout = Fragment.wgmma_accumulator(rows, columns)
        self.registers = [
            ptx.var(dtype, 0 if cleared else None, name="acc") for _ in range(self.layout.registers)
        ]

    def mma(
        self,
        a: SharedTile | RegisterOperand,
        b: SharedTile,
        *,
        accumulate: Value | bool = True,
        negate: bool = False,
    ) -> None:
        """Start adding `a @ b`, or with `negate` subtracting it, as one group.

        Where `accumulate` is false, the sums count as zero.
        """
        (rows, depth), columns = a.shape, b.shape[1]
        require_product(self, a.shape, b.shape)
        if negate and not self.dtype.is_float:
            raise mistake("tile", f"wgmma negates only floats, and these sums are {self.dtype}")
        dtype = a.tile.dtype if isinstance(a, SharedTile) else a.dtype
        left = MatrixDescriptors(a, k_axis=1) if isinstance(a, SharedTile) else a
        right = MatrixDescriptors(b, k_axis=0)
        step = K_BYTES // dtype.size
        if depth % step:
            raise mistake(
                "tile", f"{dtype} is multiplied {step} deep at a time, and the tiles are {depth} deep"
            )
        multiply = ops.wgmma.mma_async.sync.aligned[f"m64n{columns}k{step}"][self.dtype][dtype][b.tile.dtype]
        signs = [-1 if negate else 1, 1] if self.dtype.is_float else []
        in_memory = [side for side in (left, right) if isinstance(side, MatrixDescriptors)]
        transposes = [side.is_transposed for side in in_memory] if dtype.bits == 16 else []

        ops.wgmma.fence.sync.aligned()
        for k in range(0, depth, step):
            for row in range(0, rows, SLAB_ROWS):
                slices = left.at(row, k), right.at(k, 0)
                multiply(self.slab(row // SLAB_ROWS), *slices, True if k else accumulate, *signs, *transposes)
        ops.wgmma.commit_group.sync.aligned()

    def wait(self, pending: int = 0) -> None:
        """Wait until at most `pending` of the warpgroup's `mma` calls are unfinished."""
        ops.wgmma.wait_group.sync.aligned(pending)

    def slab(self, index: int) -> list[ptx.Var]:
        """The registers of one run of 64 rows."""
        count = self.shape[1] // 2
        return self.registers[index * count : (index + 1) * count]
