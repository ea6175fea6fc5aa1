"""How operands reach `mma.sync`: to shared memory by `cp.async`, and on to registers by `ldmatrix`."""

from __future__ import annotations

from typing import Any

from asmgen.build.context import mistake
from asmgen.ptx import Ptr, Value, b32, laneid, ops, s32, s64, tid, u32
from asmgen.tile.layout import SWIZZLE_ROWS
from asmgen.tile.shared import Index, SharedTile
from asmgen.tile.sizes import VECTOR_BYTES

_SQUARE = 16


def copy_async(
    to: SharedTile,
    source: Ptr[Any],
    stride: Index,
    extent: tuple[Index, Index],
    threads: int,
    *,
    whole_pieces: bool = False,
) -> None:
    """Start copying a tile from `source`, in the open `cp.async` group of each of the block's `threads`.

    The source's lines are `stride` elements apart, and start at multiples of 16 bytes. What is beyond its
    `extent` of (rows, columns) is not read, and becomes zero; an extent may be negative. With
    `whole_pieces`, lines must also end at multiples of 16 bytes, which saves instructions.
    """
    tile = to.tile
    size, (lines, length) = tile.dtype.size, tile.stored(*to.shape)
    across = tile.panel_width * size // VECTOR_BYTES
    down = threads // across
    if threads % (across * SWIZZLE_ROWS) or lines % down:
        message = f"{threads} threads can't divide {lines} lines of {across} pieces evenly, in bands of eight"
        raise mistake("tile", message)
    line, place = tid.x // across, tid.x % across * (VECTOR_BYTES // size)
    lines_left, places_left = map(_remaining, tile.stored(*extent), (line, place))
    mine, stride = to.element(*tile.stored(line, place)), _wide(stride)
    source = source + (_wide(line) * stride + _wide(place))
    for band in range(0, lines, down):
        for panel in range(0, length, tile.panel_width):
            is_outside = (lines_left <= band) | (places_left <= panel)
            inside = ops.min[places_left.dtype](places_left - panel, VECTOR_BYTES // size).to(u32) * size
            limit = is_outside if whole_pieces else ops.selp.u32(0, inside, is_outside)
            step = tile.offset(*tile.stored(band, panel)) // size
            ops.cp.async_.cg.shared.global_(mine + step, source + band * stride + panel, VECTOR_BYTES, limit)


def load_squares(source: SharedTile, first: Index, count: int, k: int, *, k_axis: int) -> list[list[Value]]:
    """A warp's registers for `count` squares of 16 × 16 elements of 16 bits, from a tile of either order.

    They start at `k` along K, and from `first` on the other axis, which is a multiple of all their sides.
    The left operand has K as axis 1, and a square is one of `mma.sync`'s. The right has it as axis 0,
    and a square is two, side by side.
    """
    tile = source.tile
    if tile.dtype.bits != 16 or count & (count - 1) or not tile.swizzle:
        wanted = "a power of two of squares, from a swizzled tile of 16-bit elements"
        raise mistake("tile", f"a warp loads {wanted}; got {count} from {tile}")
    is_turned = tile.column_major == bool(k_axis)
    read = ops.ldmatrix.sync.aligned.m8n8.x4["trans" if is_turned else None].shared.b16
    # Eight lanes give the lines of each quarter of a square.
    corner = [laneid & 8, laneid // 16 * 8]
    corner[tile.column_major] += laneid % 8
    corner[1 - k_axis] += first if isinstance(first, int) else first.to(u32)
    own = tile.offset(*corner)
    squares = []
    for side in range(0, count * _SQUARE, _SQUARE):
        # A step within a panel only flips bits under the swizzle, so few addresses serve all the squares.
        step = tile.offset(side, k) if k_axis else tile.offset(k, side)
        within = step % tile.swizzle
        squares.append(read(source.start + (own ^ within) + (step - within), out=[b32] * 4))
    return squares


def _remaining(end: Index, own: Value) -> Any:
    """`end - own`, in a signed type that holds it."""
    return end - own.to(s32) if isinstance(end, int) or end.dtype is s32 else _wide(end) - _wide(own)


def _wide(index: Index) -> Any:
    return index if isinstance(index, int) else index.to(s64)
