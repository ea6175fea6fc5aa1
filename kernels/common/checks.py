"""The rules for the arrays that a caller gives, above all as `out=`."""

from __future__ import annotations

from collections.abc import Sequence

from asmgen import DType, UsageError
from asmgen.runtime import ArrayView, view_of

LONGEST_SIDE = (1 << 31) - 1024
"""Coordinates are signed 32-bit numbers, and a tile may overhang the edge."""


def checked_result(out: ArrayView, shape: tuple[int, ...], dtype: DType) -> ArrayView:
    """`out`, which must be able to hold a result of this shape and type."""
    if out.shape != shape or out.dtype is not dtype:
        raise UsageError(f"out must be {shape} of {dtype}, got {out.shape} of {out.dtype}")
    if out.readonly:
        raise UsageError("out is read-only")
    if (
        0 in out.strides
        and out.size
        and any(n > 1 and not s for n, s in zip(shape, out.strides, strict=True))
    ):
        raise UsageError("out is a broadcast view, whose elements share memory")
    return out


def checked_results(
    out: object, shapes: Sequence[tuple[int, ...]], dtype: DType, names: str
) -> list[ArrayView]:
    """Views of `out`, which must be three arrays that can hold results of these shapes."""
    if not isinstance(out, tuple | list) or len(out) != len(shapes):
        raise UsageError(f"out must be a tuple of three arrays: {names}")
    # They may interleave, as the parts of a packed array do, so only the plainest overlap can be refused.
    views = [checked_result(view_of(each), shape, dtype) for each, shape in zip(out, shapes, strict=True)]
    starts = [(each.device, each.address) for each in views if each.size]
    if len(set(starts)) < len(starts):
        raise UsageError("out's three arrays must not share memory")
    return views


def overlap(first: ArrayView, second: ArrayView) -> bool:
    """Whether the two may share memory."""
    one, other = first.span, second.span
    return first.device == second.device and one.start < other.stop and other.start < one.stop
