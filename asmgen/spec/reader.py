"""Reads a dialect's .isa files into forms and registers.

What the prelude*.isa files define, every file can use. What another file defines is its own.
"""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from lark import Token

from asmgen.core.dtypes import find_dtype
from asmgen.core.location import Location
from asmgen.core.spelling import counted, did_you_mean
from asmgen.spec.expressions import ALWAYS, Expression, alternatives, evaluate
from asmgen.spec.forms import Choice, EffectRule, Form, OperandRule, Register, Requirement, Slot
from asmgen.spec.scope import KindDefinition, Macro, Scope, Template, read_gate
from asmgen.spec.syntax import Mistake, Node, blaming, locate, parse_file

T = TypeVar("T")


@dataclass
class Spec:
    """All that a dialect's files hold. `classes` numbers the ordered class of each word that has one."""

    forms: list[Form] = field(default_factory=list)
    registers: dict[str, Register] = field(default_factory=dict)
    classes: dict[str, int] = field(default_factory=dict)
    settings: dict[str, tuple[Any, ...]] = field(default_factory=dict)
    opaque: list[str] = field(default_factory=list)


def read_spec(paths: Sequence[Path]) -> Spec:
    """The spec that these files make together. Raises `SpecError` at the first mistake."""
    spec, prelude = Spec(), Scope()
    for path in sorted(paths, key=lambda path: (not path.stem.startswith("prelude"), path.stem)):
        scope = prelude if path.stem.startswith("prelude") else prelude.nested()
        with blaming(path):
            for item in parse_file(path):
                if item.data == "form":
                    spec.forms += _FormReader(item, scope.nested(), path).forms(locate(path, item))
                elif item.data == "alias":
                    spec.forms += _aliases(item, scope, spec.forms)
                else:
                    _define(item, scope, spec, path)
    return spec


def _aliases(item: Node, scope: Scope, forms: Sequence[Form]) -> list[Form]:
    """Earlier forms under other names. The holes of the new name can stand in the old one."""
    template, original, gate = item.children
    gated = (ALWAYS, read_gate(gate))
    found = []
    for name, choice in scope.expand(template):
        try:
            wanted = original.format(**choice.values)
        except (KeyError, IndexError, ValueError):
            raise Mistake(original, f"only the holes of {template} can stand in braces") from None
        named = [form for form in forms if form.name == wanted]
        if not named:
            hint = did_you_mean(wanted, [form.name for form in forms])
            raise Mistake(original, f"no form above is called {wanted}{hint}")
        found += [
            replace(form, name=name, gates=(*form.gates, gated), alias_of=form.alias_of or wanted)
            for form in named
        ]
    return found


def _define(item: Node, scope: Scope, spec: Spec, path: Path) -> None:
    match (item.data, *item.children):
        case ("opaque", words):
            spec.opaque += [word.value for word in words.children]
        case ("setting", name, values):
            spec.settings[name.value] = alternatives(evaluate(Scope(scope.sets).expression(values), {}))
            _add(scope.bound, name, ("variable", name.value))
        case ("template", name, parameters, *lines):
            names = tuple(parameter.value for parameter in parameters.children)
            _add(scope.templates, name, Template(names, lines, path))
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

    def __init__(self, item: Node, scope: Scope, path: Path) -> None:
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
        if unused := next(iter(self._unused.values()), None):
            raise Mistake(unused, f"the form has no slot {{{unused}}}")
        self._cases: list[tuple[str, Expression]] = []
        self._body = list(self._flatten(self._lines, scope, path, ()))

    def forms(self, location: Location) -> Iterator[Form]:
        gates = [(ALWAYS, read_gate(self._gate))]
        gates += self._read("condition", lambda scope, when, gate: (scope.expression(when), read_gate(gate)))
        requirements = self._read("require", _requirement)
        operands = tuple(itertools.chain(*self._read("operand", _operands)))
        names = [operand.name for operand in operands]
        effects = self._read("effect", _effect) + self._read("hold", functools.partial(_hold, names))
        self._scope.words.update(names)
        facts = self._read("fact", lambda scope, name, value: (name.value, scope.expression(value)))
        cases = tuple(self._cases)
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
                cases=cases,
                facts=facts,
            )

    def _flatten(
        self, lines: list[Node], scope: Scope, path: Path, using: tuple[str, ...]
    ) -> Iterator[tuple[Node, Scope, Path]]:
        """The lines with each `use` written out. A `let` stays within its template, but a `for` does not."""
        with blaming(path):
            for line in lines:
                match (line.data, *line.children):
                    case ("let", name, body):
                        _add(scope.bound, name, scope.expression(body))
                    case ("case", name, values):
                        listed = values.children if values.data == "union" else [values]
                        scope.words.update(part.children[0].value for part in listed if part.data == "word")
                        self._cases.append((name.value, scope.expression(values)))
                        self._defaults[name.value] = None
                        _add(scope.bound, name, ("variable", name.value))
                    case ("use", name, *arguments):
                        if name in using:
                            raise Mistake(name, f"the template {name} uses itself")
                        template, inner = _applied(name, list(filter(None, arguments)), scope)
                        yield from self._flatten(template.lines, inner, template.path, (*using, name))
                        scope.bound = {case: ("variable", case) for case, _ in self._cases} | scope.bound
                    case _:
                        yield line, scope, path

    def _read(self, rule: str, read: Callable[..., T]) -> tuple[T, ...]:
        """What `read` makes of each line of this sort, given its scope and its parts."""
        found = []
        for line, scope, path in self._body:
            if line.data == rule:
                with blaming(path):
                    found.append(read(scope, *line.children))
        return tuple(found)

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


def _applied(name: Token, arguments: list[Node], scope: Scope) -> tuple[Template, Scope]:
    """The template `name`, and the scope in which its parameters stand for `arguments`."""
    template = scope.templates.get(name)
    if template is None:
        raise Mistake(name, f"there is no template {name}{did_you_mean(name, scope.templates)}")
    if len(arguments) != len(template.parameters):
        wanted = counted(len(template.parameters), "argument")
        raise Mistake(name, f"{name} takes {wanted}, got {len(arguments)}")
    given = dict(zip(template.parameters, map(scope.expression, arguments), strict=True))
    return template, replace(scope, bound=scope.bound | given, domains={})


def _requirement(scope: Scope, holds: Node, why: Token) -> Requirement:
    return Requirement(scope.expression(holds), why[1:-1])


def _operands(scope: Scope, names: Node, role: Node, kind: Node, when: Node | None) -> list[OperandRule]:
    kinds, condition = scope.expression(kind), scope.condition(when)
    return [
        OperandRule(name.value, role.children[0].value, kinds, optional, condition)
        for name, optional in _names(names)
    ]


def _effect(scope: Scope, verb: Node, subjects: Node, via: Token | None, when: Node | None) -> EffectRule:
    if via is not None and via not in scope.words:
        raise Mistake(via, f"unknown path {via}{did_you_mean(via, scope.words)}")
    detail = None if via is None else via.value
    return EffectRule(verb.children[0].value, scope.expression(subjects), detail, scope.condition(when))


def _hold(operands: list[str], scope: Scope, names: Node, until: Token, when: Node | None) -> EffectRule:
    for name, _ in _names(names):
        if name not in operands:
            raise Mistake(name, f"the form has no operand {name}{did_you_mean(name, operands)}")
    held = tuple(name.value for name, _ in _names(names))
    return EffectRule("hold", ("constant", held), until.value, scope.condition(when))


def _names(node: Node) -> list[tuple[Token, bool]]:
    """Each name in a list, and whether it is marked as optional."""
    return [(name.children[0], name.children[1] is not None) for name in node.children]
