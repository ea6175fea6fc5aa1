"""Resolves the names in a spec file, turning its choices, gates and expressions into data."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from lark import Token

from asmgen.core.spelling import counted, did_you_mean
from asmgen.core.targets import Version, all_targets
from asmgen.spec.expressions import ALWAYS, FUNCTIONS, Expression, alternatives, evaluate
from asmgen.spec.forms import Choice
from asmgen.spec.gates import EARLIEST, Gate
from asmgen.spec.syntax import Mistake, Node, parse_hole

_INTEGER = re.compile(r"\d+|0x[0-9a-fA-F]+")


class KindDefinition(NamedTuple):
    arity: int
    wording: str


class Macro(NamedTuple):
    parameters: tuple[str, ...]
    body: Expression

    @property
    def arity(self) -> int:
        return len(self.parameters)


class Template(NamedTuple):
    """Lines that forms share. They are read anew, as lines of `path`, for each form that uses them."""

    parameters: tuple[str, ...]
    lines: list[Node]
    path: Path


@dataclass
class Scope:
    """The names that a line can use.

    `bound` gives the expression behind each variable, and `domains` the words that a slot can
    hold. `words` are all that may stand for themselves, so that a misspelt one is caught.
    """

    sets: dict[str, dict[str, Choice]] = field(default_factory=dict)
    callables: dict[str, KindDefinition | Macro] = field(default_factory=dict)
    bound: dict[str, Expression] = field(default_factory=lambda: {"none": ("constant", None)})
    domains: dict[str, Mapping[str, Choice]] = field(default_factory=dict)
    words: set[str] = field(default_factory=set)
    templates: dict[str, Template] = field(default_factory=dict)

    def nested(self) -> Scope:
        """A scope whose additions leave this one as it is."""
        tables = ({**self.sets}, {**self.callables}, {**self.bound}, {**self.domains})
        return Scope(*tables, {*self.words}, {**self.templates})

    def choices(self, node: Node) -> dict[str, Choice]:
        """The words that `a | $b | c{N: 1..4}` stands for, which are known from now on."""
        found: dict[str, Choice] = {}
        for choice in node.children:
            spelling, gate, description = choice.children
            is_set = spelling.type == "SET_NAME"
            for word, base in self.members(spelling).items() if is_set else self.expand(spelling):
                gates = (*base.gates, read_gate(gate)) if gate else base.gates
                found[word] = Choice(base.values, gates, description[1:-1] if description else "")
        self.words.update(found)
        return found

    def members(self, name: Token) -> dict[str, Choice]:
        """The members of the set `$name`."""
        if name[1:] not in self.sets:
            raise Mistake(name, f"there is no set {name}{did_you_mean(name, [f'${s}' for s in self.sets])}")
        return self.sets[name[1:]]

    def expand(self, template: Token) -> Iterator[tuple[str, Choice]]:
        """Each word that comes of filling the holes in `template`."""
        pieces = re.split(r"\{(.*?)\}", template)
        holes = dict(self._hole(parse_hole(text, template)) for text in pieces[1::2])
        for values in itertools.product(*holes.values()):
            pieces[1::2] = map(str, values)
            yield "".join(pieces), Choice(dict(zip(holes, values, strict=True)))

    def _hole(self, hole: Node) -> tuple[str, list[Any]]:
        name, body = hole.children
        self.words.update(word.children[0].value for word in body.find_data("word"))
        try:
            listed = alternatives(evaluate(Scope(self.sets, words=self.words).expression(body), {}))
        except (TypeError, ValueError, ArithmeticError) as error:
            raise Mistake(name, f"the hole {name} can't be worked out: {error}") from None
        values = [value for part in listed for value in (part if isinstance(part, range) else [part])]
        if not values:
            raise Mistake(name, f"the hole {name} stands for nothing")
        return name.value, values

    def condition(self, node: Node | None) -> Expression:
        """The expression of a `when` clause that may have been left out."""
        return ALWAYS if node is None else self.expression(node)

    def expression(self, node: Node) -> Expression:
        """`node` compiled, with macros and `let`s written out."""
        compile = self.expression
        match (node.data, *node.children):
            case ("word", word):
                return self._word(word)
            case ("set_name", name):
                return ("constant", tuple(self.members(name)))
            case ("call", name, *arguments):
                return self._call(name, [compile(argument) for argument in arguments])
            case ("conditional", chosen, condition, otherwise):
                return ("if", compile(condition), compile(chosen), compile(otherwise))
            case ("comparison", left, sign, right):
                return (sign.value, *self._compared(left, right))
            case ("in_", left, right):
                return ("in", *self._compared(left, right))
            case ("not_in", left, right):
                return ("not", ("in", *self._compared(left, right)))
            case ("arithmetic", left, sign, right):
                return (sign.value, compile(left), compile(right))
            case ("negative", _, operand):
                return ("-", ("constant", 0), compile(operand))
            case ("span", first, last, step):
                return ("..", compile(first), compile(last), compile(step) if step else ("constant", 1))
            case ("gated", kinds, gate):
                return ("gated", compile(kinds), ("constant", read_gate(gate)))
            case ("union", *parts):
                return ("|", *map(compile, parts))
        return (node.data.rstrip("_"), *map(compile, node.children))

    def _word(self, word: Token) -> Expression:
        if _INTEGER.fullmatch(word):
            return ("constant", int(word, 16 if "x" in word else 10))
        if word in self.bound:
            return self.bound[word]
        if (called := self.callables.get(word)) and not (called.arity and word in self.words):
            return self._call(word, [])
        if word in self.words:
            return ("constant", word.value)
        hint = did_you_mean(word, [*self.bound, *self.callables, *self.words])
        raise Mistake(word, f"{word} is no slot, modifier, kind or macro{hint}")

    def _call(self, name: Token, arguments: list[Expression]) -> Expression:
        called = self.callables.get(name)
        if called is None and name in FUNCTIONS:
            if name not in ("min", "max") and len(arguments) != 1:
                raise Mistake(name, f"{name} takes 1 argument, got {len(arguments)}")
            return (name.value, *arguments)
        if called is None:
            hint = did_you_mean(name, [*self.callables, *FUNCTIONS])
            raise Mistake(name, f"there is no kind, macro or function {name}{hint}")
        if len(arguments) != called.arity:
            raise Mistake(name, f"{name} takes {counted(called.arity, 'argument')}, got {len(arguments)}")
        if isinstance(called, Macro):
            return _substitute(called.body, dict(zip(called.parameters, arguments, strict=True)))
        return ("kind", ("constant", name.value), ("constant", called.wording), *arguments)

    def _compared(self, left: Node, right: Node) -> tuple[Expression, Expression]:
        """Both sides of a comparison, which must not hold a slot against a word that it never takes."""
        slot = left.children[0] if left.data == "word" else None
        for part in right.children if right.data == "union" else [right]:
            if slot in self.domains and part.data == "word":
                match self.expression(part):
                    case ("constant", str(word)) if word not in self.domains[slot]:
                        hint = did_you_mean(word, self.domains[slot])
                        raise Mistake(part, f"{slot} is never {word}{hint}")
        return self.expression(left), self.expression(right)


def read_gate(node: Node) -> Gate:
    """The gate that `since 8.0 on sm_90a` describes."""
    since, on, dropped = node.children
    gate = Gate(Version.parse(since) if since else EARLIEST, _targets(on))
    if dropped is None:
        return gate
    version, targets = dropped.children
    return gate._replace(
        dropped=Version.parse(version) if version else EARLIEST, dropped_from=_targets(targets)
    )


def _targets(node: Node | None) -> tuple[str, ...]:
    names: list[Any] = node.children if node else []
    for name in names:
        if name not in all_targets():
            raise Mistake(name, f"unknown target {name}{did_you_mean(name, all_targets())}")
    return tuple(name.value for name in names)


def _substitute(expression: Expression, arguments: Mapping[str, Expression]) -> Expression:
    if expression[0] == "variable":
        return arguments.get(expression[1], expression)
    if expression[0] == "constant":
        return expression
    return (expression[0], *[_substitute(part, arguments) for part in expression[1:]])
