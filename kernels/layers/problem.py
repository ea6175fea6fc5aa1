"""A convolution, as its plans take it. One along a line is one over an image with one row."""

from __future__ import annotations

from typing import Any, NamedTuple

from asmgen.runtime import ArrayView

Pair = tuple[Any, Any]


class Geometry(NamedTuple):
    """How the filter moves, along rows and then columns. `padding` counts the zeros before the first."""

    stride: Pair
    padding: Pair
    dilation: Pair


class Convolution(NamedTuple):
    """`out` and `x` are (batch, groups, channels, rows, columns).

    `weight` is (groups, filters, channels, rows, columns), and `bias` is (groups, filters).
    """

    out: ArrayView
    x: ArrayView
    weight: ArrayView
    bias: ArrayView | None
    geometry: Geometry
