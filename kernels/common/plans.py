"""What the host does for a portable kernel. A plan is a generator of launches, which `run` makes."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from typing import Any, NamedTuple

from asmgen import Device, DType, Module, Target, UsageError, lang
from asmgen.kernels.common import batches
from asmgen.runtime import ArrayView, empty_like, view_of

FLOATS = (lang.f32, lang.bf16, lang.f16)
TARGETS = ("sm_75", "gfx90a", "gfx942", "gfx950", "gfx1100")
PACK_BYTES = 16
"""The widest access of either vendor."""

_THREADS_PER_MULTIPROCESSOR = 2048


class Launch(NamedTuple):
    kernel: lang.Kernel
    arguments: Sequence[Any]
    blocks: int
    constants: Mapping[str, Any] = {}
    overlap: bool = True

    def module(self, target: Target | str) -> Module:
        return self.kernel.for_arguments(*self.arguments, **self.constants).module(target)


Plan = Iterator[Launch]


class Way(NamedTuple):
    """A variant. Its `plan` takes the device, the result and then the operands."""

    summary: str
    plan: Callable[..., Plan]


_planned: ContextVar[list[Launch] | None] = ContextVar("planned", default=None)


@contextmanager
def planning() -> Iterator[list[Launch]]:
    """Meanwhile, this thread's launches are listed and not made."""
    token = _planned.set(launches := list[Launch]())
    try:
        yield launches
    finally:
        _planned.reset(token)


def run(plan: Plan, device: Device) -> None:
    if (launches := _planned.get()) is not None:
        launches += plan
        return
    for kernel, arguments, blocks, constants, overlap in plan:
        kernel.launch(*arguments, grid=blocks, device=device, overlap=overlap, **constants)


def scratch(device: Device, like: ArrayView, shape: tuple[int, ...], dtype: DType) -> ArrayView:
    """A new array on `device`, from the library of `like` if that is there too."""
    return view_of(
        empty_like(like, shape, dtype) if like.device == device.name else device.empty(shape, dtype)
    )


def require_type(function: str, view: ArrayView, dtypes: Sequence[DType], name: str = "arrays") -> None:
    if view.dtype not in dtypes:
        raise UsageError(f"{function} takes {name} of {', '.join(map(str, dtypes))}, not of {view.dtype}")


def permuted(view: ArrayView, axes: Sequence[int]) -> ArrayView:
    """`view` with these of its axes, in this order."""
    shape, strides = (tuple(sides[axis] for axis in axes) for sides in (view.shape, view.strides))
    return replace(view, shape=shape, strides=strides)


def extended(view: ArrayView, size: int = 1, stride: int = 1) -> ArrayView:
    """`view` with one more axis at its end."""
    return replace(view, shape=(*view.shape, size), strides=(*view.strides, stride))


def simplified(*views: ArrayView, kept: int = 0) -> batches.Views:
    """The views with their axes but the last `kept` in the order of the first's memory, and then merged.

    At least one such axis remains.
    """
    first, cut = views[0], views[0].ndim - kept
    order = [*sorted(range(cut), key=lambda axis: -abs(first.strides[axis])), *range(cut, first.ndim)]
    merged = batches.merged(*(permuted(view, order) for view in views), kept=kept)
    if merged[0].ndim > kept:
        return merged
    return [batches.broadcast(view, (1,), kept) for view in merged]


def pack_width(*views: ArrayView) -> int:
    """How many elements along the last axis one access can move, at any multiple of that many.

    A view that repeats one element along that axis sets no limit.
    """
    width = PACK_BYTES // views[0].dtype.size
    for view in views:
        *outer, last = view.strides
        if last not in (0, 1):
            return 1
        if last:
            width = math.gcd(width, view.address // view.dtype.size, *outer)
    return width


def resident_threads(device: Device) -> int:
    """About how many threads the device runs at once."""
    return device.multiprocessors * _THREADS_PER_MULTIPROCESSOR


def ceil_div(top: Any, bottom: Any) -> Any:
    return (top + bottom - 1) // bottom


def power_of_two(least: int) -> int:
    """The first from `least` on."""
    return 1 << max(least - 1, 0).bit_length()
