"""Gets from ptxas the verdict that it would give each instruction alone, at the price of a few batches.

Its front end reports every illegal line, but stops at a syntax error. Its back end runs only when
the front end found nothing, and seldom names a line. So a batch goes through each in turn, loses the
lines that are blamed, and is halved whenever it fails with no line to blame.
"""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from asmgen.ptx.ptxas import find_ptxas
from tools.sweep.cases import FIRST_LINE, Case, module_text

_BLAME = re.compile(r"line (\d+); (?:error|fatal) *: (.*)")
_COMPLAINT = re.compile(r"(?:error|fatal) *: (.*)")
_CRASH = re.compile(r"internal compiler error|C7907|C7904", re.IGNORECASE)
_PATIENCE_SECONDS = 20
_BACK_END_BATCH = 100


class Verdict(NamedTuple):
    """What ptxas made of an instruction. One that makes it crash or hang has no verdict but `crashed`."""

    result: Literal["accepted", "refused", "crashed"]
    message: str = ""


def ask_ptxas(cases: Sequence[Case], back_end: bool = True) -> dict[Case, Verdict]:
    """The verdict on each of `cases`, which can share a module."""
    target = cases[0].target
    machine = "sm_75" if target.legacy else target.name
    # Sorted, instructions that can't share a kernel fall into different halves at once.
    pending = sorted(cases, key=lambda case: "cta_group::1" in case.opcode)
    verdicts = dict(_faults(pending, machine.replace("sm_", "compute_")))
    pending = [case for case in pending if case not in verdicts and back_end]
    for start in range(0, len(pending), _BACK_END_BATCH):
        verdicts.update(_faults(pending[start : start + _BACK_END_BATCH], machine))
    return {case: verdicts.get(case, Verdict("accepted")) for case in cases}


def _faults(cases: list[Case], machine: str) -> Iterator[tuple[Case, Verdict]]:
    while cases:
        verdict = _run(module_text(cases), machine)
        if verdict.result == "accepted":
            return
        blamed = {
            cases[int(line) - FIRST_LINE]: Verdict("refused", message)
            for line, message in reversed(_BLAME.findall(verdict.message))
            if 0 <= int(line) - FIRST_LINE < len(cases) and not _CRASH.search(message)
        }
        if not blamed and len(cases) == 1:
            complaint = _COMPLAINT.search(verdict.message)
            blamed = {cases[0]: verdict._replace(message=complaint[1] if complaint else verdict.message)}
        if not blamed:
            ones = sum("cta_group::1" in case.opcode for case in cases)
            middle = len(cases) - ones if 0 < ones < len(cases) else len(cases) // 2
            yield from _faults(cases[:middle], machine)
            yield from _faults(cases[middle:], machine)
            return
        yield from blamed.items()
        cases = [case for case in cases if case not in blamed]


def _run(text: str, machine: str) -> Verdict:
    command = [find_ptxas().path, "-w", f"-arch={machine}", "-o", os.devnull, "-"]
    try:
        done = subprocess.run(
            command, input=text, capture_output=True, text=True, errors="replace", timeout=_PATIENCE_SECONDS
        )
    except subprocess.TimeoutExpired:
        return Verdict("crashed", "it does not finish")
    if done.returncode < 0:
        return Verdict("crashed", done.stderr or f"it dies of signal {-done.returncode}")
    if done.returncode == 0:
        return Verdict("accepted")
    return Verdict("crashed" if _CRASH.search(done.stderr) else "refused", done.stderr)
