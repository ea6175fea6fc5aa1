"""`sgemm`, whose variants are the steps to a fast product in f32."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from asmgen import Device, UsageError
from asmgen.kernels.common.checks import (
    checked_broadcast,
    checked_number,
    checked_view,
    require_type,
)
from asmgen.kernels.common.delivery import deliver
from asmgen.kernels.common.plans import Plan
from asmgen.kernels.families import variant_name
from asmgen.kernels.gemm.portable.designs import FMA
from asmgen.kernels.gemm.portable.launch import Problem, fastest, whole
from asmgen.kernels.gemm.portable.steps import STEPS
from asmgen.lang import f32
from asmgen.runtime import ArrayView, repeatable

SUMMARIES = {
    "auto": "Loads ahead into two buffers, with tiles and a division of K that suit the shape.",
    "naive": "A thread for each element, with a warp down a column.",
    "coalesced": "A thread for each element, with a warp along a row.",
    "tiled": "Loads 32x32 tiles into shared memory.",
    "blocks-1d": "Each thread sums a column of 8 elements.",
    "blocks-2d": "Each thread sums 8x8 elements.",
    "vectorised": "Accesses of 16 bytes, with A transposed in shared memory.",
    "conflict-free": "The same, laid out so that no bank is asked twice.",
}


@repeatable
def sgemm(
    a: Any,
    b: Any,
    c: Any = None,
    alpha: float = 1.0,
    beta: float | None = None,
    *,
    out: Any = None,
    variant: str | None = None,
    device: Device | str | None = None,
) -> Any:
    """`alpha * a @ b + beta * c`, for matrices of f32 with any strides, in true f32.

    `c` may broadcast, and is changed only if it is also `out`. As in BLAS, it is not read if `beta` is 0, nor
    are `a` and `b` if `alpha` is. `beta` is 1 by default; if it is given without a `c`, it scales `out`.
    """
    if beta is None:
        beta = 1.0
    elif c is None and checked_number("beta", beta) and (c := out) is None:
        raise UsageError(f"beta={beta} has nothing to scale; give c, or out to update it in place")
    name = variant_name("sgemm", SUMMARIES, variant)
    left, right, addend = (
        checked_view("a", a),
        checked_view("b", b),
        None if c is None else checked_view("c", c),
    )
    for view in filter(None, (left, right, addend)):
        require_type("sgemm", view, [f32])
    if not (left.ndim == right.ndim == 2 and left.shape[1] == right.shape[0]):
        raise UsageError(f"sgemm multiplies (M, K) by (K, N), not {left.shape} by {right.shape}")
    alpha, beta = checked_number("alpha", alpha), checked_number("beta", beta)
    shape = left.shape[0], right.shape[1]
    addend = addend and checked_broadcast("c", addend, shape)
    if alpha == 0:
        left, right = replace(left, shape=(shape[0], 0)), replace(right, shape=(0, shape[1]))

    def plan(device: Device, result: ArrayView, *_: object) -> Plan:
        problem = Problem(left, right, result, addend if beta else None, alpha, beta)
        return fastest(problem, FMA, device) if name == "auto" else iter([whole(problem, STEPS[name])])

    if addend is None or beta == 0:
        return deliver(plan, (left, right), shape, out, device)
    return deliver(plan, (addend, left, right), shape, out, device, in_place=1)
