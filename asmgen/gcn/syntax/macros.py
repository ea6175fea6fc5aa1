"""Macros as text: their parameters, the arguments of a call, and the one put in place of the other."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from asmgen.core.spelling import counted, did_you_mean
from asmgen.gcn.nodes import Verbatim
from asmgen.gcn.syntax.expressions import BINARY, Code, read_expression
from asmgen.gcn.syntax.scanner import ends_line, first_word
from asmgen.gcn.syntax.tokens import Cursor, Mistake, is_name, is_string, unquoted
from asmgen.ir import Statement

# Spaces around these don't end an argument.
_OPERATORS = {*BINARY, "~", ".", "="} - {"%"}
_PLACE = re.compile(r"(\\(?:[@+]|\(\)|[\w$.]*))", re.ASCII)
_ALTERNATE_PLACE = re.compile(r"(\\(?:[@+]|\(\)|[\w$.]*&?)|[\w$.]+&?)", re.ASCII)
_ANGLED = re.compile(r"<((?:![^\r\n]|[^>!\r\n])*+)>")


class Line:
    """One statement of a body, and the statement in a file that it has come from.

    It `is_inert` if no argument can make it end a branch that is being skipped.
    """

    __slots__ = ("_pieces", "has_place", "is_inert", "statement", "word", "written")

    def __init__(self, statement: Statement, written: Statement, starts_line: bool) -> None:
        self.statement, self.written = statement, written
        self.word = first_word(statement)
        self.has_place = "\\" in statement.text
        self.is_inert = starts_line and _is_inert(statement, self.word)
        self._pieces: list[list[str] | None] = [None, None]

    def substituted(self, values: dict[str, str], is_alternate: bool) -> str:
        """The text with the `values` from `places` in it."""
        pieces = self._pieces[is_alternate]
        if pieces is None:
            split = (_ALTERNATE_PLACE if is_alternate else _PLACE).split(self.statement.text)
            pieces = [piece.removesuffix("&") if piece[0] == "\\" else piece for piece in split if piece]
            self._pieces[is_alternate] = pieces
        return "".join(map(values.get, pieces, pieces))


def _is_inert(statement: Statement, word: str) -> bool:
    if isinstance(statement, Verbatim) and not (word and statement.gaps[1]):
        return False
    return ends_line(statement) and not word.lower().startswith((".if", ".else", ".endif"))


class Parameter(NamedTuple):
    name: str
    default: str = ""
    is_required: bool = False
    takes_rest: bool = False


@dataclass(slots=True, eq=False)
class Macro:
    name: str
    parameters: tuple[Parameter, ...]
    body: tuple[Line, ...] = ()
    calls: int = 0


def places(
    values: Iterable[tuple[str, str]], count: int, serial: int | None, alternate: bool
) -> dict[str, str]:
    """What to put for each way of naming a parameter. `count` is for `\\+`, and `serial` for `\\@`."""
    found = {"\\()": "", "\\+": str(count)}
    if serial is not None:
        found["\\@"] = str(serial)
    for name, value in values:
        found[f"\\{name}"] = value
        if alternate:
            found[name] = found[f"{name}&"] = value
    return found


def read_heading(text: str) -> Macro:
    """The macro that `.macro text` starts, without its body."""
    cursor = Cursor(text)
    name = read_name(cursor, "the macro's name")
    parameters: dict[str, Parameter] = {}
    cursor.accept(",")
    while cursor.word:
        if parameters and (last := next(reversed(parameters.values()))).takes_rest:
            raise cursor.mistake(f"{last.name} takes the rest of the arguments, so it must come last")
        if cursor.word in parameters:
            raise cursor.mistake(f"{name} has two parameters called {cursor.word}")
        parameter = read_name(cursor, "a parameter's name")
        qualifier = ""
        if cursor.accept(":"):
            if cursor.word not in ("req", "vararg"):
                raise cursor.expected("req or vararg")
            qualifier = cursor.take()
        default = _argument(cursor) if cursor.accept("=") else None
        parameters[parameter] = Parameter(parameter, default or "", qualifier == "req", qualifier == "vararg")
        cursor.accept(",")
    return Macro(name, tuple(parameters.values()))


def read_name(cursor: Cursor, wanted: str) -> str:
    if not (is_name(cursor.word) or is_string(cursor.word)):
        raise cursor.expected(wanted)
    return unquoted(cursor.take())


Evaluate = Callable[[Code], int] | None
"""What works out `%expression`. There is none outside `.altmacro`."""


def read_call(macro: Macro, text: str, evaluate: Evaluate) -> tuple[tuple[str, str], ...]:
    """Each parameter of `macro` with its value, in a call that has the arguments `text`."""
    cursor = Cursor(text)
    parameters = macro.parameters
    names = [parameter.name for parameter in parameters]
    given: dict[str, str] = {}
    has_keywords = False
    for parameter in parameters:
        name = parameter.name
        if cursor.peek() == "=" and is_name(cursor.word):
            name, has_keywords = cursor.word, True
            if name not in names:
                message = f"{macro.name} has no parameter {name}{did_you_mean(name, names)}"
                raise cursor.mistake(message, code="macro")
            cursor.jump(cursor.at + 2)
        elif has_keywords:
            raise cursor.mistake("an argument with no name can't follow one that has a name", code="macro")
        value = _alternate(cursor, evaluate)
        if value is None and parameter.takes_rest and cursor.word:
            value = cursor.take_remainder()
        elif value is None:
            value = _argument(cursor)
        if value is not None:
            given[name] = value
        if not cursor.word:
            break
        cursor.accept(",")
    else:
        if parameters:
            message = f"{macro.name} takes {counted(len(names), 'argument')} at most: {', '.join(names)}"
            raise cursor.mistake(message, "spaces divide arguments, as commas do", code="macro")
    for parameter in parameters:
        if parameter.is_required and parameter.name not in given:
            raise Mistake(f"{macro.name} needs a value for {parameter.name}", code="macro")
    return tuple([(p.name, given.get(p.name, p.default)) for p in parameters])


def read_list(cursor: Cursor, evaluate: Evaluate) -> list[str]:
    """The values that `.irp` goes through."""
    values: list[str | None] = []
    while cursor.word:
        value = _alternate(cursor, evaluate)
        values.append(_argument(cursor) if value is None else value)
        cursor.accept(",")
    while values and values[-1] is None:
        values.pop()
    return [value or "" for value in values]


def _alternate(cursor: Cursor, evaluate: Evaluate) -> str | None:
    """The argument at `cursor`, if it is `%expression` or `<text>` and those are turned on."""
    if evaluate is None:
        return None
    if cursor.accept("%"):
        return str(evaluate(read_expression(cursor)))
    if cursor.word != "<" or not (angled := _ANGLED.match(cursor.remainder())):
        return None
    length = len(cursor.take())
    while length < angled.end():
        length += len(cursor.gaps[cursor.at]) + len(cursor.take())
    return re.sub("!(.)", r"\1", angled[1])


def _argument(cursor: Cursor) -> str | None:
    """One argument without the quotes of its strings, or None if it is left out."""
    pieces: list[str] = []
    depth = 0
    while word := cursor.word:
        gap = cursor.gaps[cursor.at]
        if word == "=" and (depth or not gap):
            raise cursor.mistake("an argument can't have '=' in it; put it in quotes", code="macro")
        if depth:
            pieces.append(gap)
        elif word == "," or (gap and pieces and word not in _OPERATORS and not _follows_operator(cursor)):
            break
        depth = max(depth + (word == "(") - (word == ")"), 0)
        pieces.append(unquoted(cursor.take()))
    if depth:
        raise cursor.expected("')'")
    return "".join(pieces) if pieces else None


def _follows_operator(cursor: Cursor) -> bool:
    return cursor.words[cursor.at - 1] in _OPERATORS
