"""C = A·B on Hopper, for a short A and a wide, row-major B whose rows TMA can't take.

A vocabulary of 50,257 words gives such a B. Reading it is all the work, so an aligned copy would treble the
time. Threads load its elements instead, a step ahead, and several blocks share a multiprocessor to keep
enough loads in flight. The kernel makes Cᵀ = Bᵀ·Aᵀ, and writes C with any strides.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from asmgen import DType, Module, Target, ptx
from asmgen.kernels.common.loading import build, load
from asmgen.kernels.gemm.engines import Request, tma_takes
from asmgen.ptx import Ptr, Value, b16, b32, ctaid, f32, laneid, ops, s64, tid, u32
from asmgen.runtime import ArrayView, tma_obstacle
from asmgen.tile import ACTIVATIONS, Accumulator, Bias, SharedTile, Tile, warp_index

NAME = "matmul_unaligned"

_WIDTH, _DEPTH = 128, 64
"""A block's columns of B, and the rows in a step."""

_WARPS, _LANES = 8, 32
_VECTOR = 8

_BLOCKS_BY_HEIGHT = {8: 3, 32: 3, 64: 2, 128: 2}
"""How many blocks that have so many rows of A fit in a multiprocessor's registers."""

_TALLEST = 256
"""Beyond this, the products take longer than a copy of B."""


@dataclass(frozen=True, slots=True)
class UnalignedGemm:
    """A block makes `height` rows of C. A thread loads so many elements of B `together`, one or two.

    The kernel takes A and B with the strides of their rows, C with both strides, and M, N and K. It may
    take a bias and its stride too.
    """

    height: int
    dtype: DType
    together: int = 1
    has_bias: bool = False
    activation: str | None = None

    def module(self, target: Target | str) -> Module:
        return build(target, NAME, lambda: _Kernel(self).run())


def multiply_unaligned(request: Request, matrices: Sequence[ArrayView], bias: ArrayView | None) -> bool:
    """Start the kernel if it suits the product better than a copy of B does, and say whether it did."""
    (a, b, c), device = matrices, request.device
    m, n = c.shape[-2:]
    if request.variant != "auto" or c.ndim > 2 or m > _TALLEST or 2 * n < _WIDTH * device.multiprocessors:
        return False
    if tma_obstacle(a) or b.strides[1] != 1 or tma_takes(b, "b"):
        return False
    height = next((each for each in _BLOCKS_BY_HEIGHT if each >= m), max(_BLOCKS_BY_HEIGHT))
    together = math.gcd(2, b.address // b.dtype.size, b.strides[0], n)
    kernel, _ = load(UnalignedGemm(height, c.dtype, together, bias is not None, request.activation), device)
    arguments = (a, a.strides[0], b, b.strides[0], c, *c.strides, m, n, a.shape[1])
    ending = () if bias is None else (bias, bias.strides[0])
    kernel.launch(*arguments, *ending, grid=(-(-n // _WIDTH), -(-m // height)), overlap=True)
    return True


class _Kernel:
    def __init__(self, gemm: UnalignedGemm) -> None:
        ptx.launch_bounds(block=_WARPS * _LANES, min_blocks=_BLOCKS_BY_HEIGHT[gemm.height])
        self.gemm, pointer = gemm, Ptr[gemm.dtype]  # type: ignore[name-defined]
        self.a, self.a_stride = ptx.param(pointer, "a"), ptx.param(s64, "a_stride")
        self.b, self.b_stride = ptx.param(pointer, "b"), ptx.param(s64, "b_stride")
        self.c, self.c_strides = (
            ptx.param(pointer, "c"),
            [ptx.param(s64, f"c_stride{axis}") for axis in (0, 1)],
        )
        self.m, self.n, self.k = (ptx.param(u32, name) for name in "mnk")
        self.bias = (ptx.param(pointer, "bias"), ptx.param(s64, "bias_stride")) if gemm.has_bias else None

        self.warp, self.top, self.own = warp_index(), ctaid.y * gemm.height, ctaid.x * _WIDTH
        self.left = ops.min.u32(self.own, self.n - _WIDTH)  # The last block moves back inside B.
        self.a_tiles = SharedTile.allocate(
            Tile(gemm.dtype, (_DEPTH, gemm.height), column_major=True), 2, name="a_tiles"
        )
        self.b_tiles = SharedTile.allocate(
            Tile(gemm.dtype, (_WIDTH, _DEPTH), column_major=True), 2, name="b_tiles"
        )
        # A thread has the same columns of every eighth row of B.
        self.word, self.first = b32 if gemm.together == 2 else b16, laneid * gemm.together
        self.rows, self.columns = range(0, _DEPTH, _WARPS), range(0, _WIDTH, _LANES * gemm.together)
        self.held = {(row, at): ptx.var(self.word, name="held") for row in self.rows for at in self.columns}

    def run(self) -> None:
        sums, warpgroup = Accumulator(f32, _WIDTH // 2, self.gemm.height), self.warp // 4
        ops.griddepcontrol.wait()
        ops.griddepcontrol.launch_dependents()
        self.fetch(ops.mov.u32(0))
        for step in ptx.loop((self.k - 1) // _DEPTH + 1, unroll=False):
            b_tile = self.b_tiles[step % 2]
            self.stage(b_tile)
            ops.cp.async_.wait_all()
            # The tensor cores read through the async proxy, which a barrier alone does not order.
            ops.fence.proxy.async_.shared__cta()
            ops.bar.sync(0)
            self.fetch(step + 1)
            sums.mma(b_tile.part(warpgroup, rows=sums.shape[0]), self.a_tiles[step % 2])
            sums.wait()
        ops.cp.async_.wait_all()
        self.finish(sums, self.left + warpgroup * sums.shape[0])

    def fetch(self, step: Value) -> None:
        """Start loading a step: B into registers, and A into its tile. Beyond K, both are zeros."""
        depth = step * _DEPTH + self.warp
        line = self.b + (self.left + self.first) + depth.to(s64) * self.b_stride
        for row in self.rows:
            exists = depth + row < self.k
            for column in self.columns:
                self.held[row, column].set(0)
                ops.ld.global_[self.word]((line + column).address, out=self.held[row, column], pred=exists)
            line = line + self.b_stride * _WARPS
        self.fetch_a(step)

    def fetch_a(self, step: Value) -> None:
        in_a_row = _DEPTH // _VECTOR
        place = tid.x % in_a_row * _VECTOR
        depth = ops.min.u32(step * _DEPTH + place, self.k)
        size = ops.min.u32(self.k - depth, _VECTOR) * self.gemm.dtype.size
        for first in range(0, self.gemm.height, _WARPS * _LANES // in_a_row):
            row = tid.x // in_a_row + first
            read = ops.selp.u32(size, 0, self.top + row < self.m)
            offset = (self.top + row).to(s64) * self.a_stride + depth.to(s64)
            source = self.a + ops.selp.s64(offset, 0, read != 0)
            target = self.a_tiles[step % 2].element(place, row)
            ops.cp.async_.cg.shared.global_(target, source, 16, read, pred=row < self.gemm.height)

    def stage(self, b_tile: SharedTile) -> None:
        """Put what `fetch` loaded of B in its tile. The swizzle repeats every 8 rows, and in each panel."""
        tile = b_tile.tile
        firsts = {
            at: b_tile.element(self.first + at, self.warp) for at in self.columns if at < tile.panel_width
        }
        for (row, column), element in self.held.items():
            within = column % tile.panel_width
            ops.st.shared[self.word](
                ptx.at(firsts[within].address, tile.offset(column - within, row)), element
            )

    def finish(self, sums: Accumulator, left: Value) -> None:
        """Write this warpgroup's columns of C, which start at `left`."""
        if self.bias:
            Bias(sums, 0, left, self.bias[0], self.n, self.bias[1]).add()
        for index, total in enumerate(sums.registers):
            column, row = sums.layout.element(tid.x % (4 * _LANES), index)
            row, column = self.top + row, left + column
            result = ACTIVATIONS[self.gemm.activation](total) if self.gemm.activation else total
            place = self.c + (row.to(s64) * self.c_strides[0] + column.to(s64) * self.c_strides[1])
            rounded = result.to(self.gemm.dtype)
            ops.st.global_.b16(place.address, rounded, pred=(row < self.m) & (column >= self.own))
