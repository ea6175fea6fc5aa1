"""`matmul`: checks the arrays, and brings them to a layout that an engine takes."""

from __future__ import annotations

import itertools
from dataclasses import replace
from typing import Any

from asmgen import Device, DeviceError, DType, UsageError
from asmgen.kernels.common import batches
from asmgen.kernels.common.checks import LONGEST_SIDE, checked_result, overlap
from asmgen.kernels.families import Shape
from asmgen.kernels.gemm.engines import Engine, Request, Role, first_fit
from asmgen.kernels.gemm.family import DTYPES, engines_with, result_type
from asmgen.kernels.strided import copy_matrix, padded_like, zero_columns
from asmgen.runtime import ArrayView, device_for, empty_like, repeatable, view_of
from asmgen.tile import ACTIVATIONS


@repeatable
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
    """`activation(a @ b + bias)`. bf16 and f16 are summed in f32 and rounded once, and s8 gives s32.

    f32 is multiplied in true f32, never in TF32.

    Leading axes are batches, which broadcast, and a vector counts as one row of `a` or one column
    of `b`, as in PyTorch. `bias` has an element for each column of `b`. `activation` is "relu",
    "gelu", "gelu_tanh" or "silu". Each matrix may be row- or column-major. One with other strides,
    or whose lines don't start at multiples of 16 bytes, may cost an extra copy.
    """
    wanted = "auto" if variant is None else str(variant)
    name, engines = engines_with(wanted)
    left, right = view_of(a), view_of(b)
    shape, dtype = _result_shape(left.shape, right.shape), _result_type(left.dtype, right.dtype)
    vector = None if bias is None else _checked_bias(view_of(bias), right, dtype)
    result = None if out is None else checked_result(view_of(out), shape, dtype)
    _check_activation(activation, dtype)
    device = device_for(left, right, vector, result, device=device)
    engine = first_fit(engines, device.target, left.dtype)
    if engine is None:
        targets = [name for each in engines for name, dtypes in each.dtypes.items() if left.dtype in dtypes]
        where = f"only for {', '.join(dict.fromkeys(targets))}" if targets else "for no GPU"
        raise DeviceError(f"matmul has {wanted} in {left.dtype} {where}, and {device} is {device.target}")
    if not engine.fuses and (bias is not None or activation is not None):
        raise UsageError(f"the variant {wanted} takes no bias or activation")
    if result is None:
        out = empty_like(b if left.device != device.name == right.device else a, shape, dtype)
        result = view_of(out)
    if 0 not in shape:
        _multiply(engine, Request(device, name, activation), left, right, result, vector)
    return out


def _result_shape(a: Shape, b: Shape) -> Shape:
    if not a or not b:
        raise UsageError(f"matmul takes vectors, matrices or batches of them, got the shapes {a} and {b}")
    if a[-1] != b[-2:][0]:
        raise UsageError(f"matmul can't multiply {a} by {b}: a's columns must match b's rows")
    if max(*a, *b) > LONGEST_SIDE:
        raise UsageError(f"a side of an array can be at most {LONGEST_SIDE}, unlike in {a} × {b}")
    pairs = [*itertools.zip_longest(a[-3::-1], b[-3::-1], fillvalue=1)][::-1]
    if any(one != other and 1 not in (one, other) for one, other in pairs):
        raise UsageError(f"the batches {a[:-2]} and {b[:-2]} don't broadcast: sizes must be equal, or 1")
    batch = tuple(other if one == 1 else one for one, other in pairs)
    return batch + a[-2:-1] + b[1:][-1:]


def _result_type(a: DType, b: DType) -> DType:
    if a is not b or a not in DTYPES:
        raise UsageError(f"matmul takes two arrays of one of {', '.join(map(str, DTYPES))}; got {a} and {b}")
    return result_type(a)


def _checked_bias(bias: ArrayView, b: ArrayView, dtype: DType) -> ArrayView:
    shape = b.shape[1:][-1:] or (1,)
    if bias.shape != shape or bias.dtype is not dtype:
        raise UsageError(f"bias must be {shape} of {dtype}, got {bias.shape} of {bias.dtype}")
    return bias


def _check_activation(activation: object, dtype: DType) -> None:
    if activation is not None and not (isinstance(activation, str) and activation in ACTIVATIONS):
        raise UsageError(f"activation must be one of {', '.join(ACTIVATIONS)}, not {activation!r}")
    if activation not in (None, "relu") and dtype.is_integer:
        raise UsageError(f"the only activation of integers is relu, not {activation}")


def _multiply(
    engine: Engine, request: Request, a: ArrayView, b: ArrayView, c: ArrayView, bias: ArrayView | None
) -> None:
    device = request.device
    in_place = any(overlap(c, each) for each in (a, b, bias) if each is not None)
    a, b, c = _as_matrices(a, b, c)
    if not a.shape[-1]:  # A tensor map can't be empty, and a product of zeros one deep is the same.
        a, b = zero_columns(a, device), zero_columns(b.T, device).T
    a = _readable(engine, a, "a", device)
    if engine.bypass and not in_place and engine.bypass(request, (a, b, c), bias):
        return
    b = _readable(engine, b, "b", device)
    result = c if not in_place and _is_taken(engine, c, "c") else _room(engine, c, "c", device)
    for part in batches.parts((a, b, result), engine.batch_axes):
        engine.launch(request, part, bias)
    if result is not c:
        copy_matrix(c, result, device)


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
        if tall_a and tall_c and tall_c.shape[-2] <= LONGEST_SIDE:
            shape, strides = (sides[:-3] + sides[-2:] for sides in (b.shape, b.strides))
            return tall_a, replace(b, shape=shape, strides=strides), tall_c
    return a, b, c


def _with_axis(view: ArrayView, axis: int) -> ArrayView:
    shape, strides = ((*sides[:axis], 1, *sides[axis:]) for sides in (view.shape, view.strides))
    return replace(view, shape=shape, strides=strides)


def _is_taken(engine: Engine, view: ArrayView, role: Role) -> bool:
    return all(engine.takes(part, role) for (part,) in batches.parts([view], engine.batch_axes))


def _room(engine: Engine, like: ArrayView, role: Role, device: Device) -> ArrayView:
    """New matrices of this shape, in an order that `engine` takes."""
    room = padded_like(like, device)
    if not _is_taken(engine, room, role):
        by_rows = room.strides[-1] == 1
        room = padded_like(like.T, device, by_rows=True).T if by_rows else padded_like(like, device, True)
    return replace(room, shape=like.shape)


def _readable(engine: Engine, view: ArrayView, role: Role, device: Device) -> ArrayView:
    """`view`, or a copy of it that `engine` can read."""
    if _is_taken(engine, view, role):
        return view
    source = batches.unrepeated(view)
    copy = _room(engine, source, role, device)
    copy_matrix(copy, source, device)
    return batches.broadcast(copy, view.shape[:-2])
