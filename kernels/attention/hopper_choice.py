"""Ranks the ways to use Hopper's forward kernel for a problem, by an estimate of their times."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from asmgen.kernels.attention.hopper import Design
from asmgen.kernels.attention.hopper_designs import DESIGNS, built_size
from asmgen.kernels.attention.hopper_merge import MOST_PARTS
from asmgen.kernels.common.plans import ceil_div

# The times are in nanoseconds, and were fitted to timings of 296 shapes on an H200.
_KEY_TIMES = {
    "narrow": {64: 7.6, 96: 7.9, 128: 9.5, 192: 13.5, 256: 18.9},
    "wide": {64: 13.0, 96: 11.1, 128: 13.75},
    "slim": {64: 4.1, 96: 5.1, 128: 6.3},
    "deep": {64: 5.3, 96: 5.9, 128: 7.3, 192: 9.6, 256: 12.8},
}
"""A busy multiprocessor's time for each key that a tile meets.

Those of `wide` for 64 and 128 are from sustained load, under which it gains 6% on the others.
"""

_TILE_STEPS = 1.15
"""Starting and ending a tile takes as long as so many steps."""

_VACANCY = 0.33
"""What a place for a resident block costs if it is empty, as a part of what it does if it is taken."""

_CROWDED_BYTES = 1.04
"""Three blocks to a multiprocessor take so much longer over the same bytes."""

_BYTE_TIME = 1 / 3700
_SMALL_KERNEL_TIME = 1550
_PART_TIME, _MERGED_ELEMENT_TIME, _COPIED_ELEMENT_TIME = 34, 0.0016, 0.003

_FILLINGS = (0.5, 1, 2, 3, 4, 6)
"""The keys may be divided so that each multiprocessor gets so many tiles."""


class Problem(NamedTuple):
    """Each `group` of the `heads`, which are counted through all the batches, shares its keys.

    `size` is the larger head size. The flags say whether a group's rows are evenly spaced in those arrays.
    """

    heads: int
    group: int
    queries: int
    keys: int
    size: int
    causal: bool
    q_packs: bool = True
    out_packs: bool = True


@dataclass(frozen=True, slots=True)
class Way:
    """A `variant`, with the keys in so many `parts`. If `packed`, a group's queries count as one head's."""

    variant: str
    packed: bool = False
    parts: int = 1

    def design(self, problem: Problem) -> Design:
        return DESIGNS[self.variant][built_size(problem.size)]

    def merges(self, problem: Problem) -> bool:
        """Merging a single part serves to spread packed rows over an output of any layout."""
        return self.parts > 1 or (self.packed and not problem.out_packs)

    def tiles(self, problem: Problem) -> tuple[int, int]:
        """The number of heads that the kernel sees, and of tiles in each."""
        together = problem.group if self.packed else 1
        return problem.heads // together, ceil_div(problem.queries * together, self.design(problem).queries)

    def share(self, problem: Problem) -> int:
        """The keys of each part, in whole steps."""
        step = self.design(problem).keys
        share: int = ceil_div(problem.keys, step * self.parts) * step
        return share


def ranked_ways(problem: Problem, variant: str, multiprocessors: int) -> list[Way]:
    """The ways of a `variant`, or with "auto" of all, from the one that should be fastest."""
    names = [name for name in DESIGNS if variant in (name, "auto") and problem.size <= max(DESIGNS[name])]
    ways = dict.fromkeys(way for name in names for way in _ways(problem, name, multiprocessors))
    return sorted(ways, key=lambda way: _time(problem, way, multiprocessors))


def _ways(problem: Problem, variant: str, multiprocessors: int) -> Iterator[Way]:
    """A causal mask goes by a query's row, so it allows no packing, and it would leave some parts empty."""
    yield Way(variant)
    if problem.causal:
        return
    for packed in {False, problem.group > 1}:
        heads, tiles = Way(variant, packed).tiles(problem)
        for parts in {1, *(int(each * multiprocessors) // (heads * tiles) for each in _FILLINGS)} - {0}:
            share = Way(variant, packed, min(parts, MOST_PARTS)).share(problem)
            yield Way(variant, packed, ceil_div(problem.keys, share))


def _time(problem: Problem, way: Way, multiprocessors: int) -> float:
    """About how long a call takes, less what is the same for every way."""
    results = problem.heads * problem.queries * problem.size
    traffic: float = 4 * (results + problem.heads // problem.group * problem.keys * problem.size)
    if way.design(problem).resident > 2:
        traffic *= _CROWDED_BYTES
    # Computing and memory overlap, though not wholly where they take about as long.
    time = math.cbrt(_computing_time(problem, way, multiprocessors) ** 3 + (traffic * _BYTE_TIME) ** 3)
    if way.merges(problem):
        time += _SMALL_KERNEL_TIME + way.parts * (_PART_TIME + results * _MERGED_ELEMENT_TIME)
    if way.packed and not problem.q_packs:
        time += _SMALL_KERNEL_TIME + results * _COPIED_ELEMENT_TIME
    return time


def _computing_time(problem: Problem, way: Way, multiprocessors: int) -> float:
    """That of the busiest multiprocessor."""
    design, (heads, tiles), keys = way.design(problem), way.tiles(problem), way.share(problem)
    jobs, extra = heads * tiles * way.parts, _TILE_STEPS * design.keys
    most = ceil_div(jobs, multiprocessors)

    def slowest(count: int) -> float:
        return (count + -count % design.resident * _VACANCY) * (keys + extra)

    if problem.causal:
        # Short tiles even out the finish, but nothing ends before the longest do.
        average = min((tiles + 1) * design.queries / 2, keys) + extra
        met = max(jobs / multiprocessors * average, slowest(min(most, design.resident)))
    else:
        met = slowest(most)
    return met * _KEY_TIMES[way.variant][built_size(problem.size)]
