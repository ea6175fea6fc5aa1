"""Expands macros, repetitions, conditionals and includes as llvm-mc does.

Each call, repetition or included file is a frame on a stack, so nothing here recurses. A statement of
the module itself passes through as the same object; all others are copied to where they were written.
"""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from asmgen.core.limits import MAX_NESTING, TOO_DEEP
from asmgen.core.location import Location, Origin
from asmgen.gcn.nodes import Assignment, Verbatim
from asmgen.gcn.syntax import macros
from asmgen.gcn.syntax.budget import REPETITIONS, Budget
from asmgen.gcn.syntax.conditions import CONDITIONALS, Conditions
from asmgen.gcn.syntax.expressions import read_expression
from asmgen.gcn.syntax.includes import Includes, content
from asmgen.gcn.syntax.macros import Line, Macro
from asmgen.gcn.syntax.program import Collector, Program
from asmgen.gcn.syntax.scanner import BLOCKS, Scanner, arguments, ends_line, first_word, margins
from asmgen.gcn.syntax.symbols import Symbols
from asmgen.gcn.syntax.tokens import Cursor, Mistake, is_string, unescaped, unquoted
from asmgen.gcn.target_id import TargetId
from asmgen.ir import Directive, Instruction, Label, Statement, String, Trivia

_MACRO_ENDS = (".endm", ".endmacro")
_ESCAPES = [f"\\{byte:03o}" for byte in range(256)]

Lines = Iterator[tuple[Statement, Statement]]
"""Statements, each with the one that was written for it."""


@dataclass(frozen=True, slots=True)
class Context:
    """What an expansion depends on besides the text: what llvm-mc is told on its command line."""

    target: TargetId | None = None
    defines: Mapping[str, int] = field(default_factory=dict)
    includes: Includes = field(default_factory=Includes)


@dataclass(slots=True)
class Frame:
    """Statements that are being read, as the written statement `opening` has asked.

    `calls` are the written statements that led here, from the innermost out, and `callers` their places.
    `conditionals` were open at the start, and `arguments` counts the characters that all the calls passed.
    """

    lines: Lines
    opening: Statement
    calls: tuple[Statement, ...] = ()
    callers: tuple[Location, ...] = ()
    conditionals: int = 0
    can_exit: bool = False
    arguments: int = 0


class Expander:
    """One expansion, which defines `symbols`, and calls `on_large` once if it grows large."""

    def __init__(self, context: Context, symbols: Symbols, on_large: Callable[[], None]) -> None:
        self._includes = context.includes
        self._scanner = Scanner()
        self._collector = Collector(symbols, context.target, context.defines)
        self._conditions = Conditions(symbols, self._evaluate)
        self._macros: dict[str, Macro] = {}
        self._budget = Budget(self._macros, symbols, on_large)
        self._frames: list[Frame] = []
        self._scanned: dict[str, tuple[Statement, ...]] = {}
        self._arguments: dict[tuple[Macro, Statement], tuple[tuple[str, str], ...]] = {}
        # A repetition inside another is collected again on every pass.
        self._line = functools.cache(Line)
        self._string = functools.cache(_string)
        self._serial = 0
        self._is_alternate = False
        self._handlers: dict[str, Callable[[Statement, Statement], None]] = {
            ".macro": self._define,
            ".purgem": self._purge,
            ".exitm": self._exit,
            ".include": self._include,
            ".incbin": self._include_bytes,
            ".end": lambda *_: self._frames.clear(),
            **dict.fromkeys(REPETITIONS, self._repeat),
            **dict.fromkeys((".altmacro", ".noaltmacro"), self._set_alternate),
            **dict.fromkeys((".err", ".error", ".abort"), _refuse),
            **dict.fromkeys((*_MACRO_ENDS, ".endr", *BLOCKS.values()), _stray),
            **dict.fromkeys(BLOCKS, self._block),
        }

    def run(self, statements: Sequence[Statement]) -> Program:
        frames, conditions = self._frames, self._conditions
        if statements:
            frames.append(Frame(zip(statements, statements, strict=True), statements[0]))
        while frames:
            frame = frames[-1]
            for statement, written in frame.lines:
                try:
                    self._step(statement, written, frame)
                except Mistake as mistake:
                    raise mistake.at(place_in(written, frame), statement.text) from None
                if not frames or frames[-1] is not frame:
                    break
            else:
                frames.pop()
                if len(conditions.open) > frame.conditionals and (conditions.is_skipping or not frames):
                    left = conditions.open[-1]
                    unclosed = Mistake("this conditional has no .endif", code="truncated")
                    raise unclosed.at(left.origin.resolve(), left.statement.text)
        return self._collector.program()

    def _step(self, statement: Statement, written: Statement, frame: Frame) -> None:
        word = first_word(statement)
        directive = word.lower() if word[:1] == "." else ""
        if directive in CONDITIONALS:
            self._conditions.follow(directive, statement, written.origin)
        elif self._conditions.is_skipping:
            if isinstance(statement, Label) and not ends_line(statement):
                next(frame.lines, None)
        elif word in self._macros:
            self._call(self._macros[word], statement, written)
        elif directive in self._handlers:
            self._handlers[directive](statement, written)
        elif isinstance(statement, Verbatim):
            mistake, offset = self._scanner.fault(statement)
            place = place_in(written, frame)
            if statement is written and isinstance(written.origin, Location):
                place = place._replace(column=place.column + offset)
            raise mistake.at(place, statement.text)
        else:
            self._emit(statement, written)

    def _emit(self, statement: Statement, written: Statement) -> None:
        if len(self._frames) > 1 or statement is not written:
            frame = self._frames[-1]
            statement = _moved(statement, place_in(written, frame))
            self._collector.sources[statement] = written, frame.calls
        self._collector.add(statement)

    def _evaluate(self, statement: Statement, purpose: str) -> int:
        is_plain = isinstance(statement, Directive) and len(statement.operands) == 1
        text = statement.parts()[1] if is_plain else arguments(statement)
        return self._collector.symbols.absolute(self._collector.code(text), purpose)

    def _percent(self) -> macros.Evaluate:
        """What works out `%expression` in an argument, if `.altmacro` is on."""
        return (
            functools.partial(self._collector.symbols.absolute, purpose="%") if self._is_alternate else None
        )

    def _push(self, lines: Lines, opening: Statement, is_call: bool, can_exit: bool, size: int = 0) -> None:
        """Go on with `lines`, which `opening` has asked for with `size` characters of arguments."""
        outer = self._frames[-1]
        calls, callers, size = outer.calls, outer.callers, outer.arguments + size
        self._budget.require_depth(len(self._frames), size)
        if is_call:
            calls, callers = (opening, *calls), (opening.location, *callers)
        self._frames.append(Frame(lines, opening, calls, callers, len(self._conditions.open), can_exit, size))

    def _instances(self, body: Sequence[Line], passes: Iterable[dict[str, str]], is_alternate: bool) -> Lines:
        """The statements of `body`, once for each set of values in `passes`."""
        conditions = self._conditions
        for values in passes:
            for line in body:
                if conditions.is_skipping and line.is_inert and not is_alternate:
                    continue
                if line.has_place or is_alternate:
                    text = line.substituted(values, is_alternate)
                    for statement in self._scanned.get(text) or self._scan(text, line.written):
                        yield statement, line.written
                else:
                    yield line.statement, line.written

    def _scan(self, text: str, written: Statement) -> tuple[Statement, ...]:
        place = place_in(written, self._frames[-1])
        try:
            self._budget.spend_text(text)
        except Mistake as mistake:
            raise mistake.at(place, written.text) from None
        statements = self._scanned[text] = self._scanner.scan(text, "", place)
        return statements

    def _body(self, opening: str, openers: Sequence[str], closers: Sequence[str]) -> tuple[Line, ...]:
        """The lines up to the directive that closes `opening`. One that follows a label does not count."""
        body: list[Line] = []
        depth, starts_line = 0, True
        for statement, written in self._frames[-1].lines:
            word = first_word(statement) if starts_line else ""
            depth += (word in openers) - (word in closers)
            if depth < 0:
                return tuple(body)
            if depth >= MAX_NESTING:
                raise Mistake(TOO_DEEP, code="limit")
            if not (starts_line and isinstance(statement, Trivia)):
                body.append(self._line(statement, written, starts_line))
                starts_line = ends_line(statement)
        raise Mistake(f"this {opening} has no {closers[0]}", code="truncated")

    def _define(self, statement: Statement, _: Statement) -> None:
        macro = macros.read_heading(arguments(statement))
        if macro.name in self._macros:
            raise Mistake(f"the macro {macro.name} is already defined", ".purgem removes one", code="macro")
        macro.body = self._body(".macro", [".macro"], _MACRO_ENDS)
        self._macros[macro.name] = macro
        self._collector.macros.append(macro)

    def _purge(self, statement: Statement, _: Statement) -> None:
        name = macros.read_name(Cursor(arguments(statement)), "a macro's name")
        if self._macros.pop(name, None) is None:
            raise Mistake(f"there is no macro {name}", code="macro")

    def _call(self, macro: Macro, statement: Statement, written: Statement) -> None:
        is_alternate = self._is_alternate
        values = None if is_alternate else self._arguments.get((macro, statement))
        if values is None:
            values = macros.read_call(macro, arguments(statement), self._percent())
            if not is_alternate:
                self._arguments[macro, statement] = values
        self._budget.spend(len(macro.body), self._budget.least_for_call(macro))
        places = macros.places(values, macro.calls, self._serial, is_alternate)
        size = sum([len(value) for _, value in values])
        lines = self._instances(macro.body, [places], is_alternate)
        self._push(lines, written, is_call=True, can_exit=True, size=size)
        macro.calls += 1
        self._serial += 1

    def _repeat(self, statement: Statement, written: Statement) -> None:
        directive = first_word(statement).lower()
        passes = None if directive in (".rept", ".rep") else self._listed(directive, statement)
        count = self._evaluate(statement, directive) if passes is None else len(passes)
        if count < 0:
            raise Mistake(f"{directive} can't repeat {count} times", code="expression")
        body = self._body(directive, REPETITIONS, [".endr"])
        self._budget.spend(count * len(body), count * self._budget.least_for_pass(body) if count > 1 else 0)
        if body:
            lines = self._instances(body, passes, self._is_alternate) if passes else self._copies(body, count)
            self._push(lines, written, is_call=False, can_exit=True)

    def _listed(self, directive: str, statement: Statement) -> list[dict[str, str]]:
        """The places of each pass of an `.irp` or `.irpc`."""
        cursor = Cursor(arguments(statement))
        name = macros.read_name(cursor, "a parameter's name")
        cursor.require(",")
        values = macros.read_list(cursor, self._percent())
        if directive == ".irpc" and len(values) != 1:
            raise Mistake(".irpc takes a name, a comma, and one word or string")
        numbered = enumerate(values[0] if directive == ".irpc" else values)
        return [macros.places([(name, value)], n, self._serial, self._is_alternate) for n, value in numbered]

    def _copies(self, body: Sequence[Line], count: int) -> Lines:
        is_alternate = self._is_alternate
        return self._instances(
            body, (macros.places([], n, None, is_alternate) for n in range(count)), is_alternate
        )

    def _exit(self, *_: Statement) -> None:
        if not any(frame.can_exit for frame in reversed(self._frames)):
            raise Mistake("this .exitm is not in a macro", code="macro")
        while not (frame := self._frames.pop()).can_exit:
            pass
        del self._conditions.open[frame.conditionals :]

    def _set_alternate(self, statement: Statement, _: Statement) -> None:
        self._is_alternate = first_word(statement).lower() == ".altmacro"

    def _include(self, statement: Statement, written: Statement) -> None:
        cursor = Cursor(arguments(statement))
        name = _file_name(cursor)
        cursor.require_end()
        included = self._includes.statements(name, written.location.file, self._scanner)
        self._budget.spend(len(included))
        self._push(self._included(included), written, is_call=True, can_exit=False)

    def _included(self, statements: Sequence[Statement]) -> Lines:
        return ((each, each) for each in statements if not isinstance(each, Trivia))

    def _include_bytes(self, statement: Statement, written: Statement) -> None:
        """Put the bytes that `.incbin` names in its place, so that the expansion needs no other file."""
        cursor = Cursor(arguments(statement))
        path = self._includes.find(_file_name(cursor), written.location.file)
        extent: list[int | None] = []
        while len(extent) < 2 and cursor.accept(","):
            code = None if cursor.word == "," else read_expression(cursor)
            extent.append(self._collector.symbols.absolute(code, ".incbin") if code else None)
        cursor.require_end()
        skip, count, *_ = *extent, None, None
        if min(skip or 0, count or 0) < 0:
            raise Mistake(".incbin takes no negative numbers", code="expression")
        data = content(path)[skip:][:count]
        self._budget.spend_characters(len(data) * len(_ESCAPES[0]))
        lead, tail = margins(statement)
        self._emit(Directive((lead, " ", tail), written.origin, ".ascii", (self._string(data),)), written)

    def _block(self, opening: Statement, written: Statement) -> None:
        """Pass on a block of metadata, in which nothing is a label, a directive or a macro."""
        closer = BLOCKS[first_word(opening).lower()]
        self._emit(opening, written)
        for statement, source in self._frames[-1].lines:
            is_last = first_word(statement) == closer
            if not (is_last or isinstance(statement, Verbatim | Trivia)):
                first, last = statement.gaps[0], statement.gaps[-1]
                text = statement.text[len(first) :].removesuffix(last)
                statement = Verbatim((first, "", last), statement.origin, "", text)
            self._emit(statement, source)
            if is_last:
                return
        raise Mistake(f"this {first_word(opening)} has no {closer}", code="truncated")


def _file_name(cursor: Cursor) -> str:
    if not is_string(cursor.word):
        raise cursor.expected("a file's name in quotes")
    return unescaped(cursor.take())


def _string(data: bytes) -> String:
    return String(f'"{data.decode("latin-1").translate(_ESCAPES)}"')


def _refuse(statement: Statement, _: Statement) -> None:
    reason = unquoted(arguments(statement).strip())
    raise Mistake(reason or f"{first_word(statement)} was reached", code="error-directive")


def _stray(statement: Statement, _: Statement) -> None:
    raise Mistake(f"this {first_word(statement)} closes nothing")


def place_in(written: Statement, frame: Frame) -> Location:
    place = written.location
    return Location(place.file, place.line, place.column, frame.callers) if frame.callers else place


def _moved(statement: Statement, origin: Origin) -> Statement:
    # The common kinds are spelt out, as dataclasses.replace takes three times as long.
    if type(statement) is Instruction:
        return Instruction(statement.gaps, origin, statement.opcode, statement.operands)
    if type(statement) is Assignment:
        return Assignment(statement.gaps, origin, statement.name, statement.value)
    if type(statement) is Directive:
        return Directive(statement.gaps, origin, statement.name, statement.operands)
    return dataclasses.replace(statement, origin=origin)
