"""Checks a tensor map against TMA's rules, of which the driver says only "invalid value"."""

from __future__ import annotations

import math
from typing import get_args

from asmgen.core.dtypes import DType, bf16, f16, f32, f64, tf32
from asmgen.core.errors import UsageError
from asmgen.core.spelling import one_of
from asmgen.core.tensor_map import GRANULE, MOST_AXES, Promotion, TensorMap, box_obstacle
from asmgen.ir import Parameter
from asmgen.runtime.backend import Backend, MapLayout
from asmgen.runtime.libraries import view_of
from asmgen.runtime.views import ArrayView, can_point_at

_NAN_TYPES = (f16, bf16, f32, tf32, f64)
_MOST_CACHED = 4096


def tma_obstacle(array: object, *, store: bool = False) -> str | None:
    """Why no tensor map can describe `array`, or None when one can.

    With `store`, also why a store through such a map would be unsafe: TMA writes whole
    16-byte units, and so overruns a row that ends inside one. The answer for a host array also holds
    for its copy on a device.
    """
    view = view_of(array)
    if not 1 <= view.ndim <= MOST_AXES:
        return f"the array must have 1 to {MOST_AXES} axes, and it has {view.ndim}"
    if not all(1 <= extent <= 1 << 31 for extent in view.shape):
        return f"each axis must have from 1 to 2**31 elements, and the shape is {view.shape}"
    if view.shape[-1] > 1 and view.strides[-1] != 1:
        return f"the last axis must be contiguous, and its stride is {view.strides[-1]} elements"
    if excess := view.address % GRANULE:
        return f"the array must start at a multiple of {GRANULE} bytes, and it starts {excess} past one"
    for axis, stride in enumerate(_byte_strides(view)[:-1]):
        if not 0 <= stride < 1 << 40:
            return f"strides must be from 0 to below 2**40 bytes, and that of axis {axis} is {stride}"
        if stride % GRANULE:
            return f"strides must be multiples of {GRANULE} bytes, and that of axis {axis} is {stride}"
    if store and (row := view.shape[-1] * view.dtype.size) % GRANULE:
        return f"a store would overrun each row, as its {row} bytes are no multiple of {GRANULE}"
    return None


def check_expected(tensor_map: TensorMap, parameter: Parameter) -> None:
    """Refuse a map that is not the one which the kernel was written for."""
    if not isinstance(tensor_map.box, tuple | list):
        raise UsageError(f"a box is a tuple with a size for each axis, not {tensor_map.box!r}")
    if parameter.dtype not in (None, tensor_map.dtype):
        raise UsageError(f"the kernel expects a map of {parameter.dtype}, not of {tensor_map.dtype}")
    if parameter.box not in (None, tuple(tensor_map.box)):
        raise UsageError(f"the kernel expects the box {parameter.box}, not {tensor_map.box}")
    if parameter.swizzle not in (None, tensor_map.swizzle):
        raise UsageError(f"the kernel expects a swizzle of {parameter.swizzle}, not {tensor_map.swizzle}")


class MapEncoder:
    """Checks and encodes the tensor maps of one device, and remembers the recent ones."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._encoded: dict[object, bytes] = {}

    def encode(self, tensor_map: TensorMap, view: ArrayView, address: int) -> bytes:
        """`tensor_map`, whose array is laid out as `view` and starts at `address` on the device."""
        m = tensor_map
        settings = (m.dtype, tuple(m.box), m.swizzle, m.l2_promotion, m.fill_nan)
        key = (address, view.shape, view.strides, view.dtype, settings)
        encoded = self._encoded.get(key)
        if encoded is None:
            if obstacle := self._obstacle(tensor_map, view):
                raise UsageError(obstacle)
            encoded = self._backend.encode(MapLayout(address, view.shape, _byte_strides(view), *settings))
            if len(self._encoded) >= _MOST_CACHED:
                self._encoded.clear()
            self._encoded[key] = encoded
        return encoded

    def _obstacle(self, tensor_map: TensorMap, view: ArrayView) -> str | None:
        dtype, box = tensor_map.dtype, tuple(tensor_map.box)
        if not isinstance(dtype, DType):
            return f"a tensor map's dtype is one of asmgen's, such as f32, not {dtype!r}"
        if dtype.size != view.dtype.size or not can_point_at(dtype, view.dtype):
            return f"the map is of {dtype}, but its array holds {view.dtype}"
        if obstacle := box_obstacle(dtype, box, tensor_map.swizzle) or tma_obstacle(view):
            return obstacle
        if len(box) != view.ndim:
            return f"the box {box} must have as many axes as the array, whose shape is {view.shape}"
        size, room = math.prod(box) * dtype.size, self._backend.properties.shared_bytes
        if size > room:
            return f"a box must fit in the {room} bytes of shared memory, and {box} takes {size}"
        if tensor_map.l2_promotion not in get_args(Promotion):
            return f"l2_promotion must be {one_of(get_args(Promotion))}, not {tensor_map.l2_promotion!r}"
        if tensor_map.fill_nan and dtype not in _NAN_TYPES:
            return f"fill_nan needs elements of {one_of(_NAN_TYPES)}, not {dtype}"
        return None


def _byte_strides(view: ArrayView) -> tuple[int, ...]:
    """An axis of one element is never stepped along, so it gets a legal stride in place of its own."""
    size = view.dtype.size
    outer = zip(view.shape[:-1], view.strides[:-1], strict=True)
    return (*[stride * size if extent > 1 else GRANULE for extent, stride in outer], size)
