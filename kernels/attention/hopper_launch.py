"""Loads and starts attention's forward kernel for Hopper. The gradients' start the same way."""

from __future__ import annotations

import functools
import math
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Protocol

from asmgen import Device, DType, Module, Target
from asmgen.kernels.attention.engines import Engine, Request
from asmgen.kernels.attention.hopper import Attention, Sizes
from asmgen.kernels.attention.hopper_choice import Problem, Way, ranked_ways
from asmgen.kernels.attention.hopper_designs import DESIGNS, built_size
from asmgen.kernels.attention.hopper_merge import Parts
from asmgen.kernels.attention.schedule import paired_heads
from asmgen.kernels.common.batches import stacked
from asmgen.kernels.common.copies.padding import holding, padded_rows
from asmgen.kernels.common.engines import Offer
from asmgen.kernels.common.loading import load
from asmgen.kernels.common.plans import ceil_div
from asmgen.ptx import bf16, f16
from asmgen.runtime import ArrayView, tma_obstacle, tuned

_KEY_GRAIN = 32
"""Every step is a multiple of it. Rounding up to it lets a cache that grows by one key reuse a choice."""

_TUNED_WAYS = 8

_SUMMARIES = {
    "narrow": "Two warpgroups take turns, on tiles of 128 queries.",
    "wide": "Three or four warpgroups take turns, on fewer keys at a time.",
    "slim": "Two or three blocks of one warpgroup share a multiprocessor, for short sequences.",
    "deep": "One warpgroup has all of shared memory for keys and values on their way, for decoding.",
}


class Buildable(Hashable, Protocol):
    def module(self, target: Target | str) -> Module: ...


def _start(
    request: Request, operands: Sequence[ArrayView], results: Sequence[ArrayView], lse: ArrayView | None
) -> None:
    (q, k, v), (out,), (device, variant, causal, scale) = operands, results, request
    problem = _problem(q, k, out, causal)
    way = tuned(device, ("attention", q.dtype, *problem), _promising(problem, variant, device))
    q, written = _packed_pair(q, out, problem.group, device) if way.packed else (q, out)
    parts = Parts.allocate(way.parts, q, out, device) if way.merges(problem) else None

    size, value_size = built_size(q.shape[3]), built_size(v.shape[3])
    kernel = Attention(way.design(problem), q.dtype, size, causal, scale < 0, parts is not None, value_size)
    arrays = q, k.T, v, parts.outputs if parts else written
    maps = [tile.tensor_map(array) for tile, array in zip(kernel.tiles(), arrays, strict=True)]
    rest = [parts.lses, request.exponent, way.share(problem)] if parts else [lse, request.exponent]
    launch(kernel, device, [*maps, *rest], q, k, dealt=arrays[-1], rows=kernel.design.queries)
    if parts:
        parts.merge(out, lse, device)


def _problem(q: ArrayView, k: ArrayView, out: ArrayView, causal: bool) -> Problem:
    (batches, heads, queries, size), (_, shared_heads, keys, _) = q.shape, k.shape
    group, seen = heads // shared_heads, min(keys, queries) if causal else keys
    q_packs, out_packs = (_packed(each, group) is not None for each in (q, out))
    keys, size = ceil_div(seen, _KEY_GRAIN) * _KEY_GRAIN, max(size, out.shape[3])
    return Problem(batches * heads, group, queries, keys, size, causal, q_packs, out_packs)


@functools.lru_cache(1024)
def _promising(problem: Problem, variant: str, device: Device) -> Sequence[Way]:
    return ranked_ways(problem, variant, device.multiprocessors)[:_TUNED_WAYS]


def _packed(array: ArrayView, group: int) -> ArrayView | None:
    """`array` with the rows of each `group` of heads as one head's, if strides can say that."""
    (count, heads, *rest), (outer, apart, *inner) = array.shape, array.strides
    shape, strides = (count, heads // group, group, *rest), (outer, apart * group, apart, *inner)
    return stacked(replace(array, shape=shape, strides=strides))


def _packed_pair(q: ArrayView, out: ArrayView, group: int, device: Device) -> tuple[ArrayView, ArrayView]:
    """`q` packed, by a copy if need be, and `out` packed if it can be."""
    if (packed := _packed(q, group)) is None:
        return _packed_pair(holding(padded_rows(q, device), q, device), out, group, device)
    return packed, _packed(out, group) or out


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
    loaded, resident = load(kernel, device)
    (batches, heads, queries, _), (_, shared_heads, keys, _) = q.shape, k.shape
    dealt_heads, tiles = math.prod(dealt.shape[:2]), -(-dealt.shape[2] // rows)
    blocks = min(dealt_heads * tiles, resident)
    paired = paired_heads(dealt_heads, tiles, blocks)
    sizes = Sizes(batches, heads, heads // shared_heads, queries, keys, paired)
    loaded.launch(*arguments, *sizes, grid=blocks, overlap=True)


def _offer(variant: str) -> Offer:
    def module(target: Target | str, dtype: DType, causal: bool) -> Module:
        return Attention(DESIGNS[variant][128], dtype, 128, causal).module(target)

    return Offer(_SUMMARIES[variant], module)


def _engine(largest_head: int) -> Engine:
    offers = {name: _offer(name) for name in DESIGNS if largest_head in DESIGNS[name]}
    return Engine(
        dtypes={"sm_90a": (bf16, f16)},
        variants={"auto": offers["narrow"], **offers},
        start=_start,
        takes=lambda array, is_written: not tma_obstacle(array, store=is_written),
        largest_head=largest_head,
    )


HOPPER, HOPPER_LARGE = _engine(128), _engine(256)
