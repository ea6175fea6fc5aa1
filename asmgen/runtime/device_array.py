"""Arrays in a device's memory, for programs that use no array library."""

from __future__ import annotations

import math
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from asmgen.core.dtypes import DType
from asmgen.runtime import dlpack
from asmgen.runtime.views import ArrayView, row_major_strides

if TYPE_CHECKING:
    import numpy as np

    from asmgen.runtime.device import Device

_LEGACY_DEFAULT_STREAM = 1
_NO_ORDERING = -1


class DeviceArray:
    """A contiguous array from `Device.empty` or `Device.from_numpy`, freed with its last reference.

    PyTorch, CuPy and JAX take one without a copy, through DLPack or the CUDA array interface.
    """

    __slots__ = ("__weakref__", "address", "device", "dtype", "nbytes", "shape")

    def __init__(self, device: Device, shape: tuple[int, ...], dtype: DType) -> None:
        self.device = device
        self.shape = shape
        self.dtype = dtype
        self.nbytes = math.prod(shape) * dtype.size
        self.address = device.backend.allocate(max(self.nbytes, 1))
        # At exit the driver may be gone already, and the memory goes with the process.
        weakref.finalize(self, device.backend.free, self.address).atexit = False

    def __repr__(self) -> str:
        return f"<DeviceArray {self.dtype}{list(self.shape)} on {self.device.name}>"

    def __reduce__(self) -> tuple[Callable[[Any], DeviceArray], tuple[object]]:
        # A copy of the address would outlive the memory, and mean nothing in another process.
        return self.device.from_numpy, (self.to_numpy(),)

    def view(self) -> ArrayView:
        strides = row_major_strides(self.shape)
        return ArrayView(self.address, self.shape, strides, self.dtype, self.device.name, False, self)

    def to_numpy(self) -> np.ndarray[Any, Any]:
        """A copy on the host, made once all work on the device is done."""
        import numpy as np

        copy = np.empty(self.shape, self.dtype.numpy)
        self.device.synchronize()
        self.device.backend.read(self.address, copy.ctypes.data, self.nbytes, 0)
        return copy

    def __dlpack_device__(self) -> tuple[int, int]:
        return dlpack.device_code(self.device.name)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        if copy or dl_device not in (None, self.__dlpack_device__()):
            raise BufferError("a DeviceArray is only lent as it is; to_numpy() makes a copy on the host")
        if stream != _NO_ORDERING:
            ours, theirs = self.device.current_stream(), stream or 0
            if ours != (0 if theirs == _LEGACY_DEFAULT_STREAM else theirs):
                self.device.backend.order(ours, theirs)
        return dlpack.lend(self.view(), max_version)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        # A consumer asks only whether this exists, and then takes the address for one of NVIDIA's.
        if not self.device.name.startswith("cuda:"):
            raise AttributeError(f"an array on {self.device.name} has no CUDA array interface")
        return {
            "version": 3,
            "data": (self.address if self.nbytes else 0, False),
            "shape": self.shape,
            "strides": None,
            "typestr": self.dtype.numpy.str,
            "stream": self.device.current_stream() or _LEGACY_DEFAULT_STREAM,
        }
