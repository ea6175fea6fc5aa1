"""Which stream a launch goes on."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterator
from typing import Any

from asmgen.core.errors import LaunchError
from asmgen.runtime.libraries import CUPY, PYTORCH, Queueing

_QUEUEING = (PYTORCH, CUPY)


class _Redirected(threading.local):
    def __init__(self) -> None:
        self.streams: dict[str, int] = {}


_redirected = _Redirected()


def device_index(device: str) -> int:
    """The number by which array libraries know a GPU."""
    return int(device.partition(":")[2])


def library_stream(library: Queueing, device: str) -> int:
    """The stream that `library` would use now."""
    return library.stream_reader(device_index(device))()


def current_stream(device: str) -> int:
    """The stream for work on no library's arrays: PyTorch's or CuPy's if either has left the default one."""
    if device in _redirected.streams:
        return _redirected.streams[device]
    for library in _QUEUEING:
        if library.is_running(device) and (stream := library_stream(library, device)):
            return stream
    return 0


@contextlib.contextmanager
def redirect(device: str, stream: int) -> Iterator[None]:
    """Make `stream` this thread's current one on `device`, for us and for each library that is running."""
    with contextlib.ExitStack() as stack:
        for library in _QUEUEING:
            if library.is_running(device):
                stack.enter_context(library.using(stream, device_index(device)))
        stack.callback(setattr, _redirected, "streams", _redirected.streams)
        _redirected.streams = _redirected.streams | {device: stream}
        yield


def stream_handle(stream: Any) -> int:
    """The driver's handle for a stream of PyTorch, CuPy or cuda-python, or for a handle itself."""
    if isinstance(stream, int) and not isinstance(stream, bool) and 0 <= stream < 1 << 64:
        return stream
    for attribute in ("cuda_stream", "ptr"):
        if isinstance(handle := getattr(stream, attribute, None), int):
            return handle
    if hasattr(stream, "__cuda_stream__"):
        return int(stream.__cuda_stream__()[1])
    if type(stream).__name__ in ("CUstream", "cudaStream_t"):
        return int(stream)
    raise LaunchError(
        f"stream= takes a stream of PyTorch, CuPy or cuda-python, or its handle, not {stream!r}"
    )
