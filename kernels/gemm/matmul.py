"""`matmul`: checks the arrays, and brings them to a layout that an engine takes."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from asmgen import Device, DType, UsageError
from asmgen.kernels.common import batches
from asmgen.kernels.common.checks import (
    LONGEST_SIDE,
    checked_array,
    checked_result,
    checked_view,
    joint_shape,
    require_factors,
)
from asmgen.kernels.common.copies.moves import copy_to
from asmgen.kernels.common.copies.padding import holding, padded_lines, padded_rows, zero_factors
from asmgen.kernels.common.engines import dtypes_of, serving
from asmgen.kernels.common.plans import resident
from asmgen.kernels.common.views import overlaps, with_axis
from asmgen.kernels.families import Shape
from asmgen.kernels.gemm.amd_launch import CDNA, RDNA
from asmgen.kernels.gemm.blackwell.launch import BLACKWELL
from asmgen.kernels.gemm.engines import Engine, Request, Role, result_type
from asmgen.kernels.gemm.ladder.launch import LADDER
from asmgen.kernels.gemm.launch import HOPPER
from asmgen.kernels.gemm.portable.engines import FUSED_ADDS, MMA_SYNC
from asmgen.runtime import ArrayView, device_for, empty_like, repeatable, view_of
from asmgen.tile import ACTIVATIONS

ENGINES: tuple[Engine, ...] = (HOPPER, *BLACKWELL, CDNA, RDNA, MMA_SYNC, FUSED_ADDS, LADDER)
"""A call is served by the first that has its variant, its target and its type."""

DTYPES = dtypes_of(ENGINES)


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
    left, right = checked_view("a", a), checked_view("b", b)
    shape, dtype = _result_shape(left.shape, right.shape), _result_type(left.dtype, right.dtype)
    vector = None if bias is None else checked_array("bias", bias, right.shape[1:][-1:] or (1,), dtype)
    result = None if out is None else checked_result(out, shape, dtype)
    _check_activation(activation, dtype)
    device = device_for(left, right, vector, result, device=device)
    engine = serving(engines, device, left.dtype, f"matmul has {wanted}")
    if not engine.fuses and (bias is not None or activation is not None):
        raise UsageError(f"the variant {wanted} takes no bias or activation")
    if result is None:
        out = empty_like(resident((left, right, vector), device), shape, dtype)
        result = view_of(out)
    if 0 not in shape:
        _multiply(engine, Request(device, name, activation), left, right, result, vector)
    return out


@functools.lru_cache(256)
def engines_with(wanted: str) -> tuple[str, Sequence[Engine]]:
    """The variant that `wanted` names, by its name or its catalogue id, and the engines that have it."""
    family, _, name = wanted.rpartition("/")
    engines = [each for each in ENGINES if name in each.variants and family in ("", each.family_of(name))]
    if not engines:
        ids = (f"{each.family_of(name)}/{name}" for each in ENGINES for name in each.variants)
        known = ", ".join(dict.fromkeys(each.removeprefix("matmul/") for each in ids))
        raise UsageError(f"matmul has no variant {wanted!r}; it has {known}")
    return name, engines


def _result_shape(a: Shape, b: Shape) -> Shape:
    if not a or not b:
        raise UsageError(f"matmul takes vectors, matrices or batches of them, got the shapes {a} and {b}")
    require_factors("matmul", a, b)
    batch = joint_shape(a[:-2], b[:-2])
    if batch is None:
        raise UsageError(f"the batches {a[:-2]} and {b[:-2]} don't broadcast: sizes must be equal, or 1")
    return batch + a[-2:-1] + b[1:][-1:]


def _result_type(a: DType, b: DType) -> DType:
    if a is not b or a not in DTYPES:
        raise UsageError(f"matmul takes two arrays of one of {', '.join(map(str, DTYPES))}; got {a} and {b}")
    return result_type(a)


def _check_activation(activation: object, dtype: DType) -> None:
    if activation is not None and not (isinstance(activation, str) and activation in ACTIVATIONS):
        raise UsageError(f"activation must be one of {', '.join(ACTIVATIONS)}, not {activation!r}")
    if activation not in (None, "relu") and dtype.is_integer:
        raise UsageError(f"the only activation of integers is relu, not {activation}")


def _multiply(
    engine: Engine, request: Request, a: ArrayView, b: ArrayView, c: ArrayView, bias: ArrayView | None
) -> None:
    device = request.device
    in_place = overlaps(c, a, b, bias)
    a, b, c = _as_matrices(a, b, c)
    if not a.shape[-1]:
        a, b = zero_factors(a, b, device)
    a = _readable(engine, a, "a", device)
    if engine.bypass and not in_place and engine.bypass(request, (a, b, c), bias):
        return
    b = _readable(engine, b, "b", device)
    room = padded_lines if engine.writes_columns else padded_rows
    result = c if not in_place and _is_taken(engine, c, "c") else room(c, device)
    for part in batches.parts((a, b, result), engine.batch_axes):
        engine.launch(request, part, bias)
    copy_to(c, result, device)


def _as_matrices(a: ArrayView, b: ArrayView, c: ArrayView) -> batches.Views:
    """The same product, of matrices that share as few leading axes as can be."""
    if b.ndim == 1:
        b, c = with_axis(b, 1), with_axis(c, c.ndim)
    if a.ndim == 1:
        a, c = with_axis(a, 0), with_axis(c, c.ndim - 1)
    a, b, c = batches.merged(*(batches.broadcast(each, c.shape[:-2]) for each in (a, b, c)))
    # Matrices that all meet the same B, as in a linear layer, make better tiles as one tall matrix.
    if c.ndim > 2 and b.strides[-3] == 0:
        tall_a, tall_c = batches.stacked(a), batches.stacked(c)
        if tall_a and tall_c and tall_c.shape[-2] <= LONGEST_SIDE:
            shape, strides = (sides[:-3] + sides[-2:] for sides in (b.shape, b.strides))
            return tall_a, replace(b, shape=shape, strides=strides), tall_c
    return a, b, c


def _is_taken(engine: Engine, view: ArrayView, role: Role) -> bool:
    return all(engine.takes(part, role) for (part,) in batches.parts([view], engine.batch_axes))


def _readable(engine: Engine, view: ArrayView, role: Role, device: Device) -> ArrayView:
    """`view`, or a copy of it that `engine` can read."""
    if _is_taken(engine, view, role):
        return view
    source = batches.unrepeated(view)
    copy = holding(padded_lines(source, device), source, device)
    return batches.broadcast(copy, view.shape[:-2])
