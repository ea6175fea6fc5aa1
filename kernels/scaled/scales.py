"""What a scale may be, whichever GPU applies it."""

from __future__ import annotations

import enum
from dataclasses import replace
from numbers import Real
from typing import NamedTuple

from asmgen import UsageError
from asmgen.kernels.common.checks import checked_number
from asmgen.ptx import f32
from asmgen.runtime import ArrayView, view_of

BLOCK = 128
"""The side of a block that shares a scale."""


class Scaling(enum.Enum):
    """What shares a scale. A *line* is a row of A or a column of B."""

    NUMBER = "everything, by a number"
    TENSOR = "everything, by an array"
    LINE = "a line"
    RUN = "a block's length of one line"
    SQUARE = "a block of lines, for a block's length"

    @property
    def varies_along_k(self) -> bool:
        return self in (Scaling.RUN, Scaling.SQUARE)

    @property
    def grain(self) -> int:
        """How many lines a row of the scales is for."""
        return BLOCK if self is Scaling.SQUARE else 1


class Scale(NamedTuple):
    """A number, or a matrix whose rows go with the lines and whose columns go along K.

    The matrix has a stride of 0 along an axis where one element serves for all.
    """

    scaling: Scaling
    value: float | ArrayView

    def arguments(self) -> tuple[object, ...]:
        """The number, or the matrix and its two strides."""
        return (self.value, *self.value.strides) if isinstance(self.value, ArrayView) else (self.value,)


def checked_scale(name: str, given: object, operand: tuple[int, int] = (1, 1), axis: int = 0) -> Scale:
    """The scale of an operand of this shape, whose lines are counted along `axis`."""
    if isinstance(given, Real):
        return Scale(Scaling.NUMBER, checked_number(name, given))
    try:
        view = view_of(given)
    except UsageError as error:
        raise UsageError(f"{name} must be a number or an array of f32: {error}") from None
    if view.dtype is not f32:
        raise UsageError(f"{name} must be a number or an array of f32, not one of {view.dtype}")
    if view.size == 1:
        return Scale(Scaling.TENSOR, replace(view, shape=(1, 1), strides=(0, 0)))

    lines, depth = operand[axis], operand[1 - axis]
    squares, blocks = -(-lines // BLOCK), -(-depth // BLOCK)
    shapes = {(squares, blocks): Scaling.SQUARE, (lines, blocks): Scaling.RUN, (lines, 1): Scaling.LINE}
    if view.ndim == 1:
        matrix = replace(view, shape=(*view.shape, 1), strides=(*view.strides, 0))
    else:
        matrix = view.T if axis and view.ndim == 2 else view
    if matrix.shape not in shapes or (view.ndim == 1 and view.size != lines):
        fits = [str(shape[::-1] if axis else shape) for shape in shapes if shape != (1, 1)][::-1]
        others = f", or the shape {' or '.join(fits)}" if fits else ""
        raise UsageError(f"{name} must have one element{others}; it has the shape {view.shape}")
    if not matrix.size:  # There is nothing to scale.
        return Scale(Scaling.NUMBER, 1.0)
    strides = tuple(stride if n > 1 else 0 for n, stride in zip(matrix.shape, matrix.strides, strict=True))
    return Scale(shapes[matrix.shape], replace(matrix, strides=strides))
