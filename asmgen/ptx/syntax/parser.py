"""Divides a text into statements, and turns a mistake in it into a `ParseError`."""

from __future__ import annotations

import re

from asmgen.core.diagnostics import Diagnostic
from asmgen.core.errors import ParseError
from asmgen.core.location import Location, Origin
from asmgen.ir import Directive, Operand, ScopeClose, ScopeOpen, Statement, Trivia
from asmgen.ir.module import MAX_FILE_SIZE
from asmgen.ptx.nodes import FunctionHeader
from asmgen.ptx.syntax.operands import OperandReader, OperandTable
from asmgen.ptx.syntax.plain import PlainReader
from asmgen.ptx.syntax.statements import LINE_END, REST_OF_LINE, StatementReader
from asmgen.ptx.syntax.tokens import MAX_NESTING, Cursor, Mistake, too_deep

_BYTE_ORDER_MARK = "\ufeff"
_EMPTY_LINES = re.compile(rf"(?:{REST_OF_LINE}{LINE_END}){{1,256}}")


def parse_file(text: str, file: str = "<ptx>") -> tuple[Statement, ...]:
    """The statements of a whole file, in which every brace has its partner."""
    return _Parser(text, file, None).run(whole=True)


def parse_statements(text: str, file: str = "<ptx>") -> tuple[Statement, ...]:
    """The statements in `text`, which may be any stretch of a file."""
    return _Parser(text, file, None).run(whole=False)


def parse_fragment(text: str, origin: Origin) -> tuple[Statement, ...]:
    """The statements in `text`, each of which has come from `origin`, as has any error."""
    return _Parser(text, "", origin).run(whole=False)


def parse_operand(text: str) -> Operand:
    """The one operand in `text`."""
    cursor = Cursor(text)
    reader = OperandReader(cursor, OperandTable())
    is_list = cursor.word == "(" and ("," in text or re.match(r"\)|(?!WARP_SZ$)[A-Za-z_$%]", cursor.peek()))
    try:
        operand = reader.call_operand() if is_list else reader.operand()
        cursor.require("end", "the end of the operand")
    except Mistake as mistake:
        raise _reported(mistake, text, "<operand>", None) from None
    return operand


def _reported(mistake: Mistake, text: str, file: str, origin: Origin | None) -> ParseError:
    at = mistake.offset
    line_start = text.rfind("\n", 0, at) + 1
    location = (
        origin.resolve() if origin else Location(file, text.count("\n", 0, at) + 1, at - line_start + 1)
    )
    shown = text[max(line_start, at - 120) : at + 80].partition("\n")[0]
    quote = "".join(character if character.isprintable() else " " for character in shown)
    notes = mistake.notes
    if mistake.code == "truncated" and re.search(r"\r(?!\n)", text) and "//" in text:
        notes += (
            "a carriage return alone does not end a // comment: save the file with LF or CRLF line ends",
        )
    return ParseError(Diagnostic("error", mistake.code, mistake.message, location, notes=notes, quote=quote))


class _Parser:
    def __init__(self, text: str, file: str, origin: Origin | None) -> None:
        self._text = text
        self._file = file
        self._origin = origin
        self._table = OperandTable()
        self._cursor = Cursor("")
        self._cursor.text = text
        self._reader = StatementReader(self._cursor, self._table)
        self._statements: list[Statement] = []
        self._open: list[int] = []
        self._plain = PlainReader(text, file, origin, self._table, self._open)
        self._offset = self._line_start = 0
        self._line = 1

    def run(self, whole: bool) -> tuple[Statement, ...]:
        try:
            if len(self._text) > MAX_FILE_SIZE:
                raise Mistake(0, f"the text is over the limit of {MAX_FILE_SIZE >> 20} MB", code="limit")
            if self._text.startswith(_BYTE_ORDER_MARK):
                self._trivia(1)
                self._line_start = 1
            while self._offset < len(self._text):
                self._offset, self._line, self._line_start = self._plain.read(
                    self._statements.append, self._offset, self._line, self._line_start
                )
                if self._offset < len(self._text):
                    self._statement(whole)
            if whole:
                self._require_complete()
        except Mistake as mistake:
            raise _reported(mistake, self._text, self._file, self._origin) from None
        return tuple(self._statements)

    def _place(self, offset: int) -> Origin:
        if self._origin:
            return self._origin
        self._move(offset)
        return Location(self._file, self._line, offset - self._line_start + 1)

    def _move(self, offset: int) -> None:
        if lines := self._text.count("\n", self._offset, offset):
            self._line += lines
            self._line_start = self._text.rfind("\n", self._offset, offset) + 1
        self._offset = offset

    def _trivia(self, end: int) -> None:
        self._statements.append(Trivia((self._text[self._offset : end],), self._place(self._offset)))
        self._move(end)

    def _statement(self, whole: bool) -> None:
        if lines := _EMPTY_LINES.match(self._text, self._offset):
            return self._trivia(lines.end())
        cursor = self._cursor
        cursor.jump(self._offset)
        if cursor.kind == "end":
            return self._trivia(len(self._text))
        start = cursor.start
        statement = self._reader.statement(self._place(start))
        if isinstance(statement, ScopeOpen):
            if len(self._open) == MAX_NESTING:
                raise too_deep(start)
            self._open.append(start)
        elif isinstance(statement, ScopeClose):
            if self._open:
                self._open.pop()
            elif whole:
                raise Mistake(start, "this '}' closes nothing")
        self._statements.append(statement)
        return self._move(self._reader.end)

    def _require_complete(self) -> None:
        end = len(self._text.rstrip())
        last = next((s for s in reversed(self._statements) if not isinstance(s, Trivia)), None)
        if last is None:
            raise Mistake(0, "there is no PTX here: the text is empty, or all comment", code="truncated")
        if self._open:
            line = self._text.count("\n", 0, self._open[-1]) + 1
            raise Mistake(end, f"the text ends before the '{{' on line {line} is closed", code="truncated")
        if isinstance(last, Directive) and last.name == ".section":
            raise Mistake(end, f"the text ends before the body of {last.operands[0]}", code="truncated")
        if isinstance(last, FunctionHeader) and last.has_body:
            raise Mistake(end, f"the text ends before the body of {last.name}", code="truncated")
