"""Copies a matrix between any two layouts, so that fast kernels need only aligned ones."""

from __future__ import annotations

import math
import operator
from dataclasses import replace

from asmgen import Device, lang
from asmgen.kernels import byte_turns
from asmgen.kernels.common import batches
from asmgen.lang import Tensor, b8, b16, b32, b64
from asmgen.runtime import ArrayView, empty_like, view_of

_BLOCK = (64, 4)
_RUN = 16
"""The elements of a long line that one thread copies. Fewer leave memory's bandwidth unused."""

_MOST_BLOCKS_DOWN = 65535
_LINE_ALIGNMENT = 128
_UNTYPED = {bits.size: bits for bits in (b8, b16, b32, b64)}


@lang.kernel(block=_BLOCK)
def strided_copy(to: Tensor, source: Tensor | None, *, run: int) -> None:
    """Each thread copies `run` elements of a row, a block's width apart. With no `source`, they are zeros."""
    *stack, rows, columns = to.shape
    first = lang.block_id.x * (_BLOCK[0] * run) + lang.thread_id.x
    if first >= columns:
        return
    mine = [first + step * _BLOCK[0] for step in lang.unroll(run)]
    for matrix in range(lang.block_id.z, math.prod(stack), lang.grid_size.z):
        leading = [matrix // math.prod(stack[axis + 1 :]) % size for axis, size in enumerate(stack)]
        for row in range(lang.global_id.y, rows, lang.global_size.y):
            written, read = to[*leading, row], None if source is None else source[*leading, row]
            # A run's loads are all under way before its stores. Any element will do beyond the edge.
            elements = [0 if read is None else read[min(column, columns - 1)] for column in mine]
            for column, element in zip(mine, elements, strict=True):
                if column < columns:
                    written[column] = element


def copy_matrix(to: ArrayView, source: ArrayView | None, device: Device) -> None:
    """Copy `source` to `to`, or with None, fill `to` with zeros. They may have leading axes."""
    clear, source = source is None, source or to
    if abs(to.strides[-2]) < abs(to.strides[-1]):
        to, source = to.T, source.T
    if clear or not byte_turns.can_turn(to, source, device):
        _copy_elements(to, source, device, clear)
        return
    byte_turns.turn(to, source, device)
    top, left = (side - side % patch for side, patch in zip(to.shape, byte_turns.PATCH, strict=True))
    for corner in ((top, 0), (0, left)):
        if all(map(operator.lt, corner, to.shape)):
            _copy_elements(_from(to, corner), _from(source, corner), device, clear)


def _from(matrix: ArrayView, corner: tuple[int, int]) -> ArrayView:
    """The part of a matrix that lies below and to the right of `corner`."""
    address = matrix.address + sum(map(operator.mul, corner, matrix.strides)) * matrix.dtype.size
    return replace(matrix, address=address, shape=tuple(map(operator.sub, matrix.shape, corner)))


def _copy_elements(to: ArrayView, source: ArrayView, device: Device, clear: bool) -> None:
    *stack, rows, columns = to.shape
    down, deep = (min(blocks, _MOST_BLOCKS_DOWN) for blocks in (-(-rows // _BLOCK[1]), math.prod(stack)))
    run = _RUN if columns >= _RUN * _BLOCK[0] // 2 else 1
    grid = (-(-columns // (_BLOCK[0] * run)), down, deep)
    to, source = (replace(each, dtype=_UNTYPED[to.dtype.size]) for each in (to, source))
    strided_copy.launch(to, None if clear else source, grid=grid, device=device, run=run)


def padded_like(matrix: ArrayView, device: Device, by_rows: bool = False) -> ArrayView:
    """A new matrix on `device` that holds `matrix`'s shape, with its lines padded for the copy engine.

    It is row-major if `by_rows`, and otherwise in whichever order `matrix` is nearer to.
    """
    if not by_rows and abs(matrix.strides[-2]) < abs(matrix.strides[-1]):
        return padded_like(matrix.T, device).T
    *outer, columns = matrix.shape
    grain = _LINE_ALIGNMENT // matrix.dtype.size
    padded = (*outer, -(-columns // grain) * grain)
    # The array's own library knows when memory that was used on its streams can be used again.
    memory = (
        empty_like(matrix, padded) if matrix.device == device.name else device.empty(padded, matrix.dtype)
    )
    return view_of(memory)


def zero_columns(like: ArrayView, device: Device) -> ArrayView:
    """One column of zeros in place of each matrix of `like`."""
    shape = (like.shape[-2], 1)
    column = replace(padded_like(replace(like, shape=shape, strides=(1, 1)), device), shape=shape)
    copy_matrix(column, None, device)
    return batches.broadcast(column, like.shape[:-2])
