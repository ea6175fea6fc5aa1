"""`cp.async`, and the groups by which a thread waits for its copies."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from asmgen.core.location import Origin
from asmgen.sim.accesses import Operation
from asmgen.sim.clocks import NOTHING
from asmgen.sim.grid import Array, Threads, groups
from asmgen.sim.monitor import Touch
from asmgen.sim.ptx.machine import Machine, Unit
from asmgen.sim.ptx.program import Step
from asmgen.sim.ptx.semantics.mbarriers import MBarriers, on_barriers
from asmgen.sim.ptx.site import Site, semantics
from asmgen.sim.ptx.strand import Strand

_NO_GROUP = np.iinfo(np.int64).max


@dataclass(slots=True)
class _Pending:
    """An operation, and the group of each of its `threads`' pieces, or `_NO_GROUP` once that is complete."""

    operation: Operation
    threads: Threads
    groups: Array
    origin: Origin


class Groups(Unit):
    """Each thread's sequence of groups of one kind of operation."""

    cure = (
        "commit it, wait with cp.async.wait_group, and pass a barrier if another thread started it; "
        "or have an mbarrier track it, and wait for that"
    )

    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        self.pending: list[_Pending] = []
        self._committed = np.zeros(machine.batch.size, np.int64)

    def start(self, strand: Strand) -> Operation:
        """A new operation in each thread's open group."""
        operation = Operation(self.machine.batch.first_agent + strand.threads, self.cure)
        self.pending.append(
            _Pending(operation, strand.threads, self._committed[strand.threads], strand.origin)
        )
        return operation

    def commit(self, strand: Strand) -> None:
        self._committed[strand.select] += 1

    def wait(self, strand: Strand, most_pending: int) -> None:
        now = self.machine.order.timer.tick()
        for each, pieces in self.started_by(strand.threads):
            done = pieces[each.groups[pieces] < self._committed[each.threads[pieces]] - most_pending]
            each.operation.complete_for(done, now)
            each.groups[done] = _NO_GROUP
        self.pending = [each for each in self.pending if each.groups.min() != _NO_GROUP]

    def started_by(self, threads: Threads) -> Iterator[tuple[_Pending, Array]]:
        """Each pending operation, with the pieces of it that these threads started."""
        is_chosen = np.zeros(self.machine.batch.size, bool)
        is_chosen[threads] = True
        return ((each, np.flatnonzero(is_chosen[each.threads])) for each in self.pending)


@semantics("cp.async")
def copy(site: Site) -> Step:
    destination, source = site.address("destination", "shared"), site.address("source", "global")
    size, limit = site.constant("bytes"), site.source("read") if site.has("read") else None
    reading, writing = site.access(reads=True), site.access(writes=True)

    def step(strand: Strand) -> None:
        machine, operation = strand.machine, strand.machine.unit(Groups).start(strand)
        lengths = np.full(len(strand), size) if limit is None else limit(strand)
        if lengths.dtype == bool:
            lengths = np.where(lengths, 0, size)
        rows = np.zeros((len(strand), size), np.uint8)
        for length, at in groups(lengths):
            if length > size:
                raise strand.fault("out-of-bounds", at[0], f"asks for {length} bytes in a copy of {size}")
            if not length:
                continue
            addresses = source.read(strand)[at]
            found = machine.spaces.locate(strand, "global", addresses, length, align=size, owners=at)
            for region, part, offsets in found:
                touch = Touch(reading, strand.threads[at[part]], region, offsets, operation)
                rows[at[part], :length] = machine.monitor.load(touch, length)
        ((region, _, offsets),) = machine.spaces.locate(
            strand, "shared", destination.read(strand), size, align=size
        )
        machine.monitor.store(Touch(writing, strand.threads, region, offsets, operation), rows)

    return step


@semantics("cp.async.commit_group", "cp.async.wait_group", "cp.async.wait_all")
def group(site: Site) -> Step:
    most_pending = site.constant("pending") if site.has("pending") else 0

    def step(strand: Strand) -> None:
        if "wait_group" not in site:
            strand.machine.unit(Groups).commit(strand)
        if "commit_group" not in site:
            strand.machine.unit(Groups).wait(strand, most_pending)

    return step


@semantics("cp.async.mbarrier.arrive")
def arrive_when_done(site: Site) -> Step:
    def act(strand: Strand, barriers: MBarriers, offsets: Array) -> None:
        copies = strand.machine.unit(Groups)
        for barrier, at in barriers.visible(strand, offsets):
            for each, pieces in copies.started_by(strand.threads[at]):
                each.operation.complete_on(pieces, barrier.signal, barrier.phase + 1)
            # Without .noinc the phase first waits for one more arrival, so that the two cancel.
            if "noinc" in site:
                barriers.arrive(strand.only(at), barrier, np.ones(len(at), int), NOTHING)

    return on_barriers(site.address("barrier"), act)
