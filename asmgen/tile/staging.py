"""Rounds a warp's sums to the type of a result, and lays them out in a tile for TMA."""

from __future__ import annotations

from collections.abc import Sequence

from asmgen.core.dtypes import DType
from asmgen.ptx import Value, b16, b32, bf16, e4m3, e5m2, f16, f32, laneid, ops, s32
from asmgen.tile.fragments import Fragment
from asmgen.tile.shared import SharedTile
from asmgen.tile.sizes import WARP_ROWS

STORED_TYPES = (f16, bf16, f32, s32, e4m3, e5m2)


def pack(dtype: DType, sums: Sequence[Value]) -> list[Value]:
    """`sums` rounded to nearest, as the 32-bit words that hold them in order. FP8 saturates."""
    if dtype.bits == 32:
        return [each.view(b32) for each in sums]
    pairs = zip(sums[::2], sums[1::2], strict=True)
    if dtype.bits == 16:
        return [ops.cvt.rn[f"{dtype}x2"].f32(high, low, out=b32) for low, high in pairs]
    halves = [ops.cvt.rn.satfinite[f"{dtype}x2"].f32(high, low, out=b16) for low, high in pairs]
    return [ops.mov.b32(halves[first : first + 2]) for first in range(0, len(halves), 2)]


def stage(words: Sequence[Value], buffer: SharedTile) -> None:
    """Write what `pack` made of 16 rows of an accumulator to a tile of that shape, in either order."""
    tile = buffer.tile
    if tile.dtype.bits == 16:
        _stage_matrices(words, buffer)
        return
    layout = Fragment.wgmma_accumulator(*tile.shape)
    together = 1 if tile.column_major else 2
    parts = _bytes(words, together) if tile.dtype.bits == 8 else words
    for register in range(0, tile.shape[1] // 2, together):
        place = buffer.element(*layout.element(laneid, register))
        if tile.dtype.bits == 8:
            ops.st.shared[f"b{8 * together}"](place.address, parts[register // together])
        elif tile.column_major:
            ops.st.shared.b32(place.address, parts[register])
        else:
            ops.st.shared.v2.b32(place.address, parts[register : register + 2])


def _bytes(words: Sequence[Value], together: int) -> list[Value]:
    """Values that start with each run of so many bytes."""
    return [word >> 8 * first if first else word for word in words for first in range(0, 4, together)]


def _stage_matrices(pairs: Sequence[Value], buffer: SharedTile) -> None:
    """Write 16 rows of 16 or 8 elements at a time. Each lane gives the address of eight of one line."""
    count = min(len(pairs), 4)
    write = ops.stmatrix.sync.aligned.m8n8[f"x{count}"]
    row, column = laneid % WARP_ROWS, laneid // WARP_ROWS * 8 if count == 4 else 0
    if buffer.tile.column_major:
        write, row, column = write.trans, row & 8, column + row % 8
    for first in range(0, len(pairs), count):
        write.shared.b16(buffer.element(row, column + first * 4), pairs[first : first + count])
