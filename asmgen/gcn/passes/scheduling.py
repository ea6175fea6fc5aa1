"""Schedules one function, within the registers that its occupancy allows."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Sequence

from asmgen.gcn.binding import Bound
from asmgen.gcn.passes.body import Body
from asmgen.gcn.passes.machine import FILES, Limits, Machine, Usage, facts
from asmgen.gcn.syntax.scanner import ends_line
from asmgen.gcn.waits import wait_states
from asmgen.ir import Instruction, Statement
from asmgen.passes import Budget, Lifetimes, Op, lane_paths, schedule, wave_paths

_MARGIN = 16
"""One register in so many is left for the gaps that aligned tuples make."""
_HEADROOM = 24
_ENOUGH_WAVES = 4


def scheduled(body: Body, limits: Limits) -> list[Statement]:
    program = body.program(limits.callee)
    paths = {"s": wave_paths(program), **dict.fromkeys("va", lane_paths(program))}
    lifetimes = {name: Lifetimes(program, name, paths[name]) for name in FILES}
    needed = Usage(*[lifetimes[name].most_live() for name in "vas"])
    limits = dataclasses.replace(limits, waves=limits.waves or _default_waves(body.machine, needed))
    budgets = []
    for name in FILES:
        file = body.machine.file(name, limits, needed, body.is_kernel)
        usable = file.limit - len(file.reserved) - file.limit // _MARGIN
        if needed.of(name):
            budgets.append(Budget(name, needed.agprs if name == "a" else usable, lifetimes[name]))
    return schedule(body.statements, program, budgets, list(facts()["timing"]), _hazards(body))


def _hazards(body: Body) -> Callable[[Op, Op], int]:
    target, wave = body.machine.target, body.machine.wave
    bounds: dict[Statement, Bound] = dict(body.bounds.items())
    return lambda first, then: wait_states(bounds[first.statement], bounds[then.statement], target, wave)


def _default_waves(machine: Machine, needed: Usage) -> int:
    """The occupancy of the written order, or a little less if it is high and leaves no room to hoist."""
    roomy = machine.occupancy(needed._replace(vgprs=needed.vgprs + _HEADROOM))
    return roomy if roomy >= _ENOUGH_WAVES else max(1, min(machine.occupancy(needed), _ENOUGH_WAVES))


def with_last_line_ended(statements: Sequence[Statement]) -> tuple[Statement, ...]:
    """The last line of a file may lack its end, and needs one if it is to move."""
    if not statements or not isinstance(last := statements[-1], Instruction) or ends_line(last):
        return tuple(statements)
    return (*statements[:-1], dataclasses.replace(last, gaps=(*last.gaps[:-1], last.gaps[-1] + "\n")))
