"""Keeps an expansion within its limits, and where it can, sees an excess coming before the work is done."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from asmgen.core.limits import MAX_EXPANDED_LINES, MAX_FILE_SIZE
from asmgen.gcn.syntax.macros import Line, Macro
from asmgen.gcn.syntax.tokens import Mistake
from asmgen.ir import Directive, Number

_LONGEST_LINE = 1 << 20
_DEEPEST_FORECAST = 64
REPETITIONS = (".rept", ".rep", ".irp", ".irpc")


class Budget:
    """Counts the lines that macros, repetitions and includes make, even those that are then skipped."""

    def __init__(self, macros: Mapping[str, Macro]) -> None:
        self._macros = macros
        self._lines = self._characters = 0
        self._least: dict[Macro, int] = {}

    def spend(self, lines: int, foreseen: int = 0) -> None:
        """Count `lines`, which are certain to become `foreseen` with what they expand to."""
        if self._lines + max(lines, foreseen) > MAX_EXPANDED_LINES:
            raise Mistake(f"this expands past the limit of {MAX_EXPANDED_LINES:,} lines", code="limit")
        self._lines += lines

    def spend_text(self, text: str) -> None:
        self._characters += len(text)
        if len(text) > _LONGEST_LINE:
            raise Mistake(f"this expands to a line over the limit of {_LONGEST_LINE >> 20} MB", code="limit")
        if self._characters > MAX_FILE_SIZE:
            raise Mistake(f"this expands past the limit of {MAX_FILE_SIZE >> 20} MB", code="limit")

    def least_for_call(self, macro: Macro, depth: int = 0) -> int:
        if macro not in self._least:
            # The first entry stands while the macro's own body is counted, which ends a recursion.
            self._least[macro] = len(macro.body)
            self._least[macro] = self.least_for(macro.body, depth)
        return self._least[macro]

    def least_for(self, body: Sequence[Line], depth: int = 0) -> int:
        """The fewest lines that one pass over `body` makes, whatever its conditions come to."""
        total, passes, conditions = len(body), [1], 0
        for line in body:
            word = line.word
            if word in (".exitm", ".purgem", ".macro", ".end") or depth > _DEEPEST_FORECAST:
                break
            conditions += word.startswith(".if") - (word == ".endif")
            if word == ".endr" and len(passes) > 1:
                passes.pop()
            total += passes[-1] if len(passes) > 1 else 0
            if word in REPETITIONS:
                times = 0 if conditions else _literal_count(line)
                passes.append(min(passes[-1] * times, MAX_EXPANDED_LINES + 1))
            elif word in self._macros and not conditions:
                total += passes[-1] * self.least_for_call(self._macros[word], depth + 1)
        return total


def _literal_count(line: Line) -> int:
    match line.statement:
        case Directive(operands=[Number(value=int(count))]):
            return max(count, 0)
    return 0
