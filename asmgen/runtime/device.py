"""Devices: finding one, and loading modules and arrays on it."""

from __future__ import annotations

import functools
import logging
import threading
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from asmgen.core.dtypes import as_dtype
from asmgen.core.errors import DeviceError, KernelWarning, LaunchError, UsageError
from asmgen.core.location import user_stack_level
from asmgen.core.targets import Target
from asmgen.core.tensor_map import TensorMap
from asmgen.ir import Module
from asmgen.runtime.backend import PROVIDERS, Backend, find_provider
from asmgen.runtime.device_array import DeviceArray
from asmgen.runtime.graph import Graph
from asmgen.runtime.keeping import keep_for_graph, kept
from asmgen.runtime.libraries import device_name, is_array, view_of
from asmgen.runtime.loaded import LoadedKernel, LoadedModule
from asmgen.runtime.streams import Streams
from asmgen.runtime.tensor_maps import MapEncoder
from asmgen.runtime.views import HOST, as_shape, element_type

_opened: dict[tuple[str, bool], Device] = {}
_opening = threading.RLock()
_captured: list[DeviceArray] = []
"""Arrays that were made while a library captured a graph. There is no telling when it last replays."""


class Device:
    """Something that runs kernels, named as in "cuda:0". The same name gives the same object.

    With no name it is the first GPU, or else the simulator. `check=False` turns off the checks that
    the simulator makes while a kernel runs.
    """

    name: str
    target: Target
    description: str
    model: str
    multiprocessors: int
    l2_bytes: int
    backend: Backend
    streams: Streams
    tensor_maps: MapEncoder

    def __new__(cls, name: str | None = None, *, check: bool = True) -> Device:
        if name is None:
            name = _first_device().name
        if not isinstance(name, str):
            raise UsageError(f"a device is named by a string such as 'cuda:0', not by {name!r}")
        if known := _opened.get((name, check)):
            return known
        kind, _, which = name.partition(":")
        with _opening:
            self = super().__new__(cls)
            self.backend = find_provider(kind).open_device(which, check)
            self.tensor_maps = MapEncoder(self.backend)
            found = self.backend.properties
            self.streams = Streams(found.name)
            self.name, self.target, self.description = found.name, found.target, found.description
            self.model = found.model or found.description
            self.multiprocessors, self.l2_bytes = found.multiprocessors, found.l2_bytes
            _opened[name, check] = _opened.setdefault((self.name, check), self)
            return _opened[name, check]

    def __repr__(self) -> str:
        return f"<Device {self.name}: {self.description}>"

    def __str__(self) -> str:
        return self.name

    @property
    def is_simulated(self) -> bool:
        return self.name.startswith("sim:")

    def __reduce__(self) -> tuple[Callable[[str], Device], tuple[str]]:
        name, check = next(key for key, device in _opened.items() if device is self)
        return functools.partial(Device, check=check), (name,)

    def load(self, module: Module, *, options: Sequence[str] = ()) -> LoadedModule:
        """Assemble `module` and put it on the device for good. `options` go to the assembler.

        What the assembler warns of is raised as a `KernelWarning`.
        """
        if not isinstance(module, Module):
            raise UsageError(f"load takes a Module, not {type(module).__name__}; parse or build one first")
        self.require_able(module)
        entries, diagnostics = self.backend.load(module, options)
        if diagnostics:
            warnings.warn(KernelWarning(*diagnostics), stacklevel=user_stack_level())
        return LoadedModule(
            {name: LoadedKernel(self, module.signatures[name], e) for name, e in entries.items()}
        )

    def require_able(self, module: Module) -> None:
        """Raise a `DeviceError` if `module` is for another kind of GPU."""
        written_for = module.target
        if module.dialect.name != self.target.dialect:
            raise DeviceError(f"{self.name} runs {self.target.dialect} code, not {module.dialect.name}")
        if written_for is not None and written_for.name not in self.target.provides:
            raise DeviceError(f"{self.name} is an {self.target}, which can't run code for {written_for}")

    def empty(self, shape: int | Sequence[int], dtype: object) -> DeviceArray:
        """A new array on the device, with no set contents."""
        array = DeviceArray(self, as_shape(shape), element_type(as_dtype(dtype).numpy))
        if kept.get() is None and (stream := self.current_stream()) and self.backend.is_capturing(stream):
            _captured.append(array)
        return keep_for_graph(array)

    def from_numpy(self, array: Any) -> DeviceArray:
        """A contiguous copy of `array` on the device."""
        import numpy as np

        source = np.asarray(array, order="C")
        stream = self.current_stream()
        if self.backend.is_capturing(stream):
            raise UsageError("a graph can't capture a copy from the host; make the array before the capture")
        copy = self.empty(source.shape, element_type(source.dtype))
        self.backend.write(copy.address, source.ctypes.data, copy.nbytes, stream)
        return copy

    def current_stream(self) -> int:
        """The stream for work on no library's arrays: PyTorch's or CuPy's, if either has chosen one."""
        return self.streams.current()

    def capture(self, work: Callable[[], object]) -> Graph:
        """Call `work`, and record its launches without running them, PyTorch's and CuPy's too."""
        return Graph(self, work)

    def synchronize(self) -> None:
        """Wait for all work on the device. A kernel that went wrong is raised as a `KernelFault`."""
        if self.backend.is_capturing(self.current_stream()):
            raise UsageError(
                "the host can't wait for work that is only being captured; do that after a replay"
            )
        self.backend.synchronize()


@dataclass(frozen=True, slots=True)
class Survey:
    """The devices that one back end has on this machine, or the `problem` that leaves it with none."""

    kind: str
    devices: tuple[Device, ...] = ()
    problem: str | None = None


def survey_devices() -> list[Survey]:
    """What each back end finds here."""
    surveys = []
    for kind in PROVIDERS:
        try:
            surveys.append(Survey(kind, tuple(map(Device, find_provider(kind).device_names()))))
        except DeviceError as error:
            surveys.append(Survey(kind, problem=str(error)))
    return surveys


def device_for(
    *arrays: object, device: Device | str | None = None, target: Target | str | None = None
) -> Device:
    """The device to work on `arrays` with: `device`, or else the one they are on, or else the default.

    A `TensorMap` counts as its array. Host arrays, and values that are no arrays, go with any device.
    If the default is the simulator, it is one that runs code for `target`.
    """
    chosen = None if device is None else as_device(device)
    for value in arrays:
        array = value.array if isinstance(value, TensorMap) else value
        if not is_array(array) or (view := view_of(array)).device == HOST:
            continue
        if chosen is None:
            own = getattr(view.owner, "device", None)  # It knows whether the simulator's checks are on.
            chosen = own if isinstance(own, Device) else Device(view.device)
        elif view.device != chosen.name:
            other = "another is on" if device is None else "the device asked for is"
            raise LaunchError(f"an array is on {view.device}, but {other} {chosen.name}")
    if chosen is not None:
        return chosen
    first = _first_device()
    is_unfit = first.is_simulated and target is not None and str(target) not in first.target.provides
    return Device(f"sim:{target}") if is_unfit else first


def as_device(device: object) -> Device:
    """`device`, or the one that it names. A `torch.device` serves as a name."""
    if isinstance(device, Device):
        return device
    return Device(device if isinstance(device, str) else device_name(device))


@functools.cache
def _first_device() -> Device:
    problems = []
    for kind in PROVIDERS:
        try:
            device = Device(find_provider(kind).device_names()[0])
        except DeviceError as error:
            problems.append(str(error))
            continue
        if device.is_simulated:
            notice = "asmgen: there is no GPU, so kernels run on the simulator (%s)"
            logging.getLogger("asmgen").warning(notice, "; ".join(problems))
        return device
    raise DeviceError("; ".join(problems))
