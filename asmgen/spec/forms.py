"""A family of instructions as the spec writes it, before any modifier is chosen."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from asmgen.core.location import Location
from asmgen.spec.expressions import Expression
from asmgen.spec.gates import OPEN, Gate

Role = Literal["in", "out", "inout", "merge", "option"]


class Choice(NamedTuple):
    """One word that can fill a slot. `values` are what the holes of its template stand for."""

    values: Mapping[str, Any]
    gates: tuple[Gate, ...] = ()
    description: str = ""


class Slot(NamedTuple):
    """A place for one modifier. Slots with the same `name` hold the same word."""

    name: str
    choices: Mapping[str, Choice]
    optional: bool = False

    def __str__(self) -> str:
        spelling = next(iter(self.choices)) if len(self.choices) == 1 else f"{{{self.name}}}"
        return f"[.{spelling}]" if self.optional else f".{spelling}"


class Requirement(NamedTuple):
    """A rule about which modifiers go together, and what to say when it is broken."""

    holds: Expression
    message: str


class OperandRule(NamedTuple):
    """An operand, which is there `when` that holds."""

    name: str
    role: Role
    kind: Expression
    optional: bool
    when: Expression


class EffectRule(NamedTuple):
    """Something that the instruction does besides computing its results."""

    verb: str
    subjects: Expression
    detail: str | None
    when: Expression


@dataclass(frozen=True, slots=True, eq=False)
class Form:
    """The instructions that are spelt as `name` and then the modifiers in `slots`.

    `defaults` gives each variable its value for when no modifier sets it. `cases` are the variables that
    no modifier sets, each with all its values. `alias_of` is the form that this one is another name for.
    """

    name: str
    description: str
    location: Location
    slots: tuple[Slot, ...]
    defaults: Mapping[str, Any]
    requirements: tuple[Requirement, ...]
    gates: tuple[tuple[Expression, Gate], ...]
    operands: tuple[OperandRule, ...]
    effects: tuple[EffectRule, ...]
    cases: tuple[tuple[str, Expression], ...] = ()
    facts: tuple[tuple[str, Expression], ...] = ()
    alias_of: str | None = None

    @property
    def mnemonic(self) -> str:
        return self.name.partition(".")[0]

    def __str__(self) -> str:
        return self.name + "".join(map(str, self.slots))

    def __repr__(self) -> str:
        return f"<Form {self} at {self.location}>"


class Register(NamedTuple):
    """A register that the hardware provides. One with `components` is a vector of `type`.

    `former_types` are narrower ones that it once had, and can still be read as.
    """

    name: str
    type: str
    description: str
    components: tuple[str, ...] = ()
    gate: Gate = OPEN
    former_types: tuple[str, ...] = ()
