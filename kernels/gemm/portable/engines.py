"""The products here, as engines of `matmul`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from asmgen.kernels.common.engines import Offer
from asmgen.kernels.common.plans import run
from asmgen.kernels.gemm.engines import Engine, Request
from asmgen.kernels.gemm.portable.designs import FMA, MMA, Rated
from asmgen.kernels.gemm.portable.launch import Problem, fastest, has_aligned_lines, module
from asmgen.lang import bf16, f16, f32
from asmgen.runtime import ArrayView


def _launch(
    designs: Mapping[str, Rated], request: Request, matrices: Sequence[ArrayView], bias: ArrayView | None
) -> None:
    a, b, c = matrices
    addend = bias and replace(bias, shape=c.shape, strides=(0,) * (c.ndim - 1) + bias.strides)
    problem = Problem(a, b, c, addend, activation=request.activation)
    run(fastest(problem, designs, request.device), request.device)


def _offers(name: str, summary: str, designs: Mapping[str, Rated]) -> Mapping[str, Offer]:
    return dict.fromkeys(("auto", name), Offer(summary, partial(module, designs["128x128"].design)))


MMA_SYNC = Engine(
    dtypes={"sm_80": (bf16, f16)},
    variants=_offers("mma-sync", "mma.sync kernel, fed by cp.async and ldmatrix.", MMA),
    launch=partial(_launch, MMA),
    takes=lambda matrices, role: role == "c" or has_aligned_lines(matrices),
    batch_axes=3,
)
FUSED_ADDS = Engine(
    dtypes={"sm_75": (f32, bf16, f16), "gfx1100": (f32,)},
    variants=_offers("fma", "sgemm's kernel, which needs no tensor cores.", FMA),
    launch=partial(_launch, FMA),
    takes=lambda matrices, role: True,
    batch_axes=3,
)
