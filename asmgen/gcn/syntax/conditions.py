"""`.if` and its kin: which statements count, and which are passed over."""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import dataclass

from asmgen.core.limits import MAX_NESTING, TOO_DEEP
from asmgen.core.location import Origin
from asmgen.gcn.syntax.macros import read_name
from asmgen.gcn.syntax.scanner import arguments
from asmgen.gcn.syntax.symbols import Symbols
from asmgen.gcn.syntax.tokens import Cursor, Mistake, is_string
from asmgen.ir import Statement

_AGAINST_ZERO = {
    ".if": operator.ne,
    ".elseif": operator.ne,
    ".ifne": operator.ne,
    ".ifeq": operator.eq,
    ".ifge": operator.ge,
    ".ifgt": operator.gt,
    ".ifle": operator.le,
    ".iflt": operator.lt,
}
_OPPOSITES = {
    ".ifnb": ".ifb",
    ".ifnc": ".ifc",
    ".ifnes": ".ifeqs",
    ".ifndef": ".ifdef",
    ".ifnotdef": ".ifdef",
}
CONDITIONALS = frozenset({*_AGAINST_ZERO, *_OPPOSITES, *_OPPOSITES.values(), ".else", ".endif"})


@dataclass(slots=True)
class Conditional:
    """One that is still open. It `is_decided` once a branch was taken, or if none may be."""

    statement: Statement
    origin: Origin
    was_skipping: bool
    is_decided: bool
    has_else: bool = False


class Conditions:
    """The conditionals that are open. `evaluate` gives the number that a directive's arguments come to."""

    def __init__(self, symbols: Symbols, evaluate: Callable[[Statement, str], int]) -> None:
        self._symbols = symbols
        self._evaluate = evaluate
        self.open: list[Conditional] = []
        self.is_skipping = False

    def follow(self, directive: str, statement: Statement, origin: Origin) -> None:
        """Take account of `statement`, which is one of `CONDITIONALS`."""
        if directive.startswith(".if"):
            if len(self.open) >= MAX_NESTING:
                raise Mistake(TOO_DEEP, code="limit")
            self.open.append(Conditional(statement, origin, self.is_skipping, self.is_skipping))
        elif not self.open:
            raise Mistake(f"this {directive} has no .if")
        elif directive != ".elseif" and any(statement.parts()[1:]):
            hint = ["for another condition, write .elseif"] if directive == ".else" else []
            raise Mistake(f"{directive} takes nothing after it", *hint)
        conditional = self.open[-1]
        if directive == ".endif":
            self.is_skipping = self.open.pop().was_skipping
            return
        if conditional.has_else:
            raise Mistake(f"this {directive} comes after the .else")
        conditional.has_else = directive == ".else"
        self.is_skipping = conditional.is_decided or not self._holds(directive, statement)
        conditional.is_decided |= not self.is_skipping

    def _holds(self, directive: str, statement: Statement) -> bool:
        if directive in _AGAINST_ZERO:
            return bool(_AGAINST_ZERO[directive](self._evaluate(statement, directive), 0))
        if directive == ".else":
            return True
        test = _OPPOSITES.get(directive, directive)
        return self._text_holds(test, Cursor(arguments(statement))) == (test == directive)

    def _text_holds(self, test: str, cursor: Cursor) -> bool:
        if test == ".ifb":
            return not cursor.word
        if test == ".ifdef":
            name = read_name(cursor, "a symbol's name")
            cursor.require_end()
            return self._symbols.is_defined(name)
        while cursor.word not in (",", ""):
            cursor.take()
        left = cursor.text(0, cursor.at)
        cursor.require(",")
        right = cursor.remainder().strip()
        if test == ".ifeqs" and not (is_string(left) and is_string(right)):
            raise Mistake("this compares two strings, each in quotes")
        return left == right
