"""Divides the text after a mnemonic or directive into operand nodes, and the gaps between them."""

from __future__ import annotations

import re
from typing import TypeAlias

from asmgen.gcn.operands import Call, Register, RegisterList, Setting, Source, Special, Symbol, Value
from asmgen.gcn.syntax.tokens import Cursor, Mistake, is_name, is_string, number
from asmgen.gcn.syntax.values import ValueReader, plain_register
from asmgen.ir import Composite, Expression, Field, Modified, Name, Number, Operand, String, Vector

Divided: TypeAlias = tuple[tuple[Operand, ...], tuple[str, ...]]
"""Operands, and the gap after each."""

_COMMA = re.compile(r"(, ?)")
_SIMPLE = re.compile(r"[\w.$]+", re.ASCII).fullmatch
_DEPTHS = {"(": 1, "[": 1, ")": -1, "]": -1}


class OperandTable:
    """Shares one node among all the operands that are spelt alike."""

    def __init__(self) -> None:
        self._stretches: dict[str, Divided] = {}
        self._leaves: dict[str, Operand | None] = {}

    def instruction(self, text: str) -> Divided:
        """An instruction's operands. The second mnemonic of a dual issue is one, after a gap with `::`."""
        # What stands between two commas recurs far more often than a whole line does.
        pieces = _COMMA.split(text)
        operands: list[Operand] = []
        gaps: list[str] = []
        try:
            for at in range(0, len(pieces), 2):
                found = self._stretches.get(pieces[at]) or self._stretch(pieces[at])
                if at:
                    gaps[-1] += pieces[at - 1]
                operands += found[0]
                gaps += found[1]
        except Mistake:
            return self._stretches.get(text) or self._stretch(text)
        return tuple(operands), tuple(gaps)

    def directive(self, text: str) -> Divided:
        """What the commas outside brackets divide. An argument that is left out is an empty `Expression`."""
        pieces = _COMMA.split(text)
        if all(map(_SIMPLE, pieces[::2])):
            words = [self._leaves.get(word) or self.expression(word) for word in pieces[::2]]
            return tuple(words), (*pieces[1::2], "")
        cursor = Cursor(text)
        operands, gaps = [], []
        start = depth = 0
        for at, word in enumerate(cursor.words):
            depth = max(depth + _DEPTHS.get(word, 0), 0)
            if not word or (word == "," and not depth):
                operands.append(self._node(cursor, start, at, Expression))
                before = cursor.gaps[at] if start < at else ""
                gaps.append(before + word + cursor.gaps[at + 1])
                start = at + 1
                if not word:
                    break
        return tuple(operands), tuple(gaps)

    def expression(self, text: str) -> Operand:
        if _SIMPLE(text) and (is_name(text) or text.isdigit()) and (leaf := _leaf(text)):
            self._leaves[text] = leaf
            return leaf
        cursor = Cursor(text)
        return self._node(cursor, 0, cursor.words.index(""), Expression)

    def _stretch(self, text: str) -> Divided:
        if plain_register(text):
            return self._stretches.setdefault(text, ((Name(text),), ("",)))
        cursor = Cursor(text)
        if cursor.gaps[0]:
            raise cursor.expected("an operand")
        reader = ValueReader(cursor, None)
        operands: list[Operand] = []
        gaps = []
        while cursor.word or not operands:
            start = cursor.at
            if start and cursor.words[start - 1] == "::":
                operands.append(Name(cursor.take()))
                stop = cursor.at
            else:
                item = reader.item()
                stop = cursor.at
                operands.append(self._operand(cursor, start, item))
                reader.skip_separator(item)
            if cursor.accept("::") and not is_name(cursor.word):
                raise cursor.expected("the second instruction")
            between = (cursor.gaps[at] + cursor.words[at] for at in range(stop, cursor.at))
            gaps.append("".join(between) + cursor.gaps[cursor.at])
        found = self._stretches[text] = tuple(operands), tuple(gaps)
        return found

    def _operand(self, cursor: Cursor, start: int, item: Value | Setting) -> Operand:
        kind: type[Composite] = Expression
        if isinstance(item, Setting | Call):
            kind = Field
        elif isinstance(item, Source) and (item.neg or item.abs or item.sext or item.lit):
            kind = Modified
        elif isinstance(item, RegisterList | Register | Special) and cursor.words[start] == "[":
            kind = Vector
        elif isinstance(item, Register | Symbol):
            return Name(cursor.text(start, cursor.at))
        return self._node(cursor, start, cursor.at, kind)

    def _node(self, cursor: Cursor, start: int, stop: int, kind: type[Composite]) -> Operand:
        """The tokens from `start` up to `stop`: the one name or literal, or else all of them in a `kind`."""
        items, gaps = [], [""]
        for at in range(start, stop):
            word = cursor.words[at]
            if word not in self._leaves:
                self._leaves[word] = _leaf(word)
            leaf = self._leaves[word]
            gaps[-1] += (cursor.gaps[at] if at > start else "") + ("" if leaf else word)
            if leaf:
                items.append(leaf)
                gaps.append("")
        if gaps == ["", ""]:
            return items[0]
        if gaps == ["-", ""] and isinstance(items[0], Number):
            return Number(f"-{items[0].text}", -items[0].value)
        return kind(tuple(items), tuple(gaps))


def _leaf(word: str) -> Operand | None:
    if (value := number(word)) is not None:
        return Number(word, value)
    if is_string(word):
        return String(word)
    return Name(word) if is_name(word) or word[0].isdigit() else None
