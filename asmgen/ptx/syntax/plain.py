"""The short cut for plain lines.

Compilers write nearly every line in one of a few shapes, and those are taken here with one match
each, where `StatementReader` would pay for every token. This must give the very nodes that the
reader would. It reports nothing: at anything that it is unsure of it stops, and the reader goes on.
"""

from __future__ import annotations

import contextlib
import re
import sys
from collections.abc import Callable
from typing import Any

from asmgen.core.limits import MAX_NESTING
from asmgen.core.location import Location, Origin
from asmgen.ir import Directive, Instruction, Label, Operand, ScopeClose, ScopeOpen, Statement, Trivia
from asmgen.ir.operands import Gaps
from asmgen.ptx.nodes import Declaration, Variable
from asmgen.ptx.syntax.operands import OperandTable
from asmgen.ptx.syntax.tokens import GAP, IDENTIFIER, Mistake

_COMMENT_AND_END = r"[ \t]*+(?://[^\n]*+)?\r?\n"
_TAIL = rf"(?:\n|{_COMMENT_AND_END}|[ \t]*+(?=[\w{{}}@.$]))"
_COUNT = r"(?:[1-9][0-9]{0,17}+|0)"
_POSITION = rf"{_COUNT} {_COUNT} {_COUNT}"
_INLINED = rf", function_name {IDENTIFIER}, inlined_at {_POSITION}"
# These directives have no terminator, so the next line could carry them on.
_DIRECTIVE_END = rf"({_COMMENT_AND_END})(?:(?=[ \t]*+[.a-z])|(?!{GAP}[-+,]))"

_LINE = re.compile(
    r"([ \t]*+)(?:"
    rf"(?:@(!?{IDENTIFIER})([ \t]++))?([a-z][A-Za-z0-9_.:]*+)([ \t]*+)([^;\n/\"#():]*+)(;{_TAIL})"
    rf"|(\.b(?:8|16|32|64))([ \t]++)([0-9][0-9,]*+(?: [0-9,]++)*|(?!WARP_SZ){IDENTIFIER}){_DIRECTIVE_END}"
    rf"|(\.loc)([ \t]++)({_POSITION}(?:{_INLINED})?){_DIRECTIVE_END}"
    rf"|((?:{_COMMENT_AND_END}){{1,256}})"
    rf"|({IDENTIFIER})(:{_TAIL})"
    rf"|(\.(?:reg|param)[ \t]*+\.[bsufp][a-z0-9]++[ \t]++{IDENTIFIER}(?:<{_COUNT}>)?;{_TAIL})"
    rf"|([{{}}]{_TAIL})"
    r"|)",
    re.ASCII,
)
# The last group of each shape.
_INSTRUCTION, _DATA, _LOC, _TRIVIA, _LABEL, _DECLARATION, _BRACE = 7, 11, 15, 16, 18, 19, 20

_LOC_GAPS = (" ", " ", ", ", " ", ", ", " ", " ", " ")
_OPCODE = re.compile(r"\w+(?:\.(?:[a-z]|[A-Z]|[0-9]+[a-df-z])\w*(?:::\w+)*)*", re.ASCII)
_OPERAND = re.compile(r"(\[[^\]]*+\]|\{[^}]*+\}|[^ \t,]++)")
_SEPARATOR = re.compile(r"[ \t]*+,[ \t]*+")
_WORD = re.compile(r"([.%A-Za-z0-9_$][A-Za-z0-9_$]*+)", re.ASCII)

# A file that never repeats itself must not pay for a record of every line.
_MOST_REMEMBERED = 1 << 14


class PlainReader:
    """Takes runs of plain lines from one text. `open_braces` has the offset of each `{` not yet closed."""

    def __init__(
        self, text: str, file: str, origin: Origin | None, table: OperandTable, open_braces: list[int]
    ) -> None:
        self._open = open_braces
        self._text = text
        self._file = file
        self._origin = origin
        self._table = table
        self._look_up = table.__getitem__
        self._opcodes: dict[str, str] = {}
        self._layouts: dict[tuple[Any, ...], Gaps] = {}
        self._gaps: dict[Gaps, Gaps] = {}
        self._directives: dict[str, tuple[Gaps, str, tuple[Operand, ...]]] = {}

    def read(
        self, emit: Callable[[Statement], None], offset: int, line: int, line_start: int
    ) -> tuple[int, int, int]:
        """Emit the statements from `offset` on while they are plain. Returns where that ended, as given."""
        file, origin, new_tuple = self._file, self._origin, tuple.__new__
        table, opcodes, layouts = self._table, self._opcodes, self._layouts
        with contextlib.suppress(Mistake):
            for match in _LINE.finditer(self._text, offset):
                shape, indent = match.lastindex, match[1]
                # The constructor of a named tuple is written in Python, and takes twice as long.
                place = origin or new_tuple(Location, (file, line, offset - line_start + len(indent) + 1, ()))
                if shape == _INSTRUCTION:
                    guard, after_guard, opcode, after_opcode, body, tail = match.group(2, 3, 4, 5, 6, 7)
                    operands, between = self._operands(body)
                    key = (indent, after_guard, after_opcode, between, tail)
                    gaps = layouts.get(key) or self._learn_layout(*key)
                    opcode = opcodes.get(opcode) or self._learn_opcode(opcode)
                    emit(Instruction(gaps, place, opcode, operands, table[guard] if guard else None))
                elif shape in (_DATA, _LOC):
                    tail = match[0]
                    gaps, name, operands = self._directives.get(tail) or self._learn_directive(match, shape)
                    emit(Directive(gaps, place, name, operands))
                elif shape == _TRIVIA:
                    tail = match[0]
                    place = origin or new_tuple(Location, (file, line, offset - line_start + 1, ()))
                    emit(Trivia((sys.intern(tail),), place))
                    line += tail.count("\n") - 1
                elif shape == _LABEL:
                    tail = match[_LABEL]
                    emit(Label(self._shared((indent, tail)), place, match[_LABEL - 1]))
                elif shape == _DECLARATION:
                    emit(self._declaration(tail := match[0], place))
                elif shape == _BRACE and self._is_inner_brace(match[_BRACE][0]):
                    emit(self._brace(tail := match[0], place, offset + len(indent)))
                else:
                    break
                offset = match.end()
                if tail[-1] == "\n":
                    line += 1
                    line_start = offset
        return offset, line, line_start

    def _learn_opcode(self, opcode: str) -> str:
        if not _OPCODE.fullmatch(opcode):
            raise Mistake(0, "not a plain opcode")
        self._opcodes[opcode] = opcode = sys.intern(opcode)
        return opcode

    def _operands(self, body: str) -> tuple[tuple[Operand, ...], int | Gaps]:
        """The operands in `body`, and the gap after each. If those are the usual ones, just their number."""
        if not body:
            return (), 0
        if "{" not in body and body[-1] != " " and ", " in body:
            try:
                return tuple(map(self._look_up, words := body.split(", "))), len(words)
            except Mistake:
                pass
        pieces = _OPERAND.split(body)
        if pieces[0]:
            raise Mistake(0, "not a plain list")
        return tuple(map(self._look_up, pieces[1::2])), tuple(pieces[2::2])

    def _learn_layout(
        self, indent: str, after_guard: str | None, after_opcode: str, between: int | Gaps, tail: str
    ) -> Gaps:
        start = (indent,) if after_guard is None else (indent + "@", after_guard)
        if between == 0:
            gaps = (*start, after_opcode + tail)
        elif not after_opcode:
            raise Mistake(0, "an operand is glued to the opcode")
        elif isinstance(between, int):
            gaps = (*start, after_opcode, *[", "] * (between - 1), tail)
        elif all(map(_SEPARATOR.fullmatch, between[:-1])) and "," not in between[-1]:
            gaps = (*start, after_opcode, *between[:-1], between[-1] + tail)
        else:
            raise Mistake(0, "not a plain list")
        if len(self._layouts) == _MOST_REMEMBERED:
            self._layouts.clear()
        self._layouts[indent, after_guard, after_opcode, between, tail] = gaps
        return gaps

    def _learn_directive(self, match: re.Match[str], last: int) -> tuple[Gaps, str, tuple[Operand, ...]]:
        indent, name, space, body, tail = match.group(1, last - 3, last - 2, last - 1, last)
        between: Gaps
        if last == _LOC:
            words = body.replace(",", "").split(" ")
            between = _LOC_GAPS[: len(words) - 1]
        else:
            comma = ", " if " " in body else ","
            words = body.split(comma)
            between = (comma,) * (len(words) - 1)
        gaps = (indent, space, *between, tail)
        parts = self._shared(gaps), sys.intern(name), tuple(map(self._look_up, words))
        if len(self._directives) == _MOST_REMEMBERED:
            self._directives.clear()
        self._directives[match[0]] = parts
        return parts

    def _shared(self, gaps: Gaps) -> Gaps:
        return self._gaps.setdefault(gaps, gaps)

    def _is_inner_brace(self, brace: str) -> bool:
        """The braces of a function, and one that passes the limit, are left to be checked."""
        return 0 < len(self._open) - (brace == "}") < MAX_NESTING

    def _brace(self, text: str, origin: Origin, offset: int) -> Statement:
        if self._text[offset] == "}":
            self._open.pop()
            return ScopeClose((sys.intern(text),), origin)
        self._open.append(offset)
        return ScopeOpen((sys.intern(text),), origin)

    def _declaration(self, text: str, origin: Origin) -> Declaration:
        end = text.index(";")
        pieces = _WORD.split(text[:end])
        pieces[-1] += text[end:]
        space, type_, name, *count = words = tuple(map(sys.intern, pieces[1::2]))
        variable = Variable(
            name, sys.intern(space[1:]), sys.intern(type_[1:]), int(count[0]) if count else None
        )
        return Declaration(self._shared(tuple(pieces[::2])), origin, words, (variable,))
