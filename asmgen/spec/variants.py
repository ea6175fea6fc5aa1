"""A form with its modifiers chosen, so that its operands, effects and targets are known."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from asmgen.core.diagnostics import Diagnostic
from asmgen.core.errors import SpecError
from asmgen.core.targets import Target, Version
from asmgen.spec.expressions import Kind, alternatives, describe, evaluate
from asmgen.spec.forms import Form, OperandRule, Requirement, Role
from asmgen.spec.gates import EARLIEST, OPEN, Gate
from asmgen.spec.mismatch import Mismatch

Filling = Sequence[str | None]
"""The word in each slot of a form."""


class OperandSpec(NamedTuple):
    """One operand, which may be of any of `kinds`."""

    name: str
    role: Role
    kinds: tuple[Kind, ...]
    optional: bool = False

    @property
    def is_read(self) -> bool:
        return self.role != "out"

    @property
    def is_written(self) -> bool:
        return self.role in ("out", "inout", "merge")

    def __str__(self) -> str:
        return f"{self.name}: {describe(self.kinds)}"


class Effect(NamedTuple):
    """For example `reads shared via async`, or `hold d until wgmma.wait_group`. The last word is `detail`."""

    verb: str
    subjects: tuple[str, ...]
    detail: str | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Variant:
    """An opcode with one list of operands.

    `values` holds the form's variables, `options` the operands that are written by keyword, and
    `needs` each gate that must be open, with the name of what needs it.
    """

    opcode: str
    form: Form
    values: Mapping[str, Any] = field(repr=False)
    operands: tuple[OperandSpec, ...]
    options: tuple[OperandSpec, ...] = field(repr=False)
    effects: tuple[Effect, ...] = field(repr=False)
    needs: tuple[tuple[str, Gate], ...] = field(repr=False)
    facts: Mapping[str, Any] = field(repr=False)

    @property
    def since(self) -> Version:
        """The first ISA version that has this."""
        return max((gate.since for _, gate in self.needs), default=EARLIEST)

    def refusal(self, target: Target | None, version: Version | None = None) -> Mismatch | None:
        """Why this can't be used there, if it can't."""
        # A later version is no cure for the wrong target, so targets are judged first.
        for judged in dict.fromkeys((None, version)):
            for subject, gate in sorted(self.needs, key=lambda need: need[1].since, reverse=True):
                if refusal := gate.refusal(subject, target, judged):
                    return refusal
        return None

    def subjects(self, verb: str) -> tuple[str, ...]:
        """All that the effects with this `verb` name."""
        return tuple(subject for effect in self.effects if effect.verb == verb for subject in effect.subjects)


def values_of(form: Form, filling: Filling) -> dict[str, Any]:
    """The form's variables, given the word in each slot."""
    values = dict(form.defaults)
    for slot, word in zip(form.slots, filling, strict=False):
        if word is not None:
            values[slot.name] = word
            values.update(slot.choices[word].values)
    return values


def broken_requirement(form: Form, filling: Filling) -> Requirement | None:
    """The first of the form's rules that these modifiers break."""
    values = values_of(form, filling)
    try:
        return next((rule for rule in form.requirements if not evaluate(rule.holds, values)), None)
    except (TypeError, ValueError, ArithmeticError) as error:
        raise _unsound(form, filling, error) from error


def variants_of(
    form: Form, filling: Filling, opcode: str, settings: Mapping[str, Any] | None = None
) -> list[Variant]:
    """For each of the form's cases, one variant for each way to give its operands, the fewest first."""
    try:
        return [
            variant
            for values in _cases(form, {**values_of(form, filling), **(settings or {})})
            for variant in sorted(_variants(form, filling, opcode, values), key=lambda v: len(v.operands))
        ]
    except (TypeError, ValueError, ArithmeticError) as error:
        raise _unsound(form, filling, error) from error


def _cases(form: Form, values: dict[str, Any]) -> list[dict[str, Any]]:
    """`values` with each combination that the form's `for` lines give."""
    cases = [values]
    for name, listed in form.cases:
        cases = [
            case | {name: value}
            for case in cases
            for part in alternatives(evaluate(listed, case))
            for value in (part if isinstance(part, range) else [part])
            if value is not None
        ]
    return cases


def _variants(form: Form, filling: Filling, opcode: str, values: dict[str, Any]) -> Iterator[Variant]:
    facts = {name: evaluate(value, values) for name, value in form.facts}
    needs = [(opcode, gate) for when, gate in form.gates if evaluate(when, values)]
    for slot, word in zip(form.slots, filling, strict=True):
        if word is not None:
            needs += [(f".{word} in {form.name}", gate) for gate in slot.choices[word].gates]
    effects = tuple(
        Effect(rule.verb, subjects, rule.detail)
        for rule in form.effects
        if evaluate(rule.when, values)
        and (subjects := tuple(filter(None, alternatives(evaluate(rule.subjects, values)))))
    )
    present = [_operand(rule, values) for rule in form.operands if evaluate(rule.when, values)]
    options = tuple(operand for operand in present if operand.role == "option")
    ways = [_ways_to_give(operand) for operand in present if operand.role != "option"]
    for chosen in itertools.product(*ways):
        operands = tuple(filter(None, chosen))
        gated = [(f"{opcode} with {operand}", operand.kinds[0].gate) for operand in operands]
        all_needs = tuple(need for need in (*needs, *gated) if need[1] != OPEN)
        yield Variant(opcode, form, values, operands, options, effects, all_needs, facts)


def _operand(rule: OperandRule, values: Mapping[str, Any]) -> OperandSpec:
    kinds = tuple(filter(None, alternatives(evaluate(rule.kind, values))))
    if not kinds or not all(isinstance(kind, Kind) for kind in kinds):
        raise TypeError(f"operand {rule.name} comes to {kinds}, which is not a kind of operand")
    return OperandSpec(rule.name, rule.role, kinds, rule.optional)


def _ways_to_give(operand: OperandSpec) -> list[OperandSpec | None]:
    """The operand once for each gate among its kinds, then None if it may be left out."""
    gates = dict.fromkeys(kind.gate for kind in operand.kinds)
    ways = [operand._replace(kinds=tuple(k for k in operand.kinds if k.gate == gate)) for gate in gates]
    return [*ways, None] if operand.optional else [*ways]


def _unsound(form: Form, filling: Filling, error: Exception) -> SpecError:
    opcode = ".".join(filter(None, (form.name, *filling)))
    return SpecError(Diagnostic("error", "spec", f"this form fails for {opcode}: {error}", form.location))
