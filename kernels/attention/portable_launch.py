"""Starts the portable kernels of attention, which serve where no others do."""

from __future__ import annotations

import math
from collections.abc import Callable, Generator

from asmgen import Device, DType, Module, Target, lang
from asmgen.kernels.attention import portable
from asmgen.kernels.attention.engines import Engine, Request
from asmgen.kernels.common.batches import Views
from asmgen.kernels.common.checks import FLOATS
from asmgen.kernels.common.copies.packing import packed
from asmgen.kernels.common.engines import Offer
from asmgen.kernels.common.plans import TARGETS, Launch, Plan, ceil_div, run, scratch
from asmgen.lang import f32
from asmgen.runtime import ArrayView, view_of

_LARGEST_HEAD = 1 << 16
_SHOWN = (1, 1, 1024, 128)
"""The shape whose kernel stands for a variant."""


def _forward(request: Request, operands: Views, results: Views, lse: ArrayView | None) -> Plan:
    operands = yield from _packed(request.device, operands, contiguous=False)
    yield _launch(portable.attention, request, *results, lse, *operands)


def _backward(request: Request, operands: Views, results: Views, lse: ArrayView | None) -> Plan:
    """Each gradient has a launch of its own, and so needs no atomics and few registers."""
    (*operands, output), (dq, dk, dv) = operands, results
    # With the strides of so many arrays, AMD's scalar registers could run out.
    grad, q, k, v = yield from _packed(request.device, operands, contiguous=True)
    products = scratch(request.device, output, output.shape[:3], f32)
    blocks = ceil_div(products.size * portable.TEAM, portable.THREADS)
    yield Launch(portable.row_products, (products, grad, output), blocks)
    yield _launch(portable.query_gradients, request, dq, grad, q, k, v, lse, products)
    yield _launch(portable.key_gradients, request, dv, grad, q, k, None, lse, products)
    yield _launch(portable.key_gradients, request, dk, grad, q, k, v, lse, products)


def _packed(device: Device, views: Views, contiguous: bool) -> Generator[Launch, None, Views]:
    laid_out = []
    for view in views:
        laid_out.append((yield from packed(device, view, contiguous=contiguous)))
    return laid_out


def _launch(kernel: lang.Kernel, request: Request, out: ArrayView, *others: ArrayView | None) -> Launch:
    width = 64 if out.shape[3] <= 64 else 128
    blocks = math.prod(portable.blocks_for(out.shape, width))
    return Launch(kernel, (out, *others, request.scale), blocks, {"causal": request.causal, "width": width})


def _engine(plan: Callable[..., Plan], operands: int, results: int, summary: str) -> Engine:
    def start(request: Request, *arrays: object) -> None:
        run(plan(request, *arrays), request.device)

    def module(target: Target | str, dtype: DType, causal: bool) -> Module:
        device = Device(f"sim:{target}")
        array, lse = view_of(device.empty(_SHOWN, dtype)), view_of(device.empty(_SHOWN[:3], f32))
        *_, last = plan(Request(device, "portable", causal, 1.0), [array] * operands, [array] * results, lse)
        return last.module(target)

    return Engine(
        dtypes=dict.fromkeys(TARGETS, FLOATS),
        variants=dict.fromkeys(("auto", "portable"), Offer(summary, module)),
        start=start,
        takes=lambda array, is_written: True,
        largest_head=_LARGEST_HEAD,
    )


PORTABLE = _engine(_forward, 3, 1, "Tiles and an online softmax, for any GPU, type and head size.")
PORTABLE_BACKWARD = _engine(_backward, 5, 3, "A kernel for each gradient, for any GPU, type and head size.")
