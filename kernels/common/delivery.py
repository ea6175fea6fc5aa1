"""Gets a plan's result into the caller's array, even one that shares memory with an operand."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from asmgen import Device
from asmgen.kernels.common.checks import checked_result
from asmgen.kernels.common.copies.moves import copy_to
from asmgen.kernels.common.plans import Plan, resident, run, scratch
from asmgen.kernels.common.views import overlaps
from asmgen.kernels.families import Shape
from asmgen.runtime import ArrayView, device_for, empty_like


def deliver(
    plan: Callable[..., Plan],
    operands: Sequence[ArrayView | None],
    shape: Shape,
    out: Any,
    device: Device | str | None,
    *,
    in_place: int = 0,
) -> Any:
    """Run `plan` for a result of this `shape`, and of the first operand's type. Gives `out`, or a new array.

    The plan can write over any of the first `in_place` operands, element for element.
    """
    assert operands[0] is not None
    chosen, dtype = device_for(*operands, out, device=device), operands[0].dtype
    out = empty_like(resident(operands, chosen), shape, dtype) if out is None else out
    result = checked_result(out, shape, dtype)
    if not result.size:
        return out
    if any(
        each and overlaps(result, each) and not (place < in_place and _coincide(result, each))
        for place, each in enumerate(operands)
    ):
        between = scratch(chosen, result, shape, dtype)
        run(plan(chosen, between, *operands), chosen)
        copy_to(result, between, chosen)
    else:
        run(plan(chosen, result, *operands), chosen)
    return out


def _coincide(one: ArrayView, other: ArrayView) -> bool:
    strides = zip(one.shape, one.strides, other.strides, strict=True)
    return one.address == other.address and all(
        size == 1 or first == second for size, first, second in strides
    )
