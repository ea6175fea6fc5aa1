"""Calls into the HIP runtime: its errors as ours, and the current device that a call needs."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import importlib
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from hip import hip

from asmgen.core.errors import AsmgenError, DeviceError
from asmgen.runtime.dlpack import capsule_address
from asmgen.runtime.gpu import FORKED, Driver, kernel_fault

_FAULTS = {
    "hipErrorAssert",
    "hipErrorIllegalAddress",
    "hipErrorLaunchFailure",
    "hipErrorLaunchTimeOut",
    "hipErrorPriorLaunchFailure",
}
_FAULT_CURE = "HIP may now refuse this process all work; run it under rocgdb to find the instruction"


def failure(status: Any, action: str) -> AsmgenError:
    """The error to raise when `action` ended with `status`."""
    forget_error()
    cause = f"{text(hip.hipGetErrorString(status)[1] or 'unknown error')} ({status.name})"
    if status.name in _FAULTS:
        return kernel_fault(cause, _FAULT_CURE)
    return DeviceError(f"{action} failed: {cause}")


def forget_error() -> None:
    """Clear the thread's last error, which PyTorch would take for the failure of its own next kernel."""
    hip.hipGetLastError()


def text(string: object) -> str:
    """A C string, which one release of the bindings gives as bytes and another as text."""
    return string.decode(errors="replace") if isinstance(string, bytes) else str(string)


DRIVER = Driver(
    failure=failure,
    relaxed_capture=hip.hipStreamCaptureMode.hipStreamCaptureModeRelaxed,
    allocate=hip.hipMalloc,
    free=hip.hipFree,
    copy_in=hip.hipMemcpyHtoDAsync,
    copy_out=hip.hipMemcpyDtoHAsync,
    wait_for_device=hip.hipDeviceSynchronize,
    create_stream=hip.hipStreamCreateWithFlags,
    wait_for_stream=hip.hipStreamSynchronize,
    make_stream_wait=hip.hipStreamWaitEvent,
    create_event=hip.hipEventCreateWithFlags,
    destroy_event=hip.hipEventDestroy,
    record_event=hip.hipEventRecord,
    wait_for_event=hip.hipEventSynchronize,
    time_between=hip.hipEventElapsedTime,
    is_capturing=hip.hipStreamIsCapturing,
    begin_capture=hip.hipStreamBeginCapture,
    end_capture=hip.hipStreamEndCapture,
    destroy_graph=hip.hipGraphDestroy,
    instantiate=hip.hipGraphInstantiateWithFlags,
    launch_executable=hip.hipGraphLaunch,
    destroy_executable=hip.hipGraphExecDestroy,
)
call = DRIVER.call


def device_properties(index: int) -> Any:
    """The `hipDeviceProp_t` of a GPU."""
    try:
        return call(hip.hipGetDeviceProperties, index)
    except TypeError:
        # hip-python 7 fills the caller's structure.
        found = hip.hipDeviceProp_t()
        call(hip.hipGetDeviceProperties, found, index)
        return found


def loaded_runtimes() -> list[str]:
    """The files of libamdhip64 that this process has loaded, where the system tells."""
    try:
        mappings = Path("/proc/self/maps").read_text(errors="replace")
    except OSError:
        return []
    return sorted(set(re.findall(r" (/.*/libamdhip64[^/\n]*)$", mappings, re.M)))


class Selection:
    """See `Scope`. Each thread has a current device, and it is the one that stream 0 belongs to.

    In a forked process `index` is None: HIP would write to queues that are no longer mapped, and not refuse.
    """

    def __init__(self, index: int) -> None:
        self.index: int | None = index
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=functools.partial(setattr, self, "index", None))

    @contextlib.contextmanager
    def entered(self) -> Iterator[None]:
        if self.index is None:
            raise DeviceError(FORKED)
        previous = call(hip.hipGetDevice)
        if previous == self.index:
            yield
            return
        call(hip.hipSetDevice, self.index)
        try:
            yield
        finally:
            hip.hipSetDevice(previous)

    @contextlib.contextmanager
    def beside_capture(self) -> Iterator[None]:
        with self.entered():
            mode = ctypes.c_int(hip.hipStreamCaptureMode.hipStreamCaptureModeRelaxed)
            exchange = _capture_mode_exchange()
            if status := exchange(mode):
                raise failure(hip.hipError_t(status), "relaxing the capture mode")
            try:
                yield
            finally:
                exchange(mode)


@functools.cache
def _capture_mode_exchange() -> Callable[[ctypes.c_int], int]:
    """`hipThreadExchangeStreamCaptureMode`, from the bindings' C layer.

    Their Python function takes the mode for a result only, and so sets it to whatever is on the stack.
    """
    package = hip.__name__.rpartition(".")[0]
    layer = importlib.import_module("hip.chip" if package == "hip" else f"{package}.cyhip")
    address = capsule_address(layer.__pyx_capi__["hipThreadExchangeStreamCaptureMode"])
    return ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.POINTER(ctypes.c_int))(address)
