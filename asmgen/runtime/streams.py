"""Which stream a launch goes on."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable, Iterator
from typing import Any

from asmgen.core.errors import LaunchError
from asmgen.runtime.libraries import CUPY, PYTORCH, Queueing


class Streams:
    """The current streams of one device."""

    def __init__(self, device: str) -> None:
        self._device = device
        self._redirected = _Redirected()
        self._readers: dict[Queueing, Callable[[], int]] = {}

    @property
    def index(self) -> int:
        """The number by which array libraries know the device."""
        return int(self._device.partition(":")[2])

    def reader(self, library: Queueing) -> Callable[[], int]:
        """A function that gives the stream which `library`, already running, would use then."""
        if library not in self._readers:
            self._readers[library] = library.stream_reader(self.index)
        return self._readers[library]

    def current(self) -> int:
        """The stream for work on no library's arrays: that of a library which has left the default one."""
        if self._redirected.stream is not None:
            return self._redirected.stream
        for library in (PYTORCH, CUPY):
            running = library in self._readers or library.is_running(self._device)
            if running and (stream := self.reader(library)()):
                return stream
        return 0

    @contextlib.contextmanager
    def redirect(self, stream: int) -> Iterator[None]:
        """Make `stream` this thread's current one, for us and for each library that is running."""
        with contextlib.ExitStack() as stack:
            for library in (PYTORCH, CUPY):
                if library.is_running(self._device):
                    stack.enter_context(library.using(stream, self.index))
            stack.callback(setattr, self._redirected, "stream", self._redirected.stream)
            self._redirected.stream = stream
            yield


class _Redirected(threading.local):
    stream: int | None = None


def stream_handle(stream: Any) -> int:
    """The driver's handle for a stream of PyTorch, CuPy or a vendor's bindings, or for a handle."""
    if isinstance(stream, int) and not isinstance(stream, bool) and 0 <= stream < 1 << 64:
        return stream
    for attribute in ("cuda_stream", "ptr"):
        if isinstance(handle := getattr(stream, attribute, None), int):
            return handle
    if hasattr(stream, "__cuda_stream__"):
        return int(stream.__cuda_stream__()[1])
    with contextlib.suppress(AttributeError, RuntimeError):
        return int(stream.native_handle)  # A stream of `torch.accelerator`, unless it is the CPU's.
    if type(stream).__name__ in ("CUstream", "cudaStream_t", "ihipStream_t"):
        return int(stream)
    raise LaunchError(
        f"stream= takes a stream of PyTorch, CuPy, cuda-python or hip-python, or its handle, not {stream!r}"
    )
