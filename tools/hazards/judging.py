"""Compares the padding that asmgen gives a run of instructions with LLVM's."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from asmgen import gcn
from asmgen.gcn.binding import Binder
from asmgen.gcn.waits import insert_padding
from asmgen.gcn.waits.code import Setup, code_of
from asmgen.gcn.waits.hazards import hazards
from asmgen.gcn.waits.operations import Hardware
from asmgen.gcn.waits.rules import Level
from asmgen.ir import Instruction, Module
from tools.hazards.departures import departure
from tools.hazards.oracle import Oracle, Padding, Run


class Outcome(NamedTuple):
    """The two paddings of `run`, the `rules` behind ours, and the `departure` that explains a difference."""

    run: Run
    ours: Padding
    theirs: Padding
    rules: frozenset[str]
    departure: str | None

    @property
    def agrees(self) -> bool:
        return self.ours == self.theirs

    def __str__(self) -> str:
        rows = zip(self.run, self.ours, self.theirs, strict=False)
        return "\n".join(
            f"  ours {_brief(ours):8} LLVM {_brief(theirs):8} {each}" for each, ours, theirs in rows
        )


def judge(binder: Binder, runs: Sequence[Run]) -> Iterator[Outcome]:
    """The outcome of each run that can be put to LLVM."""
    hardware = Hardware(binder.target, binder.wave)
    for run, theirs in zip(runs, Oracle(binder).paddings(runs), strict=True):
        if theirs is not None:
            module = gcn.parse("".join(f"{instruction}\n" for instruction in run), binder.target)
            code = code_of(module, {None: Setup(hardware, is_unattended=True)})
            rules = frozenset(hazard.rule for hazard in hazards(code, Level.CAUTION))
            ours = _padding(module, binder) if rules else [[] for _ in theirs]
            ours, theirs = [sorted(cures) for cures in ours], [sorted(cures) for cures in theirs]
            reason = None if ours == theirs else departure(code.operations, ours, theirs, rules)
            yield Outcome(run, ours, theirs, rules, reason)


def _padding(module: Module, binder: Binder) -> Padding:
    found: Padding = [[]]
    for statement in insert_padding(module.statements, binder.target, binder.wave):
        if statement in module:
            found.append([])
        elif isinstance(statement, Instruction) and statement.opcode == "s_nop":
            found[-1] += ["s_nop"] * (int(statement.operands[0].text) + 1)
        elif isinstance(statement, Instruction):
            found[-1].append(statement.opcode)
    return found


def _brief(cures: Sequence[str]) -> str:
    return "+".join([str(cures.count("s_nop")), *[cure for cure in cures if cure != "s_nop"]])
