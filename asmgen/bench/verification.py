"""Verifies many cases, each apart from the rest, and can go on where an earlier run stopped."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

import asmgen
from asmgen.bench.cases import Case, require_case
from asmgen.bench.isolation import Failure, end_idle_children
from asmgen.bench.problems import Verdict
from asmgen.bench.workers import Workers
from asmgen.core.journal import Journal

_FORMAT, _VERSION = "asmgen-verify", 1


def verify(
    cases: Case | Sequence[Case],
    *,
    executor: Executor | None = None,
    timeout: float = 600.0,
    resume: Path | str | None = None,
) -> Iterator[dict[str, Any]]:
    """The outcome of each case as it comes, in the format that docs/formats.md describes.

    Outcomes are also added to the file `resume`, and a case that it has as right is not run again.
    """
    journal = None if resume is None else Journal(Path(resume), _FORMAT, _VERSION)
    right = [record for record in (journal.read() if journal else ()) if _is_right(record)]
    waiting = []
    for case in [cases] if isinstance(cases, Case | str) else cases:
        require_case(case)
        if known := next((each for each in right if _identity(case).items() <= each.items()), None):
            yield known
        else:
            waiting.append(case)
    try:
        for index, verdict in Workers(executor, timeout).run([case.verify for case in waiting]):
            if isinstance(verdict, Failure) and verdict.misuse:
                raise verdict.error()
            outcome = _identity(waiting[index]) | _judgement(verdict)
            if journal:
                journal.append(outcome)
            yield outcome
    finally:
        end_idle_children()


def _identity(case: Case) -> dict[str, Any]:
    layout = {"shape": list(case.shape), "dtype": case.dtype, "transposed": list(case.transposed)}
    run = {"device": case.device, "asmgen": asmgen.__version__}
    return {"format": _FORMAT, "version": _VERSION, "id": case.kernel, **layout, **run}


def _is_right(record: dict[str, Any]) -> bool:
    """A record that has been spoilt, as by an edit, is not believed, and so its case is run again."""
    has_figures = all(isinstance(record.get(key), int | float) for key in ("error", "allowed"))
    return has_figures and {"right": True, "failure": None}.items() <= record.items()


def _judgement(verdict: Verdict | Failure) -> dict[str, Any]:
    if isinstance(verdict, Failure):
        return {"right": False, "error": None, "allowed": None, "failure": verdict.reason}
    error = verdict.error if math.isfinite(verdict.error) else None
    return {"right": verdict.is_right, "error": error, "allowed": verdict.allowed, "failure": None}
