"""Calls into the CUDA driver: its errors as ours, and the context that a call needs."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator
from typing import Any

from cuda.bindings import driver as cu

from asmgen.core.errors import AsmgenError, DeviceError
from asmgen.runtime.gpu import FORKED, Driver, kernel_fault

_FAULTS = {
    "CUDA_ERROR_ASSERT",
    "CUDA_ERROR_CONTAINED",
    "CUDA_ERROR_HARDWARE_STACK_ERROR",
    "CUDA_ERROR_ILLEGAL_ADDRESS",
    "CUDA_ERROR_ILLEGAL_INSTRUCTION",
    "CUDA_ERROR_INVALID_ADDRESS_SPACE",
    "CUDA_ERROR_INVALID_PC",
    "CUDA_ERROR_LAUNCH_FAILED",
    "CUDA_ERROR_LAUNCH_TIMEOUT",
    "CUDA_ERROR_MISALIGNED_ADDRESS",
    "CUDA_ERROR_TENSOR_MEMORY_LEAK",
}
_FAULT_CURE = (
    "the driver now refuses this process all work; run it under compute-sanitizer to find the instruction"
)


def failure(status: Any, action: str) -> AsmgenError:
    """The error to raise when `action` ended with `status`."""
    cause = f"{(cu.cuGetErrorString(status)[1] or b'unknown error').decode()} ({status.name})"
    if status.name in _FAULTS:
        return kernel_fault(cause, _FAULT_CURE)
    # No call is made before `cuInit`, so the driver has lost what that set up.
    cure = f"; {FORKED}" if status.name == "CUDA_ERROR_NOT_INITIALIZED" else ""
    return DeviceError(f"{action} failed: {cause}{cure}")


DRIVER = Driver(
    failure=failure,
    relaxed_capture=cu.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_RELAXED,
    allocate=cu.cuMemAlloc,
    free=cu.cuMemFree,
    copy_in=cu.cuMemcpyHtoDAsync,
    copy_out=cu.cuMemcpyDtoHAsync,
    wait_for_device=cu.cuCtxSynchronize,
    create_stream=cu.cuStreamCreate,
    wait_for_stream=cu.cuStreamSynchronize,
    make_stream_wait=cu.cuStreamWaitEvent,
    create_event=cu.cuEventCreate,
    destroy_event=cu.cuEventDestroy,
    record_event=cu.cuEventRecord,
    wait_for_event=cu.cuEventSynchronize,
    time_between=cu.cuEventElapsedTime,
    is_capturing=cu.cuStreamIsCapturing,
    begin_capture=cu.cuStreamBeginCapture,
    end_capture=cu.cuStreamEndCapture,
    destroy_graph=cu.cuGraphDestroy,
    instantiate=cu.cuGraphInstantiate,
    launch_executable=cu.cuGraphLaunch,
    destroy_executable=cu.cuGraphExecDestroy,
)
call = DRIVER.call


class Context:
    """See `Scope`. A GPU's primary context, which is the one that PyTorch, CuPy and JAX use."""

    def __init__(self, device: object) -> None:
        self._device = device

    @functools.cached_property
    def handle(self) -> Any:
        # Made on first use, since a context takes hundreds of megabytes on a GPU that may only be listed.
        return call(cu.cuDevicePrimaryCtxRetain, self._device)

    def is_current(self) -> bool:
        return int(call(cu.cuCtxGetCurrent)) == int(self.handle)

    @contextlib.contextmanager
    def entered(self) -> Iterator[None]:
        call(cu.cuCtxPushCurrent, self.handle)
        try:
            yield
        finally:
            cu.cuCtxPopCurrent()

    @contextlib.contextmanager
    def beside_capture(self) -> Iterator[None]:
        with self.entered():
            previous = call(cu.cuThreadExchangeStreamCaptureMode, DRIVER.relaxed_capture)
            try:
                yield
            finally:
                cu.cuThreadExchangeStreamCaptureMode(previous)
