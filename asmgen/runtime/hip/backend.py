"""One AMD GPU: what it is, and the code objects on it."""

from __future__ import annotations

import ctypes
from collections.abc import Mapping, Sequence
from typing import Any

from hip import hip

from asmgen.core.diagnostics import Diagnostic
from asmgen.core.errors import DeviceError, UsageError
from asmgen.core.spelling import one_of
from asmgen.core.targets import all_targets
from asmgen.ir import Module
from asmgen.runtime.backend import Backend, Entry, MapLayout, Properties
from asmgen.runtime.gpu import Gpu, device_index
from asmgen.runtime.hip.driver import (
    DRIVER,
    Selection,
    call,
    device_properties,
    failure,
    forget_error,
    loaded_runtimes,
    text,
)
from asmgen.runtime.hip.entry import HipEntry
from asmgen.runtime.hip.features import require_features


def device_names() -> list[str]:
    """See `Provider`. A GPU of an unknown architecture, as one built into the CPU often is, is left out."""
    processors = {name: _processor(device_properties(index)) for index, name in enumerate(_all_names())}
    known = [name for name, processor in processors.items() if processor in all_targets()]
    if not known:
        raise DeviceError(f"no HIP device: {_unknown(processors)}")
    return known


def open_device(which: str, check: bool) -> Backend:
    """See `Provider`."""
    return HipBackend(device_index("hip", which, _all_names()))


class HipBackend(Gpu):
    """See `Backend`."""

    def __init__(self, index: int) -> None:
        found = device_properties(index)
        self._selection = Selection(index)
        super().__init__(DRIVER, self._selection, _properties(found, f"hip:{index}"))
        self._architecture = text(found.gcnArchName)
        self._cooperates = bool(found.cooperativeLaunch)
        self._images: list[bytes] = []

    def load(
        self, module: Module, options: Sequence[str]
    ) -> tuple[Mapping[str, Entry], Sequence[Diagnostic]]:
        device, signatures = self.properties, module.signatures
        binary = module.assemble(device.target, options=options)
        require_features(binary.image, self._architecture, device.name)
        # HIP may go on reading the image where it is. A module is never unloaded, as a graph that we know
        # nothing of may still launch its kernels.
        self._images.append(binary.image)
        with self._selection.beside_capture():
            status, handle = hip.hipModuleLoadData(binary.image)
        if status:
            self._images.remove(binary.image)
            raise failure(status, f"loading the code object on {device.name}")
        entries = {
            name: HipEntry(
                self._selection, device, self._cooperates, handle, signature, binary.resources.get(name)
            )
            for name, signature in signatures.items()
        }
        return entries, [*binary.diagnostics, *_rival_runtimes()]

    def holds(self, address: int) -> bool:
        mapped = ctypes.c_void_p()
        attribute = hip.hipPointer_attribute.HIP_POINTER_ATTRIBUTE_DEVICE_POINTER
        with self._selection.entered():
            (status,) = hip.hipPointerGetAttribute(ctypes.addressof(mapped), attribute, address)
        if status:
            forget_error()
        return not status

    def encode(self, layout: MapLayout) -> bytes:
        device = self.properties
        raise UsageError(
            f"tensor maps are for NVIDIA's sm_90 and later, and {device.name} is a {device.target}; "
            "pass the array itself, and make a buffer descriptor in the kernel"
        )


def _all_names() -> list[str]:
    try:
        status, count = hip.hipGetDeviceCount()
    except RuntimeError:
        raise DeviceError(
            "no HIP device: ROCm's runtime (libamdhip64) was not found; install ROCm, or put its lib folder "
            "on LD_LIBRARY_PATH"
        ) from None
    if status and status.name != "hipErrorNoDevice":
        raise DeviceError(f"no HIP device: {failure(status, 'starting the runtime')}")
    if status or not count:
        forget_error()
        raise DeviceError("no HIP device: the runtime sees no GPU; check rocminfo and HIP_VISIBLE_DEVICES")
    return [f"hip:{index}" for index in range(count)]


def _rival_runtimes() -> list[Diagnostic]:
    """PyTorch's wheels may bring a runtime of their own, beside the one that hip-python finds."""
    if len(files := loaded_runtimes()) < 2:
        return []
    message = "this process has several HIP runtimes, and work on one is not ordered with work on another"
    cure = "set ROCM_PATH so that hip-python finds the array library's, in that folder's lib"
    return [Diagnostic("warning", "device", message, notes=(*files, cure))]


def _processor(found: Any) -> str:
    return text(found.gcnArchName).partition(":")[0]


def _unknown(processors: Mapping[str, str]) -> str:
    known = [target.name for target in all_targets().values() if target.dialect == "gcn"]
    devices = ", ".join(f"{name} is a {processor}" for name, processor in processors.items())
    return f"{devices}, and asmgen needs a {one_of(known)}"


def _properties(found: Any, name: str) -> Properties:
    target = all_targets().get(_processor(found))
    if target is None:
        raise DeviceError(_unknown({name: _processor(found)}))
    major, minor = divmod(call(hip.hipRuntimeGetVersion) // 100_000, 100)
    return Properties(
        name=name,
        description=f"{text(found.name)} ({text(found.gcnArchName)}), with HIP {major}.{minor}",
        target=target,
        multiprocessors=found.multiProcessorCount,
        l2_bytes=found.l2CacheSize,
        shared_bytes=found.sharedMemPerBlock,
        max_grid=tuple(found.maxGridSize),
        max_block=tuple(found.maxThreadsDim),
        max_cluster=1,
        model=f"{text(found.name)} {target}",
        clock_hz=1000 * found.clockRate,
    )
