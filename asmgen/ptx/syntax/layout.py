"""The canonical layout of PTX.

Only the space between tokens is changed, so the program and the order of its comments stay as they are.
The layout depends on nothing but the tokens, the comments, which of those start a line, and where
there are empty lines. It keeps all four, and so laying out its own output changes nothing.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from asmgen.ir import Directive, Instruction, Label, Operand, ScopeClose, ScopeOpen, Statement, Trivia
from asmgen.ptx.nodes import Declaration, FunctionHeader
from asmgen.ptx.syntax.tokens import BLOCK_COMMENT, LINE_COMMENT, Cursor

INDENT = "    "

_DEEPEST_INDENT = 16
_TABLE_WIDTH = 100
_COMMENT = re.compile(f"({LINE_COMMENT}|{BLOCK_COMMENT})")
_LINE_END = re.compile(r"\r*\n|\r")
_WORDS = ("name", "number", "dot", "string")
# `5%2` would be read as a number and a register.
_SPACED = ("=", "%", "?", ":")


class _Token(NamedTuple):
    gap: str
    word: str
    kind: str
    start: int


def format_statements(statements: Iterable[Statement]) -> str:
    """The text of `statements` in the canonical layout."""
    page = _Page()
    gap: list[str] = []
    for statement in statements:
        if isinstance(statement, Trivia):
            gap.append(statement.text)
            continue
        before, after = margins(statement)
        page.begin(statement, "".join([*gap, before]))
        page.write(statement)
        gap = [after]
    return page.finish("".join(gap))


def margins(statement: Statement) -> tuple[str, str]:
    """The spaces and comments before the first token of `statement`, and those after its last."""
    if isinstance(statement, Trivia):
        return "", statement.text
    first, last = statement.gaps[0], statement.gaps[-1]
    cursor = Cursor(last)
    while cursor.kind != "end":
        cursor.take()
    return first[: Cursor(first).start], last[cursor.end :]


def _tokens(statement: Statement) -> Iterator[_Token]:
    """The tokens of `statement`. Text that is kept for other tools is one of them."""
    text = statement.text
    operands = statement.operands if isinstance(statement, Directive) else ()
    foreign = operands[0].text if operands and type(operands[0]) is Operand else None
    cursor = Cursor(text)
    yield _Token("", cursor.word, cursor.kind, cursor.start)
    cursor.take()
    if foreign is not None:
        start = len(text) - len(statement.gaps[-1]) - len(foreign)
        yield _Token(text[cursor.end : start], _LINE_END.sub("\n", foreign), "foreign", start)
        return
    while cursor.kind != "end":
        yield _Token(text[cursor.end : cursor.start], cursor.word, cursor.kind, cursor.start)
        cursor.take()


def _operand_starts(statement: Statement) -> set[int]:
    """The offsets in its text at which the operands of `statement` start."""
    if not isinstance(statement, Instruction | Directive):
        return set()
    lengths = [len(piece) for pair in zip(statement.gaps, statement.parts(), strict=False) for piece in pair]
    return set(list(itertools.accumulate(lengths))[2::2])


def _is_spaced(statement: Statement, previous: _Token, token: _Token) -> bool:
    if isinstance(statement, Label):
        return False
    if previous.word == "," or previous.word in _SPACED or token.word in _SPACED:
        return True
    if isinstance(statement, Instruction):
        return False
    if token.word == "(":
        return previous.word in (".func", ".callprototype", ")")
    return token.kind in _WORDS and (previous.kind in _WORDS or previous.word in (")", "]"))


class _ParameterList:
    """Follows a function's header, to put each parameter and each setting on a line of its own."""

    def __init__(self) -> None:
        self._depth = 0
        self._is_named = False

    def line_break(self, previous: _Token, token: _Token) -> str | None:
        """The indent of the new line that `token` starts, if it starts one."""
        self._depth += (previous.word == "(") - (token.word == ")")
        if not self._is_named:
            self._is_named = not self._depth and token.kind == "name"
        elif self._depth:
            return INDENT if previous.word in ("(", ",") and token.kind == "dot" else None
        elif token.kind == "dot" or (token.word == ")" and previous.word != "("):
            return ""
        return None


class _Page:
    """The lines that are done, and the one being written."""

    def __init__(self) -> None:
        self._lines: list[str] = []
        self._line = ""
        self._depth = 0
        self._indent = ""
        self._previous: Statement | None = None

    def begin(self, statement: Statement, gap: str) -> None:
        """Write the comments in `gap`, and start the line of `statement`."""
        self._between(gap, statement)
        self._depth = max(0, self._depth - isinstance(statement, ScopeClose))
        self._indent = self._indent_at(self._depth - isinstance(statement, Label))
        self._depth += isinstance(statement, ScopeOpen)
        self._line = self._indent + (f"{self._line.lstrip()} " if self._line else "")
        self._previous = statement

    def write(self, statement: Statement) -> None:
        is_header = isinstance(statement, FunctionHeader) and statement.kind != "callprototype"
        parameters = _ParameterList() if is_header else None
        starts = _operand_starts(statement)
        tokens = _tokens(statement)
        previous = next(tokens)
        self._line += previous.word
        for token in tokens:
            space = " " if token.start in starts or _is_spaced(statement, previous, token) else ""
            indent = parameters.line_break(previous, token) if parameters else None
            is_table = isinstance(statement, Declaration) and previous.word == ","
            if is_table and len(self._line) + len(token.word) + 2 > _TABLE_WIDTH:
                indent = INDENT
            if comment := self._inner_comments(token.gap):
                space = "" if token.word in (",", ";") else " "
                if indent is None and not comment.startswith("/*"):
                    indent = INDENT
            if indent is None:
                self._line += space
            else:
                self._new_line(self._indent + indent)
            self._line += token.word
            previous = token

    def finish(self, gap: str) -> str:
        self._between(gap, None)
        self._new_line("")
        return "".join(f"{line}\n" for line in self._lines)

    def _indent_at(self, depth: int) -> str:
        return INDENT * min(depth, _DEEPEST_INDENT)

    def _new_line(self, start: str) -> None:
        if self._line:
            self._lines.append(self._line)
        self._line = start

    def _inner_comments(self, gap: str) -> str:
        """Write the comments that lie within a statement, and return the last."""
        comment = ""
        for line_ends, comment in _comments(gap)[:-1] if gap.strip() else ():
            if line_ends:
                self._new_line(self._indent + INDENT + comment)
            else:
                self._line += f" {comment}"
        return comment

    def _between(self, gap: str, following: Statement | None) -> None:
        """Write what lies between two statements. Comments on the line of the second are left open."""
        previous = self._previous
        is_trailing = previous is not None
        for line_ends, comment in _comments(gap):
            if self._line and not line_ends and (comment or not is_trailing):
                self._line += f"{'  ' if is_trailing else ' '}{comment}".rstrip()
                continue
            self._new_line("")
            if is_trailing and isinstance(previous, ScopeClose) and not self._depth:
                line_ends = 2
            opens_block = is_trailing and isinstance(previous, ScopeOpen)
            if comment:
                is_wanted = True
            elif isinstance(following, ScopeOpen):
                is_wanted = self._depth > 0
            else:
                is_wanted = following is not None and not isinstance(following, ScopeClose)
            if line_ends > 1 and self._lines and is_wanted and not opens_block:
                self._lines.append("")
            self._line = comment and self._indent_at(self._depth) + comment
            is_trailing = False


def _comments(gap: str) -> list[tuple[int, str]]:
    """Each comment in `gap` and then an empty one for its end, with the number of line ends before it."""
    pieces = [*_COMMENT.split(gap), ""]
    return [
        (len(_LINE_END.findall(space)), _tidy(comment))
        for space, comment in zip(pieces[::2], pieces[1::2], strict=True)
    ]


def _tidy(comment: str) -> str:
    return "\n".join(line.rstrip(" \t\r\0") for line in comment.split("\n"))
