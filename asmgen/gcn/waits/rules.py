"""Reads isa/gcn/waits.toml and isa/gcn/hazards.toml.

A rule speaks of an instruction by its traits: the words that `operations` gives it, and the classes
that those files build from them.
"""

from __future__ import annotations

import enum
import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from asmgen.core.targets import isa_table

T = TypeVar("T")
Traits = frozenset[str]


class Level(enum.IntEnum):
    """How sure a rule is. A `CAUTION` guesses at what was meant, so an author's own waits overrule it."""

    ERROR = 1
    WARNING = 2
    CAUTION = 3


class Condition(NamedTuple):
    """As in `a b | c !d`: each alternative has the traits that must be there, and those that must not."""

    alternatives: tuple[tuple[Traits, Traits], ...]

    @classmethod
    def parse(cls, text: str) -> Condition:
        parts = [part.split() for part in text.split("|") if part.strip()]
        return cls(
            tuple(
                (frozenset(w for w in words if w[0] != "!"), frozenset(w[1:] for w in words if w[0] == "!"))
                for words in parts
            )
        )

    def holds(self, traits: Traits) -> bool:
        return any(wanted <= traits and barred.isdisjoint(traits) for wanted, barred in self.alternatives)


class ByClass(NamedTuple, Generic[T]):
    """A value that depends on the target."""

    choices: Mapping[str, T]

    def pick(self, traits: Traits) -> T | None:
        return next((value for name, value in self.choices.items() if name in traits), None)


class Side(NamedTuple):
    """One party to a hazard, and its `accesses` to the `files` that count. With none, no register matters."""

    condition: Condition
    accesses: tuple[str, ...]
    files: frozenset[str]


@dataclass(frozen=True, slots=True, eq=False)
class Order:
    """`first` must have left `counters` before `then` starts."""

    why: str
    first: Condition
    then: Condition
    counters: frozenset[str]
    level: Level


@dataclass(frozen=True, slots=True, eq=False)
class Distance:
    """So many wait `states` must lie between `first` and `then`, if they are such a `pair`.

    An instruction between them that meets `unless` voids the rule.
    """

    name: str
    first: Side
    then: Side
    pair: str | None
    states: ByClass[int | dict[str, int]]
    unless: Condition
    level: Level
    note: str


class Step(NamedTuple):
    """One instruction of a sequence, which shares a register with each one before unless it is `apart`.

    On the way to it, the sequence ends at any instruction that meets `unless`, or with more of a class than
    `within` allows. Where that is None, what was left on the way to the step before still holds.
    """

    side: Side
    within: Mapping[str, int] | None
    unless: Condition
    apart: bool


@dataclass(frozen=True, slots=True, eq=False)
class Sequence:
    """The last of `steps` needs `cure` before it. If it `forgets`, an overwritten register drops out."""

    name: str
    why: str
    cure: str
    steps: tuple[Step, ...]
    forgets: bool
    level: Level


@dataclass(frozen=True, slots=True, eq=False)
class Rules:
    """All that the two files hold."""

    classes: tuple[tuple[str, Condition], ...]
    counters: Mapping[str, ByClass[int]]
    packing: Mapping[str, Mapping[str, ByClass[list[list[int]]]]]
    state: Mapping[str, int]
    orders: tuple[Order, ...]
    superseding: str
    distances: tuple[Distance, ...]
    clauses: tuple[Condition, ...]
    sequences: tuple[Sequence, ...]


@functools.cache
def rules() -> Rules:
    waits, hazards = isa_table("gcn", "waits.toml"), isa_table("gcn", "hazards.toml")
    classes = waits["classes"] | hazards["classes"]
    return Rules(
        classes=tuple((name, Condition.parse(text)) for name, text in classes.items()),
        counters=_by_class(waits["counters"]),
        packing={group: _by_class(fields) for group, fields in waits["packing"].items()},
        state=waits["state"],
        orders=tuple(_order(row, list(waits["counters"])) for row in waits["order"]),
        superseding=hazards["superseding"],
        distances=tuple(map(_distance, hazards["distance"])),
        clauses=tuple(Condition.parse(row["members"]) for row in hazards["clause"]),
        sequences=tuple(map(_sequence, hazards["sequence"])),
    )


@functools.cache
def classified(traits: Traits) -> Traits:
    """`traits`, with each class that they make an instruction a member of."""
    for name, condition in rules().classes:
        if condition.holds(traits):
            traits |= {name}
    return traits


def _by_class(rows: Mapping[str, Mapping[str, T]]) -> dict[str, ByClass[T]]:
    return {name: ByClass(choices) for name, choices in rows.items()}


def _level(row: Mapping[str, Any]) -> Level:
    return Level[row.get("level", "error").upper()]


def _side(text: str, row: Mapping[str, Any]) -> Side:
    condition, _, accesses = text.partition(": ")
    return Side(Condition.parse(condition), tuple(accesses.split()), frozenset(row.get("shares", "").split()))


def _order(row: Mapping[str, Any], counters: list[str]) -> Order:
    first, then = Condition.parse(row["first"]), Condition.parse(row["then"])
    return Order(row["why"], first, then, frozenset(row.get("counters", counters)), _level(row))


def _distance(row: Mapping[str, Any]) -> Distance:
    first, then = _side(row["first"], row), _side(row["then"], row)
    states, unless = ByClass(row["states"]), Condition.parse(row.get("unless", ""))
    return Distance(
        row["name"], first, then, row.get("pair"), states, unless, _level(row), row.get("note", "")
    )


def _sequence(row: Mapping[str, Any]) -> Sequence:
    steps, unless = [], ""
    for step in row["steps"]:
        unless = step.get("unless", unless)
        steps.append(
            Step(_side(step["is"], row), step.get("within"), Condition.parse(unless), "apart" in step)
        )
    return Sequence(
        row["name"], row["why"], row["cure"], tuple(steps), row.get("forgets", False), _level(row)
    )
