"""Reads a dialect's .isa files into forms and registers.

What prelude.isa defines, every file can use. What another file defines is its own.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lark import Token

from asmgen.core.dtypes import find_dtype
from asmgen.core.location import Location
from asmgen.core.spelling import did_you_mean
from asmgen.spec.expressions import ALWAYS
from asmgen.spec.forms import Choice, EffectRule, Form, OperandRule, Register, Requirement, Slot
from asmgen.spec.scope import KindDefinition, Macro, Scope, read_gate
from asmgen.spec.syntax import Mistake, Node, blaming, locate, parse_file


@dataclass
class Spec:
    """All that a dialect's files hold. `classes` numbers the ordered class of each word that has one."""

    forms: list[Form] = field(default_factory=list)
    registers: dict[str, Register] = field(default_factory=dict)
    classes: dict[str, int] = field(default_factory=dict)


def read_spec(paths: Sequence[Path]) -> Spec:
    """The spec that these files make together. Raises `SpecError` at the first mistake."""
    spec, prelude = Spec(), Scope()
    for path in sorted(paths, key=lambda path: path.stem != "prelude"):
        scope = prelude if path.stem == "prelude" else prelude.nested()
        with blaming(path):
            for item in parse_file(path):
                if item.data == "form":
                    spec.forms += _FormReader(item, scope.nested()).forms(locate(path, item))
                else:
                    _define(item, scope, spec)
    return spec


def _define(item: Node, scope: Scope, spec: Spec) -> None:
    match (item.data, *item.children):
        case ("set", name, choices):
            _add(scope.sets, name, scope.choices(choices))
        case ("ordered", choices):
            spec.classes |= dict.fromkeys(scope.choices(choices), len(spec.classes))
        case ("kind", name, parameters, wording):
            positions = {parameter: f"{{{index}}}" for index, parameter in enumerate(parameters.children)}
            try:
                _add(scope.callables, name, KindDefinition(len(positions), wording[1:-1].format(**positions)))
            except (KeyError, IndexError, ValueError):
                raise Mistake(wording, f"only the parameters of {name} can stand in braces") from None
        case ("macro", name, parameters, body):
            inner = scope.nested()
            names = tuple(parameter.value for parameter in parameters.children)
            inner.bound |= {parameter: ("variable", parameter) for parameter in names}
            _add(scope.callables, name, Macro(names, inner.expression(body)))
        case ("register", template, types, components, gate, description):
            for word in types.children:
                if find_dtype(word.value) is None:
                    raise Mistake(word, f"unknown type {word}")
            dtype, *former = (word.value for word in types.children)
            parts = tuple(word.value for word in components.children) if components else ()
            for name, _ in scope.expand(template):
                register = Register(name, dtype, description[1:-1], parts, read_gate(gate), tuple(former))
                _add(spec.registers, template.update(value=name), register)


def _add(table: dict[str, Any], name: Token, value: object) -> None:
    if name.value in table:
        raise Mistake(name, f"{name.value} is already defined")
    table[name.value] = value


class _FormReader:
    """Reads one `form` item, which makes several forms if its name has slots."""

    def __init__(self, item: Node, scope: Scope) -> None:
        self._name, modifiers, self._gate, *self._lines = item.children
        self._scope = scope
        self._defaults: dict[str, Any] = {}
        self._unused: dict[str, Token] = {}
        self._local: dict[str, dict[str, Choice]] = {}
        for names, choices in self._all("slot"):
            for name, _ in _names(names):
                _add(self._local, name, scope.choices(choices))
                self._unused[name.value] = name
        self._name_slots = [self._slot(name, self._name) for name in re.findall(r"\{(\w+)\}", self._name)]
        self._slots = tuple(map(self._modifier, modifiers.children))
        for name in self._unused.values():
            raise Mistake(name, f"the form has no slot {{{name}}}")
        for name, body in self._all("let"):
            _add(scope.bound, name, scope.expression(body))

    def forms(self, location: Location) -> Iterator[Form]:
        scope = self._scope
        gates = [(ALWAYS, read_gate(self._gate))]
        gates += [(scope.expression(when), read_gate(gate)) for when, gate in self._all("condition")]
        requirements = tuple(Requirement(scope.expression(e), why[1:-1]) for e, why in self._all("require"))
        operands = self._operands()
        effects = tuple(self._effects([operand.name for operand in operands]))
        for picked in itertools.product(*[slot.choices.items() for slot in self._name_slots]):
            words = {slot.name: word for slot, (word, _) in zip(self._name_slots, picked, strict=True)}
            choices = [choice for _, choice in picked]
            yield Form(
                name=self._name.value.format(**words),
                description=self._description(choices),
                location=location,
                slots=self._slots,
                defaults=self._defaults | words | {k: v for c in choices for k, v in c.values.items()},
                requirements=requirements,
                gates=(*gates, *[(ALWAYS, gate) for choice in choices for gate in choice.gates]),
                operands=operands,
                effects=effects,
            )

    def _all(self, rule: str) -> list[list[Any]]:
        """The parts of each line of this sort."""
        return [line.children for line in self._lines if line.data == rule]

    def _modifier(self, token: Token) -> Slot:
        name, optional = token.strip(".{}?"), "?" in token
        if token.type == "SLOT":
            return self._slot(name, token)._replace(optional=optional)
        self._scope.words.add(name)
        if optional:
            self._declare(name)
        return Slot(name, {name: Choice({})}, optional)

    def _slot(self, name: str, where: Token) -> Slot:
        choices = self._local.get(name) or self._scope.sets.get(name)
        if choices is None:
            hint = did_you_mean(name, [*self._local, *self._scope.sets])
            raise Mistake(where, f"nothing says what the slot {{{name}}} holds{hint}")
        self._unused.pop(name, None)
        self._scope.domains[name] = choices
        for variable in (name, *[hole for choice in choices.values() for hole in choice.values]):
            self._declare(variable)
        return Slot(name, choices)

    def _declare(self, variable: str) -> None:
        self._defaults[variable] = None
        self._scope.bound[variable] = ("variable", variable)

    def _description(self, choices: list[Choice]) -> str:
        given = [choice.description for choice in choices] + [s[1:-1] for (s,) in self._all("description")]
        if not any(given):
            raise Mistake(self._name, "a form needs a description: a line in quotes")
        return next(filter(None, given))

    def _operands(self) -> tuple[OperandRule, ...]:
        scope = self._scope
        return tuple(
            OperandRule(
                name.value, role.children[0].value, scope.expression(kind), optional, scope.condition(when)
            )
            for names, role, kind, when in self._all("operand")
            for name, optional in _names(names)
        )

    def _effects(self, operands: list[str]) -> Iterator[EffectRule]:
        scope = self._scope
        for verb, subjects, via, when in self._all("effect"):
            if via is not None and via not in scope.words:
                raise Mistake(via, f"unknown path {via}{did_you_mean(via, scope.words)}")
            detail = via and via.value
            yield EffectRule(
                verb.children[0].value, scope.expression(subjects), detail, scope.condition(when)
            )
        for names, until, when in self._all("hold"):
            for name, _ in _names(names):
                if name not in operands:
                    raise Mistake(name, f"the form has no operand {name}{did_you_mean(name, operands)}")
            held = tuple(name.value for name, _ in _names(names))
            yield EffectRule("hold", ("constant", held), until.value, scope.condition(when))


def _names(node: Node) -> list[tuple[Token, bool]]:
    """Each name in a list, and whether it is marked as optional."""
    return [(name.children[0], name.children[1] is not None) for name in node.children]
