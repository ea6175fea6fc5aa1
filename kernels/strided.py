"""The older names of two copies."""

from asmgen import Device
from asmgen.kernels.common.copies.moves import copy_to as copy_matrix
from asmgen.kernels.common.copies.padding import padded_lines, padded_rows
from asmgen.runtime import ArrayView

__all__ = ["copy_matrix", "padded_like"]


def padded_like(matrix: ArrayView, device: Device, by_rows: bool = False) -> ArrayView:
    return (padded_rows if by_rows else padded_lines)(matrix, device)
