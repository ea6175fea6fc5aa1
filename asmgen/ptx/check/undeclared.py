"""Reports a name that means nothing where it stands, with the likeliest reason."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Sequence

from asmgen.core.spelling import did_you_mean
from asmgen.ir import Label, Statement
from asmgen.ptx.check.findings import Findings
from asmgen.ptx.nodes import Declaration, FunctionHeader
from asmgen.ptx.resolve import Names
from asmgen.spec import InstructionSet

# Comparing spellings is slow, so a module with very many mistakes gets suggestions for the first few.
_MOST_SUGGESTIONS = 100
_MOST_CANDIDATES = 500


class Undeclared:
    """In a fragment, which gets its names from the code around it, nothing is reported."""

    def __init__(
        self,
        statements: Sequence[Statement],
        names: Names,
        isa: InstructionSet,
        findings: Findings,
        is_fragment: bool,
    ) -> None:
        self._statements = statements
        self._names = names
        self._isa = isa
        self._findings = findings
        self._is_fragment = is_fragment
        self._suggestions: dict[tuple[str, Statement | None], str] = {}

    def report(self, name: str, statement: Statement, part: str | int | None = None) -> None:
        if self._is_fragment:
            return
        name = name.partition(".")[0]
        message, related = f"{name} is not declared", None
        places = self._declarations
        if (run := self._names.run_of(name)) and run.variable and run.statement:
            related, count = run.statement, run.variable.count
            cure = f"raise the count in {run.name}<{count}> on line {related.line}; the names start at 0"
        elif related := places.get((self._names.function, name)) or places.get((None, name)):
            cure = f"line {related.line} declares it, but further down or in a block that this line is not in"
        else:
            message += self._suggestion(name)
            cure = (
                f"declare it first, as in .reg .b32 {name};"
                if name[0] == "%"
                else "declare it, or add the label"
            )
        self._findings.error("undeclared", statement, message, cure, part=part, related=[related])

    @functools.cached_property
    def _declarations(self) -> dict[tuple[Statement | None, str], Statement]:
        """Where each name is first declared, by the header that is before it, and by None for functions."""
        found: dict[tuple[Statement | None, str], Statement] = {}
        header = None
        for statement in self._statements:
            if isinstance(statement, FunctionHeader):
                found.setdefault((None, statement.name), statement)
                header = statement if statement.has_body else header
            elif isinstance(statement, Label):
                found.setdefault((header, statement.name), statement)
            elif isinstance(statement, Declaration):
                for variable in statement.variables:
                    owner = None if variable.space in ("global", "const") else header
                    found.setdefault((owner, variable.name), statement)
        return found

    def _suggestion(self, name: str) -> str:
        key = (name, self._names.function)
        if key not in self._suggestions and len(self._suggestions) < _MOST_SUGGESTIONS:
            number = name[len(name.rstrip("0123456789")) :] or "0"
            known = [
                symbol.name + (number if symbol.variable and symbol.variable.count is not None else "")
                for symbol in itertools.islice(self._names.visible(), _MOST_CANDIDATES)
            ]
            known = [other for other in known if self._names.find(other)]
            self._suggestions[key] = did_you_mean(name, [*known, *[f"%{r}" for r in self._isa.registers]])
        return self._suggestions.get(key, "")
