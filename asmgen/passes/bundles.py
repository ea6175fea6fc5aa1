"""Joins virtual registers into bundles that are placed as one, so that copies between them vanish.

Invariant: the cells in one slot of a bundle can share a register, because none is written while
another is live, except by a copy from within the slot, which changes nothing. The hardware's own
registers are one bundle whose place is fixed, so to join it is to be pinned.
"""

from __future__ import annotations

import bisect
import functools
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field

from asmgen.passes.lifetimes import Lifetimes, Range
from asmgen.passes.program import HARDWARE, File, Program, Rule, Span


@dataclass(slots=True, eq=False)
class Slot:
    """One register's worth of a bundle: the `cells` in it, and their `ranges` and `writes`, in order."""

    cells: set[int]
    ranges: list[Range]
    writes: list[tuple[int, int]]


@dataclass(slots=True, eq=False)
class Bundle:
    """The virtual registers `names`, over `width` neighbouring registers, not all of which need a slot.

    Bit `n` of `allowed` says that the first may be register `n`. In each of `rules`, `one` is its own.
    """

    names: list[str]
    allowed: int
    width: int = 0
    slots: dict[int, Slot] = field(default_factory=dict)
    rules: list[Rule] = field(default_factory=list)


class Bundles:
    """The registers of one file. `places` has the bundle that each name is in, and its offset there."""

    def __init__(self, program: Program, file: File, lifetimes: Lifetimes) -> None:
        self.file = file
        self.lifetimes = lifetimes
        self.hardware = Bundle([HARDWARE], allowed=1)
        self.places: dict[str, tuple[Bundle, int]] = {HARDWARE: (self.hardware, 0)}
        self._program = program
        usable = (1 << file.limit) - 1 & ~sum(1 << number for number in file.reserved)
        for number, (_, name, offset) in enumerate(lifetimes.cells):
            if name not in self.places:
                self.places[name] = Bundle([name], allowed=-1), 0
            bundle = self.places[name][0]
            bundle.slots[offset] = Slot({number}, lifetimes.ranges[number][:], lifetimes.writes[number][:])
            bundle.width = max(bundle.width, offset + 1)
            if name != HARDWARE:
                bundle.allowed &= usable >> offset
        for span in program.spans.get(file.name, ()):
            if span.name != HARDWARE and (span.align > 1 or span.below):
                starts = _multiples(span.align, (span.below or file.limit) - span.size + 1)
                self.places[span.name][0].allowed &= starts >> span.first
        for op in program.ops:
            for rule in op.rules:
                if rule.one.file == file.name and rule.one.name != rule.other.name:
                    for each in (rule, rule._replace(one=rule.other, other=rule.one)):
                        self.places[each.one.name][0].rules.append(each)

    def movable(self) -> list[Bundle]:
        """The bundles that need a place, in the order of their first mention."""
        return list(dict.fromkeys(b for b, _ in self.places.values() if b is not self.hardware))

    def locate(self, span: Span) -> tuple[Bundle, int]:
        bundle, offset = self.places[span.name]
        return bundle, offset + span.first

    def forbidden(self, rule: Rule, other: int) -> int:
        """The registers that `rule.one` can't start at, if `rule.other` starts at `other`."""
        if rule.kind == "banks":
            return _multiples(rule.banks, self.file.limit) << other % rule.banks
        touching = (1 << other + rule.other.size) - (1 << max(0, other - rule.one.size + 1))
        return touching if rule.kind == "apart" else touching ^ 1 << other

    def coalesce(self) -> None:
        """Join the two ends of each copy that allows it."""
        for one, other in self._affinities():
            (guest, here), (host, there) = self.locate(one), self.locate(other)
            if guest is host:
                continue
            if guest is self.hardware or (host is not self.hardware and _bulk(guest) > _bulk(host)):
                guest, here, host, there = host, there, guest, here
            if self._can_join(guest, host, there - here):
                self._join(guest, host, there - here)

    def _affinities(self) -> Iterator[tuple[Span, Span]]:
        """Inner loops come first. Pinning comes last, since it leaves the least freedom."""
        ops = self._program.ops
        nesting = [0] * (len(ops) + 1)
        for index, op in enumerate(ops):
            for start in op.jumps:
                if start <= index:
                    nesting[start] += 1
                    nesting[index + 1] -= 1
        found: list[tuple[bool, int, int, Span, Span]] = []
        for op, depth in zip(ops, itertools.accumulate(nesting), strict=False):
            pairs = [(rule.one, rule.other) for rule in op.rules if rule.kind == "same or apart"]
            for one, other in [(op.writes[0], op.reads[0])] if op.copy else pairs:
                if one.file == self.file.name:
                    found.append((HARDWARE in (one.name, other.name), -depth, len(found), one, other))
        return ((one, other) for *_, one, other in sorted(found))

    def _can_join(self, guest: Bundle, host: Bundle, shift: int) -> bool:
        # A bundle never grows wider than its widest register: chains of overlapping tuples would not pack.
        if shift < 0 or (host is not self.hardware and shift + guest.width > host.width):
            return False
        if not host.allowed & guest.allowed >> shift:
            return False
        for rule in guest.rules:
            bundle, there = self.locate(rule.other)
            if bundle is host and self.forbidden(rule, there) >> self.locate(rule.one)[1] + shift & 1:
                return False
        return not any(
            _clash(slot, host.slots[offset + shift])
            for offset, slot in guest.slots.items()
            if offset + shift in host.slots
        )

    def _join(self, guest: Bundle, host: Bundle, shift: int) -> None:
        for name in guest.names:
            self.places[name] = host, self.places[name][1] + shift
        host.names += guest.names
        host.rules += guest.rules
        host.allowed &= guest.allowed >> shift
        host.width = max(host.width, guest.width + shift)
        for offset, slot in guest.slots.items():
            there = host.slots.get(offset + shift)
            host.slots[offset + shift] = _merged(slot, there) if there else slot


def _bulk(bundle: Bundle) -> tuple[int, int]:
    return bundle.width, len(bundle.names)


@functools.lru_cache(maxsize=256)
def _multiples(step: int, stop: int) -> int:
    return sum(1 << number for number in range(0, stop, step))


def _by_size(one: Slot, other: Slot) -> tuple[Slot, Slot]:
    """The smaller first. Work is in proportion to it, so that a long chain of copies stays cheap."""
    is_smaller = len(one.writes) + len(one.ranges) <= len(other.writes) + len(other.ranges)
    return (one, other) if is_smaller else (other, one)


def _clash(one: Slot, other: Slot) -> bool:
    small, large = _by_size(one, other)

    def changes(source: int) -> bool:
        return source not in small.cells and source not in large.cells

    for position, source in small.writes:
        after = bisect.bisect(large.ranges, (position + 1,))
        if after and position < large.ranges[after - 1][1] and changes(source):
            return True
    for start, stop in small.ranges:
        inside = range(bisect.bisect(large.writes, (start,)), bisect.bisect(large.writes, (stop,)))
        if any(changes(large.writes[at][1]) for at in inside):
            return True
    return False


def _merged(one: Slot, other: Slot) -> Slot:
    small, large = _by_size(one, other)
    large.cells |= small.cells
    for write in small.writes:
        bisect.insort(large.writes, write)
    for start, stop in small.ranges:
        low = bisect.bisect_left(large.ranges, start, key=lambda each: each[1])
        high = bisect.bisect(large.ranges, stop, key=lambda each: each[0])
        if low < high:
            start, stop = min(start, large.ranges[low][0]), max(stop, large.ranges[high - 1][1])
        large.ranges[low:high] = [(start, stop)]
    return large
