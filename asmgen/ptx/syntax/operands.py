"""Reads operands and initialisers. Nothing here recurses, however deep the text is nested."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable

from asmgen.core.limits import MAX_NESTING
from asmgen.ir import Address, Expression, Field, Group, Modified, Name, Number, Operand, Pair, Vector
from asmgen.ptx.syntax.constants import WARP_SIZE, read_constant
from asmgen.ptx.syntax.tokens import (
    IDENTIFIER,
    NUMBER,
    Cursor,
    Cutter,
    Mistake,
    literal_value,
    too_deep,
)

_REGISTER = rf"(?!{WARP_SIZE}){IDENTIFIER}"
_INTEGER = r"-?(?:[1-9][0-9]{0,17}+|0)"
_COMMON = re.compile(
    rf"({IDENTIFIER}(?:\.[a-z]\w*+)?|_)|({_INTEGER})|({NUMBER})"
    rf"|(\[ ?)({_REGISTER})(?:( ?\+ ?)({_INTEGER}))?( ?\])|(\{{ ?)([^{{}}/]*[^{{}}/ ])( ?\}})"
    rf"|({_REGISTER})\|({_REGISTER})",
    re.ASCII,
)
# The last group of each shape in `_COMMON`, but for the pair.
_NAME, _DECIMAL, _NUMBER, _ADDRESS, _VECTOR = 1, 2, 3, 8, 11
_NUMBER_RUN = re.compile(rf"(?:(?:{_INTEGER}|{NUMBER}),[ \t\r\n]*+){{8,1024}}", re.ASCII)
_COMMA = re.compile(r"(,\s*)")


class OperandTable(dict[str, Operand]):
    """Each operand of one text, by its spelling. Looking up anything else raises a `Mistake`."""

    def __missing__(self, text: str) -> Operand:
        match = _COMMON.fullmatch(text)
        shape = match and match.lastindex
        operand: Operand
        if shape == _NAME:
            operand = Name(text)
        elif shape == _DECIMAL:
            operand = Number(text, int(text))
        elif shape == _NUMBER:
            operand = Number(text, literal_value(text))
        elif match is None:
            operand = self._read(text)
        elif shape == _ADDRESS:
            opening, base, plus, offset, closing = match.group(4, 5, 6, 7, 8)
            place = Expression((self[base], self[offset]), ("", plus, "")) if plus else self[base]
            operand = Address((place,), (opening, closing))
        elif shape == _VECTOR:
            operand = self._vector(text, *match.group(9, 10, 11))
        else:
            operand = Pair.of([self[match[12]], self[match[13]]])
        self[text] = operand
        return operand

    def _vector(self, text: str, opening: str, inside: str, closing: str) -> Operand:
        comma = ", " if ", " in inside else ","
        try:
            items = tuple(map(self.__getitem__, inside.split(comma)))
        except Mistake:
            return self._read(text)
        if not {Name, Number}.issuperset(map(type, items)):
            return self._read(text)
        return Vector(items, (opening, *[comma] * (len(items) - 1), closing))

    def _read(self, text: str) -> Operand:
        cursor = Cursor(text)
        operand = OperandReader(cursor, self).operand()
        if operand.text != text:
            raise cursor.unexpected("one operand")
        return operand


class OperandReader:
    """Takes operands from a cursor. Those that are spelt alike are one object."""

    def __init__(self, cursor: Cursor, table: OperandTable) -> None:
        self._cursor = cursor
        self._table = table

    def operand(self) -> Operand:
        """An operand of an instruction."""
        cursor = self._cursor
        start = cursor.start
        if cursor.word == "[":
            return self._address()
        first = self._vector_or_scalar()
        if cursor.word != "|":
            return first
        first_end = cursor.end
        cursor.take()
        bar = cursor.text[first_end : cursor.start]
        if not isinstance(first, Name | Vector):
            raise Mistake(start, "only a register or a vector can stand before '|'")
        return self._shared(Pair((first, self.name("a predicate after '|'")), ("", bar, "")))

    def call_operand(self) -> Operand:
        """An operand of `call`, where parentheses make a list."""
        if self._cursor.word != "(":
            return self.operand()
        cutter = Cutter(self._cursor, self._cursor.start)
        self._cursor.take()
        items = () if self._cursor.accept(")") else self._list(cutter, self._vector_or_scalar, ")")
        return Group(items, cutter.finish(self._cursor.end))

    def guard(self) -> Operand:
        """What follows `@`."""
        cursor = self._cursor
        start = cursor.start
        if not cursor.accept("!"):
            return self.name("a predicate after '@'")
        sign = cursor.text[start : cursor.start]
        return self._shared(Modified((self.name("a predicate after '@!'"),), (sign, "")))

    def name(self, wanted: str) -> Operand:
        word = self._cursor.require("name", wanted)
        return self._table.get(word) or self._shared(Name(word))

    def scalar(self) -> Operand:
        """A name, with any sign, offset or index, or else a constant expression."""
        cursor = self._cursor
        cutter = Cutter(cursor, start := cursor.start)
        if self._at_symbol():
            return self._symbol(cutter)
        if cursor.word in ("!", "-"):
            cursor.take()
            if self._at_symbol():
                return self._shared(Modified((self._selected(cutter),), cutter.finish(cursor.end)))
            cursor.jump(start)
        elif cursor.kind not in ("number", "name") and cursor.word not in ("(", "+", "~"):
            raise cursor.unexpected("an operand")
        return self._expression(cutter, self._constant(cutter))

    def initializer(self) -> Operand:
        """What follows `=` in a declaration."""
        cursor = self._cursor
        enclosing: list[tuple[int, list[Operand], list[str]]] = []
        while True:
            if cursor.word == "{" and cursor.peek() != "}":
                if len(enclosing) == MAX_NESTING:
                    raise too_deep(cursor.start)
                start = cursor.start
                cursor.take()
                enclosing.append((start, [], [cursor.text[start : cursor.start]]))
                continue
            if enclosing:
                self._number_runs(*enclosing[-1][1:])
                if cursor.word == "{" and cursor.peek() != "}":
                    continue
            item = self._initial_value()
            while enclosing:
                start, items, gaps = enclosing[-1]
                items.append(item)
                end = cursor.end
                if cursor.accept(","):
                    gaps.append(sys.intern(cursor.text[end : cursor.start]))
                    break
                cursor.expect("}", "',' or '}'")
                item = Vector(tuple(items), (*gaps, cursor.text[end : cursor.end]))
                enclosing.pop()
            else:
                return item

    def _number_runs(self, items: list[Operand], gaps: list[str]) -> None:
        """Take plain numbers many at a time, as a table may have millions."""
        cursor = self._cursor
        while run := _NUMBER_RUN.match(cursor.text, cursor.start):
            pieces = _COMMA.split(run[0])
            try:
                items += [self._table[piece] for piece in pieces[:-1:2]]
            except Mistake:
                return
            gaps += map(sys.intern, pieces[1::2])
            cursor.jump(run.end())
            gaps[-1] += cursor.text[cursor.end : cursor.start]

    def _initial_value(self) -> Operand:
        cursor = self._cursor
        cutter = Cutter(cursor, cursor.start)
        if cursor.accept("{"):
            cursor.take()
            return Vector((), cutter.finish(cursor.end))
        follower = cursor.peek()
        if cursor.kind == "name" and follower == "=":
            key = self._part(cutter, lambda: self.name("a field"))
            cursor.take()
            return Field((key, self._part(cutter, self.scalar)), cutter.finish(cursor.end))
        if cursor.kind == "number" and follower == "(":
            mask = self._part(cutter, self.scalar)
            cursor.take()
            items = [mask, *self._initial_address(cutter)]
            cursor.expect(")")
            return self._expression(cutter, items)
        return self._expression(cutter, self._initial_address(cutter))

    def _initial_address(self, cutter: Cutter) -> list[Operand]:
        cursor = self._cursor
        if not self._at_symbol():
            return self._constant(cutter)
        if generic := cursor.word == "generic" and cursor.peek() == "(":
            cursor.take()
            cursor.take()
        symbol = self._part(cutter, lambda: self.name("a variable"))
        if generic:
            cursor.expect(")")
        return [symbol, *self._offset(cutter)]

    def _address(self) -> Operand:
        cursor = self._cursor
        cutter = Cutter(cursor, cursor.start)
        cursor.take()
        items = self._list(cutter, self._vector_or_scalar, "]")
        cursor.accept(".unified")
        return self._shared(Address(items, cutter.finish(cursor.end)))

    def _vector_or_scalar(self) -> Operand:
        cursor = self._cursor
        if cursor.word != "{":
            return self.scalar()
        cutter = Cutter(cursor, cursor.start)
        cursor.take()
        return self._shared(Vector(self._list(cutter, self.scalar, "}"), cutter.finish(cursor.end)))

    def _list(self, cutter: Cutter, read: Callable[[], Operand], closing: str) -> tuple[Operand, ...]:
        items = [self._part(cutter, read)]
        while self._cursor.accept(","):
            items.append(self._part(cutter, read))
        self._cursor.expect(closing, f"',' or {closing!r}")
        return tuple(items)

    def _part(self, cutter: Cutter, read: Callable[[], Operand]) -> Operand:
        start = self._cursor.start
        operand = read()
        cutter.keep(start)
        return operand

    def _at_symbol(self) -> bool:
        return self._cursor.kind == "name" and self._cursor.word != WARP_SIZE

    def _selected(self, cutter: Cutter) -> Operand:
        """A name with its selector, `%tid.x`. One that stands apart, `%tid .x`, goes in the gap."""
        cursor = self._cursor
        start = cursor.start
        word = cursor.take()
        while cursor.kind == "dot" and cursor.start == cursor.end:
            word += cursor.take()
        cutter.keep(start)
        # Any other word with a dot starts the next statement, and a semicolon is missing.
        if cursor.kind == "dot" and cursor.peek() in (",", ";", "}", ")", "]", "|", ""):
            cursor.take()
        return self._table.get(word) or self._shared(Name(word))

    def _symbol(self, cutter: Cutter) -> Operand:
        cursor = self._cursor
        items = [self._selected(cutter)]
        if not cursor.accept("["):
            return self._expression(cutter, items + self._offset(cutter))
        items += (
            [self._selected(cutter), *self._offset(cutter)] if self._at_symbol() else self._constant(cutter)
        )
        cursor.expect("]")
        return self._expression(cutter, items)

    def _offset(self, cutter: Cutter) -> list[Operand]:
        if self._cursor.word == "-":
            raise Mistake(self._cursor.start, "an offset can't be subtracted", "add a negative one: name+-4")
        return self._constant(cutter) if self._cursor.accept("+") else []

    def _constant(self, cutter: Cutter) -> list[Operand]:
        return [
            self._shared(step) for step in read_constant(self._cursor, cutter) if isinstance(step, Operand)
        ]

    def _expression(self, cutter: Cutter, items: list[Operand]) -> Operand:
        """The operand that `items` make with their gaps. A last, lone literal takes in its minus sign."""
        gaps = cutter.finish(self._cursor.end)
        last = items[-1]
        signs = "".join(gaps[-2].split())
        is_offset = len(items) == 2 and isinstance(items[0], Name)
        is_negated = signs == "+-" if is_offset else signs == "-" and len(items) == 1
        if is_negated and isinstance(last, Number) and gaps[-2].endswith("-"):
            items[-1] = self._shared(Number(f"-{last}", -last.value))
            gaps = (*gaps[:-2], gaps[-2][:-1], gaps[-1])
        return items[0] if gaps == ("", "") else self._shared(Expression(tuple(items), gaps))

    def _shared(self, operand: Operand) -> Operand:
        return self._table.setdefault(operand.text, operand)
