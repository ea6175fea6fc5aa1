"""Expands a text, after counting the lines of one that turns out to be large.

To reach the limit on lines by expanding would take minutes and gigabytes. A rehearsal keeps no statement,
follows only the symbols that steer the expansion, and skips a body that it has been through in the same
state. It never counts too many lines: at anything that it is unsure of, it gives up.
"""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Hashable, Iterable, Sequence

from asmgen.core.errors import ParseError
from asmgen.gcn.syntax.expander import Context, Expander, Frame, Lines, place_in
from asmgen.gcn.syntax.expressions import Code, run
from asmgen.gcn.syntax.macros import Line
from asmgen.gcn.syntax.program import NEXT_FREE, Program, named_target
from asmgen.gcn.syntax.scanner import first_word
from asmgen.gcn.syntax.symbols import Symbols
from asmgen.gcn.syntax.tokens import Mistake
from asmgen.ir import Directive, Instruction, Label, Statement

_MOST_FOLLOWED = 16
_MOST_REMEMBERED = 1 << 16
_SERIALS = re.compile(r"\\[@+]")


def expand(statements: Sequence[Statement], context: Context) -> Program:
    """What the assembler makes of `statements`, or a `ParseError`."""
    # llvm-mc knows its processor from the start, even where the text names it further down.
    named = {named_target(s) for s in statements if type(s) is Directive and s.name == ".amdgcn_target"}
    if context.target is None and len(named) == 1:
        context = dataclasses.replace(context, target=named.pop())
    return Expander(context, Symbols(), lambda: _rehearse(statements, context)).run(statements)


def _rehearse(statements: Sequence[Statement], context: Context) -> None:
    """Raise if `statements` pass a limit. Each try that ends early has found one more symbol to follow."""
    followed: set[str] = set()
    while len(followed) <= _MOST_FOLLOWED and followed.isdisjoint(NEXT_FREE.values()):
        try:
            _Rehearsal(context, _Steering(followed)).run(statements)
        except _Unfollowed as wanted:
            followed.add(wanted.args[0])
            continue
        except ParseError as error:
            if error.code == "limit":
                raise
        return


class _Unfollowed(Exception):
    """The name of a symbol that is asked for, and whose definitions were passed over."""


class _Steering(Symbols):
    """The latest value of each `followed` symbol, which for a label is None."""

    def __init__(self, followed: set[str]) -> None:
        super().__init__()
        self._followed = followed
        self.values: dict[str, int | None] = {}

    def define(self, name: str, value: int | None, point: int) -> None:
        if name in self._followed:
            self.values[name] = value

    def define_label(self, name: str, point: int) -> None:
        self.define(name, None, point)

    def assign(self, name: str, code: Code, point: int) -> None:
        if name in self._followed:
            if not isinstance(value := run(code, self.latest), int):
                raise Mistake("this depends on what comes later")
            self.values[name] = value

    def latest(self, name: str) -> int | None:
        if name not in self._followed:
            raise _Unfollowed(name)
        return self.values.get(name)

    def is_defined(self, name: str) -> bool:
        self.latest(name)
        return name in self.values


class _Rehearsal(Expander):
    def __init__(self, context: Context, steering: _Steering) -> None:
        super().__init__(context, steering, lambda: None)
        self._steering = steering
        self._counts: dict[Hashable, int] = {}
        self._bodies: dict[Hashable, int] = {}

    def _step(self, statement: Statement, written: Statement, frame: Frame) -> None:
        is_plain = isinstance(statement, Instruction | Label) and first_word(statement) not in self._macros
        if not is_plain and statement is not written and _SERIALS.search(written.text):
            raise Mistake("the calls that were skipped have not been numbered")
        super()._step(statement, written, frame)

    def _emit(self, statement: Statement, written: Statement) -> None:
        if not isinstance(statement, Instruction):
            self._collector.follow(statement)

    def _instances(self, body: Sequence[Line], passes: Iterable[dict[str, str]], is_alternate: bool) -> Lines:
        number = self._bodies.setdefault(tuple(body), len(self._bodies))
        for values in passes:
            arguments = [value for place, value in values.items() if place not in ("\\@", "\\+")]
            yield from self._counted((number, *arguments), super()._instances(body, [values], is_alternate))

    def _copies(self, body: Sequence[Line], count: int) -> Lines:
        for left in reversed(range(count)):
            state, spent = self._state(), self._budget.lines
            yield from super()._copies(body, 1)
            if self._state() == state:
                return self._skip(left * (self._budget.lines - spent))

    def _included(self, statements: Sequence[Statement]) -> Lines:
        return self._counted(id(statements), super()._included(statements))

    def _counted(self, name: Hashable, lines: Lines) -> Lines:
        """`lines`, unless they are known to leave all as it is now. Then only what they make is counted."""
        state, spent = self._state(), self._budget.lines
        if (count := self._counts.get((name, state))) is not None:
            return self._skip(count)
        yield from lines
        if self._state() == state:
            if len(self._counts) == _MOST_REMEMBERED:
                self._counts.clear()
            self._counts[name, state] = self._budget.lines - spent

    def _skip(self, lines: int) -> None:
        try:
            self._budget.spend(lines)
        except Mistake as mistake:
            opening = self._frames[-1].opening
            raise mistake.at(place_in(opening, self._frames[-2]), opening.text) from None

    def _state(self) -> Hashable:
        conditions = self._conditions
        macros = len(self._collector.macros), len(self._macros), self._is_alternate
        return *self._steering.values.items(), *macros, len(conditions.open), conditions.is_skipping
