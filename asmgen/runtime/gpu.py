"""What the back ends for GPUs share: memory, streams, events, graphs and errors.

HIP's interface follows CUDA's, and both sets of bindings return a status and then their results. So
each vendor only names its functions in a `Driver`, and says how a thread is turned to one GPU.
"""

from __future__ import annotations

import contextlib
import functools
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from asmgen.core.diagnostics import Diagnostic
from asmgen.core.errors import AsmgenError, DeviceError, KernelFault
from asmgen.core.location import caller
from asmgen.core.spelling import one_of
from asmgen.core.tensor_map import GRANULE
from asmgen.runtime.backend import ALIGNMENT, Properties, Recording

Function = Callable[..., Any]

# Both vendors give these flags the same values.
_TIMED, _UNTIMED = 0, 2
_NON_BLOCKING = 1

_LATE = "kernels run after their launch returns, so the one at fault may have been launched before this line"

FORKED = (
    "a process can't use a GPU if it was forked from one that had; start it with multiprocessing's 'spawn'"
)


@dataclass(frozen=True, slots=True)
class Driver:
    """A vendor's functions. `failure` makes the error for a status and the action that ended with it."""

    failure: Callable[[Any, str], AsmgenError]
    relaxed_capture: object
    allocate: Function
    free: Function
    copy_in: Function
    copy_out: Function
    wait_for_device: Function
    create_stream: Function
    wait_for_stream: Function
    make_stream_wait: Function
    create_event: Function
    destroy_event: Function
    record_event: Function
    wait_for_event: Function
    time_between: Function
    is_capturing: Function
    begin_capture: Function
    end_capture: Function
    destroy_graph: Function
    instantiate: Function
    launch_executable: Function
    destroy_executable: Function

    def call(self, function: Function, *arguments: object) -> Any:
        """What `function` returns beside its status, which must be success."""
        try:
            status, *results = function(*arguments)
        except RuntimeError as error:  # The bindings look for each function only when it is called.
            raise DeviceError(f"the driver is older than its Python bindings ({error}); update it") from None
        if status:
            raise self.failure(status, function.__name__)
        return results[0] if results else None

    @contextlib.contextmanager
    def event(self, flags: int) -> Iterator[Any]:
        """An event on the current GPU."""
        handle = self.call(self.create_event, flags)
        try:
            yield handle
        finally:
            self.destroy_event(handle)


class Scope(Protocol):
    """Turns the calling thread to one GPU for a while."""

    def entered(self) -> contextlib.AbstractContextManager[None]:
        """Make the GPU current, and then leave the thread as it was."""

    def beside_capture(self) -> contextlib.AbstractContextManager[None]:
        """As `entered`, for calls that touch no stream but would otherwise spoil a capture in progress."""


def device_index(kind: str, which: str, names: Sequence[str]) -> int:
    """The number of the device `kind:which`, which must be among `names`."""
    name = f"{kind}:{which or 0}"
    if name not in names:
        raise DeviceError(f"there is no device {name}; this machine has {one_of(names)}")
    return int(which or 0)


def kernel_fault(cause: str, cure: str) -> KernelFault:
    """The error for a kernel that a driver says has gone wrong."""
    message = f"a kernel went wrong: {cause}"
    return KernelFault(Diagnostic("error", "device-fault", message, caller(), notes=(_LATE, cure)))


class Gpu:
    """All of a `Backend` but `load`, `holds` and `encode`."""

    def __init__(self, driver: Driver, scope: Scope, properties: Properties) -> None:
        self.properties = properties
        self._driver = driver
        self._scope = scope
        self._capturing = threading.Lock()

    def allocate(self, size: int, lead: int = 0) -> int:
        with self._scope.beside_capture():
            # TMA may write to the end of the unit that an array ends in.
            status, address = self._driver.allocate(min(-(-(lead + size) // GRANULE) * GRANULE, 1 << 62))
        if status:
            raise self._driver.failure(status, f"allocating {size} bytes on {self.properties.name}")
        return int(address) + lead

    def free(self, address: int) -> None:
        _release(self._driver, self._scope, self._driver.free, address - address % ALIGNMENT)

    def write(self, address: int, source: int, size: int, stream: int) -> None:
        self._copy(self._driver.copy_in, address, source, size, stream)

    def read(self, address: int, destination: int, size: int, stream: int) -> None:
        self._copy(self._driver.copy_out, destination, address, size, stream)

    def synchronize(self, stream: int | None = None) -> None:
        driver = self._driver
        with self._scope.entered():
            if stream is None:
                driver.call(driver.wait_for_device)
            else:
                driver.call(driver.wait_for_stream, stream)

    def order(self, first: int, then: int) -> None:
        driver = self._driver
        with self._scope.entered(), driver.event(_UNTIMED) as reached:
            driver.call(driver.record_event, reached, first)
            driver.call(driver.make_stream_wait, then, reached, 0)

    def is_capturing(self, stream: int) -> bool:
        with self._scope.entered():
            return bool(self._driver.call(self._driver.is_capturing, stream))

    def capture(self, work: Callable[[int], None]) -> Recording:
        driver, scope = self._driver, self._scope
        with self._capturing:
            stream = self._capture_stream
            with scope.entered():
                # The relaxed mode lets libraries allocate as they meet this stream for the first time.
                driver.call(driver.begin_capture, stream, driver.relaxed_capture)
            try:
                work(stream)
            except BaseException:
                with scope.entered(), contextlib.suppress(AsmgenError):
                    driver.destroy_graph(driver.call(driver.end_capture, stream))
                raise
            with scope.entered():
                graph = driver.call(driver.end_capture, stream)
                try:
                    return _Executable(driver, scope, driver.call(driver.instantiate, graph, 0))
                finally:
                    driver.destroy_graph(graph)

    def _copy(self, copy: Function, destination: int, source: int, size: int, stream: int) -> None:
        with self._scope.entered():
            self._driver.call(copy, destination, source, size, stream)
            self._driver.call(self._driver.wait_for_stream, stream)

    @functools.cached_property
    def _capture_stream(self) -> int:
        # One stream serves every capture, because libraries keep a workspace for each that they see.
        with self._scope.entered():
            return int(self._driver.call(self._driver.create_stream, _NON_BLOCKING))


def _release(driver: Driver, scope: Scope, destroy: Function, resource: object) -> None:
    """The garbage collector calls this on any thread, perhaps in the middle of a library's capture."""
    # It fails only after a fault or a fork, which is reported elsewhere and has taken the resource with it.
    with contextlib.suppress(AsmgenError), scope.beside_capture():
        driver.call(destroy, resource)


class _Executable:
    def __init__(self, driver: Driver, scope: Scope, handle: Any) -> None:
        self._driver = driver
        self._scope = scope
        self._handle = handle
        weakref.finalize(self, _release, driver, scope, driver.destroy_executable, handle).atexit = False

    def replay(self, stream: int) -> None:
        with self._scope.entered():
            self._driver.call(self._driver.launch_executable, self._handle, stream)

    def time(self, stream: int) -> float:
        driver = self._driver
        with self._scope.entered(), driver.event(_TIMED) as before, driver.event(_TIMED) as after:
            driver.call(driver.record_event, before, stream)
            driver.call(driver.launch_executable, self._handle, stream)
            driver.call(driver.record_event, after, stream)
            driver.call(driver.wait_for_event, after)
            return float(driver.call(driver.time_between, before, after)) / 1000
