"""`add`, `copy` and `transpose`."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from asmgen import Device, UsageError, lang
from asmgen.kernels.common import batches
from asmgen.kernels.common.checks import (
    FLOATS,
    checked_view,
    joint_shape,
    require_type,
)
from asmgen.kernels.common.copies import elementwise, turning
from asmgen.kernels.common.copies.moves import move
from asmgen.kernels.common.delivery import deliver
from asmgen.kernels.common.plans import Plan, Way
from asmgen.kernels.families import variant_name
from asmgen.runtime import repeatable

NUMBERS = (*FLOATS, lang.f64, lang.s8, lang.u8, lang.s16, lang.u16, lang.s32, lang.u32, lang.s64, lang.u64)

_SCALAR = Way("One element for each thread.", partial(elementwise.plan, width=1, count=1))
_VECTORISED = Way("One access of up to 16 bytes for each thread.", partial(elementwise.plan, count=1))


def _moving(summary: str, plan: Callable[..., Plan]) -> Way:
    return Way(summary, partial(move, plan=plan))


ADD = {
    "auto": Way("The widest accesses, and several at once where they are narrow.", elementwise.plan),
    "scalar": _SCALAR,
    "vectorised": _VECTORISED,
}
COPY = {
    "auto": Way("Several of the widest accesses at once, or tiles if the two layouts cross.", move),
    "scalar": _moving(*_SCALAR),
    "vectorised": _moving(*_VECTORISED),
}
TRANSPOSE = {
    "auto": Way("Threads turn squares of 16-byte rows, and exchange them in shared memory.", move),
    "naive": _moving("One element for each thread, so each is read from a sector of its own.", _SCALAR.plan),
    "tiled": _moving("A padded tile in shared memory lets both sides be coalesced.", turning.tiled),
}


@repeatable
def add(
    x: Any, y: Any, *, out: Any = None, variant: str | None = None, device: Device | str | None = None
) -> Any:
    """`x + y`, for two arrays of one type whose shapes broadcast."""
    way, views = ADD[variant_name("add", ADD, variant)], (checked_view("x", x), checked_view("y", y))
    require_type("add", views[0], NUMBERS)
    if views[0].dtype is not views[1].dtype:
        raise UsageError(f"add takes two arrays of one type, got {views[0].dtype} and {views[1].dtype}")
    shape = joint_shape(views[0].shape, views[1].shape)
    if shape is None:
        raise UsageError(f"add can't broadcast the shapes {views[0].shape} and {views[1].shape} together")
    operands = [batches.broadcast(view, shape, kept=0) for view in views]
    return deliver(way.plan, operands, shape, out, device, in_place=2)


@repeatable
def copy(x: Any, *, out: Any = None, variant: str | None = None, device: Device | str | None = None) -> Any:
    """The elements of `x`, bit for bit, in `out` or else in a contiguous array."""
    way, view = COPY[variant_name("copy", COPY, variant)], checked_view("x", x)
    return deliver(way.plan, [view], view.shape, out, device, in_place=1)


@repeatable
def transpose(
    x: Any, *, out: Any = None, variant: str | None = None, device: Device | str | None = None
) -> Any:
    """A copy of `x` with its last two axes swapped."""
    way, view = TRANSPOSE[variant_name("transpose", TRANSPOSE, variant)], checked_view("x", x)
    if view.ndim < 2:
        raise UsageError(f"transpose takes an array with at least two axes, got the shape {view.shape}")
    return deliver(way.plan, [view.T], view.T.shape, out, device, in_place=1)
