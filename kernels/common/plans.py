"""What the host does for a kernel in `lang`. A plan is a generator of launches, which `run` makes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from functools import partial
from typing import Any, NamedTuple

from asmgen import Device, DType, Module, Target, lang
from asmgen.kernels.families import Shape, Variant
from asmgen.runtime import ArrayView, empty_like, view_of

TARGETS = ("sm_75", "gfx90a", "gfx942", "gfx950", "gfx1100")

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


def as_variants(summaries: Mapping[str, str], module: Callable[..., Module]) -> dict[str, Variant]:
    """The catalogue's entries for variants that run anywhere. `module` takes the name of one first."""
    return {
        name: Variant(summary=summary, targets=TARGETS, module=partial(module, name))
        for name, summary in summaries.items()
    }


_planned: ContextVar[list[Launch] | None] = ContextVar("planned", default=None)


def launches_of(
    function: Callable[..., Any], shapes: Sequence[Shape], variant: str, target: Target | str, dtype: DType
) -> list[Launch]:
    """What a public function would launch for operands of these shapes. Nothing is built or run."""
    import numpy as np

    operands = [np.empty(shape, dtype.numpy) for shape in shapes]
    token = _planned.set(launches := list[Launch]())
    try:
        function(*operands, variant=variant, device=Device(f"sim:{target}"))
    finally:
        _planned.reset(token)
    return launches


def run(plan: Plan, device: Device) -> None:
    if (launches := _planned.get()) is not None:
        launches += plan
        return
    for kernel, arguments, blocks, constants, overlap in plan:
        kernel.launch(*arguments, grid=blocks, device=device, overlap=overlap, **constants)


def resident(operands: Sequence[ArrayView | None], device: Device) -> ArrayView:
    """The operand whose kind of array a new result is: the first on `device`, or else the first."""
    given = [each for each in operands if each]
    return next((each for each in given if each.device == device.name), given[0])


def scratch(device: Device, like: ArrayView, shape: Shape, dtype: DType) -> ArrayView:
    """A new array on `device`, from the library of `like` if that is there too."""
    # The array's own library knows when memory that was used on its streams can be used again.
    return view_of(
        empty_like(like, shape, dtype) if like.device == device.name else device.empty(shape, dtype)
    )


def resident_threads(device: Device) -> int:
    """About how many threads the device runs at once."""
    return device.multiprocessors * _THREADS_PER_MULTIPROCESSOR


def ceil_div(top: Any, bottom: Any) -> Any:
    return (top + bottom - 1) // bottom


def power_of_two(least: int) -> int:
    """The first from `least` on."""
    return 1 << max(least - 1, 0).bit_length()
