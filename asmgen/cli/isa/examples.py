"""Finds a legal opcode of a form, to show that a target has the form and what its operands are like."""

import itertools
from collections.abc import Iterator, Sequence

from asmgen.core.targets import Target
from asmgen.spec import Form, Gate, Variant
from asmgen.spec.expressions import Expression, evaluate, variables
from asmgen.spec.forms import Slot
from asmgen.spec.variants import values_of, variants_of


def example(form: Form, target: Target | None, words: Sequence[str] = ()) -> Variant | None:
    """A plain instruction of `form` that has the modifiers in `words`, if `target` has one."""
    rules = [rule.holds for rule in form.requirements]
    rules += [("not", when) for when, gate in form.gates if not _is_open(gate, target)]
    for filling in itertools.chain.from_iterable(
        _fillings(form, candidates, rules) for candidates in _candidates(form, target, words)
    ):
        opcode = ".".join(filter(None, [form.name, *filling]))
        for variant in variants_of(form, filling, opcode):
            if variant.refusal(target) is None:
                return variant
    return None


def _is_open(gate: Gate, target: Target | None) -> bool:
    return gate.refusal("", target, None) is None


def _candidates(
    form: Form, target: Target | None, words: Sequence[str]
) -> Iterator[dict[str, list[str | None]]]:
    """What each slot may hold, for each way to place `words`. Slots of one name are one entry."""
    usable: dict[str, list[str | None]] = {}
    for slot in form.slots:
        there = [
            word for word, choice in slot.choices.items() if all(_is_open(g, target) for g in choice.gates)
        ]
        usable[slot.name] = [None, *there] if slot.optional else [*there]
    homes = [[at for at, slot in enumerate(form.slots) if word in usable[slot.name]] for word in words]
    for places in itertools.product(*homes):
        pins = {(form.slots[at].name, word) for at, word in zip(places, words, strict=True)}
        if len(set(places)) == len(places) and len(dict(pins)) == len(pins):
            yield usable | {name: [word] for name, word in pins}


def _fillings(
    form: Form, candidates: dict[str, list[str | None]], rules: Sequence[Expression]
) -> Iterator[list[str | None]]:
    """The fillings that keep `rules`. Each is tried as soon as its slots are chosen, to prune the search."""
    slots = {slot.name: slot for slot in form.slots}
    reads = [{name for name, slot in slots.items() if _is_read(slot, rule)} for rule in rules]
    # Slots that no rule reads go last, or a dead end would be met again for each of their words.
    free = slots.keys() - set().union(*reads)
    order = sorted(slots, key=lambda name: (name in free, len(candidates[name]) > 1, slots[name].optional))
    due = [max((order.index(name) + 1 for name in read), default=0) for read in reads]

    def extend(chosen: dict[str, str | None]) -> Iterator[list[str | None]]:
        filling = [chosen.get(slot.name) for slot in form.slots]
        values = values_of(form, filling)
        if not all(evaluate(rule, values) for rule, at in zip(rules, due, strict=True) if at == len(chosen)):
            return
        if len(chosen) == len(order):
            yield filling
            return
        name = order[len(chosen)]
        for word in candidates[name]:
            yield from extend(chosen | {name: word})

    return extend({}) if all(candidates.values()) else iter(())


def _is_read(slot: Slot, rule: Expression) -> bool:
    settings = {slot.name}.union(*(choice.values for choice in slot.choices.values()))
    return not settings.isdisjoint(variables(rule))
