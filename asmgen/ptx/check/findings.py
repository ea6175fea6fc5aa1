"""Gathers diagnostics, and gives each its place and its quote."""

from __future__ import annotations

from collections.abc import Iterable

from asmgen.core.diagnostics import Diagnostic, Severity
from asmgen.core.location import Location
from asmgen.core.targets import Target, Version
from asmgen.ir import Statement
from asmgen.spec import Gate, Mismatch

_LONGEST_QUOTE = 400


def since(version: str, *targets: str) -> Gate:
    """The gate of a feature that came with `version`, on `targets` or else on all."""
    return Gate(Version.parse(version), targets)


class Findings:
    """What has been found in a module that is judged for `target` and `version`, where those are known."""

    def __init__(self) -> None:
        self.target: Target | None = None
        self.version: Version | None = None
        self._found: list[tuple[Statement, Diagnostic]] = []

    def error(
        self,
        code: str,
        statement: Statement,
        message: str,
        *notes: str,
        part: str | int | None = None,
        related: Iterable[Statement | None] = (),
    ) -> None:
        """Blame `statement`, or one of its `parts()`, given by its text or its index."""
        self._add("error", code, statement, message, notes, part, related)

    def warning(
        self,
        code: str,
        statement: Statement,
        message: str,
        *notes: str,
        part: str | int | None = None,
        related: Iterable[Statement | None] = (),
    ) -> None:
        """As `error`, for what ptxas takes."""
        self._add("warning", code, statement, message, notes, part, related)

    def mismatch(
        self,
        statement: Statement,
        mismatch: Mismatch,
        part: str | int | None = None,
        related: Iterable[Statement | None] = (),
    ) -> None:
        self._add("error", mismatch.code, statement, mismatch.message, mismatch.notes, part, related)

    def need(self, gate: Gate, subject: str, statement: Statement, part: str | int | None = None) -> None:
        """Report `subject` unless the target and version have it."""
        if refusal := gate.refusal(subject, self.target, self.version):
            self.mismatch(statement, refusal, part)

    def in_order(self, statements: Iterable[Statement]) -> list[Diagnostic]:
        """The diagnostics in the order of `statements`, which after an edit is not that of lines."""
        if not self._found:
            return []
        order = {statement: index for index, statement in enumerate(statements)}
        return [diagnostic for _, diagnostic in sorted(dict.fromkeys(self._found), key=lambda f: order[f[0]])]

    def _add(
        self,
        severity: Severity,
        code: str,
        statement: Statement,
        message: str,
        notes: tuple[str, ...],
        part: str | int | None,
        related: Iterable[Statement | None],
    ) -> None:
        others = tuple(other.location for other in related if other is not None)
        quote = " ".join(statement.text[:_LONGEST_QUOTE].split())
        diagnostic = Diagnostic(severity, code, message, _locate(statement, part), others, notes, quote)
        self._found.append((statement, diagnostic))


def _locate(statement: Statement, part: str | int | None) -> Location:
    """The statement's place, moved along to `part` if that is on the same line of a file of assembly."""
    location = statement.location
    parts = statement.parts()
    if isinstance(part, str):
        part = parts.index(part) if part in parts else None
    if part is None or location is not statement.origin or location.callers:
        return location
    first_gap = statement.gaps[0]
    # A guard's @ is the statement's first token, though it is kept in the gap.
    before = first_gap[first_gap.rindex("@") :] if first_gap.rstrip().endswith("@") else ""
    before += "".join(word + gap for word, gap in zip(parts[:part], statement.gaps[1:], strict=False))
    return location if "\n" in before else location._replace(column=location.column + len(before))
