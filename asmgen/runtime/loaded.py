"""Modules and kernels that are on a device, ready to launch."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from asmgen.core.errors import LaunchError, UsageError
from asmgen.core.graph_breaks import between_graphs, is_traced
from asmgen.core.spelling import did_you_mean, one_of
from asmgen.ir import Resources, Signature
from asmgen.runtime import tracing
from asmgen.runtime.arguments import Arguments
from asmgen.runtime.backend import Entry, Start
from asmgen.runtime.geometry import Dimensions, Plans
from asmgen.runtime.leniency import is_lenient, lenient
from asmgen.runtime.libraries import FOREIGN, Queueing, library_for
from asmgen.runtime.shortcut import Options, Shortcuts
from asmgen.runtime.sizes import with_sizes
from asmgen.runtime.staging import staged
from asmgen.runtime.streams import stream_handle
from asmgen.runtime.views import HOST

if TYPE_CHECKING:
    from asmgen.runtime.device import Device


class LoadedKernel:
    """One kernel on one device."""

    def __init__(self, device: Device, signature: Signature, entry: Entry) -> None:
        self.device = device
        self.signature = signature
        self._entry = entry
        self.plans = Plans(signature, entry, device.backend.properties)
        self.shortcuts = Shortcuts(lambda arguments: self)

    def __repr__(self) -> str:
        return f"<LoadedKernel {self.signature.name} on {self.device.name}>"

    def __getitem__(self, grid: Dimensions) -> Callable[..., None]:
        """`launch` on this grid, spelt as for a decorated kernel."""
        return functools.partial(self.launch, grid=grid)

    # Or Python would iterate by `__getitem__`, without end.
    __iter__ = None

    @property
    def resources(self) -> Resources:
        return self._entry.resources

    def resident_blocks(
        self, block: Dimensions | None = None, shared: int = 0, cluster: Dimensions | None = None
    ) -> int:
        """How many blocks the whole device runs at once: the grid of a persistent kernel."""
        return self._entry.resident_blocks(self.plans.footprint(block, shared, cluster))

    def resident_clusters(
        self, block: Dimensions | None = None, shared: int = 0, cluster: Dimensions | None = None
    ) -> int:
        """How many clusters the whole device runs at once. With no cluster, each block counts as one."""
        unit = self.plans.footprint(block, shared, cluster)
        return self._entry.resident_blocks(unit) // math.prod(unit.grid)

    def launch(
        self,
        *arguments: object,
        grid: Dimensions,
        block: Dimensions | None = None,
        shared: int = 0,
        cluster: Dimensions | None = None,
        cooperative: bool = False,
        overlap: bool = False,
        stream: object = None,
        check: bool = True,
    ) -> None:
        """Queue the kernel on `stream`, or else on the caller's current one.

        `grid` counts blocks, with or without clusters. `block`, `cluster` and `shared`, the bytes of
        dynamic shared memory, default to what the kernel declares. With `overlap` it may start before
        the previous kernel ends, and must wait for that one itself. Host arrays are copied in and back.
        `check=False` turns off the checks that the simulator makes while the kernel runs.
        """
        options = (grid, block, shared, cluster, cooperative, overlap), stream
        launch = self._launch if check else lenient()(self._launch)
        between_graphs(launch, options, arguments) if is_traced() else launch(options, arguments)

    def _launch(self, options: Options, arguments: Sequence[object]) -> None:
        if len(arguments) < len(self.signature.parameters):
            arguments = with_sizes(self.signature, arguments)
        self.shortcuts.launch(options, *arguments)

    def launch_checked(self, options: Options, arguments: Sequence[object]) -> Arguments:
        """Launch by no shortcut. Returns what the checks made of `arguments`."""
        request, stream = options
        checked = Arguments(self.signature, arguments, self.device)
        start = self.plans.find(request)
        if trace := tracing.current.get():
            start = lenient()(start) if is_lenient.get() else start  # It is started later.
            trace.launches.append(tracing.Launch(self.device, start, stream, checked))
        else:
            self._run(start, checked, None if stream is None else stream_handle(stream))
        return checked

    def _run(self, start: Start, arguments: Arguments, stream: int | None) -> None:
        """Start the kernel, in order with the work of each library that owns one of its arrays."""
        backend = self.device.backend
        owners = dict.fromkeys([library_for(a.view.owner) for a in arguments.arrays if a.view.device != HOST])
        others = []
        if stream is None:
            streams = [self.device.streams.reader(owner)() for owner in owners if isinstance(owner, Queueing)]
            stream, *others = streams or [self.device.current_stream()]
        if FOREIGN in owners:
            others.append(0)  # DLPack has made these arrays ready on the default stream.
        if not others and not arguments.on_host:
            start(arguments.pack(), stream)
        elif not backend.is_capturing(stream):
            others = [other for other in others if other != stream]
            for other in others:
                backend.order(other, stream)
            self._start_with_copies(start, arguments, stream)
            if FOREIGN in owners:
                # Their library can't be told of this work, and might read or free them under it.
                backend.synchronize(stream)
            for other in others:
                backend.order(stream, other)
        elif arguments.on_host:
            raise LaunchError(
                f"{self.signature.name}: {arguments.on_host[0].parameter.name} is on the host, and a graph "
                "can't capture its copy in and back; put it on the device first"
            )
        else:
            start(arguments.pack(), stream)

    def _start_with_copies(self, start: Start, arguments: Arguments, stream: int) -> None:
        if not arguments.on_host:
            start(arguments.pack(), stream)
            return
        with staged(self.device.backend, stream, [array.view for array in arguments.on_host]) as copies:
            start(arguments.pack(copies.addresses), stream)
            copies.copy_back(
                a.view for a in arguments.on_host if not (a.view.readonly or a.parameter.readonly)
            )


class _NoSuchKernel(UsageError, KeyError):
    __str__ = UsageError.__str__


class LoadedModule(Mapping[str, LoadedKernel]):
    """The kernels of a module, by name."""

    def __init__(self, kernels: Mapping[str, LoadedKernel]) -> None:
        self._kernels = kernels

    def __getitem__(self, name: str) -> LoadedKernel:
        if name not in self._kernels:
            hint = did_you_mean(str(name), self) or f"; it has {one_of(self) or 'none'}"
            raise _NoSuchKernel(f"the module has no kernel called {name!r}{hint}")
        return self._kernels[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._kernels)

    def __len__(self) -> int:
        return len(self._kernels)
