"""Copies between two arrays whose elements are neighbours along different axes, as in a transposition.

The kernels take `to` and `source` of one shape. `to` is best read along its last axis, and `source` along the
one before. A block turns one square tile in shared memory, so that both are accessed along their lines.
"""

from __future__ import annotations

import math
from typing import Any

from asmgen import Device, lang
from asmgen.kernels.common.copies import elementwise
from asmgen.kernels.common.parts import follow_previous, unravel
from asmgen.kernels.common.plans import Launch, Plan, ceil_div
from asmgen.kernels.common.views import pack_width, permuted, simplified
from asmgen.lang import Tensor, u32, u64
from asmgen.runtime import ArrayView

_THREADS = 256
_SIDE = 64
"""The elements along each side of a tile of `turn_elements`."""

_SQUARES = 16
"""The threads along each side of a tile of `turn_squares`."""

_WIDEST_SQUARE = 8
_SHORTEST_SIDE_BYTES = 32
"""A narrower matrix would leave most of each tile empty, and its lines share their sectors anyway."""


@lang.kernel(block=_THREADS)
def turn_elements(to: Tensor, source: Tensor) -> None:
    follow_previous()
    to, source, top, left = _tile(to, source, _SIDE)
    rows, columns = to.shape
    # With a word for each element and a spare one in each line, a column lies in as many banks as a row.
    tile = lang.shared(u64 if to.dtype.size == 8 else u32, (_SIDE, _SIDE + 1))
    along, first = lang.thread_id.x % _SIDE, lang.thread_id.x // _SIDE
    lines = [first + step for step in lang.unroll(0, _SIDE, _THREADS // _SIDE)]
    values = [
        lang.load(source.at(top + along, left + line), where=(top + along < rows) & (left + line < columns))
        for line in lines
    ]
    for line, value in zip(lines, values, strict=True):
        tile[along, line] = value
    lang.barrier()
    for line, value in [(line, tile[line, along]) for line in lines]:
        if (top + line < rows) & (left + along < columns):
            to[top + line, left + along] = value


@lang.kernel(block=_THREADS)
def turn_squares(to: Tensor, source: Tensor, *, width: int) -> None:
    """Each thread turns a square of `width` packs in its registers, so that every access is a whole pack."""
    follow_previous()
    to, source, top, left = _tile(to, source, _SQUARES * width)
    rows, columns = to.shape
    tile = lang.shared(to.dtype, (width, _SQUARES, _SQUARES, width))
    along, line = lang.thread_id.x % _SQUARES, lang.thread_id.x // _SQUARES
    # A square's place in its line is mixed with the line's number, which spreads a column over the banks.
    mixed = along ^ line
    row, column = top + along * width, left + line * width
    is_inside = (row < rows) & (column < columns)
    packs = [lang.load(source.at(row, column + step), width, where=is_inside) for step in lang.unroll(width)]
    for step in lang.unroll(width):
        lang.store(tile.at(step, along, mixed), [pack[step] for pack in packs])
    lang.barrier()
    row, column = top + line * width, left + along * width
    if (row < rows) & (column < columns):
        for step in lang.unroll(width):
            words = lang.load(tile.at(step, line, mixed).cast(u32), width * to.dtype.size // 4)
            lang.store(to.at(row + step, column).cast(u32), words)


def _tile(to: Tensor, source: Tensor, side: int) -> tuple[Any, Any, Any, Any]:
    """This block's two matrices, and the corner of its tile in them."""
    *stack, rows, columns = to.shape
    *matrix, down, across = unravel(lang.block_id.x, [*stack, ceil_div(rows, side), ceil_div(columns, side)])
    return to[*matrix], source[*matrix], down * side, across * side


def tiled(device: Device, to: ArrayView, source: ArrayView) -> Plan:
    """Turn the last two axes, an element at a time."""
    to, source = simplified(to, source, kept=2)
    yield Launch(turn_elements, (to, source), _tiles(to, _SIDE))


def fastest(device: Device, to: ArrayView, source: ArrayView) -> Plan:
    """Copy between any two layouts."""
    to, source = simplified(to, source)
    last = to.ndim - 1
    nearest = min(reversed(range(to.ndim)), key=lambda axis: abs(source.strides[axis]) or math.inf)
    is_narrow = min(to.shape[nearest], to.shape[last]) * to.dtype.size < _SHORTEST_SIDE_BYTES
    if nearest == last or is_narrow or not source.strides[last]:
        yield from elementwise.plan(device, to, source)
        return
    order = [*(axis for axis in range(last) if axis != nearest), nearest, last]
    to, source = permuted(to, order), permuted(source, order)
    width = math.gcd(pack_width(to, source.T), *to.shape[-2:], _WIDEST_SQUARE)
    if width * to.dtype.size < 8 or width == 1:
        yield from tiled(device, to, source)
    else:
        yield Launch(turn_squares, (to, source), _tiles(to, _SQUARES * width), {"width": width})


def _tiles(view: ArrayView, side: int) -> int:
    *stack, rows, columns = view.shape
    return int(math.prod(stack) * ceil_div(rows, side) * ceil_div(columns, side))
