"""`sgemm`, and how the catalogue lists it."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import partial
from numbers import Real
from typing import Any

from asmgen import Device, UsageError
from asmgen.kernels.common import batches
from asmgen.kernels.common.delivery import deliver
from asmgen.kernels.common.plans import Plan, require_type
from asmgen.kernels.families import Family, Variant, normal, step, variant_name
from asmgen.kernels.gemm.portable.designs import FMA
from asmgen.kernels.gemm.portable.launch import Problem, fastest, module, whole
from asmgen.kernels.gemm.portable.steps import STEPS
from asmgen.lang import f32
from asmgen.runtime import ArrayView, repeatable, view_of

_TARGETS = ("sm_75", "gfx90a", "gfx942", "gfx950", "gfx1100")
_SUMMARIES = {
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
    beta: float = 1.0,
    *,
    out: Any = None,
    variant: str | None = None,
    device: Device | str | None = None,
) -> Any:
    """`alpha * a @ b + beta * c`, for matrices of f32 with any strides, in true f32.

    `c` may broadcast, and is changed only if it is also `out`. As in BLAS, it is not read if `beta` is 0, nor
    are `a` and `b` if `alpha` is.
    """
    name = variant_name("sgemm", _SUMMARIES, variant)
    left, right, addend = view_of(a), view_of(b), None if c is None else view_of(c)
    for view in filter(None, (left, right, addend)):
        require_type("sgemm", view, [f32])
    if not (left.ndim == right.ndim == 2 and left.shape[1] == right.shape[0]):
        raise UsageError(f"sgemm multiplies (M, K) by (K, N), not {left.shape} by {right.shape}")
    if not (isinstance(alpha, Real) and isinstance(beta, Real)):
        raise UsageError(f"alpha and beta must be real numbers, got {alpha!r} and {beta!r}")
    shape = left.shape[0], right.shape[1]
    addend = addend and _broadcast(addend, shape)
    if alpha == 0:
        left, right = replace(left, shape=(shape[0], 0)), replace(right, shape=(0, shape[1]))

    def plan(device: Device, result: ArrayView, *_: object) -> Plan:
        problem = Problem(left, right, result, addend if beta else None, float(alpha), float(beta))
        return fastest(problem, FMA, device) if name == "auto" else iter([whole(problem, STEPS[name])])

    if addend is None or beta == 0:
        return deliver(plan, (left, right), shape, out, device)
    return deliver(plan, (addend, left, right), shape, out, device, in_place=1)


def _broadcast(c: ArrayView, shape: tuple[int, int]) -> ArrayView:
    if c.ndim > 2 or any(own not in (1, side) for own, side in zip(c.shape[::-1], shape[::-1], strict=False)):
        raise UsageError(f"c must be {shape}, or broadcast to that, unlike {c.shape}")
    return batches.broadcast(c, shape, kept=0)


SCALES: dict[str, Any] = {"alpha": 1.5, "beta": -0.5}
"""Those of the catalogue's problems."""

_DESIGNS = {"auto": FMA["128x128"].design, **STEPS}

SGEMM = Family(
    name="sgemm",
    function=partial(sgemm, **SCALES),
    variants={
        name: Variant(_SUMMARIES[name], _TARGETS, partial(module, each)) for name, each in _DESIGNS.items()
    },
    dtypes=(f32,),
    axes=("M", "N", "K"),
    operands=normal(lambda m, n, k: [(m, k), (k, n), (m, n)]),
    reference=lambda a, b, c: SCALES["alpha"] * (a @ b) + SCALES["beta"] * c,
    flops=lambda m, n, k: 2 * m * n * k,
    results=lambda dtype, m, n, k: [((m, n), dtype)],
    # The roundings of the sum add up as a random walk.
    allowed=lambda dtype, m, n, k: 2 * step(dtype) * math.sqrt(k + 2),
    checked=((1, 1, 1), (132, 136, 40), (77, 131, 45)),
    timed=((4096, 4096, 4096),),
)
