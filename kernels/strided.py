"""Copies a matrix of 16-bit elements between any two layouts, so that fast kernels need only aligned ones."""

from __future__ import annotations

from asmgen import Device, ptx
from asmgen.ptx import Ptr, b16, ctaid, nctaid, s64, tid, u32
from asmgen.runtime import ArrayView, empty_like, view_of

_BLOCK = (64, 4)
_MOST_BLOCKS_DOWN = 65535
_LINE_ALIGNMENT = 128


@ptx.kernel(block=_BLOCK)
def strided_copy(
    to: Ptr[b16],
    source: Ptr[b16],
    rows: u32,
    columns: u32,
    to_down: s64,
    to_across: s64,
    source_down: s64,
    source_across: s64,
    *,
    clear: bool,
) -> None:
    column = ctaid.x * _BLOCK[0] + tid.x
    with ptx.when(column < columns):
        across = column.to(s64)
        for row in ptx.loop(ctaid.y * _BLOCK[1] + tid.y, rows, nctaid.y * _BLOCK[1]):
            down = row.to(s64)
            value = 0 if clear else source[down * source_down + across * source_across]
            to[down * to_down + across * to_across] = value


def copy_matrix(to: ArrayView, source: ArrayView | None, device: Device) -> None:
    """Copy `source` to `to`, or with None, fill `to` with zeros."""
    clear, source = source is None, source or to
    if abs(to.strides[0]) < abs(to.strides[1]):
        to, source = to.T, source.T
    rows, columns = to.shape
    grid = (-(-columns // _BLOCK[0]), min(-(-rows // _BLOCK[1]), _MOST_BLOCKS_DOWN))
    arguments = (to, source, rows, columns, *to.strides, *source.strides)
    strided_copy.launch(*arguments, grid=grid, device=device, clear=clear)


def padded_like(matrix: ArrayView, device: Device, by_rows: bool = False) -> ArrayView:
    """A new matrix on `device` that holds `matrix`'s shape, with its lines padded for the copy engine.

    It is row-major if `by_rows`, and otherwise in whichever order `matrix` is nearer to.
    """
    if not by_rows and abs(matrix.strides[0]) < abs(matrix.strides[1]):
        return padded_like(matrix.T, device).T
    rows, columns = matrix.shape
    grain = _LINE_ALIGNMENT // matrix.dtype.size
    padded = (rows, -(-columns // grain) * grain)
    # The array's own library knows when memory that was used on its streams can be used again.
    memory = (
        empty_like(matrix, padded) if matrix.device == device.name else device.empty(padded, matrix.dtype)
    )
    return view_of(memory)
