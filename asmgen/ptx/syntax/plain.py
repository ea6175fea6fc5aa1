"""The short cut for plain lines.

Compilers write nearly every line in one of a few shapes, and those are taken here with one match
each, where `StatementReader` would pay for every token. This must give the very nodes that the
reader would. It reports nothing: at anything that it is unsure of it stops, and the reader goes on.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Callable
from typing import Any

from asmgen.core.location import Location, Origin
from asmgen.ir import Directive, Instruction, Label, Operand, Statement, Trivia
from asmgen.ir.operands import Gaps
from asmgen.ptx.nodes import Declaration, Variable
from asmgen.ptx.syntax.operands import OperandTable
from asmgen.ptx.syntax.tokens import GAP, IDENTIFIER, Mistake

_COMMENT_AND_END = r"[ \t]*+(?://[^\n]*+)?\r?\n"
_TAIL = rf"(?:\n|{_COMMENT_AND_END}|[ \t]*+(?=[\w{{}}@.$]))"
_COUNT = r"(?:[1-9][0-9]{0,17}+|0)"
_POSITION = rf"{_COUNT} {_COUNT} {_COUNT}"
_DATUM = rf"(?:{_COUNT}(?:, ?{_COUNT}){{0,255}}|(?!WARP_SZ){IDENTIFIER})"

_LINE = re.compile(
    r"([ \t]*+)(?:"
    rf"(?:@(!?{IDENTIFIER})([ \t]++))?([a-z]\w*+(?:\.[a-z][\w.:]*+)?)([ \t]*+)([^;\n/\"#():]*+)(;{_TAIL})"
    rf"|((?:\.loc[ \t]++{_POSITION}(?:, function_name {IDENTIFIER}, inlined_at {_POSITION})?"
    rf"|\.b(?:8|16|32|64)[ \t]++{_DATUM}){_COMMENT_AND_END})(?!{GAP}[-+,])"
    rf"|((?:{_COMMENT_AND_END}){{1,256}})"
    rf"|({IDENTIFIER})(:{_TAIL})"
    rf"|(\.(?:reg|param)[ \t]*+\.[bsufp][a-z0-9]++[ \t]++{IDENTIFIER}(?:<{_COUNT}>)?;{_TAIL})"
    r"|)",
    re.ASCII,
)
_INSTRUCTION, _DIRECTIVE, _TRIVIA, _LABEL, _DECLARATION = 7, 8, 9, 11, 12

_OPCODE = re.compile(r"\w+(?:\.(?:[a-z]|[A-Z]|[0-9]+[a-df-z])\w*(?:::\w+)*)*", re.ASCII)
_OPERAND = re.compile(r"(\[[^\]]*+\]|\{[^}]*+\}|[^ \t,]++)")
_SEPARATOR = re.compile(r"[ \t]*+,[ \t]*+")
_WORD = re.compile(r"(\.?[\w$%]++)", re.ASCII)

# A file that never repeats itself must not pay for a record of every line.
_MOST_REMEMBERED = 1 << 14


class PlainReader:
    """Takes runs of plain lines from one text."""

    def __init__(self, text: str, file: str, origin: Origin | None, table: OperandTable) -> None:
        self._text = text
        self._file = file
        self._origin = origin
        self._table = table
        self._opcodes: dict[str, str] = {}
        self._layouts: dict[tuple[Any, ...], Gaps] = {}
        self._directives: dict[str, tuple[Gaps, str, tuple[Operand, ...]]] = {}

    def read(
        self, emit: Callable[[Statement], None], offset: int, line: int, line_start: int
    ) -> tuple[int, int, int]:
        """Emit the statements from `offset` on while they are plain. Returns where that ended, as given."""
        file, origin, new_tuple = self._file, self._origin, tuple.__new__
        look_up, opcodes, layouts = self._table.__getitem__, self._opcodes, self._layouts
        for match in _LINE.finditer(self._text, offset):
            shape = match.lastindex
            indent = match[1]
            place = origin or new_tuple(Location, (file, line, offset - line_start + len(indent) + 1, ()))
            if shape == _INSTRUCTION:
                guard, after_guard, opcode, after_opcode, body, tail = match.group(2, 3, 4, 5, 6, 7)
                try:
                    opcode = opcodes.get(opcode) or self._learn_opcode(opcode)
                    between: int | Gaps
                    if "{" in body or body[-1:] == " " or ", " not in body:
                        operands, between, tail = self._split(body, tail)
                    else:
                        try:
                            operands = tuple(map(look_up, body.split(", ")))
                            between = len(operands)
                        except Mistake:
                            operands, between, tail = self._split(body, tail)
                    key = (indent, after_guard, after_opcode, between, tail)
                    gaps = layouts.get(key) or self._learn_layout(*key)
                    emit(Instruction(gaps, place, opcode, operands, look_up(guard) if guard else None))
                except Mistake:
                    break
            elif shape == _DIRECTIVE:
                tail = match[0]
                gaps, name, operands = self._directives.get(tail) or self._learn_directive(tail)
                emit(Directive(gaps, place, name, operands))
            elif shape == _TRIVIA:
                tail = match[0]
                emit(Trivia((sys.intern(tail),), origin or Location(file, line, offset - line_start + 1)))
                line += tail.count("\n") - 1
            elif shape == _LABEL:
                tail = match[_LABEL]
                emit(Label((sys.intern(indent), sys.intern(tail)), place, match[_LABEL - 1]))
            elif shape == _DECLARATION:
                tail = match[0]
                emit(self._declaration(tail, place))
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

    def _split(self, body: str, tail: str) -> tuple[tuple[Operand, ...], int | Gaps, str]:
        """The operands in `body`, the gaps between them, and the gap after them."""
        if not body:
            return (), 0, tail
        pieces = _OPERAND.split(body)
        if pieces[0] or "," in pieces[-1]:
            raise Mistake(0, "not a plain list")
        return tuple(map(self._table.__getitem__, pieces[1::2])), tuple(pieces[2:-1:2]), pieces[-1] + tail

    def _learn_layout(
        self, indent: str, after_guard: str | None, after_opcode: str, between: int | Gaps, tail: str
    ) -> Gaps:
        """`between` is the gaps between the operands, or how many operands there are if each is `, `."""
        start = (indent,) if after_guard is None else (indent + "@", after_guard)
        if between == 0:
            gaps = (*start, after_opcode + tail)
        elif not after_opcode:
            raise Mistake(0, "an operand is glued to the opcode")
        elif isinstance(between, int):
            gaps = (*start, after_opcode, *[", "] * (between - 1), tail)
        elif all(map(_SEPARATOR.fullmatch, between)):
            gaps = (*start, after_opcode, *between, tail)
        else:
            raise Mistake(0, "not a plain list")
        if len(self._layouts) == _MOST_REMEMBERED:
            self._layouts.clear()
        gaps = self._layouts[indent, after_guard, after_opcode, between, tail] = tuple(map(sys.intern, gaps))
        return gaps

    def _learn_directive(self, text: str) -> tuple[Gaps, str, tuple[Operand, ...]]:
        gaps, words = self._cut(text)
        if len(self._directives) == _MOST_REMEMBERED:
            self._directives.clear()
        operands = tuple(map(self._table.__getitem__, words[1:]))
        parts = self._directives[text] = (gaps, sys.intern(words[0]), operands)
        return parts

    def _declaration(self, text: str, origin: Origin) -> Declaration:
        gaps, words = self._cut(text)
        space, type_, name, *count = words = list(map(sys.intern, words))
        variable = Variable(
            name, sys.intern(space[1:]), sys.intern(type_[1:]), int(count[0]) if count else None
        )
        return Declaration(gaps, origin, tuple(words), (variable,))

    def _cut(self, text: str) -> tuple[Gaps, list[str]]:
        """The gaps and the words of a line that has no string or block comment."""
        code, slashes, comment = text.partition("//")
        pieces = _WORD.split(code)
        pieces[-1] += slashes + comment
        gaps = tuple(pieces[::2])
        return self._layouts.setdefault(gaps, gaps), pieces[1::2]
