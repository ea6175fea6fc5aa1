"""Chooses, loads and starts the kernels of attention's gradients for Hopper."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from asmgen import DType, Module, Target
from asmgen.kernels.attention.engines import Request
from asmgen.kernels.attention.hopper_backward import KEPT, Design, Gradients
from asmgen.kernels.attention.hopper_designs import built_size
from asmgen.kernels.attention.hopper_launch import HOPPER, launch
from asmgen.kernels.attention.hopper_scratch import BAND, PACK, round_sums, take_notes
from asmgen.kernels.common.engines import Offer
from asmgen.kernels.common.plans import ceil_div, scratch
from asmgen.ptx import f32
from asmgen.runtime import ArrayView, tuned

_SUMMARIES = {
    "fused": "Five products, with dq added up in global memory. The warpgroups take two turns in a step.",
    "fused-one-turn": "Five products, of which only the first two are made in turns.",
    "fused-no-turns": "Five products, which each warpgroup starts as soon as it can.",
    "repeatable": "Seven products in two kernels, which give the same bits every time.",
}

DESIGNS = {
    size: {
        "fused": Design(step, stages=2, fused=True, turns=2),
        "fused-one-turn": Design(step, stages=2, fused=True, turns=1),
        "fused-no-turns": Design(step, stages=2, fused=True, turns=0),
        "repeatable": Design(unfused_step, stages=3),
    }
    for size, step, unfused_step in [(64, 128, 96), (128, 64, 64)]
}
"""For each head size and variant, the kernel that keeps keys. The first is the default.

The steps are as long as the registers allow, and a fused one's dQ must be 64 × 64 for each warpgroup.
"""

_OF_QUERIES = Design(step=128, stages=2)


def kernels(design: Design, dtype: DType, head_size: int, causal: bool) -> list[Gradients]:
    """The main kernels of a design, in the order of their launches."""
    of_keys = Gradients("keys", design, dtype, head_size, causal)
    return [of_keys] if design.fused else [of_keys, replace(of_keys, keeps="queries", design=_OF_QUERIES)]


def _start(
    request: Request, operands: Sequence[ArrayView], results: Sequence[ArrayView], lse: ArrayView | None
) -> None:
    (grad, q, k, v, output), (dq, dk, dv), (device, variant, causal, scale) = operands, results, request
    size = built_size(max(q.shape[3], v.shape[3]), DESIGNS)
    problem = "attention_backward", q.dtype, q.shape, k.shape, size, causal
    design = DESIGNS[size].get(variant) or tuned(device, problem, [*DESIGNS[size].values()])

    heads, queries = q.shape[:2], ceil_div(q.shape[2], KEPT) * KEPT
    bands = math.prod(heads) * queries // BAND
    notes = scratch(device, q, (*heads, 2, queries), f32)
    sums = scratch(device, q, (*heads, queries // BAND, BAND * size), f32) if design.fused else None
    by_bands: dict[str, Any] = {"grid": bands, "device": device, "overlap": True, "head_size": size}
    take_notes.launch(notes, sums, grad, output, lse, width=math.gcd(PACK, v.shape[3]), **by_bands)

    arrays = {"q": q, "grad": grad, "notes": notes, "k": k, "v": v, "dq": dq, "dk": dk, "dv": dv}
    for kernel in kernels(design, q.dtype, size, causal):
        maps = [tile.tensor_map(arrays[name]) for name, tile in kernel.tiles().items()]
        arguments = [*maps, sums, scale * math.log2(math.e), scale]
        launch(kernel, device, arguments, q, k, dealt=k if kernel.keeps == "keys" else q, rows=KEPT)
    if design.fused:
        round_sums.launch(dq, sums, scale, **by_bands)


def _offer(variant: str) -> Offer:
    def module(target: Target | str, dtype: DType, causal: bool) -> Module:
        return Gradients("keys", DESIGNS[128][variant], dtype, 128, causal).module(target)

    return Offer(_SUMMARIES[variant], module)


HOPPER_BACKWARD = replace(
    HOPPER, variants={"auto": _offer("fused")} | {name: _offer(name) for name in _SUMMARIES}, start=_start
)
