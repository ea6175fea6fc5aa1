"""Draws legal instructions from a form, favouring the words and operands that have come up least."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from asmgen.core.targets import Target, Version, all_targets
from asmgen.ptx.versions import VERSIONS
from asmgen.spec import Form, Shape, Variant
from asmgen.spec.expressions import evaluate, variables
from asmgen.spec.variants import Filling, values_of, variants_of
from tools.sweep.cases import Case
from tools.sweep.operands import Undrawable, draw_operand, plain_operand

_T = TypeVar("_T", bound=Hashable)

_ATTEMPTS = 40
_OLDEST_HEADER = Version(3, 1)
_B128_SINCE = Version(8, 3)


def current_targets() -> list[Target]:
    """The targets that ptxas makes machine code for."""
    return [target for target in all_targets().values() if target.dialect == "ptx" and not target.legacy]


@dataclass(frozen=True, slots=True)
class Drawn:
    """An instruction that the spec calls legal for `target` at `version`."""

    variant: Variant
    operands: tuple[Shape, ...]
    target: Target
    version: Version

    @property
    def case(self) -> Case:
        has_sampler = any(shape.sort == "address" and len(shape.items) == 3 for shape in self.operands)
        is_independent = has_sampler and bool(self.variant.facts.get("needs_independent"))
        return Case(self.variant.opcode, self.operands, self.target, self.version, is_independent)


class Drawer:
    """A seeded source of instructions for any of `targets`.

    A share `oldest` of them get the first version that serves, and the rest the last up to `newest`.
    A share `unusual` of the operands are anything that fits. The rest are of their first kind and
    their own type, as a programmer would write them.
    """

    def __init__(
        self,
        rng: random.Random,
        targets: Sequence[Target] = (),
        newest: Version = VERSIONS[-1],
        oldest: float = 0.3,
        unusual: float = 0.25,
    ) -> None:
        self._rng = rng
        self._targets = [target for target in targets or current_targets() if target.since <= newest]
        self._versions = [version for version in VERSIONS if _OLDEST_HEADER <= version <= newest]
        self._oldest = oldest
        self._unusual = unusual
        self._uses: Counter[Hashable] = Counter()

    def draw(self, form: Form) -> Drawn | None:
        """An instruction of `form`, unless none was found for these targets."""
        for attempt in range(_ATTEMPTS):
            filling = next(self._fillings(form, fairly=attempt < 2), None)
            if filling is None:
                return None
            variants = variants_of(form, filling, ".".join(filter(None, (form.name, *filling))))
            for index in self._least_used((form, len(variants)), range(len(variants))):
                if drawn := self._complete(variants[index]):
                    return drawn
        return None

    def _complete(self, variant: Variant) -> Drawn | None:
        rng = self._rng
        for target in rng.sample(self._targets, len(self._targets)):
            if variant.refusal(target) is not None:
                continue
            try:
                operands = tuple(self._operand(variant, index) for index in range(len(variant.operands)))
            except Undrawable:
                return None
            first = max(
                variant.since, target.since, _B128_SINCE if "b128" in str(operands) else _OLDEST_HEADER
            )
            versions = self._versions if rng.random() < self._oldest else reversed(self._versions)
            for version in versions:
                if version >= first and variant.refusal(target, version) is None:
                    return Drawn(variant, operands, target, version)
        return None

    def _operand(self, variant: Variant, index: int) -> Shape:
        operand = variant.operands[index]
        if self._rng.random() >= self._unusual:
            return plain_operand(operand.kinds, self._rng)
        for at in self._least_used((variant.form, operand.name), range(len(operand.kinds))):
            try:
                return draw_operand(operand.kinds[at], self._rng)
            except Undrawable:
                continue
        raise Undrawable(str(operand))

    def _least_used(self, subject: Hashable, options: Iterable[_T], fairly: bool = True) -> Iterator[_T]:
        """`options` in a random order that puts the least tried first. Each that is taken counts as tried."""
        uses, spread = self._uses, 2 if fairly else 1e9
        for option in sorted(options, key=lambda option: uses[subject, option] + spread * self._rng.random()):
            uses[subject, option] += 1
            yield option

    def _fillings(self, form: Form, fairly: bool) -> Iterator[Filling]:
        """A search that fills the slots under rules first, and tests each rule as soon as it can."""
        sets = {
            slot.name: {slot.name}.union(*(choice.values for choice in slot.choices.values()))
            for slot in form.slots
        }
        rules = [
            (rule.holds, {name for name in sets if not sets[name].isdisjoint(variables(rule.holds))})
            for rule in form.requirements
        ]
        shuffled = self._rng.sample(rules, len(rules))
        ruled = [name for _, names in shuffled for name in self._rng.sample(sorted(names), len(names))]
        order = list(dict.fromkeys([*ruled, *sets]))
        slots = {slot.name: slot for slot in form.slots}
        chosen: dict[str, str | None] = {}

        def search(depth: int) -> Iterator[Filling]:
            filling = [chosen.get(slot.name) for slot in form.slots]
            done, last = set(order[:depth]), order[depth - 1 : depth] if depth else []
            due = [holds for holds, names in rules if names <= done and (not depth or last[0] in names)]
            values = values_of(form, filling) if due else {}
            if not all(evaluate(holds, values) for holds in due):
                return
            if depth == len(order):
                yield filling
                return
            slot = slots[order[depth]]
            words: list[str | None] = list(self._rng.sample(list(slot.choices), len(slot.choices)))
            # Absence is worth about as many draws as all the words of a slot together.
            absent: list[str | None] = [None] if slot.optional else []
            if absent and self._rng.random() < 0.4:
                options: Iterable[str | None] = [None, *words]
            else:
                options = self._least_used((form, slot.name), words + absent, fairly)
            for chosen[slot.name] in options:
                yield from search(depth + 1)
            del chosen[slot.name]

        return search(0)
