"""The innermost step of every product in `lang`: operands in registers are multiplied into sums there.

Both functions go back and forth, so that each product shares an operand with the last and saves reading it.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from asmgen import DType, lang, ptx
from asmgen.lang import f32


@lang.func
def add_outer(sums: Any, left: Sequence[Any], right: Sequence[Any]) -> None:
    """By fused multiply-adds. `sums` has a row for each of `left`, and a column for each of `right`."""
    for row, x in enumerate(left):
        for column, y in list(enumerate(right))[:: -1 if row % 2 else 1]:
            sums[row][column] = lang.fma(x, y, sums[row][column])


@lang.func
def add_squares(sums: list[Any], dtype: DType, left: Sequence[Any], right: Sequence[Any]) -> None:
    """By `mma.sync`, of a warp's squares of 16 × 16, each in four registers as `ldmatrix` gives them.

    `sums` has a row for each of `left`, and in that, four sums for each band of eight columns of `right`.
    """
    bands = list(enumerate(half for square in right for half in (square[:2], square[2:])))
    for row, square in enumerate(left):
        for column, band in bands[:: -1 if row % 2 else 1]:
            sums[row][column] = _mma(dtype, square, band, sums[row][column])


def _mma(dtype: DType, a: Sequence[Any], b: Sequence[Any], sums: list[Any]) -> list[Any]:
    """Add a product of 16 × 16 by 16 × 8. Turing goes half as deep at a time."""
    depth = 16 if "sm_80" in lang.target().provides else 8
    multiply = ptx.ops.mma.sync.aligned[f"m16n8k{depth}"].row.col.f32[dtype][dtype].f32
    for at in lang.unroll(0, 2, depth // 8):
        sums = list(multiply(a[2 * at :][: depth // 4], b[at:][: depth // 8], sums, out=[f32] * 4))
    return sums
