"""Calls into the CUDA driver: its errors as ours, and the context that a call needs."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import Any

from cuda.bindings import driver as cu

from asmgen.core.diagnostics import Diagnostic
from asmgen.core.errors import AsmgenError, DeviceError, KernelFault
from asmgen.core.location import caller

_FAULTS = {
    "CUDA_ERROR_ASSERT",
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
_FAULT_NOTES = (
    "kernels run after their launch returns, so the one at fault may have been launched before this line",
    "the driver now refuses this process all work; run it under compute-sanitizer to find the instruction",
)


def call(function: Callable[..., Any], *arguments: object) -> Any:
    """What a driver function returns beside its status, which must be success."""
    status, *results = function(*arguments)
    if status:
        raise failure(status, function.__name__)
    return results[0] if results else None


def failure(status: Any, action: str) -> AsmgenError:
    """The error to raise when `action` ended with `status`."""
    text = (cu.cuGetErrorString(status)[1] or b"unknown error").decode()
    if status.name in _FAULTS:
        message = f"a kernel went wrong: {text} ({status.name})"
        return KernelFault(Diagnostic("error", "device-fault", message, caller(), notes=_FAULT_NOTES))
    return DeviceError(f"{action} failed: {text} ({status.name})")


class Context:
    """A GPU's primary context, which is the one that PyTorch, CuPy and JAX use."""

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
        """Make the context current, and then leave the thread's own as it was."""
        call(cu.cuCtxPushCurrent, self.handle)
        try:
            yield
        finally:
            cu.cuCtxPopCurrent()

    @contextlib.contextmanager
    def beside_capture(self) -> Iterator[None]:
        """As `entered`, for calls that touch no stream but would otherwise spoil a capture in progress."""
        with self.entered():
            relaxed = cu.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_RELAXED
            previous = call(cu.cuThreadExchangeStreamCaptureMode, relaxed)
            try:
                yield
            finally:
                cu.cuThreadExchangeStreamCaptureMode(previous)


@contextlib.contextmanager
def event(timed: bool) -> Iterator[Any]:
    """An event in the current context."""
    flags = cu.CUevent_flags.CU_EVENT_DEFAULT if timed else cu.CUevent_flags.CU_EVENT_DISABLE_TIMING
    handle = call(cu.cuEventCreate, flags)
    try:
        yield handle
    finally:
        cu.cuEventDestroy(handle)
