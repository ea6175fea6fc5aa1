"""`matmul`: checks the arrays, and brings them to a layout that the kernel takes."""

from __future__ import annotations

import functools
import itertools
import operator
from dataclasses import replace
from typing import Any

from asmgen import Device, DeviceError, DType, Module, Target, UsageError
from asmgen.kernels import batches
from asmgen.kernels.families import Family, Shape, Variant
from asmgen.kernels.gemm.designs import DESIGNS
from asmgen.kernels.gemm.hopper import Design, Gemm
from asmgen.kernels.gemm.launch import LINE_BYTES, Launch, Request
from asmgen.kernels.results import checked_result
from asmgen.kernels.strided import copy_matrix, padded_like
from asmgen.ptx import bf16, f16
from asmgen.runtime import ArrayView, device_for, empty_like, tma_obstacle, view_of
from asmgen.tile import ACTIVATIONS

_TARGET = "sm_90a"
_LONGEST_SIDE = (1 << 31) - 1024
"""The copy engine's coordinates are signed 32-bit numbers, and a tile may overhang the edge."""

_MOST_BATCH_AXES = 3
"""A tensor map has five axes."""

_GRANULE = 16
_MOST_REMEMBERED = 4096
_remembered: dict[object, tuple[Launch, list[range]]] = {}
"""By a call's request and layouts: its one launch, and how far C must not be from each operand."""


def matmul(
    a: Any,
    b: Any,
    *,
    bias: Any = None,
    activation: str | None = None,
    out: Any = None,
    variant: str | None = None,
    device: Device | str | None = None,
) -> Any:
    """`activation(a @ b + bias)` for bf16 or f16, computed in f32 and rounded once.

    Leading axes are batches, which broadcast, and a vector counts as one row of `a` or one column
    of `b`, as in PyTorch. `bias` has an element for each column of `b`. `activation` is "relu",
    "gelu", "gelu_tanh" or "silu". Each matrix may be row- or column-major. One with other strides,
    or whose lines don't start at multiples of 16 bytes, costs an extra copy.
    """
    name = MATMUL.variant_name(variant)
    left, right = view_of(a), view_of(b)
    shape = _result_shape(left.shape, right.shape, left.dtype, right.dtype)
    vector = None if bias is None else _checked_bias(view_of(bias), right)
    result = None if out is None else checked_result(view_of(out), shape, left.dtype)
    if activation is not None and not (isinstance(activation, str) and activation in ACTIVATIONS):
        raise UsageError(f"activation must be one of {', '.join(ACTIVATIONS)}, not {activation!r}")
    device = device_for(left, right, vector, result, device=device)
    if _TARGET not in device.target.provides:
        raise DeviceError(f"matmul needs a Hopper GPU ({_TARGET}), and {device.name} is {device.target}")
    if result is None:
        out = empty_like(b if left.device != device.name == right.device else a, shape)
        result = view_of(out)
    if 0 not in shape:
        _multiply(Request(device, name, activation), left, right, result, vector)
    return out


@functools.lru_cache(_MOST_REMEMBERED)
def _result_shape(a: Shape, b: Shape, a_type: DType, b_type: DType) -> Shape:
    if not a or not b:
        raise UsageError(f"matmul takes vectors, matrices or batches of them, got the shapes {a} and {b}")
    if a[-1] != b[-2:][0]:
        raise UsageError(f"matmul can't multiply {a} by {b}: a's columns must match b's rows")
    if a_type is not b_type or a_type not in MATMUL.dtypes:
        raise UsageError(f"matmul takes two arrays of bf16 or two of f16, got {a_type} and {b_type}")
    if max(*a, *b) > _LONGEST_SIDE:
        raise UsageError(f"a side of an array can be at most {_LONGEST_SIDE}, unlike in {a} × {b}")
    pairs = [*itertools.zip_longest(a[-3::-1], b[-3::-1], fillvalue=1)][::-1]
    if any(one != other and 1 not in (one, other) for one, other in pairs):
        raise UsageError(f"the batches {a[:-2]} and {b[:-2]} don't broadcast: sizes must be equal, or 1")
    batch = tuple(other if one == 1 else one for one, other in pairs)
    return batch + a[-2:-1] + b[1:][-1:]


def _checked_bias(bias: ArrayView, b: ArrayView) -> ArrayView:
    shape = b.shape[1:][-1:] or (1,)
    if bias.shape != shape or bias.dtype is not b.dtype:
        raise UsageError(f"bias must be {shape} of {b.dtype}, got {bias.shape} of {bias.dtype}")
    return bias


def _multiply(request: Request, a: ArrayView, b: ArrayView, c: ArrayView, bias: ArrayView | None) -> None:
    """Repeat the launch of an earlier call if that serves, and otherwise work one out."""
    operands = (a, b) if bias is None else (a, b, bias)
    key = (request, c.dtype, *[(x.shape, x.strides, x.address % LINE_BYTES) for x in (c, *operands)])
    launch, clashes = _remembered.get(key) or (None, [_clashes(c, each) for each in operands])
    overlaps = any(
        c.address - each.address in clash and c.device == each.device
        for each, clash in zip(operands, clashes, strict=True)
    )
    if launch is None or overlaps:
        a, b, c = _as_matrices(a, b, c)
        ready = _is_ready(a) and _is_ready(b) and _is_ready(c, store=True)
        if overlaps or not ready or c.ndim > 2 + _MOST_BATCH_AXES:
            _multiply_with_copies(request, a, b, c, bias, overlaps)
            return
        launch = Launch(request, (a, b, c), bias is not None)
        if len(_remembered) >= _MOST_REMEMBERED:
            _remembered.clear()
        _remembered[key] = launch, clashes
    launch((a, b, c), bias)


def _multiply_with_copies(
    request: Request, a: ArrayView, b: ArrayView, c: ArrayView, bias: ArrayView | None, overlaps: bool
) -> None:
    device, result = request.device, c
    if not a.shape[-1]:  # A tensor map can't be empty, and a product of zeros one deep is the same.
        a, b = _zeros(a, device), _zeros(b.T, device).T
    if overlaps or not _is_ready(c, store=True):
        result = padded_like(c, device, by_rows=True)
    for part in batches.parts((_readable(a, device), _readable(b, device), result), _MOST_BATCH_AXES):
        Launch(request, part, bias is not None)(part, bias)
    if result is not c:
        copy_matrix(c, replace(result, shape=c.shape), device)


def _as_matrices(a: ArrayView, b: ArrayView, c: ArrayView) -> batches.Views:
    """The same product, of matrices that share as few leading axes as can be."""
    if b.ndim == 1:
        b, c = _with_axis(b, 1), _with_axis(c, c.ndim)
    if a.ndim == 1:
        a, c = _with_axis(a, 0), _with_axis(c, c.ndim - 1)
    a, b, c = batches.merged(*(batches.broadcast(each, c.shape[:-2]) for each in (a, b, c)))
    # Matrices that all meet the same B, as in a linear layer, make better tiles as one tall matrix.
    if c.ndim > 2 and b.strides[-3] == 0:
        tall_a, tall_c = batches.stacked(a), batches.stacked(c)
        if tall_a and tall_c and tall_c.shape[-2] <= _LONGEST_SIDE:
            shape, strides = (sides[:-3] + sides[-2:] for sides in (b.shape, b.strides))
            return tall_a, replace(b, shape=shape, strides=strides), tall_c
    return a, b, c


def _with_axis(view: ArrayView, axis: int) -> ArrayView:
    shape, strides = ((*sides[:axis], 1, *sides[axis:]) for sides in (view.shape, view.strides))
    return replace(view, shape=shape, strides=strides)


def _is_ready(view: ArrayView, store: bool = False) -> bool:
    """Whether the copy engine can take the matrices, by rows or by columns."""
    if any(
        stride < 0 or stride * view.dtype.size % _GRANULE for stride in view.strides[: -2 - _MOST_BATCH_AXES]
    ):
        return False
    (first,) = next(batches.parts([view], _MOST_BATCH_AXES))
    return not tma_obstacle(first, store) or not tma_obstacle(first.T, store)


def _readable(view: ArrayView, device: Device) -> ArrayView:
    """`view`, or a copy of it that the copy engine can read."""
    if _is_ready(view):
        return view
    source = batches.unrepeated(view)
    copy = replace(padded_like(source, device), shape=source.shape)
    copy_matrix(copy, source, device)
    return batches.broadcast(copy, view.shape[:-2])


def _zeros(like: ArrayView, device: Device) -> ArrayView:
    """One column of zeros in place of each matrix of `like`."""
    shape = (like.shape[-2], 1)
    column = replace(padded_like(replace(like, shape=shape, strides=(1, 1)), device), shape=shape)
    copy_matrix(column, None, device)
    return batches.broadcast(column, like.shape[:-2])


def _clashes(c: ArrayView, operand: ArrayView) -> range:
    """The distances from `operand`'s address to `c`'s at which their spans of memory overlap."""
    here, there, distance = c.span, operand.span, c.address - operand.address
    return range(there.start - here.stop + distance + 1, there.stop - here.start + distance)


def _variant(summary: str, design: Design) -> Variant:
    def module(target: Target | str, dtype: DType) -> Module:
        return Gemm(design, dtype).module(target)

    return Variant(summary, (_TARGET,), module)


def _summary(design: Design) -> str:
    rows, columns = design.tile
    if design.split > 1:
        return f"wgmma kernel in which {design.split} blocks divide the K of each {rows}x{columns} tile."
    return f"Persistent wgmma kernel with {rows}x{columns} tiles."


MATMUL = Family(
    name="matmul",
    function=matmul,
    variants={
        "auto": _variant("Chooses the tile, cluster and split of K by the shape.", DESIGNS["128x256"]),
        **{name: _variant(_summary(design), design) for name, design in DESIGNS.items()},
    },
    dtypes=(bf16, f16),
    axes=("M", "N", "K"),
    operands=lambda m, n, k: [(m, k), (k, n)],
    flops=lambda m, n, k: 2 * m * n * k,
    reference=operator.matmul,
    checked=((1, 1, 1), (256, 256, 64), (129, 264, 584), (77, 131, 45)),
    timed=(
        (1024, 1024, 1024),
        (2048, 2048, 2048),
        (4096, 4096, 4096),
        (8192, 8192, 8192),
        (4096, 14336, 4096),
        (128, 8192, 8192),
        (3000, 5000, 1032),
    ),
)
