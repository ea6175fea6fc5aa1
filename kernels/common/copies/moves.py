"""Copies and clears as plain bits, so that all types of one size share their kernels."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from asmgen import Device, lang
from asmgen.kernels.common.copies import elementwise, turning
from asmgen.kernels.common.plans import Plan, run
from asmgen.runtime import ArrayView

_UNSIGNED = {dtype.size: dtype for dtype in (lang.u8, lang.u16, lang.u32, lang.u64)}


def move(
    device: Device, to: ArrayView, source: ArrayView, plan: Callable[..., Plan] = turning.fastest
) -> Plan:
    """The plan that copies `source` to `to`."""
    return plan(device, _as_bits(to), _as_bits(source))


def copy_to(to: ArrayView, source: ArrayView, device: Device) -> None:
    """Start that copy, unless there is nothing to move."""
    if to is not source and to.size:
        run(move(device, to, source), device)


def clear(view: ArrayView, device: Device) -> None:
    """Start filling `view` with zeros."""
    if view.size:
        run(elementwise.plan_fill(_as_bits(view), 0), device)


def _as_bits(view: ArrayView) -> ArrayView:
    return replace(view, dtype=_UNSIGNED[view.dtype.size])
