"""`attention` and `attention_backward`: they check the arrays, and hand them to an engine."""

from __future__ import annotations

import math
from typing import Any

from asmgen import Device, UsageError
from asmgen.kernels.attention.amd_launch import CDNA, CDNA_BACKWARD, RDNA
from asmgen.kernels.attention.engines import Pass, Request
from asmgen.kernels.attention.hopper_backward_launch import HOPPER_BACKWARD
from asmgen.kernels.attention.hopper_launch import HOPPER, HOPPER_LARGE
from asmgen.kernels.attention.portable_launch import PORTABLE, PORTABLE_BACKWARD
from asmgen.kernels.common.checks import (
    LONGEST_SIDE,
    checked_array,
    checked_flag,
    checked_number,
    checked_result,
    checked_results,
    checked_view,
)
from asmgen.kernels.common.copies.elementwise import plan_fill
from asmgen.kernels.common.copies.moves import clear
from asmgen.kernels.common.copies.padding import holding
from asmgen.kernels.common.plans import resident, run, scratch
from asmgen.lang import f32
from asmgen.runtime import ArrayView, device_for, empty_like, repeatable, view_of

FORWARD = Pass("attention", (HOPPER, HOPPER_LARGE, CDNA, RDNA, PORTABLE))
BACKWARD = Pass("attention_backward", (HOPPER_BACKWARD, CDNA_BACKWARD, PORTABLE_BACKWARD))


_LARGEST_SCALE = 2.0**126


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
    name, return_lse = FORWARD.variant_name(variant), checked_flag("return_lse", return_lse)
    queries, keys, values = operands = [*map(checked_view, "qkv", (q, k, v))]
    head_size = _check_operands(FORWARD, *operands)
    shape = (*queries.shape[:3], values.shape[3])
    if out is not None:
        checked_result(out, shape, queries.dtype)
    scale = _checked_scale(scale, queries)
    device = device_for(*operands, out, device=device)
    request = Request(device, name, checked_flag("causal", causal), scale)
    engine = FORWARD.engine(request, queries.dtype, head_size)

    like = resident(operands, device)
    out = empty_like(like, shape) if out is None else out
    lse = empty_like(like, shape[:3], f32) if return_lse else None
    result = view_of(out)
    if result.size and keys.shape[2]:
        engine.run(request, operands, [result], None if lse is None else view_of(lse))
    elif result.size:
        clear(result, device)
        if lse is not None:
            run(plan_fill(view_of(lse), -math.inf), device)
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
    inputs = [*map(checked_view, "qkv", (q, k, v))]
    head_size = _check_operands(BACKWARD, *inputs)
    rows, dtype = inputs[0].shape[:3], inputs[0].dtype
    as_output = (*rows, inputs[2].shape[3]), dtype
    operands = checked_array("grad", grad, *as_output), *inputs, checked_array("output", output, *as_output)
    logarithms = checked_array("lse", lse, rows, f32)
    shapes = [each.shape for each in inputs]
    given = [] if out is None else checked_results(out, shapes, dtype, "(dq, dk, dv)")
    scale = _checked_scale(scale, inputs[0])
    device = device_for(*operands, logarithms, *given, device=device)
    request = Request(device, name, checked_flag("causal", causal), scale)
    engine = BACKWARD.engine(request, dtype, head_size)

    like = resident(operands, device)
    dq, dk, dv = [empty_like(like, shape) for shape in shapes] if out is None else out
    results = view_of(dq), view_of(dk), view_of(dv)
    if all(each.size for each in results):
        if not logarithms.is_contiguous:
            logarithms = holding(scratch(device, like, rows, f32), logarithms, device)
        engine.run(request, operands, results, logarithms)
    else:
        for result in results:
            clear(result, device)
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


def _checked_scale(scale: float | None, q: ArrayView) -> float:
    if scale is None:
        return float(q.shape[3] ** -0.5)
    if not abs(checked_number("scale", scale)) <= _LARGEST_SCALE:
        raise UsageError(f"scale must be a number of at most 2**126 in size, not {scale!r}")
    return float(scale)
