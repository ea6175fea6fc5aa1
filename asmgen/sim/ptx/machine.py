"""Runs one batch of a launch."""

from __future__ import annotations

import zlib
from collections.abc import Hashable, Mapping
from typing import NamedTuple, TypeVar, cast

import numpy as np

from asmgen.core.errors import KernelFault
from asmgen.core.location import Origin
from asmgen.core.spelling import counted
from asmgen.sim.grid import Array, Batch, Threads
from asmgen.sim.launch import Launch
from asmgen.sim.machine import MOST_PLACES_SHOWN, BatchMachine
from asmgen.sim.monitor import Touch
from asmgen.sim.ptx.polling import Polls
from asmgen.sim.ptx.program import Program, Routine, steering
from asmgen.sim.ptx.spaces import Image, Spaces
from asmgen.sim.ptx.strand import LANES, Frame, Registers, Strand
from asmgen.sim.ptx.tracing import traced
from asmgen.sim.publications import Publications
from asmgen.sim.scheduler import LONGER, Place, patience

Kind = TypeVar("Kind", bound="Unit")


class Unit:
    """What a family of instructions keeps for a batch, such as its barriers. It is made on first use."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine

    def explain(self, strand: Strand) -> Wait | None:
        """What `strand`, which is stuck, is waiting for, if this unit knows."""
        return None

    def finish(self) -> None:
        """Make the checks that must wait until every thread has exited."""


class Wait(NamedTuple):
    """Why threads are stuck. A `code` other than "deadlock" marks the cause of the other waits.

    `at` is the instruction that waits, if the threads stand elsewhere in a loop around it.
    """

    reason: str
    cure: str = ""
    code: str = "deadlock"
    related: tuple[Origin, ...] = ()
    at: Origin | None = None


_ENDLESS = Wait("a loop that nothing will ever end")


class Machine(BatchMachine):
    """The threads of `batch`, running `kernel`. `is_live` says which have not exited."""

    def __init__(self, program: Program, kernel: Routine, image: Image, launch: Launch, batch: Batch) -> None:
        super().__init__(launch, batch, in_lockstep=False)
        self.program = program
        self.kernel = kernel
        self.publications = Publications(self.order, launch.board)
        self.spaces = Spaces(image, launch, batch)
        self.is_live = np.zeros(batch.size, bool)
        self.last_exit: dict[int, Origin] = {}
        self.steps = 0
        self._polls = Polls(batch.size)
        self._last_work = 0
        self._recent: set[int] = set()
        self._lines = program.lines
        if (trace := launch.settings.trace) is not None and (warp := trace.threads_in(batch)):
            self._lines = [traced(line, trace, warp) for line in program.lines]
        self._files = [Registers(batch.size, launch.blank)]
        self._frames: dict[Place, Frame] = {(): Frame(kernel, self._files[0])}
        self._units: dict[type[Unit], Unit] = {}

    def unit(self, kind: type[Kind]) -> Kind:
        if kind not in self._units:
            self._units[kind] = kind(self)
        return cast(Kind, self._units[kind])

    def execute(self) -> None:
        """Run every thread to its end."""
        threads = self.batch.threads()
        self.is_live[threads] = True
        self.scheduler.go((self.kernel.entry or 0,), threads)
        self.scheduler.run(self)
        for unit in list(self._units.values()):
            unit.finish()
        self._end(self.spaces.shared)
        # Each unit points back here, which would keep the batch's memory until the collector next runs.
        self._units.clear()

    def run(self, place: Place, threads: Threads) -> None:
        strand = self.strand(place, threads)
        lines, joins = self._lines, self.program.joins
        while True:
            self.steps += 1
            self._recent.add(strand.line)
            guard, step = lines[strand.line][1:3]
            active = strand if guard is None else strand.only(guard(strand))
            gone = step(active) if len(active.threads) else None
            if gone is not None and len(gone):
                if len(gone) == len(strand):
                    break
                # Those that left may be at an earlier place, from which they can catch the rest up.
                rest = np.delete(strand.threads, np.searchsorted(strand.threads, gone))
                self.scheduler.go((*place[:-1], strand.line + 1), rest)
                break
            strand.line += 1
            if strand.line in joins:
                self.scheduler.go(strand.place, strand.threads)
                break
        self._check_budget(strand)

    def _check_budget(self, strand: Strand) -> None:
        budget = self.launch.settings.max_steps
        if self.scheduler.has_changed:
            self._last_work = self.steps
        idle = self.steps - self._last_work
        if idle > patience(budget) and (stuck := self.scheduler.stuck()):
            headline = f"no thread has done more than poll for {idle} steps, so only a time-out can end this"
            raise self._waits_fault(stuck, headline, LONGER)
        if self.steps > budget:
            stuck = self.scheduler.stuck()
            others = [self.strand(place, stuck[place]) for place in sorted(stuck)]
            waits = [(other, wait) for other in others if (wait := self._explain(other))]
            deed = f"is still running after {self.steps} steps"
            related = tuple(wait.at or other.origin for other, wait in waits)
            raise strand.fault("step-budget", 0, deed, *self._listed(waits), LONGER, related=related)

    def strand(self, place: Place, threads: Threads) -> Strand:
        return Strand(self, self._frames[place[:-1]], place[-1], threads)

    # Control flow

    def jump(self, strand: Strand, line: int) -> None:
        place, threads = (*strand.frame.path, line), strand.threads
        if line <= strand.line:
            spins = self._polls.take(threads)
            if not spins.all():
                self._last_work = self.steps
            spins |= self._ends_slice()
            self.scheduler.give_way(place, threads[spins])
            threads = threads[~spins]
        self.scheduler.go(place, threads)

    def polled(self, threads: Threads) -> None:
        """`threads` have looked for another's signal. If they now loop back, the others run first."""
        self._polls.has_polled[threads] = True

    def looked(self, strand: Strand, touch: Touch) -> None:
        """As `polled`, for a read of memory that others may write. A look at a new place counts as work."""
        if not self._polls.look(strand.line, touch):
            self._last_work = self.steps

    def callee_frame(self, strand: Strand, routine: Routine) -> Frame:
        """The frame for a call from `strand`. Calls at one depth share registers, as no thread is in two."""
        key = (*strand.place, routine.address)
        if key not in self._frames:
            depth = len(key) // 2
            if depth == len(self._files):
                self._files.append(Registers(self.batch.size, self.launch.blank))
            self._frames[key] = Frame(routine, self._files[depth], strand.frame, key)
        return self._frames[key]

    def exit(self, strand: Strand) -> Threads:
        self.is_live[strand.threads] = False
        self.last_exit |= dict.fromkeys(np.unique(strand.blocks).tolist(), strand.origin)
        self.scheduler.changed()
        return strand.threads

    def live_in_warps(self, warps: Array | int) -> Array:
        """How many threads of each warp have not exited."""
        return np.asarray(self.is_live.reshape(-1, LANES)[warps].sum(axis=-1))

    # For the scheduler, when nothing moves

    def fingerprint(self, restart: bool) -> Hashable:
        if restart:
            self._recent.clear()
        # A counter that nothing looks at must not make a loop seem to be getting somewhere.
        lines = [self._lines[line] for line in self._recent]
        slots = steering(lines)
        values = [file[slot] for file in self._files for slot in file if slot in slots]
        return len(lines), *[zlib.crc32(each.view(np.uint8).data) for each in values]

    def deadlock(self, stuck: Mapping[Place, Threads]) -> KernelFault:
        return self._waits_fault(stuck, "no thread can go on")

    def _waits_fault(self, stuck: Mapping[Place, Threads], headline: str, *advice: str) -> KernelFault:
        """Blames the wait that most likely causes the others, and lists those."""
        strands = [self.strand(place, stuck[place]) for place in sorted(stuck)]
        waits = [(strand, self._explain(strand) or _ENDLESS) for strand in strands]
        first, cause = min(waits, key=lambda wait: (wait[1].code == "deadlock", not wait[1].cure))
        others = [(strand, wait) for strand, wait in waits if strand is not first]
        return self.findings.fault(
            cause.code,
            f"{headline}; here, {self._who(first)}: {cause.reason}",
            cause.at or first.origin,
            *self._listed(others),
            *filter(None, [cause.cure, *advice]),
            related=(*cause.related, *[wait.at or strand.origin for strand, wait in others]),
        )

    def _listed(self, waits: list[tuple[Strand, Wait]]) -> list[str]:
        return [
            f"at {(wait.at or strand.origin).resolve()}, {self._who(strand)}: {wait.reason}"
            for strand, wait in waits[:MOST_PLACES_SHOWN]
        ]

    def _explain(self, strand: Strand) -> Wait | None:
        # A wait at the very instruction is certain, and one in a loop around it may be long over.
        waits = filter(None, (unit.explain(strand) for unit in self._units.values()))
        if wait := min(waits, key=lambda wait: wait.at not in (None, strand.origin), default=None):
            return wait
        line, what = self._polls.last(strand.threads[0]) or (-1, "")
        if line not in self._recent:
            return None
        at = self.program.lines[line].instruction.origin
        return Wait(f"a loop that polls {what}, which nothing changes", at=at)

    def _who(self, strand: Strand) -> str:
        others = f" and {counted(len(strand) - 1, 'other')}" if len(strand) > 1 else ""
        return self.batch.name(strand.threads[0]) + others
