"""Launches a kernel: picks the variant that suits the arguments, and passes their sizes and strides."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Sequence
from types import MethodType
from typing import Any, NamedTuple

from asmgen.core.errors import LaunchError, UsageError
from asmgen.core.numbers import rounded_up
from asmgen.core.spelling import counted
from asmgen.core.targets import MOST_THREADS
from asmgen.lang.context import SMALL
from asmgen.lang.parameters import ArrayType, Layout, Variant
from asmgen.lang.tensors import Constant, Ptr, Tensor
from asmgen.lang.variants import Variants
from asmgen.runtime.backend import Start
from asmgen.runtime.device import Device, as_device
from asmgen.runtime.dispatcher import device_of
from asmgen.runtime.geometry import Request
from asmgen.runtime.libraries import is_array, library_for, view_of
from asmgen.runtime.loaded import LoadedKernel
from asmgen.runtime.shortcut import Chain, Derived, Options
from asmgen.runtime.views import HOST, ArrayView, can_point_at, window

_MOST_CONSTANT_BYTES = 3584
"""For all the constants of a launch. Parameters share 4 KiB, and this leaves room for the others."""


class _Array(NamedTuple):
    """An argument that is an array."""

    position: int
    kind: type
    layout: Layout
    view: ArrayView

    @property
    def numbers(self) -> list[int]:
        """The sizes and strides that go with it."""
        return [getattr(self.view, what)[axis] for what, axis in self.layout.passed()]


class Choice(NamedTuple):
    variant: Variant
    arrays: Sequence[_Array]


class Launcher:
    """Loads and launches the variants of one kernel, as a `Dispatcher` does the one module of others."""

    def __init__(self, kernel: Variants, relaunch: Callable[..., None]) -> None:
        self.relaunch = relaunch
        self._kernel = kernel
        self._parameters = kernel.definition.parameters
        self._loaded: dict[tuple[Variant, Device], LoadedKernel] = {}
        self._loading = threading.RLock()
        self._anywhere = _Route(self, None)
        self._routes: dict[Device, _Route] = {}

    def launcher(
        self,
        grid: Any,
        block: Any = None,
        shared: int = 0,
        cluster: Any = None,
        cooperative: bool = False,
        overlap: bool = False,
        stream: object = None,
        device: Device | str | None = None,
    ) -> Callable[..., None]:
        route = self._anywhere
        if device is not None:
            device = as_device(device)
            route = self._routes.get(device) or self._routes.setdefault(device, _Route(self, device))
        return MethodType(route.launch, ((grid, block, shared, cluster, cooperative, overlap), stream))

    def loaded(self, variant: Variant, device: Device | str) -> LoadedKernel:
        key = variant, (device := as_device(device))
        with self._loading:
            if key not in self._loaded:
                options = self._kernel.options if device.target.dialect == "ptx" else ()
                module = self._kernel.built(variant, device.target).module
                self._loaded[key] = device.load(module, options=options)[self._kernel.name]
            return self._loaded[key]

    def choose(self, arguments: Sequence[object]) -> Choice:
        """The variant for `arguments`, on a grid of ordinary size."""
        name, parameters = self._kernel.name, self._parameters
        if len(arguments) != len(parameters):
            takes = counted(len(parameters), "argument")
            raise LaunchError(f"{name}({', '.join(parameters)}) takes {takes}, got {len(arguments)}")
        layouts, arrays, room = [], [], _MOST_CONSTANT_BYTES
        for position, (kind, value) in enumerate(zip(parameters.values(), arguments, strict=True)):
            try:
                layout, view = _examine(kind, value, room) if isinstance(kind, ArrayType) else (None, None)
            except UsageError as error:
                raise self._error(position, str(error)) from None
            layouts.append(layout)
            if layout and view:
                arrays.append(_Array(position, kind.kind, layout, view))
                room -= rounded_up(view.size * layout.dtype.size, 16) if layout.travels else 0
        is_wide = self._kernel.is_wide or not all(_is_small(array.view) for array in arrays)
        return Choice(Variant(tuple(layouts), is_wide), arrays)

    def launch(self, route: _Route, options: Options, arguments: Sequence[Any]) -> None:
        """Launch with all checks, and teach `route` a shortcut."""
        (variant, arrays), (request, stream) = self.choose(arguments), options
        device = route.device or device_of(arguments, None)
        block = self._kernel.setting("block", device.target)
        variant = variant._replace(is_wide=variant.is_wide or not _is_small_grid(request, block))
        loaded, passed = self.loaded(variant, device), list(arguments)
        for array in (each for each in arrays if each.kind is not Ptr):
            is_by_value = loaded.signature.parameters[array.position].kind == "bytes"
            passed[array.position] = _elements(array.view) if is_by_value else array.view
            passed += array.numbers
        is_cooperative = self._kernel.built(variant, device.target).is_cooperative
        plans = _Plans(loaded, block, variant.is_wide, is_cooperative)
        loaded.shortcuts.launch((plans.completed(request), stream), *passed)
        # A kernel that is wide for the sake of its arguments takes far longer than its launch.
        if variant.is_wide == self._kernel.is_wide and all(_is_plain(each, arguments) for each in arrays):
            route.learn(loaded, arguments, _derived(arrays, plans, variant.is_wide))

    def _error(self, position: int, message: str) -> LaunchError:
        name, kind = list(self._parameters.items())[position]
        return LaunchError(f"{self._kernel.name}: argument {position + 1} ({name}: {kind}): {message}")


class _Route(Chain):
    """The launches on one `device`, or with None, on whichever has the arrays."""

    def __init__(self, launcher: Launcher, device: Device | None) -> None:
        super().__init__(launcher.relaunch)
        self.device = device
        self._launcher = launcher

    def _launch_checked(self, options: Options, *arguments: object) -> None:
        self._launcher.launch(self, options, arguments)


class _Plans(dict[Request, Start]):
    """The plans of `kernel`, for the grids that it was built for."""

    def __init__(self, kernel: LoadedKernel, block: Any, is_wide: bool, is_cooperative: bool) -> None:
        self._kernel = kernel
        self._block = block
        self._is_wide = is_wide
        self._is_cooperative = is_cooperative

    def completed(self, request: Request) -> Request:
        grid, block, shared, cluster, cooperative, overlap = request
        return grid, block, shared, cluster, cooperative or self._is_cooperative, overlap

    def __missing__(self, request: Request) -> Start:
        if not (self._is_wide or _is_small_grid(request, self._block)):
            raise KeyError(request)
        if len(self) > len(self._kernel.plans):
            self.clear()
        return self.setdefault(request, self._kernel.plans[self.completed(request)])


def _is_plain(array: _Array, arguments: Sequence[object]) -> bool:
    """Whether a shortcut can tell all about `array` from its library's attributes."""
    view = array.view
    is_direct = view.device != HOST and view is not arguments[array.position] and array.kind is not Constant
    return is_direct and library_for(view.owner).is_plain(type(view.owner))


def _derived(arrays: Sequence[_Array], plans: _Plans, is_wide: bool) -> Derived:
    """A shortcut takes contiguous arrays of any sizes, and strided ones of just these."""
    fields: list[str] = []
    guards, constants = {}, {}
    for array in arrays:
        n, library = array.position, library_for(array.view.owner)
        if array.layout.unit_strides is not None:
            guards[n] = f"({library.layout}) == layout{n}".format(a=f"a{n}")
            constants[f"layout{n}"] = library.locate(array.view.owner)[0]
            fields += map(str, array.numbers)
            continue
        sides = [f"s{n}[{axis}]" for axis in range(array.view.ndim)]
        guards[n] = f"{library.guard.format(a=f'a{n}')} and len(s{n} := a{n}.shape) == {len(sides)}"
        if not is_wide:
            guards[n] += f" and 0 < {' * '.join(sides) or 1} <= {SMALL}"
        if array.kind is Tensor:
            fields += sides
    return Derived(plans, fields, guards, constants)


def _examine(kind: ArrayType, value: object, room: int) -> tuple[Layout | None, ArrayView | None]:
    """The layout and the view of an argument. The launch has `room` bytes left for constants."""
    if value is None and kind.is_optional:
        return None, None
    if not is_array(value):
        if kind.kind is Ptr and kind.dtype:
            return Layout(kind.dtype, 0), None  # It may be an address, which the launch will check.
        cure = f"; to allow that, write {kind} | None" if value is None else ""
        raise UsageError(f"expected an array, got {type(value).__name__}{cure}")
    view = view_of(value)
    dtype = kind.dtype or view.dtype
    if not can_point_at(dtype, view.dtype):
        raise UsageError(f"expected an array of {dtype}, got one of {view.dtype}")
    if kind.ndim not in (None, view.ndim):
        raise UsageError(f"expected an array with {kind.ndim} axes, got one of shape {view.shape}")
    if kind.kind is Ptr:
        return Layout(dtype, 0), view
    if kind.kind is Constant:
        if not (view.is_contiguous and view.size):
            raise UsageError("a Constant must be contiguous, and not empty")
        travels = view.device == HOST and view.size * dtype.size <= room
        return Layout(dtype, view.ndim, shape=view.shape, travels=travels), view
    return Layout(dtype, view.ndim, None if view.is_contiguous else tuple(s == 1 for s in view.strides)), view


def _elements(view: ArrayView) -> bytes:
    return window(view.address, view).tobytes()


def _is_small(view: ArrayView) -> bool:
    """Whether all indices, offsets and strides of `view` are far within an s32."""
    span = view.span
    reach = (span.stop - span.start) // view.dtype.size
    return max(view.size, reach, *view.shape, *map(abs, view.strides)) <= SMALL


def _is_small_grid(request: Request, fixed_block: Any) -> bool:
    grid, block = (_sides(each) for each in (request[0], request[1] or fixed_block or (MOST_THREADS,) * 3))
    try:
        threads = (blocks * side for blocks, side in zip(grid, [*block, 1, 1], strict=False))
        return bool(max(math.prod(grid), *threads) <= SMALL)
    except TypeError:
        return True  # The launch will say what is wrong with it.


def _sides(size: Any) -> list[Any]:
    return list(size) if isinstance(size, tuple | list) else [size]
