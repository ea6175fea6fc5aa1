"""Reads any one statement, a token at a time. This is the whole grammar, and the source of every message."""

from __future__ import annotations

import re
import sys

from asmgen.core.location import Origin
from asmgen.core.spelling import did_you_mean
from asmgen.ir import Directive, Instruction, Label, Operand, ScopeClose, ScopeOpen, Statement
from asmgen.ir.operands import Gaps
from asmgen.ptx.syntax.declarations import OPENERS, DeclarationReader, end_with_semicolon
from asmgen.ptx.syntax.directives import GRAMMARS, DirectiveReader
from asmgen.ptx.syntax.operands import OperandReader, OperandTable
from asmgen.ptx.syntax.tokens import BLANK, BLOCK_COMMENT, LINE_COMMENT, Cursor, Cutter, Mistake, brief

REST_OF_LINE = rf"{BLANK}*+(?>(?:{BLOCK_COMMENT}{BLANK}*+)*)(?>{LINE_COMMENT}?)"
LINE_END = r"(?:\r?\n|\r)"

_TAIL = re.compile(rf"{REST_OF_LINE}{LINE_END}?")


class StatementReader:
    """Takes statements from `cursor`. The last one ran up to `end`."""

    def __init__(self, cursor: Cursor, table: OperandTable) -> None:
        self._cursor = cursor
        self._operands = OperandReader(cursor, table)
        self._layouts: dict[Gaps, Gaps] = {}
        self.end = 0

    def statement(self, origin: Origin) -> Statement:
        """The statement at the cursor, with all that lies before its first token as its indent."""
        cursor = self._cursor
        self._cutter = cutter = Cutter(cursor, cursor.end)
        word = cursor.word
        if word in OPENERS:
            return DeclarationReader(cursor, cutter, self._operands).statement(self._finish, origin)
        if word in GRAMMARS:
            name = cutter.word()
            operands = DirectiveReader(cursor, cutter, self._operands).operands(name)
            return Directive(self._finish(), origin, name, operands)
        if word in ("{", "}"):
            cursor.take()
            return (ScopeOpen if word == "{" else ScopeClose)(self._finish(), origin)
        if cursor.kind == "name" and cursor.peek() == ":":
            name = cutter.word()
            cursor.take()
            return Label(self._finish(), origin, name)
        if cursor.kind == "name" or word == "@":
            return self._instruction(origin)
        if cursor.kind == "dot":
            hint = did_you_mean(word[:40], [*OPENERS, *GRAMMARS])
            raise Mistake(cursor.start, f"no statement starts with {brief(word)}{hint}")
        hints = ["ptxas takes no empty statement: remove this semicolon"] if word == ";" else []
        raise cursor.unexpected("an instruction, a label or a directive", *hints)

    def _finish(self) -> Gaps:
        tail = _TAIL.match(self._cursor.text, self._cursor.end)
        assert tail is not None
        self.end = tail.end()
        gaps = self._cutter.finish(self.end)
        return self._layouts.setdefault(gaps, gaps)

    def _instruction(self, origin: Origin) -> Instruction:
        cursor, cutter = self._cursor, self._cutter
        guard = None
        if cursor.accept("@"):
            start = cursor.start
            guard = self._operands.guard()
            cutter.keep(start)
        start = cursor.start
        if not cursor.word[:1].isalpha():
            raise cursor.unexpected("an opcode")
        words = [cursor.require("name", "an opcode")]
        while cursor.kind == "dot":
            words.append(cursor.take())
        cutter.keep(start)
        opcode, spelling = sys.intern("".join(words)), cursor.text[start : cursor.end]

        read = self._operands.call_operand if words[0] == "call" else self._operands.operand
        operands: list[Operand] = []
        more = cursor.word not in (";", "}", "@", "")
        while more:
            start = cursor.start
            operands.append(read())
            cutter.keep(start)
            more = cursor.accept(",")
        end_with_semicolon(cursor, f"the instruction {brief(opcode)}")
        return Instruction(
            self._finish(), origin, opcode, tuple(operands), guard, None if spelling == opcode else spelling
        )
