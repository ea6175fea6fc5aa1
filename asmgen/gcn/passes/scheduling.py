"""Schedules one function, within the registers that its occupancy allows."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence

from asmgen.gcn.passes.body import Body
from asmgen.gcn.passes.machine import FILES, Limits, Usage, facts
from asmgen.gcn.syntax.scanner import ends_line
from asmgen.ir import Instruction, Statement
from asmgen.passes import Budget, Lifetimes, lane_paths, schedule, wave_paths

_MARGIN = 16
"""One register in so many is left for the gaps that aligned tuples make."""


def scheduled(body: Body, limits: Limits) -> list[Statement]:
    """Without an occupancy target, the occupancy that the written order has is kept."""
    program = body.program(limits.callee)
    paths = {"s": wave_paths(program), **dict.fromkeys("va", lane_paths(program))}
    lifetimes = {name: Lifetimes(program, name, paths[name]) for name in FILES}
    needed = Usage(*[lifetimes[name].most_live() for name in "vas"])
    limits = dataclasses.replace(limits, waves=limits.waves or max(1, body.machine.occupancy(needed)))
    budgets = []
    for name in FILES:
        file = body.machine.file(name, limits, needed, body.is_kernel)
        usable = file.limit - len(file.reserved) - file.limit // _MARGIN
        if needed.of(name):
            budgets.append(Budget(name, needed.agprs if name == "a" else usable, lifetimes[name]))
    return _on_lines(schedule(body.statements, program, budgets, list(facts()["timing"])))


def _on_lines(statements: Sequence[Statement]) -> list[Statement]:
    """The last line of a file may lack its end, and needs one once it has moved."""
    return [
        dataclasses.replace(each, gaps=(*each.gaps[:-1], each.gaps[-1] + "\n"))
        if isinstance(each, Instruction) and not ends_line(each) and each is not statements[-1]
        else each
        for each in statements
    ]
