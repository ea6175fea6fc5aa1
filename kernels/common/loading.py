"""Builds and loads the kernels that are written in PTX, rather than in `lang`."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from asmgen import Device, Module, Target, ptx
from asmgen.runtime import LoadedKernel


def build(target: Target | str, name: str, emit: Callable[[], object]) -> Module:
    """The module of one kernel, whose parameters and instructions `emit` makes."""
    with ptx.Builder(target, name) as builder:
        emit()
        ptx.ops.ret()
    return builder.module()


@functools.cache
def load(design: Any, device: Device, *settings: object) -> tuple[LoadedKernel, int]:
    """The kernel of `design.module(target, *settings)` on `device`, and how many blocks run there at once."""
    (kernel,) = device.load(design.module(device.target, *settings)).values()
    return kernel, kernel.resident_blocks()
