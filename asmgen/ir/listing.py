"""A module's text as an assembler is handed it, and the way back from that text's lines."""

import bisect
import functools
import itertools
from dataclasses import dataclass

from asmgen.core.diagnostics import Diagnostic, Severity
from asmgen.ir.module import Module
from asmgen.ir.statements import Instruction, Statement, Trivia


@dataclass(frozen=True)
class Listing:
    """The text of `module`, line for line, in the plain ASCII that every assembler reads."""

    module: Module

    @functools.cached_property
    def text(self) -> bytes:
        # A parser lets other characters through only in comments and strings, where they mean nothing.
        return str(self.module).removeprefix("\ufeff").replace("\0", " ").encode("ascii", "replace")

    def statement_at(self, line: int) -> Statement | None:
        """The statement on `line`. Of several, the first instruction is the likeliest to be meant."""
        first = bisect.bisect_left(self._line_after, line)
        last = bisect.bisect_right(self._line_after, line)
        found = [
            statement
            for at, statement in enumerate(self.module.statements[first : last + 1], first)
            if not isinstance(statement, Trivia)
            and self._line_after[at] - statement.text.endswith("\n") >= line
        ]
        return next((s for s in found if isinstance(s, Instruction)), found[0] if found else None)

    def diagnostic(
        self, severity: Severity, code: str, message: str, statement: Statement | None, *notes: str
    ) -> Diagnostic:
        """A finding about `statement`, placed where that was written."""
        if statement is None:
            return Diagnostic(severity, code, message, notes=notes)
        quote = " ".join(statement.text.split())
        return Diagnostic(severity, code, message, statement.location, notes=notes, quote=quote)

    @functools.cached_property
    def _line_after(self) -> list[int]:
        """For each statement, the line on which the next one starts."""
        line_ends = (statement.text.count("\n") for statement in self.module.statements)
        return list(itertools.accumulate(line_ends, initial=1))[1:]
