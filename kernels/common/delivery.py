"""Gets a plan's result into the caller's array, even one that shares memory with an operand."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from asmgen import Device, lang
from asmgen.kernels.common import turning
from asmgen.kernels.common.checks import checked_result, overlap
from asmgen.kernels.common.plans import Plan, run, scratch
from asmgen.runtime import ArrayView, device_for, empty_like, view_of

_UNSIGNED = {dtype.size: dtype for dtype in (lang.u8, lang.u16, lang.u32, lang.u64)}


def deliver(
    plan: Callable[..., Plan],
    operands: Sequence[ArrayView | None],
    shape: tuple[int, ...],
    out: Any,
    device: Device | str | None,
    *,
    in_place: int = 0,
) -> Any:
    """Run `plan` for a result of this `shape`, and of the first operand's type. Gives `out`, or a new array.

    The plan can write over any of the first `in_place` operands, element for element.
    """
    first = operands[0]
    assert first is not None
    chosen = device_for(*operands, out, device=device)
    out = empty_like(first, shape) if out is None else out
    result = checked_result(view_of(out), shape, first.dtype)
    if not result.size:
        return out
    if any(
        each and overlap(result, each) and not (place < in_place and _coincide(result, each))
        for place, each in enumerate(operands)
    ):
        between = scratch(chosen, result, shape, result.dtype)
        run(plan(chosen, between, *operands), chosen)
        run(move(chosen, result, between), chosen)
    else:
        run(plan(chosen, result, *operands), chosen)
    return out


def move(
    device: Device, to: ArrayView, source: ArrayView, plan: Callable[..., Plan] = turning.fastest
) -> Plan:
    """Copy as plain bits, so that all types of one size share their kernels."""
    return plan(device, *(replace(view, dtype=_UNSIGNED[view.dtype.size]) for view in (to, source)))


def _coincide(one: ArrayView, other: ArrayView) -> bool:
    strides = zip(one.shape, one.strides, other.strides, strict=True)
    return one.address == other.address and all(
        size == 1 or first == second for size, first, second in strides
    )
