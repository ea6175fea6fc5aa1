"""The rules for the arguments that a caller gives. What breaks one is a `UsageError`."""

from __future__ import annotations

import itertools
import math
import numbers
from collections.abc import Sequence
from typing import Any

from asmgen import DType, UsageError
from asmgen.kernels.common import batches
from asmgen.kernels.families import Shape
from asmgen.lang import bf16, f16, f32
from asmgen.runtime import ArrayView, view_of

FLOATS = (f32, bf16, f16)

LONGEST_SIDE = (1 << 31) - 1024
"""Coordinates are signed 32-bit numbers, and a tile may overhang the edge."""

_LARGEST_F32 = (2 - 2**-23) * 2**127


def checked_flag(name: str, flag: Any) -> bool:
    """A mask or the text "false" must not pass for True."""
    if getattr(flag, "shape", ()) != () or flag not in (True, False, None):
        raise UsageError(f"{name} must be True or False, not {type(flag).__name__}")
    return bool(flag)


def checked_number(name: str, number: object) -> float:
    """`number`, which f32 must be able to hold. It may be infinite, or NaN."""
    if not isinstance(number, numbers.Real):
        raise UsageError(f"{name} must be a number, not {type(number).__name__}")
    size: Any = abs(number if isinstance(number, numbers.Rational) else float(number))
    if _LARGEST_F32 < size < math.inf:
        raise UsageError(f"{name} is too large for f32")
    return float(number)


def checked_view(name: str, array: object) -> ArrayView:
    """`view_of`, with the argument's name in any complaint."""
    try:
        return view_of(array)
    except UsageError as error:
        raise UsageError(f"{name}: {error}") from None


def require_type(function: str, view: ArrayView, dtypes: Sequence[DType], name: str = "arrays") -> None:
    if view.dtype not in dtypes:
        raise UsageError(f"{function} takes {name} of {', '.join(map(str, dtypes))}, not of {view.dtype}")


def require_factors(function: str, a: Shape, b: Shape) -> None:
    """That these are the shapes of matrices that can be multiplied. `b` may be a vector."""
    if a[-1] != b[-2:][0]:
        raise UsageError(f"{function} can't multiply {a} by {b}: a's columns must match b's rows")
    if max(*a, *b) > LONGEST_SIDE:
        raise UsageError(f"a side of an array can be at most {LONGEST_SIDE}, unlike in {a} × {b}")


def joint_shape(one: Shape, other: Shape) -> Shape | None:
    """The shape that both broadcast to, if there is one."""
    pairs = [*itertools.zip_longest(one[::-1], other[::-1], fillvalue=1)][::-1]
    if any(first != second and 1 not in (first, second) for first, second in pairs):
        return None
    return tuple(second if first == 1 else first for first, second in pairs)


def checked_broadcast(name: str, view: ArrayView, shape: Shape) -> ArrayView:
    """`view`, repeated so that it has this shape."""
    if joint_shape(view.shape, shape) != shape:
        raise UsageError(f"{name} must be {shape}, or broadcast to that, unlike {view.shape}")
    return batches.broadcast(view, shape, kept=0)


def checked_array(name: str, array: object, shape: Shape, *dtypes: DType) -> ArrayView:
    """A view of `array`, which must have this shape and one of these types."""
    view = checked_view(name, array)
    if view.shape != shape or view.dtype not in dtypes:
        types = " or ".join(map(str, dtypes))
        raise UsageError(f"{name} must be {shape} of {types}, got {view.shape} of {view.dtype}")
    return view


def checked_layer(
    function: str, x: Any, weight: Any, bias: Any
) -> tuple[ArrayView, ArrayView, ArrayView | None]:
    """Views of a layer's arrays. All have one type, and a bias has an element for each row of the weight."""
    x, weight = checked_view("x", x), checked_view("weight", weight)
    require_type(function, x, FLOATS)
    if weight.dtype is not x.dtype:
        raise UsageError(f"weight must be of {x.dtype}, as x is, not of {weight.dtype}")
    return x, weight, None if bias is None else checked_array("bias", bias, weight.shape[:1], x.dtype)


def checked_result(out: object, shape: Shape, dtype: DType) -> ArrayView:
    """A view of `out`, which must be able to hold a result of this shape and type."""
    view = checked_array("out", out, shape, dtype)
    if view.readonly:
        raise UsageError("out is read-only")
    if view.size and _repeats(view):
        raise UsageError(
            f"out's elements may share memory, as a broadcast view's do: its strides are {view.strides}"
        )
    return view


def checked_results(out: object, shapes: Sequence[Shape], dtype: DType, names: str) -> list[ArrayView]:
    """Views of `out`, which must be three arrays that can hold results of these shapes."""
    if not isinstance(out, tuple | list) or len(out) != len(shapes):
        raise UsageError(f"out must be a tuple of three arrays: {names}")
    # They may interleave, as the parts of a packed array do, so only the plainest overlap can be refused.
    views = [checked_result(each, shape, dtype) for each, shape in zip(out, shapes, strict=True)]
    starts = [(each.device, each.address) for each in views if each.size]
    if len(set(starts)) < len(starts):
        raise UsageError("out's three arrays must not share memory")
    return views


def _repeats(view: ArrayView) -> bool:
    """Whether a step along some axis ends within reach of the shorter steps, which no slice's does."""
    reach = 0
    for stride, size in sorted(zip(map(abs, view.strides), view.shape, strict=True)):
        if size > 1 and stride <= reach:
            return True
        reach += (size - 1) * stride
    return False
