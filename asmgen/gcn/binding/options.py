"""Matches the settings that are written after an instruction's operands with the options of a variant."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from asmgen.core.spelling import one_of
from asmgen.gcn.kinds import fits, leaves
from asmgen.gcn.operands import Setting, Value
from asmgen.spec import Kind, Mismatch, OperandSpec, Variant, alternatives, includes
from asmgen.spec.expressions import describe


class _Place(NamedTuple):
    """Where a keyword goes. Options that may change places have the same `rank`."""

    option: OperandSpec
    kinds: tuple[Kind, ...]
    rank: int


class Options:
    """The options of one variant, by keyword."""

    def __init__(self, variant: Variant) -> None:
        self._variant = variant
        self._required = [option for option in variant.options if not option.optional]
        self._needs_one = tuple(filter(None, alternatives(variant.facts.get("needs_one"))))
        self.has_early = any(kind.name == "early" for option in variant.options for kind in option.kinds)
        self._may_repeat = not variant.facts.get("once_each")
        self.places: dict[str, _Place] = {}
        rank, was_free = 0, False
        for option in variant.options:
            is_free = option.kinds[0].name in ("unordered", "parenthesized", "early")
            rank += not (is_free and was_free)
            was_free = is_free
            for keyword, kinds in keywords(option).items():
                self.places[keyword] = _Place(option, kinds, rank)

    def faults(self, settings: Sequence[Setting], opcode: str) -> Iterator[Mismatch]:
        """All that keeps `settings` from being this variant's, where the mnemonic is written `opcode`."""
        given: dict[str, Setting] = {}
        latest: Setting | None = None
        for setting in settings:
            place = self.places.get(setting.name)
            if place is None:
                yield Mismatch("modifier", f"{setting} does not go with the rest of this {opcode}")
                continue
            may_repeat = self._may_repeat and place.kinds[0].name == "parenthesized"
            if not any(fits(kind, setting) for kind in place.kinds):
                yield _misfit(setting, place.kinds, opcode)
            elif (rival := given.get(place.option.name)) and not may_repeat:
                clash = "is given twice" if rival.name == setting.name else f"can't be used with {rival}"
                yield Mismatch("modifier", f"{setting} {clash} in {opcode}")
            elif latest and self.places[latest.name].rank > place.rank:
                order = " ".join(option.name for option in self._variant.options)
                yield Mismatch("modifier", f"{setting} must come before {latest}", f"the order is: {order}")
            given[place.option.name] = latest = setting
        for option in self._required:
            if option.name not in given:
                yield Mismatch("modifier", f"{opcode} also needs {one_of(keywords(option))} here")
        if self._needs_one and given.keys().isdisjoint(self._needs_one):
            yield Mismatch("modifier", f"{opcode} needs {one_of(self._needs_one)}")

    def misplaced(self, items: Sequence[Value | Setting], opcode: str) -> Iterator[Mismatch]:
        """Each setting among `items` that stands on the wrong side of an operand."""
        for index, setting in enumerate(items):
            if isinstance(setting, Setting):
                kinds = self.places[setting.name].kinds if setting.name in self.places else ()
                allowed = {int(kind.name == "early") for kind in kinds if fits(kind, setting)} or {0}
                if sum(not isinstance(item, Setting) for item in items[index:]) not in allowed:
                    where = "after the operands" if 0 in allowed else "before the last operand"
                    yield Mismatch("modifier", f"{setting} must come {where} of {opcode}")

    def doubts(self, settings: Sequence[Setting]) -> Iterator[Mismatch]:
        """The settings that llvm-mc would cut down to fit."""
        for setting in settings:
            for kind in leaves(self.places[setting.name].kinds):
                if doubt := truncation(kind, setting.value, setting.name):
                    yield doubt


def keywords(option: OperandSpec) -> dict[str, tuple[Kind, ...]]:
    """Each keyword that `option` may be written with, and the kinds that go with it."""
    found: dict[str, tuple[Kind, ...]] = {}
    for kind in option.kinds:
        keyword = _keyword(kind) or option.name
        found[keyword] = (*found.get(keyword, ()), kind)
    return found


def truncation(kind: Kind, value: Any, name: str) -> Mismatch | None:
    """The doubt about a number that its field does not hold."""
    is_cut = kind.name in ("truncated", "clipped")
    if not is_cut or not isinstance(value, int | float) or includes(kind.arguments[0], value):
        return None
    return Mismatch("truncated", f"{name} holds {kind}, so the assembler will cut {value} down to fit")


def _keyword(kind: Kind) -> str | None:
    if kind.name in ("unordered", "parenthesized"):
        return _keyword(alternatives(kind.arguments[0])[0])
    return kind.arguments[0] if kind.name == "keyed" else None


def _misfit(setting: Setting, kinds: tuple[Kind, ...], opcode: str) -> Mismatch:
    wanted = describe(tuple(leaves(kinds)))
    is_call = kinds[0].name == "parenthesized"
    is_spelt_otherwise = setting.form != "flag" and (setting.form == "call") != is_call
    notes = [f"it is written {setting.name}{'(...)' if is_call else ':...'}"] * is_spelt_otherwise
    return Mismatch("modifier", f"{setting.name} of {opcode} must be {wanted}, got {setting}", *notes)
