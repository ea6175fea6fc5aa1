"""Where an array's elements are, whichever library owns them."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from asmgen.core.dtypes import DType, as_dtype, f32, find_dtype, tf32, u8
from asmgen.core.errors import UsageError

if TYPE_CHECKING:
    import numpy as np

HOST = "cpu"


# Never changed, but not frozen: that makes one five times as slow to make, and each launch makes several.
@dataclass(slots=True, eq=False)
class ArrayView:
    """The layout of `owner`'s memory, which the view keeps alive.

    `address` is that of the first element, `strides` count elements, and `device` is a device's
    name or "cpu". `dataclasses.replace` makes another view of the same memory.
    """

    address: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: DType
    device: str
    readonly: bool
    owner: object = field(repr=False)
    lease: object = field(default=None, repr=False)
    """What else must live for the address to stay valid, such as a DLPack capsule."""

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        """The number of elements."""
        return math.prod(self.shape)

    @property
    def is_contiguous(self) -> bool:
        """Whether the elements lie one after another in row-major order."""
        expected = 1
        for extent, stride in zip(self.shape[::-1], self.strides[::-1], strict=True):
            if extent != 1 and stride != expected:
                return 0 in self.shape
            expected *= extent
        return True

    @property
    def span(self) -> range:
        """The addresses from the lowest byte of any element to the highest."""
        if 0 in self.shape:
            return range(self.address, self.address)
        size = self.dtype.size
        reaches = [(n - 1) * stride * size for n, stride in zip(self.shape, self.strides, strict=True)]
        below, above = sum(r for r in reaches if r < 0), sum(r for r in reaches if r > 0)
        return range(self.address + below, self.address + above + size)

    def transpose(self, first: int = -2, second: int = -1) -> ArrayView:
        """The same memory with two axes swapped, by default the last two."""
        shape, strides = list(self.shape), list(self.strides)
        try:
            shape[first], shape[second] = shape[second], shape[first]
        except IndexError:
            raise UsageError(f"an array of shape {self.shape} has no axes {first} and {second}") from None
        strides[first], strides[second] = strides[second], strides[first]
        rest = (self.dtype, self.device, self.readonly, self.owner, self.lease)
        return ArrayView(self.address, tuple(shape), tuple(strides), *rest)

    @property
    def T(self) -> ArrayView:
        """The same memory with the last two axes swapped."""
        return self.transpose()


def as_shape(shape: int | Sequence[int]) -> tuple[int, ...]:
    """`shape` as a tuple of sizes."""
    try:
        extents = tuple(map(operator.index, shape if isinstance(shape, Sequence) else [shape]))
    except TypeError:
        raise UsageError(f"a shape is made of whole numbers, unlike {shape!r}") from None
    if any(extent < 0 for extent in extents):
        raise UsageError(f"a shape has no negative sizes, unlike {shape!r}")
    return extents


def row_major_strides(shape: tuple[int, ...]) -> tuple[int, ...]:
    """The strides of a contiguous array."""
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


@functools.cache
def element_type(dtype: object) -> DType:
    """Our name for the type of an array's elements."""
    try:
        return as_dtype(dtype)
    except UsageError:
        raise UsageError(
            f"kernels have no type for elements of {dtype}; convert the array, or view it as one of integers"
        ) from None


@functools.cache
def can_point_at(pointee: DType, elements: DType) -> bool:
    """Whether a pointer to `pointee` may be given an array of `elements`."""
    if pointee.family == "bits":
        return pointee.size == elements.size or pointee.size > 8
    if pointee.lanes > 1:
        lane = find_dtype(pointee.name.rpartition("x")[0])
        return (elements is lane and lane.bits >= 8) or elements is find_dtype(f"u{pointee.bits}")
    if pointee.numpy_name is None or 1 < pointee.bits < 8:
        return elements is u8
    return elements is (f32 if pointee is tf32 else pointee)


def window(address: int, view: ArrayView, keep: object = None) -> np.ndarray[Any, Any]:
    """A NumPy array of unsigned integers, laid out as `view` is but at `address`. It keeps `keep` alive."""
    import numpy as np

    size = view.dtype.size
    interface = {
        "version": 3,
        "data": (address, False),
        "shape": view.shape,
        "strides": tuple(stride * size for stride in view.strides),
        "typestr": f"<u{size}",
    }
    return np.asarray(_Window(interface, keep))


class _Window:
    def __init__(self, interface: dict[str, Any], keep: object) -> None:
        self.__array_interface__ = interface
        self.keep = keep
