"""Sums a tile of 16-bit floats with `mma.sync`, from a ring of stages that `cp.async` keeps filled."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from asmgen import lang
from asmgen.kernels.common.outer_products import add_squares
from asmgen.kernels.gemm.portable.kernel import Design, Factor, Sums
from asmgen.lang import f32
from asmgen.ptx import ops
from asmgen.tile import SharedTile, Tile, copy_async, load_squares

_PIECE = 8
"""The elements that one `cp.async` moves."""

_SQUARE = 16


@lang.func
def by_warps(a: Factor, b: Factor, design: Design) -> Sums:
    """Each warp has a share. It reads its next operands while it multiplies, even across stages."""
    (height, width), depth, stages = design.share, design.depth, design.stages
    rings = [_ring(a, design, k_axis=1), _ring(b, design, k_axis=0)]
    row, column = divmod(lang.warp_id(), design.teams[1])
    top, left = row * height, column * width
    sums = [[[f32(0)] * 4 for _ in lang.unroll(width // 8)] for _ in lang.unroll(height // _SQUARE)]

    def fill(stage: Any, start: Any) -> None:
        """Beyond the end of K, this writes zeros."""
        _copy(rings[0][stage], a, start, design, k_axis=1)
        _copy(rings[1][stage], b, start, design, k_axis=0)
        ops.cp.async_.commit_group()

    def await_oldest() -> None:
        ops.cp.async_.wait_group(stages - 2)
        lang.barrier()

    def read(stage: Any, k: int) -> list[Any]:
        return [
            load_squares(rings[0][stage], top, height // _SQUARE, k, k_axis=1),
            load_squares(rings[1][stage], left, width // _SQUARE, k, k_axis=0),
        ]

    for stage in lang.unroll(stages - 1):
        fill(stage, stage * depth)
    await_oldest()
    stage, vacant, operands = 0, stages - 1, read(0, 0)
    for start in lang.loop(0, a.matrix.shape[1], depth, unroll=False):
        for k in lang.unroll(_SQUARE, depth + 1, _SQUARE):
            if k == depth:
                await_oldest()
                stage, vacant = lang.select(stage == stages - 1, 0, stage + 1), stage
            following = read(stage, k % depth)
            if k == _SQUARE:
                fill(vacant, start + (stages - 1) * depth)
            add_squares(sums, a.matrix.dtype, *operands)
            operands = following
    ops.cp.async_.wait_all()
    return _in_runs(sums, top, left)


def _ring(factor: Factor, design: Design, k_axis: int) -> SharedTile:
    """The first of the stages for A, whose K is axis 1, or for B. They are in the order of its memory."""
    dtype, along_k, side = factor.matrix.dtype, factor.packs.along_k, design.tile[1 - k_axis]
    shape = (side, design.depth) if k_axis else (design.depth, side)
    swizzle = Tile.widest_swizzle(dtype, design.depth if along_k else side)
    return SharedTile.allocate(
        Tile(dtype, shape, swizzle, column_major=along_k != bool(k_axis)), design.stages
    )


@lang.func
def _copy(to: SharedTile, factor: Factor, start: Any, design: Design, k_axis: int) -> None:
    matrix, (along_k, width) = factor
    rows, left = len(matrix), matrix.shape[1] - start
    # A lone line may have any stride, but even an address that is not read must be aligned.
    stride = matrix.strides[0 if along_k else 1] & -_PIECE
    corner = matrix.at(0, start) if along_k else matrix.ptr + start * stride
    extent = (rows, left) if k_axis else (left, rows)
    copy_async(to, corner, stride, extent, design.threads, whole_pieces=width == _PIECE)


@lang.func
def _in_runs(sums: Sequence[Any], top: Any, left: Any) -> Sums:
    """A lane has two neighbours in each band of eight columns. Lanes trade those, to store whole sectors."""
    row, place = divmod(lang.lane_id(), 4)
    is_odd = place % 2 == 1
    values: list[list[Any]] = []
    for bands in sums:
        for half in (0, 2):
            values.append([])
            for one, other in zip(bands[::2], bands[1::2], strict=True):
                pairs = list(zip(one[half:][:2], other[half:][:2], strict=True))
                got = [lang.shuffle_xor(lang.select(is_odd, x, y), 1) for x, y in pairs]
                values[-1] += [lang.select(is_odd, new, x) for new, (x, _) in zip(got, pairs, strict=True)]
                values[-1] += [lang.select(is_odd, y, new) for new, (_, y) in zip(got, pairs, strict=True)]
    first = left + place % 2 * 8 + place // 2 * 4
    columns = [first + step for step in lang.unroll(0, 8 * len(sums[0]), _SQUARE)]
    return Sums([top + row + 8 * step for step in lang.unroll(len(values))], columns, values)
