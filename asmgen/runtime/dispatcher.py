"""A kernel that is built for, and loaded on, whichever device its arguments are on."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from types import MethodType

from asmgen.core.errors import UsageError
from asmgen.core.targets import Target
from asmgen.core.tensor_map import TensorMap
from asmgen.ir import Module
from asmgen.runtime.device import Device, as_device, device_for
from asmgen.runtime.geometry import Dimensions
from asmgen.runtime.libraries import is_array, view_of
from asmgen.runtime.loaded import LoadedKernel
from asmgen.runtime.shortcut import Shortcuts
from asmgen.runtime.views import HOST


class Dispatcher:
    """The kernel called `name` in the module that `build` makes for a target.

    It is built and loaded once for each device, on first use. `options` go to the assembler.
    With no GPU and no device named, it is simulated for `target`. A launcher that is called with
    keywords hands them to `relaunch`, with the arguments and `grid=`.
    """

    def __init__(
        self,
        build: Callable[[Target], Module],
        name: str,
        options: Sequence[str] = (),
        target: str | None = None,
        relaunch: Callable[..., None] | None = None,
    ) -> None:
        self._build = build
        self._name = name
        self._options = options
        self._loaded: dict[Device, LoadedKernel] = {}
        self._loading = threading.RLock()
        self._shortcuts = Shortcuts(lambda arguments: self.loaded(device_of(arguments, target)), relaunch)

    def loaded(self, device: Device | str) -> LoadedKernel:
        """The kernel on `device`."""
        device = as_device(device)
        if device not in self._loaded:
            with self._loading:
                if device not in self._loaded:
                    kernels = device.load(self._build(device.target), options=self._options)
                    self._loaded[device] = kernels[self._name]
        return self._loaded[device]

    def launcher(
        self,
        grid: Dimensions,
        block: Dimensions | None = None,
        shared: int = 0,
        cluster: Dimensions | None = None,
        cooperative: bool = False,
        overlap: bool = False,
        stream: object = None,
        device: Device | str | None = None,
    ) -> Callable[..., None]:
        """A function that takes the kernel's arguments and does as `LoadedKernel.launch` does.

        Without `device`, the kernel runs where its arrays are, or else on the default one.
        """
        shortcuts = self._shortcuts if device is None else self.loaded(device).shortcuts
        # This binds a first argument as `functools.partial` would, in half the time.
        return MethodType(shortcuts.launch, ((grid, block, shared, cluster, cooperative, overlap), stream))


def device_of(arguments: Sequence[object], target: str | None) -> Device:
    """Where the first device array is. Mistakes are left to the launch, which can name the parameter."""
    for value in arguments:
        array = value.array if isinstance(value, TensorMap) else value
        try:
            if is_array(array) and (view := view_of(array)).device != HOST:
                return device_for(view)
        except UsageError:
            continue
    return device_for(target=target)
