"""Runs one batch of a launch. What the scheduler calls threads are here whole waves."""

from __future__ import annotations

from collections.abc import Hashable, Mapping

import numpy as np

from asmgen.core.errors import KernelFault
from asmgen.core.location import Origin
from asmgen.core.spelling import counted
from asmgen.gcn.binding import Cell
from asmgen.gcn.waits.operations import Hardware
from asmgen.sim.findings import Unsupported
from asmgen.sim.gcn.barriers import Barriers
from asmgen.sim.gcn.coherence import Coherence
from asmgen.sim.gcn.counters import Counters
from asmgen.sim.gcn.dispatch import Dispatch
from asmgen.sim.gcn.hazards import Paths
from asmgen.sim.gcn.program import Line, Program
from asmgen.sim.gcn.registers import MODE, Registers, Waves
from asmgen.sim.gcn.spaces import Spaces
from asmgen.sim.gcn.stalls import Stalls
from asmgen.sim.gcn.tracing import traced
from asmgen.sim.gcn.undefined import Undefined
from asmgen.sim.grid import Array, Batch, groups
from asmgen.sim.launch import Launch
from asmgen.sim.machine import BatchMachine
from asmgen.sim.scheduler import Place


class Machine(BatchMachine):
    """The waves of `batch`. `line` is the one that is running, and `number` its place in the program.

    With checks off, there are no `counters` and nothing is `undefined`.
    """

    line: Line
    number: int

    def __init__(
        self, program: Program, hardware: Hardware, dispatch: Dispatch, launch: Launch, batch: Batch
    ) -> None:
        super().__init__(launch, batch, in_lockstep=True)
        self.program = program
        self.hardware = hardware
        self.dispatch = dispatch
        self.registers = Registers(batch.size // hardware.wave, hardware.wave)
        self.spaces = Spaces(self, dispatch)
        self.barriers = Barriers(self)
        self.coherence = Coherence(self)
        self.counters = Counters(self) if launch.is_checked else None
        self.undefined: Undefined | None = None
        self.stalls = Stalls(self)
        self._lines = program.lines
        if (trace := launch.settings.trace) is not None and (threads := trace.threads_in(batch)):
            self._lines = [traced(line, trace, threads.start // hardware.wave) for line in program.lines]
        has_hazards = launch.is_checked and any(line.hazards for line in program.lines)
        self._paths = Paths(program, batch.size // hardware.wave) if has_hazards else None

    def execute(self, entry: int, initial: Mapping[Cell, Array | int]) -> None:
        """Run every wave from the line `entry` to its end, starting with the `initial` registers."""
        for cell, value in initial.items():
            self.registers[cell][...] = value
        if self.launch.is_checked:
            self.undefined = Undefined(self, self.program.cells - initial.keys())
        self.monitor.suspect = self.barriers.suspect
        self.go(entry, np.arange(self.batch.size // self.hardware.wave))
        self.scheduler.run(self)
        self.barriers.finish()
        self._end(self.spaces.lds)
        # Its parts point back here, which would keep the batch's memory until the collector next runs.
        vars(self).clear()

    def run(self, place: Place, threads: Array) -> None:
        waves, number = Waves(self.registers, threads), place[0]
        lines, joins, counters, paths = self._lines, self.program.joins, self.counters, self._paths
        while True:
            self.number = number
            line = self.line = lines[number]
            if counters is not None:
                if (line.reads | line.writes) & counters.held:
                    counters.check(line, waves)
                if line.operation.queues:
                    counters.issue(line, waves)
            if line.hazards and paths and paths.leads_to_hazard(waves, range(place[0], number + 1)):
                self.findings.adopt(*line.hazards)
            try:
                has_left = line.action(self, waves)
            except Unsupported as lacking:
                deed = f"comes to {lacking}, which the simulator does not run"
                raise self.wave_fault("unsupported", threads[0], deed) from None
            number += 1
            if has_left:
                break
            if number in joins:
                self.scheduler.go((number, place[1]), threads)
                break
        if paths:
            paths.extend(waves, range(place[0], number))
        self.stalls.ran(waves, range(place[0], number))

    # Control flow

    def go(self, line: int, numbers: Array) -> None:
        """These waves go on from `line`. Only those with one float mode may run together."""
        for mode, at in groups(self.registers.scalar[MODE, numbers]):
            self.scheduler.go((line, mode), numbers[at])

    def jump(self, line: int, numbers: Array) -> None:
        if line <= self.number:
            spins = self.stalls.loop_back(numbers) | self._ends_slice()
            self.scheduler.give_way((line, int(self.registers.scalar[MODE, numbers[0]])), numbers[spins])
            numbers = numbers[~spins]
        self.go(line, numbers)

    # Reports

    def fault(self, code: str, thread: int, deed: str, *notes: str) -> KernelFault:
        """The fault of one lane, at the line that is running."""
        message = f"{self.batch.name(thread)} {deed}"
        return self.findings.fault(code, message, self.line.statement.origin, *notes)

    def wave_fault(
        self, code: str, wave: int, deed: str, *notes: str, related: tuple[Origin, ...] = ()
    ) -> KernelFault:
        message = f"{self.who(np.array([wave]))} {deed}"
        return self.findings.fault(code, message, self.line.statement.origin, *notes, related=related)

    def fingerprint(self, restart: bool) -> Hashable:
        return self.stalls.fingerprint(restart)

    def deadlock(self, stuck: Mapping[Place, Array]) -> KernelFault:
        return self.stalls.deadlock(stuck, "no wave can go on")

    def who(self, waves: Array) -> str:
        block, wave = divmod(int(waves[0]), self.batch.stride // self.hardware.wave)
        others = f" and {counted(len(waves) - 1, 'other')}" if len(waves) > 1 else ""
        return f"wave {wave} of {self.batch.grid.name_block(self.batch.first_block + block)}{others}"
