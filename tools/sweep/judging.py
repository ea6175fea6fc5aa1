"""Puts the same text before ptxas and the checker."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from asmgen.core.diagnostics import SYNCHRONIZATION_CODES
from asmgen.core.errors import ParseError
from asmgen.ptx.check import check
from asmgen.ptx.dialect import parse
from asmgen.spec import InstructionSet
from tools.sweep.cases import FIRST_LINE, Case, module_text
from tools.sweep.oracle import Verdict, ask_ptxas

_BATCH = 400


class Outcome(NamedTuple):
    """What ptxas said of a case, and the checker's `complaint` if it had one."""

    case: Case
    verdict: Verdict
    complaint: str | None

    @property
    def disagrees(self) -> bool:
        return self.verdict.result == ("refused" if self.complaint is None else "accepted")


def judge(cases: Iterable[Case], isa: InstructionSet, back_end: bool = True) -> Iterator[Outcome]:
    """The outcome of each distinct case. Without `back_end`, ptxas stops short of making machine code."""
    groups: dict[object, list[Case]] = defaultdict(list)
    for case in dict.fromkeys(cases):
        groups[case.target, case.version, case.needs_sampler].append(case)
    for group in groups.values():
        for start in range(0, len(group), _BATCH):
            for outcome in _outcomes(group[start : start + _BATCH], isa, back_end):
                # A neighbour in the batch may be to blame, so a disagreement is tried again alone.
                yield _outcomes([outcome.case], isa, back_end)[0] if outcome.disagrees else outcome


def _outcomes(cases: Sequence[Case], isa: InstructionSet, back_end: bool) -> list[Outcome]:
    verdicts, complaints = ask_ptxas(cases, back_end), _ask_checker(cases, isa)
    return [Outcome(case, verdicts[case], complaints.get(case)) for case in cases]


def _ask_checker(cases: Sequence[Case], isa: InstructionSet) -> dict[Case, str]:
    complaints: dict[Case, str] = {}
    while cases:
        try:
            diagnostics, is_whole = check(parse(module_text(cases)), isa=isa), True
        except ParseError as error:
            diagnostics, is_whole = error.diagnostics, False
        for diagnostic in diagnostics:
            if diagnostic.severity == "error" and diagnostic.code not in SYNCHRONIZATION_CODES:
                at = (diagnostic.line or 0) - FIRST_LINE
                for case in [cases[at]] if 0 <= at < len(cases) else cases:
                    complaints.setdefault(case, diagnostic.message)
        cases = [] if is_whole else [case for case in cases if case not in complaints]
    return complaints
