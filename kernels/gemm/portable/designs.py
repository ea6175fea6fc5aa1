"""The designs that a call chooses among, and the estimate by which it does."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from asmgen.kernels.common.plans import ceil_div
from asmgen.kernels.gemm.portable.kernel import Design
from asmgen.kernels.gemm.portable.steps import double_buffered
from asmgen.kernels.gemm.portable.thin import thin
from asmgen.kernels.gemm.portable.warps import by_warps


class Rated(NamedTuple):
    """A design, and the nanoseconds that a step of it takes: `alone`, and as each of many blocks.

    A block's start and end take `ends` more. The figures are an H200's: fitted to timings, or for the
    thin design, taken from the speed of its memory.
    """

    design: Design
    alone: float
    crowded: float
    ends: float


class Choice(NamedTuple):
    """The name of a design, and the number of blocks that divide the K of each tile."""

    name: str
    parts: int


# At its higher levels ptxas reorders the loop, which costs up to 9% on an H200.
_fma = partial(Design, double_buffered, stages=2, options=("-O1",))
_mma = partial(Design, by_warps, team=32)

FMA = {
    "128x128": Rated(_fma((128, 128), 8, (8, 16), resident=2), 715, 640, 1500),
    "64x128": Rated(_fma((64, 128), 8, (8, 8), resident=3), 440, 345, 500),
    "64x64": Rated(_fma((64, 64), 16, (8, 4), resident=4), 520, 390, 250),
    "32x64": Rated(_fma((32, 64), 16, (4, 4), resident=4), 390, 260, 150),
    "16x128": Rated(_fma((16, 128), 32, (4, 4), resident=3), 740, 660, 590),
    "4x32": Rated(Design(thin, (4, 32), 64, resident=6), 650, 280, 300),
}
MMA = {
    "128x256": Rated(_mma((128, 256), 32, (64, 64), stages=4), 520, 520, 2700),
    "128x128": Rated(_mma((128, 128), 32, (64, 64), stages=3, resident=2), 335, 300, 1100),
    "64x128": Rated(_mma((64, 128), 32, (32, 64), stages=4, resident=2), 235, 200, 500),
    "64x64": Rated(_mma((64, 64), 64, (32, 32), stages=3, resident=2), 235, 215, 270),
    "16x64": Rated(_mma((16, 64), 64, (16, 16), stages=4, resident=2), 140, 105, 280),
}

_PARTS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 128)
_TOTAL_NS = 1700
_PARTIAL_SUMS_PER_NS = 5
"""What it costs to add up the parts: a launch, and so many sums on each multiprocessor."""


def ranked(designs: Mapping[str, Rated], shape: Sequence[int], k: int, multiprocessors: int) -> list[Choice]:
    """The ways to make a result of this `shape`, from the most promising on."""
    times = {
        Choice(name, parts): _nanoseconds(rated, parts, shape, k, multiprocessors)
        for name, rated in designs.items()
        for parts in _PARTS
        if parts == 1 or _may_divide(rated.design, parts, shape, k, multiprocessors)
    }
    return sorted(times, key=times.__getitem__)


def tiles(design: Design, shape: Sequence[int]) -> int:
    return math.prod([*shape[:-2], *map(ceil_div, shape[-2:], design.tile)])


def _may_divide(design: Design, parts: int, shape: Sequence[int], k: int, multiprocessors: int) -> bool:
    """Only a few waves of blocks are worth it, which also bounds the memory for their sums."""
    return k >= 2 * parts * design.depth and tiles(design, shape) * parts <= 8 * multiprocessors


def _nanoseconds(rated: Rated, parts: int, shape: Sequence[int], k: int, multiprocessors: int) -> float:
    design, alone, crowded, ends = rated
    each = ceil_div(tiles(design, shape) * parts, multiprocessors)
    steps = ceil_div(k, parts * design.depth)
    total = _TOTAL_NS + parts * math.prod(shape) / (_PARTIAL_SUMS_PER_NS * multiprocessors)
    busiest: float = steps * (alone + (each - 1) * crowded) + each * ends
    return busiest + total if parts > 1 else busiest
