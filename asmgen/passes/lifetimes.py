"""When each register of one file holds a value that is still wanted.

The stretches are laid end to end along one line. An operation has two positions on it: it reads at the
even one and writes at the next.

Invariant: a cell's ranges cover each position where it is written, and each that lies on a path from
a write of it to a read with no other write between. Asking for the write as well as the read keeps a
register that is filled a part or a few lanes at a time from being live back to the start.
"""

from __future__ import annotations

import bisect
import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from asmgen.passes.program import HARDWARE, Cell, Paths, Program

Range = tuple[int, int]
"""Positions from the first up to the second."""


class _Touch(NamedTuple):
    """The numbers of the cells that one operation reads and writes, and of those that linger after it."""

    reads: list[int]
    writes: list[int]
    lingering: list[tuple[int, int]]


class Lifetimes:
    """The `cells` of one file, and for the number of each, its `ranges` and its `writes`.

    A write is a position, and the cell that it copies or else -1. `shadows` are where a cell's register
    is better left alone. Sets of cells are integers, with a bit for each.
    """

    def __init__(self, program: Program, file: str, paths: Paths) -> None:
        spans = program.spans.get(file, ())
        self.cells: list[Cell] = list(dict.fromkeys(cell for span in spans for cell in span.cells))
        self.numbers = {cell: number for number, cell in enumerate(self.cells)}
        self.ranges: list[list[Range]] = [[] for _ in self.cells]
        self.writes: list[list[tuple[int, int]]] = [[] for _ in self.cells]
        self.shadows: dict[int, list[Range]] = defaultdict(list)
        self._program = program
        self._paths = paths
        self._members = {span: [self.numbers[cell] for cell in span.cells] for span in spans}
        self._touches = {
            active: self._touched(file, active) for active in {s.active for s in paths.stretches}
        }
        self._starts = [0]
        for stretch in paths.stretches:
            self._starts.append(self._starts[-1] + 2 * len(stretch.ops))
        self.length = self._starts[-1]
        self._lay_out(*self._solve())

    def most_live(self) -> int:
        """The most cells that are live at once."""
        return busiest(itertools.chain.from_iterable(self.ranges), self.length)[0]

    def op_at(self, position: int) -> int:
        """The index of the operation that has this position."""
        number = bisect.bisect(self._starts, position) - 1
        return self._paths.stretches[number].ops[(position - self._starts[number]) // 2]

    def live_before(self, indices: Iterable[int]) -> dict[int, set[Cell]]:
        """The cells that an active lane brings to each of these operations."""
        live: dict[int, set[Cell]] = {index: set() for index in indices}
        asked = [
            (start + 2 * place, live[index])
            for start, stretch in zip(self._starts, self._paths.stretches, strict=False)
            for place, index in enumerate(stretch.ops)
            if stretch.active and index in live
        ]
        positions = [position for position, _ in asked]
        for cell, ranges in zip(self.cells, self.ranges, strict=True):
            for start, stop in ranges:
                for at in range(bisect.bisect_left(positions, start), bisect.bisect_left(positions, stop)):
                    asked[at][1].add(cell)
        return live

    def _touched(self, file: str, active: bool) -> list[_Touch | None]:
        touches: list[_Touch | None] = []
        members = self._members
        for op in self._program.ops:
            reads = [span for span in op.reads if span.file == file and (active or span.all_lanes)]
            writes = [span for span in op.writes if span.file == file and (active or span.all_lanes)]
            touches.append(
                _Touch(
                    [cell for span in reads for cell in members[span]],
                    [cell for span in writes for cell in members[span]],
                    [
                        (cell, span.lingers)
                        for span in reads + writes
                        if span.lingers
                        for cell in members[span]
                    ],
                )
                if reads or writes
                else None
            )
        return touches

    def _solve(self) -> tuple[list[int], list[int]]:
        """The cells that are live into each stretch, and out of it."""
        stretches = self._paths.stretches
        exposed, overwritten = [], []
        predecessors: list[list[int]] = [[] for _ in stretches]
        for number, stretch in enumerate(stretches):
            read: set[int] = set()
            written: set[int] = set()
            for touch in filter(None, self._touches[stretch.active][stretch.ops.start : stretch.ops.stop]):
                read.update([cell for cell in touch.reads if cell not in written])
                written.update(touch.writes)
            exposed.append(_as_bits(read))
            overwritten.append(_as_bits(written))
            for successor in stretch.successors:
                predecessors[successor].append(number)
        order = sorted(range(len(stretches)), key=lambda number: stretches[number].ops.start)
        successors = [stretch.successors for stretch in stretches]
        none = [0] * len(stretches)
        wanted_out = _spread(order[::-1], predecessors, none.copy(), exposed, overwritten)
        given = _as_bits(number for number, cell in enumerate(self.cells) if cell[1] == HARDWARE)
        seeds = [given if number in self._paths.starts else 0 for number in range(len(stretches))]
        held_in = _spread(order, successors, seeds, overwritten, none)
        live_in, live_out = [], []
        for held, wanted, uses, kills in zip(held_in, wanted_out, exposed, overwritten, strict=True):
            live_in.append(held & (uses | wanted & ~kills))
            live_out.append((held | kills) & wanted)
        return live_in, live_out

    def _lay_out(self, live_in: Sequence[int], live_out: Sequence[int]) -> None:
        """Go along the line backwards. `ends` has where the range of each live cell stops."""
        ends: dict[int, int] = {}
        ranges, following = self.ranges, 0
        for number, stretch in reversed(list(enumerate(self._paths.stretches))):
            start, stop = self._starts[number : number + 2]
            for cell in _members(following ^ live_out[number]):
                if cell in ends:
                    ranges[cell].append((stop, ends.pop(cell)))
                else:
                    ends[cell] = stop
            touches = self._touches[stretch.active]
            first_read: set[int] = set()
            for index in reversed(stretch.ops):
                if (touch := touches[index]) is None:
                    continue
                position = start + 2 * (index - stretch.ops.start)
                is_copy = self._program.ops[index].copy
                for place, cell in enumerate(touch.writes):
                    ranges[cell].append((position + 1, ends.pop(cell, position + 2)))
                    self.writes[cell].append((position + 1, touch.reads[place] if is_copy else -1))
                for cell in touch.reads:
                    if cell not in ends:
                        ends[cell] = position + 1
                        first_read.add(cell)
                for cell, ops in touch.lingering:
                    self.shadows[cell].append((position + 1, min(position + 2 * ops + 2, self.length)))
            following = live_in[number]
            for cell in first_read:
                if cell in ends and not following >> cell & 1:
                    del ends[cell]
        for cell, stop in ends.items():
            ranges[cell].append((0, stop))
        self.ranges = list(map(united, ranges))
        for writes in self.writes:
            writes.reverse()


def busiest(ranges: Iterable[Range], length: int) -> tuple[int, int]:
    """The most `ranges` that hold one position, and the first such position."""
    changes = [0] * (length + 1)
    for start, stop in ranges:
        changes[start] += 1
        changes[stop] -= 1
    counts = list(itertools.accumulate(changes))
    return max(counts), counts.index(max(counts))


def united(ranges: Iterable[Range]) -> list[Range]:
    """The same positions, as the fewest ranges and in order."""
    result: list[Range] = []
    for start, stop in sorted(ranges):
        if not result or start > result[-1][1]:
            result.append((start, stop))
        elif stop > result[-1][1]:
            result[-1] = result[-1][0], stop
    return result


def _spread(
    order: Sequence[int],
    onward: Sequence[Sequence[int]],
    arriving: list[int],
    added: Sequence[int],
    removed: Sequence[int],
) -> list[int]:
    """What arrives at each stretch, if each passes `onward` what it got, less `removed` and with `added`."""
    pending = set(order)
    while pending:
        for number in order:
            if number in pending:
                pending.remove(number)
                leaving = arriving[number] & ~removed[number] | added[number]
                for other in onward[number]:
                    if (joined := arriving[other] | leaving) != arriving[other]:
                        arriving[other] = joined
                        pending.add(other)
    return arriving


def _as_bits(numbers: Iterable[int]) -> int:
    return sum(1 << number for number in numbers)


def _members(bits: int) -> Iterator[int]:
    while bits:
        yield (highest := bits.bit_length() - 1)
        bits ^= 1 << highest
