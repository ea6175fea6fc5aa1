"""Lays an array out so that its last axis is made of whole, aligned packs."""

from __future__ import annotations

from collections.abc import Generator

from asmgen import Device, lang
from asmgen.kernels.common.copies.moves import move
from asmgen.kernels.common.parts import follow_previous, unravel
from asmgen.kernels.common.plans import Launch, ceil_div, scratch
from asmgen.kernels.common.views import PACK_BYTES, pack_width, simplified
from asmgen.lang import Tensor
from asmgen.runtime import ArrayView

Packing = Generator[Launch, None, ArrayView]
"""A plan that ends with the array that it has laid out."""

_THREADS = 256
_FEWEST_TO_TURN = 1 << 20
"""The elements from which it pays to read and write whole lines, by way of shared memory."""


@lang.kernel(block=_THREADS)
def gather_packs(to: Tensor, source: Tensor) -> None:
    """Each thread fills a pack, with zeros past the end of `source`. Neighbours have neighbouring lines."""
    follow_previous()
    width, (*outer, lines, length) = PACK_BYTES // to.dtype.size, to.shape
    if lang.global_id.x < to.size // width:
        *matrix, pack, line = unravel(lang.global_id.x, [*outer, length // width, lines])
        row, places = source[*matrix, line], [pack * width + step for step in lang.unroll(width)]
        values = [lang.load(row.at(place), where=place < len(row)) for place in places]
        lang.store(to.at(*matrix, line, pack * width), values)


def is_packed(view: ArrayView) -> bool:
    width = PACK_BYTES // view.dtype.size
    return view.strides[-1] == 1 and pack_width(view) == width and view.shape[-1] % width == 0


def packed(device: Device, view: ArrayView, *, contiguous: bool = False) -> Packing:
    """`view` if it will do, or else a contiguous copy whose lines are filled up with zeros."""
    width, length = PACK_BYTES // view.dtype.size, view.shape[-1]
    if is_packed(view) and (view.is_contiguous or not contiguous):
        return view
    copy = scratch(device, view, (*view.shape[:-1], ceil_div(length, width) * width), view.dtype)
    if length % width == 0 and view.size >= _FEWEST_TO_TURN:
        yield from move(device, copy, view)
    else:
        yield Launch(gather_packs, simplified(copy, view, kept=1), ceil_div(copy.size // width, _THREADS))
    return copy
