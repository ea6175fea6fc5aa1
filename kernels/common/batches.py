"""Rearranges the leading axes of views of matrices, without moving any element."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Iterator, Sequence
from dataclasses import replace

from asmgen.runtime import ArrayView

Views = Sequence[ArrayView]


def broadcast(view: ArrayView, batch: tuple[int, ...], kept: int = 2) -> ArrayView:
    """`view` with the axes `batch` before its last `kept`. It repeats where it lacks one, or has size 1."""
    cut = max(view.ndim - kept, 0)
    own = [stride if size > 1 else 0 for size, stride in zip(view.shape[:cut], view.strides, strict=False)]
    strides = (0,) * (len(batch) - len(own)) + (*own, *view.strides[cut:])
    return replace(view, shape=batch + view.shape[cut:], strides=strides)


def unrepeated(view: ArrayView) -> ArrayView:
    """`view` with only one matrix along each leading axis that repeats."""
    batch = (size if stride else 1 for size, stride in zip(view.shape[:-2], view.strides, strict=False))
    return replace(view, shape=(*batch, *view.shape[-2:]))


def merged(*views: ArrayView, kept: int = 2) -> Views:
    """Views of one batch, with as few axes before their last `kept` as their strides allow."""
    cut = max(views[0].ndim - kept, 0)
    axes: list[tuple[int, list[int]]] = []
    for axis, size in enumerate(views[0].shape[:cut]):
        strides = [view.strides[axis] for view in views]
        if size == 1:
            continue
        if axes and axes[-1][1] == [size * stride for stride in strides]:
            size *= axes.pop()[0]
        axes.append((size, strides))
    batch = tuple(size for size, _ in axes)
    return [
        replace(view, shape=batch + view.shape[cut:], strides=(*(s[n] for _, s in axes), *view.strides[cut:]))
        for n, view in enumerate(views)
    ]


def stacked(view: ArrayView) -> ArrayView | None:
    """`view` with the matrices along its last leading axis as the rows of one, if strides can say that."""
    *batch, count, rows, columns = view.shape
    *outer, apart, down, across = view.strides
    if rows > 1 and apart != rows * down:
        return None
    strides = (*outer, down if rows > 1 else apart, across)
    return replace(view, shape=(*batch, count * rows, columns), strides=strides)


def parts(views: Views, most_axes: int) -> Iterator[Views]:
    """Views of one batch, a part at a time, each with at most so many leading axes."""
    outer = max(views[0].ndim - 2 - most_axes, 0)
    for index in itertools.product(*map(range, views[0].shape[:outer])):
        yield [
            replace(
                view,
                address=view.address + sum(map(operator.mul, index, view.strides)) * view.dtype.size,
                shape=view.shape[outer:],
                strides=view.strides[outer:],
            )
            for view in views
        ]
