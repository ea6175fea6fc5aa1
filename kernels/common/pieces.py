"""AMD's tuned kernels load a matrix in aligned pieces of 16 bytes, along its rows or else its columns."""

from __future__ import annotations

from asmgen import Device
from asmgen.kernels.common import batches
from asmgen.kernels.common.copies.moves import clear
from asmgen.kernels.common.views import PACK_BYTES, following
from asmgen.runtime import ArrayView


def has_pieces(matrices: ArrayView) -> bool:
    """Whether the rows, or else the columns, are made of whole aligned pieces."""
    return any(_has_lines(each) and not _tail(each) for each in (matrices, matrices.T))


def by_columns(matrices: ArrayView) -> bool:
    """The order of matrices that have those, or that have been copied to padded lines."""
    return not _has_lines(matrices) or bool(_tail(matrices) and has_pieces(matrices))


def clear_tail(lines: ArrayView, device: Device) -> None:
    """Rows that end inside a piece are those of a padded copy, whose padding would be summed."""
    if not by_columns(lines):
        clear(batches.unrepeated(following(lines, _tail(lines))), device)


def _has_lines(view: ArrayView) -> bool:
    *batch, apart, within = view.strides
    is_single = view.shape[-2] == 1
    starts = [view.address, *(stride * view.dtype.size for stride in [*batch, 0 if is_single else apart])]
    return within == 1 and (is_single or apart >= view.shape[-1]) and not any(n % PACK_BYTES for n in starts)


def _tail(view: ArrayView) -> int:
    """How many elements the last piece of each row lacks."""
    return -view.shape[-1] % (PACK_BYTES // view.dtype.size)
