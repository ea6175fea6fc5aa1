"""Packed values, such as two f16 in 32 bits, taken apart and put together."""

from __future__ import annotations

from typing import Any

import numpy as np

from asmgen.core.dtypes import DType
from asmgen.sim.grid import Array


def lane_type(dtype: DType) -> np.dtype[Any]:
    """The integers that hold one lane of `dtype`. They are unsigned, unless it is a signed integer."""
    return np.dtype(f"{'i' if dtype.family == 'signed' else 'u'}{max(dtype.bits // dtype.lanes // 8, 1)}")


def unpack(bits: Array, dtype: DType) -> Array:
    """The lanes of every value in one flat array, each value's lowest first."""
    if dtype.lanes == 1:
        return bits.view(lane_type(dtype))
    lanes = np.ascontiguousarray(bits).view(lane_type(dtype))
    return interleave(lanes & 15, lanes >> 4) if dtype.bits == 4 * dtype.lanes else lanes


def pack(lanes: Array, dtype: DType) -> Array:
    """The bits of the values that have these lanes. A lane that is too wide is cut."""
    lanes = lanes.astype(lane_type(dtype), copy=False)
    if dtype.lanes > 1 and dtype.bits == 4 * dtype.lanes:
        lanes = lanes[::2] | lanes[1::2] << 4
    return lanes.view(f"u{dtype.size}")


def interleave(*lanes: Array) -> Array:
    """One flat array from an array for each lane, the lowest first."""
    return np.stack(lanes, axis=1).ravel()
