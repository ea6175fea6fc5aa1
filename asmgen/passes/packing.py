"""Gives each bundle its registers.

Invariant: two slots get the same register only if their ranges are disjoint.

Each bundle in turn takes the lowest registers that are free for it, the widest and longest-lived
first. If that takes more than the most that are ever live at once, the bundles that ended up on top
are moved up the queue and it is tried again, a bounded number of times.
"""

from __future__ import annotations

import bisect
import functools
import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from operator import or_
from typing import NamedTuple

from asmgen.passes.bundles import Bundle, Bundles
from asmgen.passes.lifetimes import Range, busiest, united

_CHUNK = 32
_ROUNDS = 6
_PLACEMENTS = 6_000
"""A small function gets more rounds than `_ROUNDS`, until it has had this many placements."""
_PERSISTENCE = 8
"""How many times as long to go on while the function does not fit at all."""


class Packing(NamedTuple):
    """The first register of each bundle, the bundles that found none, and how many registers are `used`."""

    bases: dict[Bundle, int]
    homeless: list[Bundle]
    used: int


class _Part(NamedTuple):
    """The slots of a bundle that have the same `ranges`: their `offsets`, and those as `bits`."""

    ranges: Sequence[Range]
    offsets: Sequence[int]
    bits: int


class _Timeline:
    """Which registers are taken at each position, as an integer with a bit for each.

    A long range is marked a chunk at a time, in `throughout`. `somewhere` sums up each chunk.
    """

    def __init__(self, length: int) -> None:
        self._at = [0] * length
        self._throughout = [0] * (length // _CHUNK + 1)
        self._somewhere = [0] * (length // _CHUNK + 1)

    def free(self, parts: Iterable[_Part]) -> int:
        """The registers that a bundle with these `parts` can start at."""
        blocked = 0
        for ranges, offsets, _ in parts:
            taken = 0
            for start, stop in ranges:
                first, last = start // _CHUNK, (stop - 1) // _CHUNK
                if last - first < 2:
                    marks = self._at[start:stop]
                else:
                    marks = self._at[start : (first + 1) * _CHUNK] + self._at[last * _CHUNK : stop]
                    marks += self._somewhere[first + 1 : last]
                taken |= functools.reduce(or_, marks, self._throughout[first] | self._throughout[last])
            for offset in offsets:
                blocked |= taken >> offset
        return ~blocked

    def take(self, parts: Iterable[_Part], base: int) -> None:
        for ranges, _, bits in parts:
            bits <<= base
            for start, stop in ranges:
                first, last = start // _CHUNK, (stop - 1) // _CHUNK
                _mark(self._somewhere, first, last + 1, bits)
                if last - first < 2:
                    _mark(self._at, start, stop, bits)
                else:
                    _mark(self._at, start, (first + 1) * _CHUNK, bits)
                    _mark(self._throughout, first + 1, last, bits)
                    _mark(self._at, last * _CHUNK, stop, bits)


def _mark(marks: list[int], start: int, stop: int, bits: int) -> None:
    marks[start:stop] = [each | bits for each in marks[start:stop]]


def peak(bundles: Bundles) -> tuple[int, int]:
    """The most slots that are live at once, and the first position where they are."""
    slots = (slot for bundle in (bundles.hardware, *bundles.movable()) for slot in bundle.slots.values())
    return busiest((each for slot in slots for each in slot.ranges), bundles.lifetimes.length)


def pack(bundles: Bundles) -> Packing:
    """The tightest packing that was found, loosened as far as the file has room."""
    packer = _Packer(bundles)
    most_live = peak(bundles)[0]
    floor = max(most_live, bundles.hardware.width)
    order = sorted(bundles.movable(), key=lambda bundle: (-bundle.width, -packer.duration(bundle)))
    best = latest = packer.place(order)
    best_order = order
    rounds = max(_ROUNDS, min(_PLACEMENTS // (len(order) + 1), 4 * len(order)))
    chance = random.Random(0)
    for round_ in range(rounds * _PERSISTENCE if most_live <= bundles.file.limit else 0):
        if not best.homeless and (best.used <= max(floor, bundles.file.room) or round_ >= rounds):
            break
        goal = bundles.file.limit if best.homeless else best.used - 1
        ranks = {
            bundle: rank * chance.random() if latest.bases.get(bundle, goal) + bundle.width > goal else rank
            for rank, bundle in enumerate(order)
        }
        order = sorted(order, key=ranks.__getitem__)
        latest = packer.place(order)
        if (len(latest.homeless), latest.used) < (len(best.homeless), best.used):
            best, best_order = latest, order
    if best.homeless or not bundles.lifetimes.shadows:
        return best
    room = max(best.used, bundles.file.room)
    loose = packer.place(best_order, room)
    return best if loose.homeless or loose.used > room else loose


class _Packer:
    def __init__(self, bundles: Bundles) -> None:
        self._bundles = bundles
        everything = (bundles.hardware, *bundles.movable())
        # Two ranges overlap only if one holds the other's start, so no other position needs a mark.
        self._starts = sorted({r[0] for b in everything for slot in b.slots.values() for r in slot.ranges})
        self._parts = {bundle: self._parts_of(bundle, with_shadows=False) for bundle in everything}

    def duration(self, bundle: Bundle) -> int:
        return max(sum(stop - start for start, stop in part.ranges) for part in self._parts[bundle])

    def _parts_of(self, bundle: Bundle, with_shadows: bool) -> list[_Part]:
        shadows = self._bundles.lifetimes.shadows
        alike: dict[tuple[Range, ...], list[int]] = defaultdict(list)
        for offset, slot in bundle.slots.items():
            extra = [each for cell in slot.cells for each in shadows.get(cell, ())] if with_shadows else []
            marked = (
                (bisect.bisect_left(self._starts, start), bisect.bisect_left(self._starts, stop))
                for start, stop in slot.ranges + extra
            )
            alike[tuple(united(each for each in marked if each[0] < each[1]))].append(offset)
        return [_Part(ranges, offsets, sum(1 << at for at in offsets)) for ranges, offsets in alike.items()]

    def place(self, order: Sequence[Bundle], room: int = 0) -> Packing:
        """Place the bundles in this order. Within `room` registers, each keeps out of the others' shadows."""
        bundles = self._bundles
        taken, shaded = _Timeline(len(self._starts)), _Timeline(len(self._starts))
        bases: dict[Bundle, int] = {}
        homeless = []
        for bundle in (bundles.hardware, *order):
            free = bundle.allowed & taken.free(self._parts[bundle])
            for rule in bundle.rules:
                other, there = bundles.locate(rule.other)
                if other in bases:
                    free &= ~(bundles.forbidden(rule, bases[other] + there) >> bundles.locate(rule.one)[1])
            if not free:
                homeless.append(bundle)
                continue
            shadow = self._parts_of(bundle, with_shadows=True) if room else []
            if room:
                free = free & shaded.free(shadow) & (1 << max(0, room - bundle.width + 1)) - 1 or free
            bases[bundle] = base = (free & -free).bit_length() - 1
            taken.take(self._parts[bundle], base)
            shaded.take(shadow, base)
        return Packing(bases, homeless, max(base + bundle.width for bundle, base in bases.items()))
