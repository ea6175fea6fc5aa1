"""The simulator as the back end of the devices named `sim:TARGET`. A launch has ended when it returns."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import importlib
import math
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from asmgen.core.diagnostics import SYNCHRONIZATION_CODES, Diagnostic
from asmgen.core.errors import AssemblyError, DeviceError, KernelWarning, UsageError
from asmgen.core.location import user_stack_level
from asmgen.core.targets import DEFAULT_TARGETS, MOST_THREADS, Target, as_target
from asmgen.ir import Module, Resources
from asmgen.runtime.backend import Geometry, MapLayout, Properties, Start
from asmgen.runtime.leniency import is_lenient
from asmgen.sim.findings import foreseen
from asmgen.sim.grid import Array
from asmgen.sim.heap import Heap
from asmgen.sim.launch import Launch
from asmgen.sim.memory import Region

_DIALECTS = {"ptx": "asmgen.sim.ptx", "gcn": "asmgen.sim.gcn"}
_MULTIPROCESSORS = 8
"""Few, so that a persistent kernel's blocks each get several tiles of even a small problem."""

_RESIDENT_THREADS = 2048


class Runnable(Protocol):
    """A kernel, as a dialect's `load(module, heap)` gives it."""

    @property
    def resources(self) -> Resources: ...

    @property
    def lanes(self) -> int: ...

    def run(self, launch: Launch) -> None: ...


def device_names() -> list[str]:
    return [f"sim:{target}" for target in DEFAULT_TARGETS.values()]


def open_device(which: str, check: bool) -> Simulator:
    try:
        target = as_target(which or DEFAULT_TARGETS["ptx"])
    except UsageError as error:
        raise DeviceError(f"a simulator is named sim:TARGET: {error}") from None
    return Simulator(target, check)


class Simulator:
    """One simulated GPU."""

    def __init__(self, target: Target, is_checked: bool) -> None:
        self._is_checked = is_checked
        self.properties = Properties(
            name=f"sim:{target}",
            description="the simulator",
            target=target,
            multiprocessors=_MULTIPROCESSORS,
            l2_bytes=1 << 20,
            shared_bytes=target.shared_bytes,
            max_grid=((1 << 31) - 1, 65535, 65535),
            max_block=(1024, 1024, 64 if target.dialect == "ptx" else 1024),
            max_cluster=16 if "sm_90" in target.provides else 1,
        )
        self._dialect = importlib.import_module(_DIALECTS[target.dialect])
        self._heap = Heap(is_exact=is_checked)
        self._lock = threading.RLock()
        self._freed: list[int] = []

    def load(
        self, module: Module, options: Sequence[str]
    ) -> tuple[Mapping[str, _Entry], Sequence[Diagnostic]]:
        # Faults of synchronisation are left to the run, which can name the threads.
        found = [each for each in foreseen(module) if each.code not in SYNCHRONIZATION_CODES]
        if errors := [each for each in found if each.severity == "error"]:
            raise AssemblyError(*errors)
        warned = [each for each in found if each.code == "uninitialized" and self._is_checked]
        with self._using_heap():
            kernels = self._dialect.load(module, self._heap)
        return {name: _Entry(self, kernel) for name, kernel in kernels.items()}, warned

    def run(self, kernel: Runnable, geometry: Geometry, arguments: bytes, stream: int) -> None:
        is_checked = self._is_checked and not is_lenient.get()
        launch = Launch(geometry, arguments, self.properties, self._heap, is_checked, kernel.lanes)
        with self._using_heap(), np.errstate(all="ignore"):
            kernel.run(launch)
        launch.findings.raise_errors()
        if launch.findings.warnings:
            warnings.warn(KernelWarning(*launch.findings.warnings), stacklevel=user_stack_level())

    def allocate(self, size: int, lead: int = 0) -> int:
        with self._using_heap():
            return self._heap.allocate(size, lead=lead, is_exact=not is_lenient.get())[0]

    def free(self, address: int) -> None:
        # The garbage collector may call this in the middle of a launch, which must not see the heap change.
        self._freed.append(address)

    def holds(self, address: int) -> bool:
        with self._using_heap():
            return self._heap.find(address) is not None

    def write(self, address: int, source: int, size: int, stream: int) -> None:
        if size:
            region, offset = self._find(address)
            region.fill(offset, _host_bytes(source, size))

    def read(self, address: int, destination: int, size: int, stream: int) -> None:
        if size:
            region, offset = self._find(address)
            _host_bytes(destination, size)[:] = region.data[offset : offset + size]

    def encode(self, layout: MapLayout) -> bytes:
        if self.properties.target.dialect != "ptx":
            raise DeviceError(f"{self.properties.name} has no tensor maps, which are NVIDIA's")
        return self._dialect.encode_tensor_map(layout)

    def synchronize(self, stream: int | None = None) -> None:
        """There is never work to wait for."""

    def order(self, first: int, then: int) -> None:
        """All work runs in the order in which it was asked for."""

    def is_capturing(self, stream: int) -> bool:
        return False

    def capture(self, work: Callable[[int], None]) -> None:
        raise DeviceError("the simulator has no graphs, and its speed says nothing of a GPU's")

    @contextlib.contextmanager
    def _using_heap(self) -> Iterator[None]:
        with self._lock:
            while self._freed:
                self._heap.free(self._freed.pop())
            try:
                yield
            except MemoryError:
                raise DeviceError(
                    f"{self.properties.name} has reached the limit of the host's memory"
                ) from None

    def _find(self, address: int) -> tuple[Region, int]:
        with self._using_heap():
            found = self._heap.find(address)
        if found is None:
            raise DeviceError(f"{address:#x} is not in the memory of {self.properties.name}")
        return found


@dataclass(frozen=True, slots=True)
class _Entry:
    simulator: Simulator
    kernel: Runnable
    max_threads: int = MOST_THREADS

    @property
    def resources(self) -> Resources:
        return self.kernel.resources

    def resident_blocks(self, geometry: Geometry) -> int:
        by_memory = self.simulator.properties.shared_bytes // max(self.resources.shared + geometry.shared, 1)
        blocks = _MULTIPROCESSORS * min(_RESIDENT_THREADS // math.prod(geometry.block), by_memory, 32)
        cluster = math.prod(geometry.cluster or (1,))
        # The largest clusters have more blocks than this device has SMs, but they run here as on a GPU.
        return max(blocks // cluster, 1) * cluster if blocks else 0

    def prepare(self, geometry: Geometry) -> Start:
        return functools.partial(self.simulator.run, self.kernel, geometry)


def _host_bytes(address: int, size: int) -> Array:
    return np.ctypeslib.as_array((ctypes.c_uint8 * size).from_address(address))
