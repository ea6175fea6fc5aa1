"""`qkv_projection`: the queries, keys and values of self-attention, from one pass over the input."""

from __future__ import annotations

import math
import numbers
from collections.abc import Sequence
from typing import Any

from asmgen import Device, UsageError, lang
from asmgen.kernels.common.checks import checked_layer, checked_results
from asmgen.kernels.common.parts import follow_previous, unravel
from asmgen.kernels.common.plans import Launch, Plan, Way, ceil_div, resident, run, scratch
from asmgen.kernels.common.views import overlaps, pack_width
from asmgen.kernels.families import variant_name
from asmgen.kernels.gemm.matmul import matmul
from asmgen.lang import Tensor, f32
from asmgen.runtime import ArrayView, device_for, empty_like, repeatable, view_of

_THREADS = 256


@lang.kernel(block=_THREADS)
def project(q: Tensor, k: Tensor, v: Tensor, x: Tensor, weight: Tensor, bias: Tensor | None) -> None:
    follow_previous()
    if lang.global_id.x < x.shape[0] * x.shape[1] * len(weight):
        batch, token, feature = unravel(lang.global_id.x, [*x.shape[:2], len(weight)])
        total = f32(0)
        for one, other in zip(x[batch, token], weight[feature], strict=True):
            total = lang.fma(one, other, total)
        _deal(q, k, v, batch, token, feature, [total if bias is None else total + bias[feature]])


@lang.kernel(block=_THREADS)
def deal_heads(q: Tensor, k: Tensor, v: Tensor, product: Tensor, *, width: int) -> None:
    """Each thread moves `width` features of the contiguous `product`."""
    follow_previous()
    first = lang.global_id.x * width
    if first < product.size:
        batch, token, feature = unravel(first, product.shape)
        _deal(q, k, v, batch, token, feature, lang.load(product.ptr + first, width))


def _deal(q: Tensor, k: Tensor, v: Tensor, batch: Any, token: Any, feature: Any, values: list[Any]) -> None:
    head, place = divmod(feature, q.shape[3])
    for result in (q, k, v):
        if 0 <= head < result.shape[1]:
            lang.store(result.at(batch, head, token, place), values)
        head -= result.shape[1]


def _plan_product(
    device: Device, results: Sequence[ArrayView], x: ArrayView, weight: ArrayView, bias: ArrayView | None
) -> Plan:
    product = scratch(device, results[0], (*x.shape[:2], weight.shape[0]), x.dtype)
    matmul(x, weight.T, bias=bias, out=product, device=device)
    width = math.gcd(pack_width(*results), results[0].shape[3])
    yield Launch(deal_heads, (*results, product), ceil_div(product.size // width, _THREADS), {"width": width})


def _plan_naive(
    device: Device, results: Sequence[ArrayView], x: ArrayView, weight: ArrayView, bias: ArrayView | None
) -> Plan:
    blocks = ceil_div(sum(each.size for each in results), _THREADS)
    yield Launch(project, (*results, x, weight, bias), blocks)


PROJECTION = {
    "auto": Way("One matmul for all three, whose features are then dealt out to the heads.", _plan_product),
    "naive": Way("One element for each thread.", _plan_naive),
}


@repeatable
def qkv_projection(
    x: Any,
    weight: Any,
    bias: Any = None,
    *,
    heads: int = 1,
    kv_heads: int | None = None,
    out: tuple[Any, Any, Any] | None = None,
    variant: str | None = None,
    device: Device | str | None = None,
) -> tuple[Any, Any, Any]:
    """`x @ weight.T + bias` as (q, k, v), each of (batch, heads, length, head size) as `attention` takes.

    `x` is (batch, length, features). The rows of `weight` are those of q's `heads`, then k's and then v's,
    as in PyTorch's `in_proj_weight`. k and v have `kv_heads` each, or as many as q.
    """
    way = PROJECTION[variant_name("qkv_projection", PROJECTION, variant)]
    operands = checked_layer("qkv_projection", x, weight, bias)
    shapes = _result_shapes(*operands[:2], heads, heads if kv_heads is None else kv_heads)
    given = [] if out is None else checked_results(out, shapes, operands[0].dtype, "(q, k, v)")
    device = device_for(*operands, *given, device=device)
    q, k, v = [empty_like(resident(operands, device), shape) for shape in shapes] if out is None else out
    results = [view_of(each) for each in (q, k, v)]
    if any(overlaps(result, *operands) for result in given):
        raise UsageError("out must not share memory with x, weight or bias")
    if results[0].size:
        run(way.plan(device, results, *operands), device)
    return q, k, v


def _result_shapes(x: ArrayView, weight: ArrayView, heads: int, kv_heads: int) -> list[tuple[int, ...]]:
    if x.ndim != 3 or weight.ndim != 2 or x.shape[2] != weight.shape[1]:
        wanted = "an x of (batch, length, features) and a weight of (rows, features)"
        raise UsageError(f"qkv_projection takes {wanted}, got {x.shape} and {weight.shape}")
    if not all(isinstance(each, numbers.Integral) and each > 0 for each in (heads, kv_heads)):
        raise UsageError(f"heads and kv_heads are positive whole numbers, not {heads!r} and {kv_heads!r}")
    heads, kv_heads = int(heads), int(kv_heads)
    size, rest = divmod(weight.shape[0], heads + 2 * kv_heads)
    if rest:
        raise UsageError(
            f"the weight's {weight.shape[0]} rows don't make {heads} + 2 × {kv_heads} equal heads"
        )
    return [(x.shape[0], count, x.shape[1], size) for count in (heads, kv_heads, kv_heads)]
