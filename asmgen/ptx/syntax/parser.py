"""Divides a text into statements, and turns a mistake in it into a `ParseError`."""

from __future__ import annotations

import re

from asmgen.core.diagnostics import Diagnostic
from asmgen.core.errors import ParseError
from asmgen.core.limits import MAX_FILE_SIZE, MAX_NESTING
from asmgen.core.location import Location, Origin
from asmgen.core.text import BYTE_ORDER_MARK
from asmgen.ir import Directive, Instruction, Label, Operand, ScopeClose, ScopeOpen, Statement, Trivia
from asmgen.ptx.nodes import FunctionHeader
from asmgen.ptx.syntax.operands import OperandReader, OperandTable
from asmgen.ptx.syntax.plain import PlainReader
from asmgen.ptx.syntax.statements import LINE_END, REST_OF_LINE, StatementReader
from asmgen.ptx.syntax.tokens import Cursor, Mistake, too_deep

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
    if text.endswith(".ptx") and "\n" not in text:
        notes += ("parse takes the text itself; asmgen.read takes a path",)
    return ParseError(Diagnostic("error", mistake.code, mistake.message, location, notes=notes, quote=quote))


class _Parser:
    def __init__(self, text: str, file: str, origin: Origin | None) -> None:
        self._text = text
        self._file = file
        self._origin = origin
        self._table = OperandTable()
        self._cursor = Cursor(text)
        self._reader = StatementReader(self._cursor, self._table)
        self._statements: list[Statement] = []
        self._open: list[int] = []
        self._plain = PlainReader(text, file, origin, self._table, self._open)
        self._offset = self._line_start = 0
        self._line = 1
        # Text with no `.version` is a fragment, whose instructions need no function around them.
        self._is_module = False

    def run(self, whole: bool) -> tuple[Statement, ...]:
        try:
            if len(self._text) > MAX_FILE_SIZE:
                raise Mistake(0, f"the text is over the limit of {MAX_FILE_SIZE >> 20} MB", code="limit")
            if self._text.startswith(BYTE_ORDER_MARK):
                self._trivia(1)
                self._line_start = 1
            while self._offset < len(self._text):
                if self._open or not self._is_module:
                    place = self._offset, self._line, self._line_start
                    self._offset, self._line, self._line_start = self._plain.read(
                        self._statements.append, *place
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
        if self._is_module:
            self._require_in_place(statement, start)
        elif whole and isinstance(statement, Directive) and statement.name == ".version":
            self._is_module = True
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

    def _require_in_place(self, statement: Statement, start: int) -> None:
        """Catch a brace too many or too few where it first shows, and not at the end of the file."""
        if self._open:
            if isinstance(statement, FunctionHeader) and statement.has_body:
                raise Mistake(start, f"{statement.name} starts before {self._innermost_brace()} is closed")
        elif isinstance(statement, Instruction | Label) or (
            isinstance(statement, ScopeOpen) and not _awaited_body(self._last())
        ):
            raise Mistake(start, "this stands outside any function", "look above for a '}' too many")

    def _last(self) -> Statement | None:
        return next((s for s in reversed(self._statements) if not isinstance(s, Trivia)), None)

    def _innermost_brace(self) -> str:
        line = self._text.count("\n", 0, self._open[-1]) + 1
        return f"the '{{' on line {line}"

    def _require_complete(self) -> None:
        last = self._last()
        if last is None:
            raise Mistake(0, "there is no PTX here: the text is empty, or all comment", code="truncated")
        if self._open:
            message = f"the text ends before {self._innermost_brace()} is closed"
        elif name := _awaited_body(last):
            message = f"the text ends before the body of {name}"
        else:
            return
        raise Mistake(len(self._text.rstrip()), message, code="truncated")


def _awaited_body(statement: Statement | None) -> str | None:
    """The name of the function or section whose body must follow `statement`."""
    if isinstance(statement, Directive) and statement.name == ".section":
        return statement.operands[0].text
    return statement.name if isinstance(statement, FunctionHeader) and statement.has_body else None
