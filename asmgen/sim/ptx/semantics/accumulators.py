"""Keeps other instructions off the registers that a wgmma holds, and demands its fences."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from asmgen.core.location import Origin
from asmgen.sim.grid import Threads
from asmgen.sim.ptx.machine import Machine, Unit
from asmgen.sim.ptx.program import Line, Program, Slot
from asmgen.sim.ptx.strand import Strand

WARPGROUP = 128


@dataclass(slots=True)
class Hold:
    """The registers that one wgmma of group number `group` writes and reads, until it is waited for."""

    group: int
    origin: Origin
    writes: set[Slot]
    reads: set[Slot]


@dataclass(slots=True)
class Warpgroup:
    """`unfenced` has the instruction that wrote each register since the last wgmma.fence."""

    signal: int
    committed: int = 0
    is_fenced: bool = False
    holds: list[Hold] = field(default_factory=list)
    unfenced: dict[Slot, Origin] = field(default_factory=dict)


class Warpgroups(Unit):
    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        self._by_first: dict[int, Warpgroup] = defaultdict(
            lambda: Warpgroup(machine.order.timer.new_signal())
        )

    def of(self, strand: Strand) -> list[tuple[Warpgroup, slice]]:
        """Each warpgroup that `strand` has threads of, with their positions."""
        firsts = self.machine.batch.group_start(strand.threads, WARPGROUP)
        distinct, starts = (found.tolist() for found in np.unique(firsts, return_index=True))
        spans = map(slice, starts, [*starts[1:], len(firsts)])
        return [(self._by_first[first], span) for first, span in zip(distinct, spans, strict=True)]


def watch_registers(program: Program) -> None:
    """Make each instruction that names a register of any wgmma check for holds as it runs."""
    watched = set(program.wgmma_registers)
    copies = [line for line in program.lines if watched and _is_copy(line)]
    while more := {line.results[0][0] for line in copies if line.inputs[0] in watched} - watched:
        watched |= more
    for index, line in enumerate(program.lines if watched else ()):
        reads = watched.intersection([*line.inputs, *line.controls])
        writes = watched.intersection(slot for slot, _ in line.results)
        if (reads or writes) and not line.instruction.opcode.startswith("wgmma."):
            program.lines[index] = _watching(line, reads, writes)


def _is_copy(line: Line) -> bool:
    """Compilers rename accumulators in flight with plain moves, which the assembler removes."""
    return line.instruction.opcode.startswith("mov.") and len(line.inputs) == len(line.results) == 1


def _watching(line: Line, reads: set[Slot], writes: set[Slot]) -> Line:
    is_copy = _is_copy(line) and bool(reads)

    def step(strand: Strand) -> Threads | None:
        machine = strand.machine
        for warpgroup, at in machine.unit(Warpgroups).of(strand) if machine.launch.is_checked else ():
            for hold in warpgroup.holds:
                if is_copy and reads <= hold.writes:
                    hold.writes = hold.writes | writes
                elif touched := (reads | writes) & hold.writes or writes & hold.reads:
                    slot = min(touched, key=lambda slot: slot.name)
                    deed = f"{'writes' if slot in writes else 'reads'} {slot.name} while a wgmma holds it"
                    cure = "first commit that wgmma's group, and wait for it with wgmma.wait_group"
                    raise strand.fault("wgmma-hold", at.start, deed, cure, related=(hold.origin,))
            if not is_copy or not reads.isdisjoint(warpgroup.unfenced):
                warpgroup.unfenced |= dict.fromkeys(writes, strand.origin)
        return line.step(strand)

    return line._replace(step=step)
