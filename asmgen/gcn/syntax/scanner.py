"""Divides a text into the statements that were written, without expanding anything.

A line means the same wherever it stands, but for those of a block of metadata. So the call of a macro
is read as an instruction or directive, and a line that can't be read is kept as a `Verbatim`: whether
that is a mistake shows only when the expansion reaches it.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any, TypeAlias

from asmgen.core.location import Location, Origin
from asmgen.core.text import BYTE_ORDER_MARK
from asmgen.gcn.nodes import Assignment, Verbatim
from asmgen.gcn.syntax.operands import OperandTable
from asmgen.gcn.syntax.tokens import BLANK, BLOCK_COMMENT, CHARACTER, NAME, SPACE, STRING, Cursor, Mistake
from asmgen.ir import Directive, Instruction, Label, Statement, Trivia

BLOCKS = {
    f".{name}": f".end_{name}"
    for name in ("amdgpu_metadata", "amdgpu_pal_metadata", "amd_amdgpu_hsa_metadata", "amd_kernel_code_t")
}
"""The directives that open a block in another language, each with the one that closes it."""

_LINE_END = r"(?:\r\n?|\n|\Z)"
_TAIL = rf"{BLANK}(?:(?:;|//)[^\r\n]*+)?{_LINE_END}"
_EMPTY = rf"(?:{SPACE}*+\#[^\r\n]*+{_LINE_END}|{_TAIL})"
_WORD = rf"""(?:[^ \t\0\x1a\r\n;/"']++|{STRING}|{CHARACTER}|/(?![/*])|')"""
_BODY = rf"(?>{_WORD}(?:{BLANK}{_WORD})*)"
_LABEL = rf"({NAME}|\d++|{STRING})({BLANK}:(?!:)(?:{_EMPTY}|{SPACE}*+))"
_STATEMENT = re.compile(rf"({_EMPTY})|({BLANK})(?:{_LABEL}|({_BODY})({_TAIL}))", re.ASCII)
_BLOCK_LINE = re.compile(rf"({_EMPTY})|({BLANK})()()({_BODY})({_TAIL})", re.ASCII)
_UP_TO_FAULT = re.compile(rf"(?:{BLANK}{_WORD})*{BLANK}", re.ASCII)
_HEAD = re.compile(rf"({NAME}|{STRING}|)({BLANK})(=(?!=){BLANK})?", re.ASCII)
_ARGUMENTS = re.compile(rf"{BLANK}(?:{NAME}|{STRING}){BLANK}((?:{_BODY}{SPACE}*)?)", re.ASCII)
_COMMENT = re.compile(rf"{BLOCK_COMMENT}|(?:;|//|\#)[^\r\n]*")

# A statement but for its margins and origin: its class, its inner gaps, and its other fields.
_Shape: TypeAlias = tuple[Callable[..., Statement], tuple[str, ...], str, tuple[Any, ...]]


class Scanner:
    """Reads texts into statements that share their operands and spacing."""

    def __init__(self) -> None:
        self._table = OperandTable()
        self._shapes: dict[str, _Shape] = {}
        self._gaps: dict[tuple[str, ...], tuple[str, ...]] = {}

    def scan(
        self, text: str, file: str, origin: Origin | None = None, block_end: str | None = None
    ) -> tuple[Statement, ...]:
        """The statements of `text`. Each has come from `origin`, or else from its place in `file`.

        With `block_end`, the text starts inside a block of metadata, which that directive closes.
        """
        statements: list[Statement] = []
        offset = line_start = int(text.startswith(BYTE_ORDER_MARK))
        if offset:
            statements.append(Trivia((BYTE_ORDER_MARK,), origin or Location(file, 1)))
        line = 1
        while offset < len(text):
            found = (_BLOCK_LINE if block_end else _STATEMENT).match(text, offset)
            if found is None:
                raise _unclosed(text, offset, file, origin)
            empty, lead, label, colon, body, tail = found.groups()
            start = offset if empty is not None else offset + len(lead)
            if lead and "\n" in lead:
                line, line_start = line + lead.count("\n"), text.rindex("\n", 0, start) + 1
            place = origin or Location(file, line, start - line_start + 1)
            if empty is not None:
                statements.append(Trivia(self._shared((empty,)), place))
            elif label:
                statements.append(Label(self._shared((lead, colon)), place, label))
            else:
                if block_end and not body.startswith(block_end):
                    kind, inner, last, fields = _verbatim(body)
                else:
                    kind, inner, last, fields = self._shapes.get(body) or self._shape(body)
                    block_end = BLOCKS.get(body)
                statements.append(kind(self._shared((lead, *inner, last + tail)), place, *fields))
            offset = found.end()
            if lines := text.count("\n", start, offset):
                line, line_start = line + lines, text.rindex("\n", start, offset) + 1
        return tuple(statements)

    def fault(self, statement: Verbatim) -> tuple[Mistake, int]:
        """Why `statement` is no instruction, and how far into it that shows."""
        body = statement.name + statement.gaps[1] + statement.rest
        try:
            self._read(body)
        except Mistake as mistake:
            return mistake, len(body) - (len(body) if mistake.remaining is None else mistake.remaining)
        return Mistake("this line of metadata stands outside its block"), 0

    def _shared(self, gaps: tuple[str, ...]) -> tuple[str, ...]:
        return self._gaps.setdefault(gaps, gaps)

    def _shape(self, body: str) -> _Shape:
        try:
            shape = self._read(body)
        except Mistake:
            shape = _verbatim(body)
        if len(self._shapes) > 1 << 16:
            self._shapes.clear()
        self._shapes[body] = shape
        return shape

    def _read(self, body: str) -> _Shape:
        head = _HEAD.match(body)
        assert head is not None
        name, gap, equals = head.groups()
        rest = body[head.end() :]
        if name and equals:
            return Assignment, (gap + equals,), "", (name, self._table.expression(rest))
        if not name or name[0] == '"' or (rest[:1] == "\\" and not gap):
            cursor = Cursor(body)
            cursor.jump(int(rest[:1] == "\\" and bool(name)))
            raise cursor.expected("an instruction, a directive or a label")
        kind = Directive if name[0] == "." else Instruction
        if not rest:
            return kind, (), gap, (name, ())
        operands, gaps = self._table.directive(rest) if kind is Directive else self._table.instruction(rest)
        return kind, (gap, *gaps[:-1]), gaps[-1], (name, operands)


def _verbatim(body: str) -> _Shape:
    head = _HEAD.match(body)
    assert head is not None
    return Verbatim, (head[2],), "", (head[1], body[head.end(2) :])


def _unclosed(text: str, offset: int, file: str, origin: Origin | None) -> Exception:
    readable = _UP_TO_FAULT.match(text, offset)
    at = readable.end() if readable else offset
    line_start = text.rfind("\n", 0, at) + 1
    place = origin.resolve() if origin else Location(file, text.count("\n", 0, at) + 1, at - line_start + 1)
    what = "string" if text[at] == '"' else "comment"
    return Mistake(f"this {what} is never closed", code="truncated").at(
        place, text[max(line_start, at - 120) :]
    )


def first_word(statement: Statement) -> str:
    """The mnemonic, directive or macro that `statement` starts with, if it does."""
    if isinstance(statement, Instruction):
        return statement.opcode
    return statement.name if isinstance(statement, Directive | Verbatim) else ""


def arguments(statement: Statement) -> str:
    """The text after the first word of `statement`, up to its comment."""
    found = _ARGUMENTS.match(statement.text)
    return found[1] if found else ""


def comments(gap: str) -> list[str]:
    return _COMMENT.findall(gap)


def without_comments(gap: str) -> str:
    return _COMMENT.sub("", gap)


def ends_line(statement: Statement) -> bool:
    return statement.gaps[-1].endswith(("\n", "\r"))


def margins(statement: Statement) -> tuple[str, str]:
    """The spaces and comments that `statement` starts with, and those that it ends with."""
    if len(statement.gaps) == 1:
        return "", statement.gaps[0]
    last = statement.gaps[-1]
    punctuation = re.match(rf"{BLANK}[:,&|]", last)
    return statement.gaps[0], last[punctuation.end() :] if punctuation else last
