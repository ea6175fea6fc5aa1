"""Shares a sweep's draws among the forms."""

from __future__ import annotations

import math
import random
from collections import Counter
from collections.abc import Iterator, Sequence

from asmgen.core.targets import Target
from asmgen.spec import Form, InstructionSet
from tools.sweep.cases import Case
from tools.sweep.drawing import Drawer
from tools.sweep.mutations import near_miss

_IDLE_DRAWS = 2000


class Plan:
    """Every form once, and then forms at random, those with more modifiers more often.

    `undrawn` gathers the forms that no instruction was found for on `targets`, or on any current target.
    """

    def __init__(
        self,
        isa: InstructionSet,
        forms: Sequence[Form],
        rng: random.Random,
        targets: Sequence[Target],
        unusual: float,
    ) -> None:
        self.undrawn: list[Form] = []
        self._isa = isa
        self._forms = forms
        self._rng = rng
        self._targets = targets
        self._drawer = Drawer(rng, targets, unusual=unusual)

    def cases(self, misses: int) -> Iterator[Case]:
        """Distinct cases, with so many near `misses` after each legal one, until few are new."""
        seen: set[Case] = set()
        idle = 0
        for form in self._schedule():
            idle += 1
            if idle > _IDLE_DRAWS:
                return
            if (drawn := self._drawer.draw(form)) is None:
                continue
            near = [near_miss(drawn, self._isa, self._rng, self._targets) for _ in range(misses)]
            for case in (drawn.case, *near):
                if case not in seen:
                    seen.add(case)
                    idle = 0
                    yield case

    def _schedule(self) -> Iterator[Form]:
        self.undrawn = [form for form in self._forms if self._drawer.draw(form) is None]
        forms = [form for form in self._forms if form not in self.undrawn]
        yield from self._rng.sample(forms, len(forms))
        # The forms that one item of the spec makes differ only in name, so they share much of their weight.
        family_sizes = Counter(form.location for form in forms)
        weights = [
            (2 + sum(len(slot.choices) for slot in form.slots)) / math.sqrt(family_sizes[form.location])
            for form in forms
        ]
        while forms:
            yield from self._rng.choices(forms, weights, k=1000)
