"""Finds the fastest of a kernel's designs for one problem, and stores the choice.

Each candidate is checked, and timed in turn with the default, since only ratios from one run compare.
The best few then meet in a longer final, as the best of many noisy timings is partly luck.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from pathlib import Path

from asmgen.bench.cases import Case, require_case
from asmgen.bench.isolation import Failure, end_idle_children
from asmgen.bench.workers import Workers
from asmgen.core.errors import UsageError
from asmgen.core.journal import Journal
from asmgen.runtime.tuning import journal_for, record_choice

_FINALISTS = 3
_FINAL_LENGTH = 3
_WORTHWHILE = 1.01
"""A smaller gain over the default is within the noise."""

Progress = Callable[[int, int, str], None]
"""Is told how many trials are done, of how many, and how the last one went."""


@dataclass(frozen=True, slots=True)
class Tuning:
    """The design that was `chosen` for a `problem`, and its speed over the default's.

    `failures` says why a candidate was not timed, and `path` is the file that has all of this.
    """

    problem: str
    chosen: str
    speedup: float
    tried: int
    failures: dict[str, str]
    path: Path


def tune(
    case: Case,
    *,
    most: int = 32,
    seconds: float = 0.2,
    again: bool = False,
    executor: Executor | None = None,
    timeout: float = 600.0,
    progress: Progress = lambda done, total, news: None,
) -> list[Tuning]:
    """Try the `most` promising candidates for each choice that `case` makes, for `seconds` each.

    Every trial is stored at once, and is not repeated by a later run unless that asks `again`.
    """
    require_case(case)
    if most < 1:
        raise UsageError(f"at least one candidate must be tried, not {most}")
    workers = Workers(executor, timeout)
    try:
        model, choices = workers.result(case.choices)
        search = _Search(case, model, seconds, again, workers, progress)
        return [search.settle(problem, candidates[:most]) for problem, candidates in choices.items()]
    finally:
        end_idle_children()


@dataclass(frozen=True, slots=True)
class _Search:
    """One run of `tune`, on GPUs of one `model`."""

    case: Case
    model: str
    seconds: float
    again: bool
    workers: Workers
    progress: Progress

    def settle(self, problem: str, candidates: Sequence[str]) -> Tuning:
        """Find the fastest of `candidates`, of which the first is the default, and store the choice."""
        default, outcomes = candidates[0], self._heats(problem, candidates)
        failures = {name: each.reason for name, each in outcomes.items() if isinstance(each, Failure)}
        speedups = {name: each for name, each in outcomes.items() if not isinstance(each, Failure)}
        finalists = sorted(speedups, key=speedups.__getitem__, reverse=True)[:_FINALISTS]
        final = [*finalists, default]
        times = self.workers.result(self._trial(problem, final, _FINAL_LENGTH * self.seconds))
        best, chosen = min(zip(times, final, strict=True))
        chosen, speedup = (chosen, times[-1] / best) if times[-1] / best >= _WORTHWHILE else (default, 1.0)
        record_choice(self.model, problem, chosen, default=default, speedup=speedup)
        return Tuning(problem, chosen, speedup, len(candidates), failures, journal_for(self.model).path)

    def _heats(self, problem: str, candidates: Sequence[str]) -> dict[str, float | Failure]:
        """The first round: each other candidate's speed over the first's, or why it has none."""
        journal, (default, *others) = journal_for(self.model), candidates
        stored = _stored_heats(journal, problem, default, others)  # This also finds a bad file early.
        outcomes = {} if self.again else stored
        waiting = [name for name in others if name not in outcomes]
        self.progress(len(outcomes), len(others), f"{len(outcomes)} are known from earlier")
        trials = [self._trial(problem, [name, default], self.seconds) for name in waiting]
        for index, times in self.workers.run(trials):
            name = waiting[index]
            outcome = outcomes[name] = times if isinstance(times, Failure) else times[1] / times[0]
            heat = {"problem": problem, "default": default, "candidate": name}
            if not isinstance(outcome, Failure):
                journal.append({**heat, "speedup": outcome})
            elif not outcome.transient:
                journal.append({**heat, "failure": outcome.reason})
            news = f"failed: {outcome.reason}" if isinstance(outcome, Failure) else f"{outcome:.3f}"
            self.progress(len(outcomes), len(others), f"{name}: {news}")
        return outcomes

    def _trial(self, problem: str, candidates: Sequence[str], seconds: float) -> Callable[[], list[float]]:
        return functools.partial(self.case.trial, self.model, problem, candidates, seconds)


def _stored_heats(
    journal: Journal, problem: str, default: str, others: Sequence[str]
) -> dict[str, float | Failure]:
    """The outcomes of `others` that earlier runs have stored. A damaged record counts as none."""
    outcomes: dict[str, float | Failure] = {}
    for record in journal.read():
        is_heat = (record.get("problem"), record.get("default")) == (problem, default)
        if is_heat and record.get("candidate") in others:
            match record:
                case {"speedup": int(speedup) | float(speedup)}:
                    outcomes[record["candidate"]] = speedup
                case {"failure": str(reason)}:
                    outcomes[record["candidate"]] = Failure(reason)
    return outcomes
