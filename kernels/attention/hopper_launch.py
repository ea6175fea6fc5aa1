"""Chooses, loads and starts attention's forward kernel for Hopper. The gradients' start the same way."""

from __future__ import annotations

import functools
import math
from collections.abc import Hashable, Sequence
from typing import Protocol

from asmgen import Device, DType, Module, Target
from asmgen.kernels.attention.engines import Engine, Request
from asmgen.kernels.attention.hopper import Attention, Design, Sizes
from asmgen.kernels.attention.schedule import paired_heads
from asmgen.kernels.common.engines import Offer
from asmgen.ptx import bf16, f16
from asmgen.runtime import ArrayView, LoadedKernel, tma_obstacle, tuned

_HEAD_SIZES = (64, 128)
"""Smaller heads use the next of these, as the copy engine fills in zeros and drops what overhangs."""

_SMALLEST_SCALE = 2.0**-126

DESIGNS = {
    "narrow": {
        64: Design(consumers=2, keys=128, stages=3, registers=(40, 232), queries_in_registers=True),
        128: Design(consumers=2, keys=128, stages=2, registers=(24, 240), queries_in_registers=True),
    },
    "wide": {
        64: Design(consumers=4, keys=64, stages=4, registers=(32, 112)),
        128: Design(consumers=3, keys=64, stages=3, registers=(32, 160), columns=32),
    },
}
"""For each variant, the design for each head size."""

_WIDE_SPEED = {64: 1.2, 128: 1.06}
"""The wide design's speed over the narrow one's, on full tiles. Small heads have more softmax to hide."""


class Buildable(Hashable, Protocol):
    def module(self, target: Target | str) -> Module: ...


def _start(
    request: Request, operands: Sequence[ArrayView], results: Sequence[ArrayView], lse: ArrayView | None
) -> None:
    (q, k, v), (device, variant, causal, scale) = operands, request
    size = built_size(q, v)
    design = DESIGNS[variant][size] if variant in DESIGNS else _choose_design(q, size, causal, device)
    kernel = Attention(design, q.dtype, size, causal, negated=scale < 0)
    maps = [tile.tensor_map(array) for tile, array in zip(kernel.tiles(), (q, k.T, v, *results), strict=True)]
    # A hidden score is minus infinity, which a scale of zero would turn into NaN.
    exponent = max(abs(scale) * math.log2(math.e), _SMALLEST_SCALE)
    launch(kernel, device, [*maps, lse, exponent], q, k, dealt=q, rows=design.queries)


def built_size(q: ArrayView, v: ArrayView) -> int:
    """The head size of the kernels that serve these arrays."""
    return min(each for each in _HEAD_SIZES if each >= max(q.shape[3], v.shape[3]))


def launch(
    kernel: Buildable,
    device: Device,
    arguments: Sequence[object],
    q: ArrayView,
    k: ArrayView,
    *,
    dealt: ArrayView,
    rows: int,
) -> None:
    """Give the kernel its `arguments` and the `Sizes`. Its blocks take `dealt`, so many `rows` at a time."""
    loaded, resident = _load(kernel, device)
    (batches, heads, queries, _), (_, shared_heads, keys, _) = q.shape, k.shape
    dealt_heads, tiles = math.prod(dealt.shape[:2]), -(-dealt.shape[2] // rows)
    blocks = min(dealt_heads * tiles, resident)
    paired = paired_heads(dealt_heads, tiles, blocks)
    sizes = Sizes(batches, heads, heads // shared_heads, queries, keys, paired)
    loaded.launch(*arguments, *sizes, grid=blocks, overlap=True)


def _choose_design(q: ArrayView, head_size: int, causal: bool, device: Device) -> Design:
    """The design whose busiest multiprocessor should finish first, unless tuning found otherwise."""
    batches, heads, length, _ = q.shape
    narrow, wide = DESIGNS["narrow"][head_size], DESIGNS["wide"][head_size]

    def cost(design: Design) -> float:
        tiles = -(-length // design.queries)
        rounds = batches * heads * tiles / device.multiprocessors
        if not causal:
            return math.ceil(rounds) * design.queries
        # Short tiles even out the finish, but nothing ends before the longest does.
        average = min((tiles + 1) * design.queries / 2, length)
        return max(rounds * average, length) * design.queries

    ranked = (wide, narrow) if cost(wide) < cost(narrow) * _WIDE_SPEED[head_size] else (narrow, wide)
    return tuned(device, ("attention", q.dtype, q.shape, head_size, bool(causal)), ranked)


@functools.cache
def _load(kernel: Buildable, device: Device) -> tuple[LoadedKernel, int]:
    """The kernel on `device`, and how many of its blocks run there at once."""
    (loaded,) = device.load(kernel.module(device.target)).values()
    return loaded, loaded.resident_blocks()


def _offer(variant: str, summary: str) -> Offer:
    def module(target: Target | str, dtype: DType, causal: bool) -> Module:
        return Attention(DESIGNS[variant][128], dtype, 128, causal).module(target)

    return Offer(summary, module)


_NARROW = _offer("narrow", "Two warpgroups take turns, with queries in registers.")
_WIDE = _offer("wide", "Three or four warpgroups take turns, on fewer keys at a time.")

HOPPER = Engine(
    dtypes={"sm_90a": (bf16, f16)},
    variants={"auto": _NARROW, "narrow": _NARROW, "wide": _WIDE},
    start=_start,
    takes=lambda array, is_written: not tma_obstacle(array, store=is_written),
    largest_head=_HEAD_SIZES[-1],
)
