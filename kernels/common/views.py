"""Other views of an array's memory, and how widely that can be accessed. None of them moves an element."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from asmgen.kernels.common import batches
from asmgen.runtime import ArrayView

PACK_BYTES = 16
"""The widest access of either vendor."""


def permuted(view: ArrayView, axes: Sequence[int]) -> ArrayView:
    """`view` with these of its axes, in this order."""
    shape, strides = (tuple(sides[axis] for axis in axes) for sides in (view.shape, view.strides))
    return replace(view, shape=shape, strides=strides)


def extended(view: ArrayView, size: int = 1, stride: int = 1) -> ArrayView:
    """`view` with one more axis at its end."""
    return replace(view, shape=(*view.shape, size), strides=(*view.strides, stride))


def with_axis(view: ArrayView, axis: int) -> ArrayView:
    """`view` with a new axis of one element at this place."""
    shape, strides = ((*sides[:axis], 1, *sides[axis:]) for sides in (view.shape, view.strides))
    return replace(view, shape=shape, strides=strides)


def split(view: ArrayView, axis: int, parts: int) -> ArrayView:
    """`view` with an axis made into two, the first of which counts so many `parts`."""
    size, stride = view.shape[axis] // parts, view.strides[axis]
    shape = (*view.shape[:axis], parts, size, *view.shape[axis + 1 :])
    return replace(view, shape=shape, strides=(*view.strides[:axis], size * stride, *view.strides[axis:]))


def following(view: ArrayView, count: int) -> ArrayView:
    """The `count` elements after the end of each row, which must be contiguous and have room for them."""
    end = view.address + view.shape[-1] * view.dtype.size
    return replace(view, address=end, shape=(*view.shape[:-1], count))


def simplified(*views: ArrayView, kept: int = 0) -> batches.Views:
    """The views with their axes but the last `kept` in the order of the first's memory, and then merged.

    At least one such axis remains.
    """
    first, cut = views[0], views[0].ndim - kept
    order = [*sorted(range(cut), key=lambda axis: -abs(first.strides[axis])), *range(cut, first.ndim)]
    merged = batches.merged(*(permuted(view, order) for view in views), kept=kept)
    if merged[0].ndim > kept:
        return merged
    return [batches.broadcast(view, (1,), kept) for view in merged]


def pack_width(*views: ArrayView) -> int:
    """How many elements along the last axis one access can move, at any multiple of that many.

    A view that repeats one element along that axis sets no limit.
    """
    width = PACK_BYTES // views[0].dtype.size
    for view in views:
        *outer, last = view.strides
        if last not in (0, 1):
            return 1
        if last:
            width = math.gcd(width, view.address // view.dtype.size, *outer)
    return width


def overlaps(view: ArrayView, *others: ArrayView | None) -> bool:
    """Whether `view` may share memory with any of the `others`."""
    own = view.span
    spans = (each.span for each in others if each and each.device == view.device)
    return any(own.start < span.stop and span.start < own.stop for span in spans)
