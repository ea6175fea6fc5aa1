"""Stand-ins for the matrices that an engine can't take, whose lines start at multiples of 128 bytes."""

from __future__ import annotations

from dataclasses import replace

from asmgen import Device
from asmgen.kernels.common import batches
from asmgen.kernels.common.copies.moves import clear, copy_to
from asmgen.kernels.common.plans import ceil_div, scratch
from asmgen.runtime import ArrayView

_LINE_ALIGNMENT = 128


def padded_rows(like: ArrayView, device: Device) -> ArrayView:
    """New row-major matrices of this shape and type."""
    *outer, columns = like.shape
    grain = _LINE_ALIGNMENT // like.dtype.size
    memory = scratch(device, like, (*outer, ceil_div(columns, grain) * grain), like.dtype)
    return replace(memory, shape=like.shape)


def padded_lines(like: ArrayView, device: Device) -> ArrayView:
    """The same, in whichever order `like` is nearer to."""
    if abs(like.strides[-2]) < abs(like.strides[-1]):
        return padded_rows(like.T, device).T
    return padded_rows(like, device)


def holding(room: ArrayView, source: ArrayView, device: Device) -> ArrayView:
    """`room`, with the elements of `source` on their way to it."""
    copy_to(room, source, device)
    return room


def zero_factors(a: ArrayView, b: ArrayView, device: Device) -> tuple[ArrayView, ArrayView]:
    """Factors for a product of no depth. A tensor map can't be empty, and zeros one deep give the same."""
    return _zero_columns(a, device), _zero_columns(b.T, device).T


def _zero_columns(like: ArrayView, device: Device) -> ArrayView:
    column = padded_rows(replace(like, shape=(like.shape[-2], 1), strides=(1, 1)), device)
    clear(column, device)
    return batches.broadcast(column, like.shape[:-2])
