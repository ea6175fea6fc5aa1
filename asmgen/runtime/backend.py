"""What a back end must offer, and how one is found by name.

A back end only carries requests out: arguments, geometry and tensor maps have been checked
before it sees them. Addresses and streams are plain integers, and stream 0 is the default one.
Any thread may call any method.
"""

from __future__ import annotations

import importlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, cast

from asmgen.core.diagnostics import Diagnostic
from asmgen.core.dtypes import DType
from asmgen.core.errors import DeviceError
from asmgen.core.spelling import did_you_mean, one_of
from asmgen.core.targets import DEFAULT_TARGETS, Target, target_meant
from asmgen.ir import Module, Resources
from asmgen.ir.signature import Extent

PROVIDERS = {"cuda": "asmgen.runtime.cuda", "hip": "asmgen.runtime.hip", "sim": "asmgen.sim.backend"}
"""The module that serves each kind of device, with the preferred kind first."""

ALIGNMENT = 256
"""An allocation starts at a multiple of this many bytes, unless it is asked not to."""

Start = Callable[[bytes, int], None]
"""Queues a kernel, given its arguments laid end to end with no padding, and a stream."""


@dataclass(frozen=True, slots=True)
class Properties:
    """What a device is. `shared_bytes` is the most for one block, and `max_cluster` counts blocks.

    `model` is the hardware's name alone, without the driver's version, and `clock_hz` its highest clock.
    """

    name: str
    description: str
    target: Target
    multiprocessors: int
    l2_bytes: int
    shared_bytes: int
    max_grid: Extent
    max_block: Extent
    max_cluster: int
    model: str = ""
    clock_hz: int = 0


@dataclass(frozen=True, slots=True)
class Geometry:
    """The shape of one launch. `grid` and `cluster` count blocks, and `shared` is the dynamic part."""

    grid: Extent
    block: Extent
    shared: int
    cluster: Extent | None
    cooperative: bool = False
    overlap: bool = False


@dataclass(frozen=True, slots=True)
class MapLayout:
    """A tensor map that keeps every rule. Axes run from the outermost in, and `strides` are in bytes."""

    address: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: DType
    box: tuple[int, ...]
    swizzle: int
    l2_promotion: int
    fill_nan: bool


class Entry(Protocol):
    """One kernel's code on a device."""

    @property
    def resources(self) -> Resources: ...

    @property
    def max_threads(self) -> int:
        """The largest block that the driver allows the kernel."""

    def resident_blocks(self, geometry: Geometry) -> int:
        """How many blocks the device runs at once, whatever the grid."""

    def prepare(self, geometry: Geometry) -> Start:
        """Do all the work of a launch that depends on neither its arguments nor its stream."""


class Recording(Protocol):
    """Work that was captured from a stream."""

    def replay(self, stream: int) -> None:
        """Queue the work."""

    def time(self, stream: int) -> float:
        """Run the work, and return the seconds that it took on the device."""


class Backend(Protocol):
    """One device."""

    @property
    def properties(self) -> Properties: ...

    def load(
        self, module: Module, options: Sequence[str]
    ) -> tuple[Mapping[str, Entry], Sequence[Diagnostic]]:
        """The kernels of `module` by name, and the warnings that loading it gave."""

    def allocate(self, size: int, lead: int = 0) -> int:
        """The address of `size` new bytes, which is `lead` past a multiple of `ALIGNMENT`."""

    def free(self, address: int) -> None:
        """Release an allocation, once the work already queued is done with it."""

    def holds(self, address: int) -> bool:
        """Whether `address` is in memory that kernels can reach."""

    def write(self, address: int, source: int, size: int, stream: int) -> None:
        """Copy from the host address `source`, after the work on `stream`, and wait for the copy."""

    def read(self, address: int, destination: int, size: int, stream: int) -> None:
        """Copy to the host address `destination`, after the work on `stream`, and wait for the copy."""

    def encode(self, layout: MapLayout) -> bytes:
        """A tensor map as kernels take it."""

    def synchronize(self, stream: int | None = None) -> None:
        """Wait for the work on `stream`, or on every stream."""

    def order(self, first: int, then: int) -> None:
        """Make later work on the stream `then` wait for what is queued on `first`."""

    def is_capturing(self, stream: int) -> bool: ...

    def capture(self, work: Callable[[int], None]) -> Recording:
        """Call `work` with a stream, and record what it queues there without running it."""


class Provider(Protocol):
    """The module of a back end."""

    def device_names(self) -> Sequence[str]:
        """The devices on this machine. With none, raises a `DeviceError` that says why."""

    def open_device(self, which: str, check: bool) -> Backend:
        """The device whose name has `which`, perhaps empty, after its colon."""


def find_provider(kind: str) -> Provider:
    """The back end for the devices whose names start with `kind`."""
    if kind not in PROVIDERS:
        meant = DEFAULT_TARGETS["ptx"] if kind == "cpu" else target_meant(kind)
        hint = f"; did you mean the simulator, 'sim:{meant}'?" if meant else did_you_mean(kind, PROVIDERS)
        raise DeviceError(
            f"there is no back end for {kind!r} devices; this version of asmgen runs on "
            f"{one_of(PROVIDERS)}, named as in 'cuda:0'{hint}"
        )
    return cast(Provider, importlib.import_module(PROVIDERS[kind]))
