"""Parses .isa files with lark, and reports their mistakes by line."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lark import Lark, Token, UnexpectedInput, UnexpectedToken
from lark.lexer import PatternStr

from asmgen.core.diagnostics import Diagnostic
from asmgen.core.errors import SpecError
from asmgen.core.location import Location
from asmgen.core.spelling import one_of
from asmgen.core.targets import ISA_FOLDER

Node = Any
"""A lark tree. Its children are as the grammar says, which a type checker can't read."""

_LINE_ENDS = ("_ITEM", "_LINE", "$END")


class Mistake(Exception):
    """Something wrong in the file that is being read, at or within `where`."""

    def __init__(self, where: Node | Token, message: str) -> None:
        super().__init__(message)
        self.where = where


@functools.cache
def _parser() -> Lark:
    return Lark.open(str(Path(ISA_FOLDER, "grammar.lark")), parser="lalr", start=["start", "hole"])


def parse_file(path: Path) -> list[Node]:
    """The items of an .isa file."""
    # The grammar puts a line break before each item, so the first needs one too.
    text = "\n" + path.read_text(encoding="utf-8-sig")
    try:
        items: list[Any] = _parser().parse(text, start="start").children
    except UnexpectedInput as error:
        location = Location(str(path), error.line - 1, error.column)
        raise SpecError(Diagnostic("error", "spec-syntax", _complaint(error, text), location)) from None
    return items


def parse_hole(text: str, template: Token) -> Node:
    """What stands between the braces of `template`, as in `N: 8..256 step 8`."""
    try:
        hole = _parser().parse(text, start="hole")
    except UnexpectedInput:
        raise Mistake(template, f"a hole looks like {{N: 8..256 step 8}}, not {{{text}}}") from None
    for token in hole.scan_values(lambda value: isinstance(value, Token)):
        token.line, token.column = template.line, template.column
    return hole


def locate(path: Path, where: Node | Token) -> Location:
    """The place of the first token in `where`."""
    token = where if isinstance(where, Token) else next(where.scan_values(lambda v: isinstance(v, Token)))
    return Location(str(path), (token.line or 1) - 1, token.column or 1)


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Turn a `Mistake` into an error that names its line of `path`."""
    try:
        yield
    except Mistake as mistake:
        raise SpecError(Diagnostic("error", "spec", str(mistake), locate(path, mistake.where))) from None


def _complaint(error: UnexpectedInput, text: str) -> str:
    if not isinstance(error, UnexpectedToken):
        return f"unexpected {text[error.pos_in_stream or 0]!r}"
    found = "end of the line" if error.token.type in _LINE_ENDS else repr(str(error.token))
    return f"unexpected {found}; expected {one_of(sorted(map(_terminal, error.accepts or error.expected)))}"


def _terminal(name: str) -> str:
    if name in _LINE_ENDS:
        return "the end of the line"
    pattern = _parser().get_terminal(name).pattern
    return repr(pattern.value) if isinstance(pattern, PatternStr) else f"a {name.lower().replace('_', ' ')}"
