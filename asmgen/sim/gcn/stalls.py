"""Tells waves that poll from those that work, and explains a launch that does not end."""

from __future__ import annotations

import zlib
from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from asmgen.core.errors import KernelFault
from asmgen.sim.gcn.program import Line
from asmgen.sim.gcn.registers import Waves, are_in, bits_of
from asmgen.sim.grid import Array
from asmgen.sim.machine import MOST_PLACES_SHOWN
from asmgen.sim.monitor import Touch
from asmgen.sim.scheduler import LONGER, Place, patience

if TYPE_CHECKING:
    from asmgen.sim.gcn.machine import Machine

_LOCKSTEP = "the lanes of a wave run together, so one that has taken a lock waits for those that want it"


class _Wait(NamedTuple):
    line: Line
    reason: str

    def __str__(self) -> str:
        return f"at {self.line.statement.location}, {self.reason}"


class Stalls:
    """`steps` counts the instructions that the batch has run, once for all the waves that run together."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self.steps = 0
        self._polling = 0
        self._looks: dict[tuple[int, int], tuple[bytes, str]] = {}
        self._idle_since: int | None = None
        self._recent: set[range] = set()

    def polled(self, waves: Waves) -> None:
        """`waves` wait for others. If they now loop back, the others run first."""
        self._polling |= waves.bits

    def looked(self, waves: Waves, touch: Touch) -> None:
        """As `polled`, if this is a read of the same memory as the last time."""
        key, offsets = (self._machine.number, int(waves.numbers[0])), touch.offsets.tobytes()
        if key in self._looks and self._looks[key][0] == offsets:
            self.polled(waves)
        else:
            self._looks[key] = offsets, touch.region.describe(int(touch.offsets[0]))

    def loop_back(self, numbers: Array) -> Array:
        """Which of these waves have polled since they last did so."""
        spins = are_in(self._polling, numbers)
        if spins.any():
            self._polling &= ~bits_of(numbers)
        self._idle_since = (self._idle_since or self.steps) if spins.all() else None
        return spins

    def ran(self, waves: Waves, lines: range) -> None:
        """Count `lines`, and raise if the launch has gone on for too long."""
        machine, budget = self._machine, self._machine.launch.settings.max_steps
        self.steps += len(lines)
        self._recent.add(lines)
        if machine.scheduler.has_changed:
            self._idle_since = None
        idle = self.steps - (self._idle_since or self.steps)
        if idle > patience(budget) and (stuck := machine.scheduler.stuck()):
            raise self.deadlock(stuck, f"no wave has done more than poll for {idle} steps", LONGER)
        if self.steps > budget:
            waits = map(str, self._at_barriers()[:MOST_PLACES_SHOWN])
            deed = f"is still running after {self.steps} steps"
            raise machine.wave_fault("step-budget", waves.numbers[0], deed, *waits, LONGER)

    def fingerprint(self, restart: bool) -> Hashable:
        if restart:
            self._recent.clear()
        lines = [self._machine.program.lines[number] for numbers in self._recent for number in numbers]
        cells = sorted({cell for line in lines for cell in line.operation.writes})
        return len(lines), *[zlib.crc32(self._machine.registers[cell].tobytes()) for cell in cells]

    def deadlock(self, stuck: Mapping[Place, Array], headline: str, *advice: str) -> KernelFault:
        loops = [self._in_loop(place[0], stuck[place]) for place in sorted(stuck)]
        first, *others = loops + self._at_barriers()
        notes = [*map(str, others[:MOST_PLACES_SHOWN]), *advice]
        if "atomic" in first.line.operation.traits:
            notes.append(_LOCKSTEP)
        at, *related = (wait.line.statement.origin for wait in (first, *others))
        message = f"{headline}; here, {first.reason}"
        return self._machine.findings.fault("deadlock", message, at, *notes, related=tuple(related))

    def _in_loop(self, start: int, waves: Array) -> _Wait:
        recent = {number for numbers in self._recent for number in numbers if number >= start}
        looks = [
            (line, look[1]) for (line, wave), look in self._looks.items() if line in recent and wave in waves
        ]
        line, what = min(looks, default=(start, ""))
        reason = f"polls {what}, which nothing changes" if what else "nothing will ever end"
        return _Wait(self._machine.program.lines[line], f"{self._machine.who(waves)}: a loop that {reason}")

    def _at_barriers(self) -> list[_Wait]:
        machine = self._machine
        return [
            _Wait(machine.program.lines[line], f"{machine.who(waves)}: a barrier that others never reach")
            for line, waves in machine.barriers.waiting().items()
        ]
