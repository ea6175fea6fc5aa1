"""`attention` and `attention_backward`: they check the arrays, and hand them to an engine."""

from __future__ import annotations

import math
from collections.abc import Sequence
from numbers import Real
from typing import Any

from asmgen import Device, UsageError, lang
from asmgen.kernels.attention.amd_launch import CDNA, CDNA_BACKWARD, RDNA
from asmgen.kernels.attention.engines import Pass, Request
from asmgen.kernels.attention.hopper_backward_launch import HOPPER_BACKWARD
from asmgen.kernels.attention.hopper_launch import HOPPER
from asmgen.kernels.attention.portable_launch import PORTABLE, PORTABLE_BACKWARD
from asmgen.kernels.common.checks import LONGEST_SIDE, checked_result, checked_results
from asmgen.kernels.strided import copy_matrix
from asmgen.lang import Tensor, f32
from asmgen.runtime import ArrayView, device_for, empty_like, repeatable, view_of

FORWARD = Pass("attention", (HOPPER, CDNA, RDNA, PORTABLE))
BACKWARD = Pass("attention_backward", (HOPPER_BACKWARD, CDNA_BACKWARD, PORTABLE_BACKWARD))


_LARGEST_SCALE = 2.0**126
_FILL_BLOCK = 256


@repeatable
def attention(
    q: Any,
    k: Any,
    v: Any,
    *,
    causal: bool = False,
    scale: float | None = None,
    return_lse: bool = False,
    out: Any = None,
    variant: str | None = None,
    device: Device | str | None = None,
) -> Any:
    """softmax(`scale` · q kᵀ) v, of bf16, f16 or f32 arrays of (batch, heads, length, head size).

    `k` and `v` may have fewer heads than `q`; each then serves a run of q's.
    `scale` defaults to 1 / √(head size). If `causal`, query i sees the keys up to i.
    With `return_lse`, the result is a pair: the output, and each query's log-sum-exp of its scaled
    scores, in f32. An array whose rows are not contiguous, or don't start at multiples of 16 bytes,
    costs an extra copy.
    """
    name = FORWARD.variant_name(variant)
    queries, keys, values = operands = view_of(q), view_of(k), view_of(v)
    head_size = _check_operands(FORWARD, *operands)
    shape = (*queries.shape[:3], values.shape[3])
    if out is not None:
        checked_result(view_of(out), shape, queries.dtype)
    scale = _checked_scale(scale, queries)
    device = device_for(*operands, out, device=device)
    request = Request(device, name, bool(causal), scale)
    engine = FORWARD.engine(request, queries.dtype, head_size)

    resident = _resident(operands, device)
    out = empty_like(resident, shape) if out is None else out
    lse = empty_like(resident, shape[:3], f32) if return_lse else None
    result = view_of(out)
    if result.size and keys.shape[2]:
        engine.run(request, operands, [result], None if lse is None else view_of(lse))
    elif result.size:
        copy_matrix(result, None, device)
        if lse is not None:
            _fill.launch(lse, -math.inf, grid=-(-math.prod(shape[:3]) // _FILL_BLOCK), device=device)
    return (out, lse) if return_lse else out


@repeatable
def attention_backward(
    grad: Any,
    q: Any,
    k: Any,
    v: Any,
    output: Any,
    lse: Any,
    *,
    causal: bool = False,
    scale: float | None = None,
    out: tuple[Any, Any, Any] | None = None,
    variant: str | None = None,
    device: Device | str | None = None,
) -> tuple[Any, Any, Any]:
    """The gradients (dq, dk, dv) of a loss whose gradient at `attention`'s output is `grad`.

    `output` and `lse` are what `attention` gave with `return_lse`, for the same `causal` and `scale`.
    A head of `k` or `v` gets the sum over the heads of `q` that it serves. `out` is three arrays,
    shaped like `q`, `k` and `v`.
    """
    name = BACKWARD.variant_name(variant)
    inputs = view_of(q), view_of(k), view_of(v)
    head_size = _check_operands(BACKWARD, *inputs)
    operands, logarithms = (view_of(grad), *inputs, view_of(output)), view_of(lse)
    _check_saved(*operands, logarithms)
    shapes = [each.shape for each in inputs]
    given = [] if out is None else checked_results(out, shapes, inputs[0].dtype, "(dq, dk, dv)")
    scale = _checked_scale(scale, inputs[0])
    device = device_for(*operands, logarithms, *given, device=device)
    request = Request(device, name, bool(causal), scale)
    engine = BACKWARD.engine(request, inputs[0].dtype, head_size)

    resident = _resident(operands, device)
    dq, dk, dv = [empty_like(resident, shape) for shape in shapes] if out is None else out
    results = view_of(dq), view_of(dk), view_of(dv)
    if all(each.size for each in results):
        engine.run(request, operands, results, _contiguous(logarithms, resident, device))
    else:
        for result in results:
            if result.size:
                copy_matrix(result, None, device)
    return dq, dk, dv


def _check_operands(wanted: Pass, q: ArrayView, k: ArrayView, v: ArrayView) -> int:
    """The larger of the two head sizes, of arrays that suit each other."""
    shapes = f"{q.shape}, {k.shape} and {v.shape}"
    if not q.ndim == k.ndim == v.ndim == 4:
        raise UsageError(f"{wanted.name} takes arrays of (batch, heads, length, head size), got {shapes}")
    if not q.dtype is k.dtype is v.dtype or q.dtype not in wanted.dtypes:
        types = " or ".join(f"all {each}" for each in wanted.dtypes)
        raise UsageError(f"q, k and v must be {types}, got {q.dtype}, {k.dtype} and {v.dtype}")
    if k.shape[:3] != v.shape[:3]:
        raise UsageError(f"k and v must have the same batch, heads and length, got {k.shape} and {v.shape}")
    if q.shape[::3] != k.shape[::3]:
        raise UsageError(f"q and k must have the same batch and head size, got {q.shape} and {k.shape}")
    if q.shape[1] % k.shape[1] if k.shape[1] else q.shape[1]:
        raise UsageError(f"q's {q.shape[1]} heads must be a multiple of k's {k.shape[1]}")
    largest = max(engine.largest_head for engine in wanted.engines)
    if not all(1 <= each.shape[3] <= largest for each in (q, v)):
        raise UsageError(f"a head has from 1 to {largest} elements, unlike in {shapes}")
    if max(math.prod(q.shape[:3]), k.shape[2]) > LONGEST_SIDE:
        raise UsageError(f"there can be {LONGEST_SIDE} queries in all, and keys in a head; got {shapes}")
    return max(q.shape[3], v.shape[3])


def _check_saved(
    grad: ArrayView, q: ArrayView, k: ArrayView, v: ArrayView, output: ArrayView, lse: ArrayView
) -> None:
    like_output = (*q.shape[:3], v.shape[3]), q.dtype
    expected = ("grad", grad, *like_output), ("output", output, *like_output), ("lse", lse, q.shape[:3], f32)
    for name, array, shape, dtype in expected:
        if array.shape != shape or array.dtype is not dtype:
            raise UsageError(f"{name} must be {shape} of {dtype}, got {array.shape} of {array.dtype}")


def _checked_scale(scale: float | None, q: ArrayView) -> float:
    if scale is None:
        return float(q.shape[3] ** -0.5)
    if not isinstance(scale, Real) or not abs(scale) <= _LARGEST_SCALE:
        raise UsageError(f"scale must be a number of at most 2**126 in size, not {scale!r}")
    return float(scale)


def _resident(operands: Sequence[ArrayView], device: Device) -> ArrayView:
    """The operand whose kind of array the results are."""
    return next((each for each in operands if each.device == device.name), operands[0])


def _contiguous(lse: ArrayView, like: ArrayView, device: Device) -> ArrayView:
    dense = (lse.shape[1] * lse.shape[2], lse.shape[2], 1)
    if all(size == 1 or has == needs for size, has, needs in zip(lse.shape, lse.strides, dense, strict=True)):
        return lse
    copy = view_of(empty_like(like, lse.shape, f32))
    copy_matrix(copy, lse, device)
    return copy


@lang.kernel(block=_FILL_BLOCK)
def _fill(lse: Tensor, value: f32) -> None:
    batches, heads, length = lse.shape
    index = lang.global_id.x
    if index < batches * heads * length:
        lse[index // (heads * length), index // length % heads, index % length] = value
