"""One NVIDIA GPU: what it is, the modules on it, and its tensor maps."""

from __future__ import annotations

import ctypes
from collections.abc import Mapping, Sequence
from typing import Any

from cuda.bindings import driver as cu

from asmgen.core import dtypes
from asmgen.core.diagnostics import Diagnostic
from asmgen.core.errors import DeviceError, UsageError
from asmgen.core.targets import Target, all_targets
from asmgen.core.tensor_map import MAP_BYTES
from asmgen.ir import Module
from asmgen.runtime.backend import Backend, Entry, MapLayout, Properties
from asmgen.runtime.cuda.driver import DRIVER, Context, call, failure
from asmgen.runtime.cuda.entry import CudaEntry
from asmgen.runtime.cuda.modules import load_module
from asmgen.runtime.gpu import Gpu, device_index

# TMA moves every other type as unsigned integers of its size.
_MAP_TYPES = {
    dtypes.s32: "INT32",
    dtypes.s64: "INT64",
    dtypes.f16: "FLOAT16",
    dtypes.bf16: "BFLOAT16",
    dtypes.f32: "FLOAT32",
    dtypes.tf32: "TFLOAT32",
    dtypes.f64: "FLOAT64",
}

# On Blackwell, this bit of a map lets TMA touch so many bytes from the array's start.
# Drivers before this one may set it for a smaller array, whose kernels then fault now and again. NVIDIA's
# release notes say to clear it.
_LARGE_BIT, _LARGE_BYTES, _MENDED_DRIVER = 85, 128 << 10, 13050


def device_names() -> list[str]:
    """See `Provider`."""
    try:
        (status,) = cu.cuInit(0)
    except RuntimeError:
        raise DeviceError("no CUDA device: NVIDIA's driver (libcuda) is not installed") from None
    if status and status.name != "CUDA_ERROR_NO_DEVICE":
        raise DeviceError(f"no CUDA device: {failure(status, 'starting the driver')}")
    count = 0 if status else call(cu.cuDeviceGetCount)
    if not count:
        raise DeviceError("no CUDA device: the driver sees no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES")
    return [f"cuda:{index}" for index in range(count)]


def open_device(which: str, check: bool) -> Backend:
    """See `Provider`."""
    return CudaBackend(device_index("cuda", which, device_names()))


class CudaBackend(Gpu):
    """See `Backend`."""

    def __init__(self, index: int) -> None:
        device = call(cu.cuDeviceGet, index)
        self._context = Context(device)
        self._version = call(cu.cuDriverGetVersion)
        super().__init__(DRIVER, self._context, _properties(device, f"cuda:{index}", self._version))

    def load(
        self, module: Module, options: Sequence[str]
    ) -> tuple[Mapping[str, Entry], Sequence[Diagnostic]]:
        # A module is never unloaded, as a graph that we know nothing of may still launch its kernels.
        handle, binary = load_module(self._context, module, self.properties.target, options)
        entries = {
            name: CudaEntry(self._context, self.properties, handle, signature, binary.resources.get(name))
            for name, signature in module.signatures.items()
        }
        return entries, binary.diagnostics

    def holds(self, address: int) -> bool:
        with self._context.entered():
            attribute = cu.CUpointer_attribute.CU_POINTER_ATTRIBUTE_DEVICE_POINTER
            return not cu.cuPointerGetAttribute(attribute, address)[0]

    def encode(self, layout: MapLayout) -> bytes:
        target = self.properties.target
        if "sm_90" not in target.provides:
            raise UsageError(f"tensor maps need sm_90 or later, and {self.properties.name} is an {target}")
        element = _MAP_TYPES.get(layout.dtype, f"UINT{layout.dtype.bits}")
        swizzle = f"{layout.swizzle}B" if layout.swizzle else "NONE"
        promotion = f"L2_{layout.l2_promotion}B" if layout.l2_promotion else "NONE"
        fill = "NAN_REQUEST_ZERO_FMA" if layout.fill_nan else "NONE"
        with self._context.entered():
            encoded = call(
                cu.cuTensorMapEncodeTiled,
                getattr(cu.CUtensorMapDataType, f"CU_TENSOR_MAP_DATA_TYPE_{element}"),
                len(layout.shape),
                layout.address,
                [cu.cuuint64_t(extent) for extent in reversed(layout.shape)],
                # The driver ignores strides at rank 1, but refuses an empty list.
                [cu.cuuint64_t(stride) for stride in reversed(layout.strides[:-1] or [0])],
                [cu.cuuint32_t(side) for side in reversed(layout.box)],
                [cu.cuuint32_t(1) for _ in layout.box],
                cu.CUtensorMapInterleave.CU_TENSOR_MAP_INTERLEAVE_NONE,
                getattr(cu.CUtensorMapSwizzle, f"CU_TENSOR_MAP_SWIZZLE_{swizzle}"),
                getattr(cu.CUtensorMapL2promotion, f"CU_TENSOR_MAP_L2_PROMOTION_{promotion}"),
                getattr(cu.CUtensorMapFloatOOBfill, f"CU_TENSOR_MAP_FLOAT_OOB_FILL_{fill}"),
            )
        data = bytearray(ctypes.string_at(encoded.getPtr(), MAP_BYTES))
        if "sm_100" in target.provides and self._version < _MENDED_DRIVER and _reach(layout) < _LARGE_BYTES:
            data[_LARGE_BIT // 8] &= ~(1 << _LARGE_BIT % 8)
        return bytes(data)


def _reach(layout: MapLayout) -> int:
    """The bytes from the start of the array to the end of its last element."""
    steps = zip(layout.shape, layout.strides, strict=True)
    return sum((extent - 1) * stride for extent, stride in steps) + layout.dtype.size


def _properties(device: Any, name: str, version: int) -> Properties:
    def get(attribute: str) -> int:
        key = getattr(cu.CUdevice_attribute, f"CU_DEVICE_ATTRIBUTE_{attribute}")
        return int(call(cu.cuDeviceGetAttribute, key, device))

    model = call(cu.cuDeviceGetName, 256, device).partition(b"\0")[0].decode(errors="replace")
    target = _target(10 * get("COMPUTE_CAPABILITY_MAJOR") + get("COMPUTE_CAPABILITY_MINOR"))
    return Properties(
        name=name,
        description=f"{model}, with a driver for CUDA {version // 1000}.{version % 1000 // 10}",
        target=target,
        multiprocessors=get("MULTIPROCESSOR_COUNT"),
        l2_bytes=get("L2_CACHE_SIZE"),
        shared_bytes=get("MAX_SHARED_MEMORY_PER_BLOCK_OPTIN"),
        max_grid=(get("MAX_GRID_DIM_X"), get("MAX_GRID_DIM_Y"), get("MAX_GRID_DIM_Z")),
        max_block=(get("MAX_BLOCK_DIM_X"), get("MAX_BLOCK_DIM_Y"), get("MAX_BLOCK_DIM_Z")),
        max_cluster=16 if "sm_90" in target.provides else 1,
        model=model,
        clock_hz=1000 * get("CLOCK_RATE"),
    )


def _target(capability: int) -> Target:
    """The target with all that such a GPU has. One newer than we know gets the latest portable one."""
    targets = all_targets()
    names = [f"sm_{capability}a", *[f"sm_{older}" for older in range(capability, 0, -1)]]
    return next(targets[name] for name in names if name in targets)
