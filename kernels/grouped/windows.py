"""Makes TMA stop at a row that only the kernel knows.

A tensor map clips at the end of each axis, but those ends are fixed when it is made. So the map gets one
more axis: window w holds the `height` rows that end with row w. A tile that must stop after row w takes
that window, and starts as far into it as it has rows too many. Those load as zeros, and are not stored.
"""

from __future__ import annotations

from dataclasses import replace

from asmgen.ptx import Value, ops
from asmgen.runtime import ArrayView


def windows(matrices: ArrayView, height: int) -> ArrayView:
    """(..., rows, columns) as (..., windows, `height`, columns), with a window for each row.

    The first windows begin before the array, where no tile starts. So this is a view for TMA
    alone, and only of a device's memory.
    """
    (*outer, columns), (*apart, down, across) = matrices.shape, matrices.strides
    address = matrices.address - (height - 1) * down * matrices.dtype.size
    shape, strides = (*outer, height, columns), (*apart, down, down, across)
    return replace(matrices, address=address, shape=shape, strides=strides)


def clipped(top: Value, end: Value, height: int) -> tuple[Value, Value]:
    """The window, and the row in it, of a tile that starts at row `top` and must stop before row `end`."""
    stop = ops.min.u32(top + height, end)
    return stop - 1, top + height - stop
