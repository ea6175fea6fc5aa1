"""Reads the directives that declare nothing. Most have no terminator, so each has its own grammar."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterator

from asmgen.ir import Expression, Name, Number, Operand, String
from asmgen.ptx.syntax.declarations import end_with_semicolon
from asmgen.ptx.syntax.operands import OperandReader
from asmgen.ptx.syntax.tokens import Cursor, Cutter, Mistake

OPENING = (".version", ".target", ".address_size")
"""The directives that open a module, in their order."""
DATA = (".b8", ".b16", ".b32", ".b64")

_LONGEST_RUN = 10_000_000
_REST_OF_LINE = re.compile(r"[ \t]*+((?:[ \t]*+[^ \t\r\n]++)*)")
_VERSION = re.compile(r"[0-9]{1,9}\.[0-9]{1,9}")


class DirectiveReader:
    """Takes the operands of one directive, whose name the cursor has just passed."""

    def __init__(self, cursor: Cursor, cutter: Cutter, operands: OperandReader) -> None:
        self._cursor = cursor
        self._cutter = cutter
        self._reader = operands
        self._operands: list[Operand] = []

    def operands(self, name: str) -> tuple[Operand, ...]:
        GRAMMARS[name](self)
        return tuple(self._operands)

    def _keep(self, read: Callable[[], Operand]) -> None:
        start = self._cursor.start
        self._operands.append(read())
        self._cutter.keep(start)

    def _keep_list(self, read: Callable[[], Operand]) -> None:
        self._keep(read)
        while self._cursor.accept(","):
            self._keep(read)

    def _integer(self, wanted: str = "an integer") -> Operand:
        return Number(self._cursor.word, self._cursor.integer(wanted))

    def _string(self) -> Operand:
        return String(self._cursor.require("string", "a string in double quotes"))

    def _name(self) -> Operand:
        return self._reader.name("a name")

    def _keyword(self, word: str) -> None:
        self._cursor.expect(word)
        self._cutter.keep(self._cursor.end - len(word))
        self._operands.append(Name(word))

    def _datum(self) -> Operand:
        """An integer, or a label or section with an offset, or the distance between two labels."""
        cursor = self._cursor
        if cursor.kind not in ("name", "dot"):
            return self._signed()
        first = Name(cursor.take())
        if cursor.word not in ("+", "-"):
            return first
        end = cursor.end
        read = self._signed if cursor.take() == "+" else self._name
        sign = cursor.text[end : cursor.start]
        return Expression((first, read()), ("", sign, ""))

    def _signed(self) -> Operand:
        cursor = self._cursor
        start = cursor.start
        if not cursor.accept("-"):
            return self._integer()
        sign, word = cursor.text[start : cursor.start], cursor.word
        value = cursor.integer("an integer")
        return Number(f"-{word}", -value) if sign == "-" else Expression((Number(word, value),), (sign, ""))

    def _label_run(self) -> Operand:
        cursor = self._cursor
        start = cursor.start
        name = self._name()
        if not cursor.accept("<"):
            return name
        cursor.integer("a count")
        cursor.expect(">")
        return Name(cursor.text[start : cursor.end])

    def _version(self) -> None:
        cursor = self._cursor
        if not _VERSION.fullmatch(cursor.word):
            raise cursor.unexpected("a version such as 8.0")
        self._keep(lambda: Number(cursor.word, float(cursor.take())))

    def _target(self) -> None:
        self._keep_list(lambda: self._reader.name("a target such as sm_90"))

    def _address_size(self) -> None:
        self._keep(lambda: self._integer("32 or 64"))

    def _file(self) -> None:
        self._keep(lambda: self._integer("the number of the file"))
        self._keep(self._string)
        if self._cursor.accept(","):
            self._keep_list(self._integer)

    def _position(self) -> None:
        for wanted in ("the number of a file", "a line number", "a column number"):
            self._keep(functools.partial(self._integer, wanted))

    def _loc(self) -> None:
        self._position()
        if self._cursor.accept(","):
            self._keyword("function_name")
            self._keep(self._datum)
            self._cursor.expect(",")
            self._keyword("inlined_at")
            self._position()

    def _pragma(self) -> None:
        self._keep_list(self._string)
        end_with_semicolon(self._cursor, "the pragma")

    def _names(self) -> None:
        self._keep_list(self._label_run)
        end_with_semicolon(self._cursor, "the list of names")

    def _section(self) -> None:
        self._keep(lambda: Name(self._cursor.require("dot", "a section name such as .debug_info")))
        if self._cursor.word != "{" and self._cursor.kind != "end":
            raise self._cursor.unexpected("'{' to open the section")

    def _data(self) -> None:
        self._keep_list(self._datum)

    def _dwarf(self) -> None:
        cursor = self._cursor
        rest = _REST_OF_LINE.match(cursor.text, cursor.end)
        assert rest is not None
        if not rest[1]:
            raise Mistake(cursor.end, "expected debug data on the line of @@DWARF")
        cursor.jump(rest.end())
        self._cutter.keep(rest.start(1))
        self._operands.append(Operand(rest[1]))

    def _foreign_block(self) -> None:
        """Braces around data for other tools. It may quote source code, so it is kept as one operand."""
        cursor = self._cursor
        start = cursor.start
        cursor.expect("{")
        depth = 1
        while depth:
            if cursor.kind == "end" or cursor.word in ("/*", '"'):
                raise cursor.unexpected("'}' to close the section")
            if cursor.word != ".source_begin":
                depth += {"{": 1, "}": -1}.get(cursor.take(), 0)
            elif (end := cursor.text.find(".source_end", cursor.start)) >= 0:
                cursor.jump(end)
            else:
                raise Mistake(cursor.start, "this .source_begin has no .source_end", code="truncated")
        self._cutter.keep(start)
        self._operands.append(Operand(cursor.text[start : cursor.end]))


GRAMMARS: dict[str, Callable[[DirectiveReader], None]] = {
    ".version": DirectiveReader._version,
    ".target": DirectiveReader._target,
    ".address_size": DirectiveReader._address_size,
    ".file": DirectiveReader._file,
    ".loc": DirectiveReader._loc,
    ".loc_intermediate": DirectiveReader._position,
    ".pragma": DirectiveReader._pragma,
    ".alias": DirectiveReader._names,
    ".branchtargets": DirectiveReader._names,
    ".calltargets": DirectiveReader._names,
    ".section": DirectiveReader._section,
    ".metadata_section": DirectiveReader._foreign_block,
    ".nv_intermediate_source_section": DirectiveReader._foreign_block,
    "@@DWARF": DirectiveReader._dwarf,
    **dict.fromkeys(DATA, DirectiveReader._data),
}


def names_in(operand: Operand) -> Iterator[str]:
    """The names that one entry in a list of targets stands for: `L<2>` is L0 and L1."""
    cursor = Cursor(operand.text)
    stem = cursor.take()
    if cursor.accept("<") and (count := cursor.integer("a count")) <= _LONGEST_RUN:
        return (f"{stem}{index}" for index in range(count))
    return iter([operand.text])
