"""Keeps the scheduler within its registers.

Invariant: if the operations that are left were issued as written, no point would have more registers
live than the budget, or than it had before scheduling. The first that is left can therefore always
issue, and the scheduler never paints itself into a corner.
"""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from asmgen.passes.program import Cell, Op

_ISSUED = -(1 << 29)


@dataclass(slots=True, eq=False)
class _Value:
    """What a cell holds between two writes. `users` are those of its readers that have yet to issue."""

    made_by: int
    users: list[int] = field(default_factory=list)
    is_kept: bool = False


class Pressure:
    """The live registers of one `file` in a run of `ops`, given those live `before` and `after` it."""

    def __init__(
        self, ops: Sequence[Op], file: str, budget: int, before: set[Cell], after: set[Cell]
    ) -> None:
        self._budget = budget
        held = {cell: _Value(-1) for cell in before}
        values = list(held.values())
        used: list[list[_Value]] = []
        for index, op in enumerate(ops):
            reads = {cell for span in op.reads if span.file == file for cell in span.cells}
            used.append([held[cell] for cell in reads if cell in held])
            for value in used[-1]:
                value.users.append(index)
            made = {cell: _Value(index) for span in op.writes if span.file == file for cell in span.cells}
            held |= made
            values += made.values()
        for cell in after & held.keys():
            held[cell].is_kept = True
        self._used = [[value for value in each if not value.is_kept] for each in used]
        made_by = Counter(value.made_by for value in values if value.is_kept or value.users)
        ended_by = Counter(value.users[-1] for value in values if value.users and not value.is_kept)
        self._made = [made_by[index] for index in range(len(ops))]
        changes = (made - ended_by[index] for index, made in enumerate(self._made))
        self._now, *self._profile = itertools.accumulate(changes, initial=made_by[-1])

    def _growth(self, index: int) -> int:
        return self._made[index] - sum(len(value.users) == 1 for value in self._used[index])

    def obstacle(self, front: int, index: int) -> int | None:
        """If `index` can't issue ahead of all from `front` on, the last of those that it must wait for."""
        if index == front or not self._made[index] or (growth := self._growth(index)) <= 0:
            return None
        most = self._budget - growth
        if max(self._profile[front:index]) > most:
            return next(at for at in reversed(range(front, index)) if self._profile[at] > most)
        return front if self._now > most else None

    def issue(self, front: int, index: int) -> None:
        """Move `index` ahead of all from `front` on."""
        self._now += self._growth(index)
        changes = {front: self._made[index]}
        for value in self._used[index]:
            value.users.remove(index)
            if (last := value.users[-1] if value.users else front) < index:
                changes[last] = changes.get(last, 0) - 1
        for start, change in changes.items():
            if change:
                self._profile[start:index] = [live + change for live in self._profile[start:index]]
        self._profile[index] = _ISSUED
