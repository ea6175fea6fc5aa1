"""`matmul`: checks the arrays, brings them to a layout that the kernel takes, and chooses a design."""

from __future__ import annotations

import functools
import operator
from dataclasses import replace
from typing import Any

from asmgen import Device, DeviceError, DType, Module, Target, UsageError
from asmgen.kernels.families import Family, Variant
from asmgen.kernels.gemm.hopper import NAME, Design, Gemm
from asmgen.kernels.strided import copy_matrix, padded_like
from asmgen.ptx import bf16, f16
from asmgen.runtime import ArrayView, LoadedKernel, device_for, empty_like, tma_obstacle, view_of
from asmgen.tile import TileSchedule

_TARGET = "sm_90a"
_LONGEST_SIDE = (1 << 31) - 1024
"""The copy engine's coordinates are signed 32-bit numbers, and a tile may overhang the edge."""

DESIGNS = {
    "128x256": Design((128, 256), consumers=2, stages=4, cluster=(2, 1)),
    "128x128": Design((128, 128), consumers=2, stages=6),
    "64x128": Design((64, 128), consumers=1, stages=8),
    "64x64": Design((64, 64), consumers=1, stages=8),
}


def matmul(
    a: Any, b: Any, *, out: Any = None, variant: str | None = None, device: Device | str | None = None
) -> Any:
    """The product of an M × K and a K × N matrix of bf16 or f16, summed in f32 and rounded once.

    Each matrix may be row- or column-major. One with other strides, or whose lines don't start at
    multiples of 16 bytes, costs an extra copy.
    """
    name = MATMUL.variant_name(variant)
    left, right = view_of(a), view_of(b)
    _check_operands(left, right)
    if out is not None:
        _check_result(view_of(out), left, right)
    device = device_for(left, right, out, device=device)
    if _TARGET not in device.target.provides:
        raise DeviceError(f"matmul needs a Hopper GPU ({_TARGET}), and {device.name} is {device.target}")
    if out is None:
        resident = b if left.device != device.name == right.device else a
        out = empty_like(resident, (left.shape[0], right.shape[1]))

    result = view_of(out)
    if result.size and left.shape[1]:
        _multiply(left, right, result, name, device)
    elif result.size:
        copy_matrix(result, None, device)
    return out


def _check_operands(a: ArrayView, b: ArrayView) -> None:
    if a.ndim != 2 or b.ndim != 2:
        raise UsageError(f"matmul takes two matrices, got the shapes {a.shape} and {b.shape}")
    if a.shape[1] != b.shape[0]:
        raise UsageError(f"matmul can't multiply {a.shape} by {b.shape}: a's columns must match b's rows")
    if a.dtype is not b.dtype or a.dtype not in MATMUL.dtypes:
        raise UsageError(f"matmul takes two matrices of bf16 or two of f16, got {a.dtype} and {b.dtype}")
    if max(*a.shape, *b.shape) > _LONGEST_SIDE:
        raise UsageError(
            f"a side of a matrix can be at most {_LONGEST_SIDE}, unlike in {a.shape} × {b.shape}"
        )


def _check_result(c: ArrayView, a: ArrayView, b: ArrayView) -> None:
    shape = (a.shape[0], b.shape[1])
    if c.shape != shape or c.dtype is not a.dtype:
        raise UsageError(f"out must be {shape} of {a.dtype}, got {c.shape} of {c.dtype}")
    if c.readonly:
        raise UsageError("out is read-only")
    if c.size and any(stride == 0 and side > 1 for side, stride in zip(c.shape, c.strides, strict=True)):
        raise UsageError("out is a broadcast view, whose elements share memory")


def _multiply(a: ArrayView, b: ArrayView, c: ArrayView, variant: str, device: Device) -> None:
    if tma_obstacle(c, store=True) and not tma_obstacle(c.T, store=True):
        a, b, c = b.T, a.T, c.T
    if tma_obstacle(c, store=True) or _overlap(c, a) or _overlap(c, b):
        scratch = padded_like(c, device, by_rows=True)
        _launch(_aligned(a, device), _aligned(b, device), scratch, variant, device)
        copy_matrix(c, replace(scratch, shape=c.shape), device)
    else:
        _launch(_aligned(a, device), _aligned(b, device), c, variant, device)


def _launch(a: ArrayView, b: ArrayView, c: ArrayView, variant: str, device: Device) -> None:
    (m, k), n = a.shape, b.shape[1]
    design = DESIGNS.get(variant) or _choose_design((m, n), device)
    gemm = Gemm(design, a.dtype, tma_obstacle(a) is not None, tma_obstacle(b) is not None)
    kernel, resident = _load(gemm, device)
    maps = [tile.tensor_map(matrix) for tile, matrix in zip(gemm.tiles(), (a, b, c), strict=True)]
    grid = TileSchedule.blocks((m, n), design.tile, design.cluster, resident)
    kernel.launch(*maps, m, n, k, grid=grid, overlap=True)


def _aligned(matrix: ArrayView, device: Device) -> ArrayView:
    """`matrix`, or a copy of it, that the copy engine can read by rows or by columns."""
    if not tma_obstacle(matrix) or not tma_obstacle(matrix.T):
        return matrix
    copy = replace(padded_like(matrix, device), shape=matrix.shape)
    copy_matrix(copy, matrix, device)
    return copy


def _overlap(first: ArrayView, second: ArrayView) -> bool:
    one, other = first.span, second.span
    return first.device == second.device and one.start < other.stop and other.start < one.stop


def _choose_design(shape: tuple[int, ...], device: Device) -> Design:
    """The design whose busiest multiprocessor finishes first."""

    def cost(design: Design) -> int:
        (rows, columns), (down, across) = design.tile, design.cluster
        tiles = -(-shape[0] // (rows * down)) * down * -(-shape[1] // (columns * across)) * across
        waves = -(-tiles // device.multiprocessors)
        # A step takes as long as its products or its loads do, whichever is longer, and a little more.
        loaded = rows // across + columns // down
        return waves * (max(rows * columns, 80 * loaded) + 8 * loaded)

    return min(DESIGNS.values(), key=cost)


@functools.cache
def _load(gemm: Gemm, device: Device) -> tuple[LoadedKernel, int]:
    """The kernel on `device`, and how many of its blocks run there at once."""
    kernel = device.load(gemm.module(device.target))[NAME]
    return kernel, kernel.resident_blocks()


def _variant(summary: str, design: Design) -> Variant:
    def module(target: Target | str, dtype: DType) -> Module:
        return Gemm(design, dtype).module(target)

    return Variant(summary, (_TARGET,), module)


MATMUL = Family(
    name="matmul",
    function=matmul,
    variants={
        "auto": _variant("Chooses among the others by the shape.", DESIGNS["128x256"]),
        **{
            name: _variant(f"Persistent wgmma kernel with {name} tiles.", each)
            for name, each in DESIGNS.items()
        },
    },
    dtypes=(bf16, f16),
    axes=("M", "N", "K"),
    operands=lambda m, n, k: [(m, k), (k, n)],
    flops=lambda m, n, k: 2 * m * n * k,
    reference=operator.matmul,
    checked=((1, 1, 1), (256, 256, 64), (129, 264, 584), (77, 131, 45)),
    timed=((4096, 4096, 4096), (8192, 8192, 8192)),
)
