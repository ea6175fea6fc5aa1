"""Keeps an expansion within its limits, and where it can, sees an excess coming before the work is done."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Collection, Mapping, Sequence

from asmgen.core.limits import MAX_EXPANDED_LINES, MAX_FILE_SIZE, MAX_NESTING, TOO_DEEP
from asmgen.gcn.nodes import Assignment, Verbatim
from asmgen.gcn.syntax.expressions import compile_expression, run
from asmgen.gcn.syntax.macros import Line, Macro
from asmgen.gcn.syntax.program import ASSIGNMENTS, NEXT_FREE
from asmgen.gcn.syntax.symbols import Symbols
from asmgen.gcn.syntax.tokens import Mistake
from asmgen.ir import Directive, Number

_LARGE = 20_000
_LONGEST_LINE = 1 << 20
_DEEPEST_FOR_LLVM = 20
_MOST_OPEN_ARGUMENTS = 32 << 10
_BYTES_FOR_A_CALLER = 16
"""Each call keeps the whole chain of those that led to it."""

_DEEPEST_FORECAST = 64
_OPAQUE = (".include", ".macro", ".irp", ".irpc")
REPETITIONS = (".rept", ".rep", ".irp", ".irpc")


class Budget:
    """Counts the lines that macros, repetitions and includes make, even those that are then skipped."""

    def __init__(self, macros: Mapping[str, Macro], symbols: Symbols, on_large: Callable[[], None]) -> None:
        self._on_large = on_large
        self._symbols = symbols
        self._macros = macros
        self.lines = self._characters = 0
        self._least: dict[Macro, int] = {}

    def spend(self, lines: int, foreseen: int = 0) -> None:
        """Count `lines`, which are certain to become `foreseen` with what they expand to."""
        if self.lines + max(lines, foreseen) > MAX_EXPANDED_LINES:
            message = f"this expands past the limit of {MAX_EXPANDED_LINES:,} lines"
            raise Mistake(message, "is a count wrong, or does a macro call itself without end?", code="limit")
        self.lines += lines
        if self.lines - lines <= _LARGE < self.lines:
            self._on_large()

    def spend_text(self, text: str) -> None:
        if len(text) > _LONGEST_LINE:
            raise Mistake(f"this expands to a line over the limit of {_LONGEST_LINE >> 20} MB", code="limit")
        self.spend_characters(len(text))

    def spend_characters(self, count: int) -> None:
        self._characters += count
        if self._characters > MAX_FILE_SIZE:
            raise Mistake(f"this expands past the limit of {MAX_FILE_SIZE >> 20} MB", code="limit")

    def require_depth(self, depth: int, arguments: int) -> None:
        """Refuse a frame at `depth`, where the calls that are open have `arguments` characters in all."""
        note = "does a macro call itself without end, or a file include itself?"
        if depth > MAX_NESTING:
            raise Mistake(TOO_DEEP, note, code="limit")
        # An argument that grows at each level, as `\n+1` does, makes the work quadratic in the depth.
        if depth > _DEEPEST_FOR_LLVM and arguments > _MOST_OPEN_ARGUMENTS:
            limit = f"the limit of {_MOST_OPEN_ARGUMENTS >> 10} KB"
            raise Mistake(
                f"macro nesting is {depth} deep, and its arguments are over {limit}", note, code="limit"
            )
        if depth > _DEEPEST_FOR_LLVM:
            self.spend_characters(depth * _BYTES_FOR_A_CALLER)

    def least_for_call(self, macro: Macro, depth: int = 0) -> int:
        """The fewest lines that a call of `macro` can expand to."""
        if macro not in self._least:
            # The first entry is read only if the macro is certain to call itself, which would never end.
            self._least[macro] = MAX_EXPANDED_LINES + 1
            self._least[macro] = self._least_for(macro.body, depth, None)
        return self._least[macro]

    def least_for_pass(self, body: Sequence[Line]) -> int:
        """The fewest lines that one pass of a repetition can expand to."""
        return self._least_for(body, 0, self._assigned(body))

    def _least_for(self, body: Sequence[Line], depth: int, changing: Collection[str] | None) -> int:
        """The fewest lines that `body` makes, whatever its conditions and `changing` symbols come to."""
        total, passes, conditions = len(body), [1], 0
        for line in body:
            word = line.word.lower()
            # A line that an argument starts may turn out to be any of these.
            is_open = line.has_place and not word and isinstance(line.statement, Verbatim)
            if is_open or word in (".exitm", ".purgem", ".macro", ".end") or depth > _DEEPEST_FORECAST:
                break
            conditions += word.startswith(".if") - (word == ".endif")
            if word == ".endr" and len(passes) > 1:
                passes.pop()
            total += passes[-1] if len(passes) > 1 else 0
            if word in REPETITIONS:
                times = 0 if conditions else self._count(line, changing)
                passes.append(min(passes[-1] * times, MAX_EXPANDED_LINES + 1))
            elif line.word in self._macros and passes[-1] and not conditions:
                total += passes[-1] * self.least_for_call(self._macros[line.word], depth + 1)
        return total

    def _count(self, line: Line, changing: Collection[str] | None) -> int:
        """How often the repetition at `line` is certain to go round."""
        match line.statement:
            case Directive(operands=[Number(value=int(count))]):
                return max(count, 0)
            case Directive(operands=[expression]) if changing is not None and not line.has_place:
                with contextlib.suppress(Mistake):
                    code = compile_expression(expression.text)
                    value = run(code, lambda name: None if name in changing else self._symbols.latest(name))
                    return max(value, 0) if isinstance(value, int) else 0
        return 0

    def _assigned(self, body: Sequence[Line]) -> set[str] | None:
        """The symbols that `body` may change, or None if that could be any."""
        names = set(NEXT_FREE.values())
        for line in body:
            statement, word = line.statement, line.word.lower()
            if line.word in self._macros or word in _OPAQUE or isinstance(statement, Verbatim):
                return None
            if isinstance(statement, Assignment) or word in ASSIGNMENTS:
                names.update(statement.parts()[:2])
                if line.has_place:
                    return None
        return names
