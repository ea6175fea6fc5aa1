"""The `mbarrier` instructions. mbarriers.py has the state that they, and the copies, act on."""

from __future__ import annotations

import numpy as np

from asmgen.sim.findings import Unsupported
from asmgen.sim.grid import Array, groups
from asmgen.sim.monitor import Touch
from asmgen.sim.ptx.operands import Address
from asmgen.sim.ptx.program import Step
from asmgen.sim.ptx.semantics.barriers import ClusterBarriers
from asmgen.sim.ptx.semantics.mbarriers import MARK, PENDING_SHIFT, SIZE, MBarrier, MBarriers, on_barriers
from asmgen.sim.ptx.semantics.memory import touches
from asmgen.sim.ptx.semantics.tenancy import Tenancy
from asmgen.sim.ptx.site import Site, semantics
from asmgen.sim.ptx.strand import Strand

_LARGEST_COUNT = (1 << 20) - 1


def _barrier_address(site: Site) -> Address:
    if site["multicast"] or site["phase_type"] or site["version"] == "layout::v1":
        raise Unsupported(site.instruction.opcode)
    return site.address("barrier")


@semantics("mbarrier.init")
def initialize(site: Site) -> Step:
    address, counts, access = _barrier_address(site), site.source("count"), site.access(writes=True)

    def step(strand: Strand) -> None:
        machine, barriers = strand.machine, strand.machine.unit(MBarriers)
        offsets, expected = barriers.offsets(strand, address), counts(strand)
        if (is_wrong := (expected == 0) | (expected > _LARGEST_COUNT)).any():
            deed = f"gives an mbarrier a count of {expected[is_wrong][0]}, not 1 to {_LARGEST_COUNT}"
            raise strand.fault("mbarrier", is_wrong.argmax(), deed)
        for touch, _ in touches(strand, access, address, SIZE):
            machine.monitor.store(touch, np.tile(np.frombuffer(MARK, np.uint8), (len(touch.threads), 1)))
        now, timer = machine.order.timer.tick(), machine.order.timer
        for offset, at in groups(offsets):
            thread = int(strand.threads[at[0]])
            maker = machine.batch.first_agent + thread
            late_for = (
                machine.unit(ClusterBarriers).next_phase(thread) if barriers.has_fenced[thread] else None
            )
            barriers.by_offset[offset] = MBarrier(
                offset, int(expected[at[0]]), timer.new_signal(), maker, now, strand.origin, late_for
            )
        machine.scheduler.changed()

    return step


@semantics("mbarrier.inval")
def invalidate(site: Site) -> Step:
    address = _barrier_address(site)

    def step(strand: Strand) -> None:
        barriers = strand.machine.unit(MBarriers)
        for offset in barriers.offsets(strand, address).tolist():
            barriers.by_offset.pop(offset, None)

    return step


@semantics("mbarrier.expect_tx", "mbarrier.complete_tx")
def count_bytes(site: Site) -> Step:
    sizes, side = site.source("bytes"), "expected" if "expect_tx" in site else "come"

    def act(strand: Strand, barriers: MBarriers, offsets: Array) -> None:
        for barrier, at in barriers.visible(strand, offsets):
            barrier.count_bytes(strand.origin, **{side: int(sizes(strand)[at].sum())})
        strand.machine.scheduler.changed()

    return on_barriers(_barrier_address(site), act)


@semantics(*[f"mbarrier.{name}{tx}" for name in ("arrive", "arrive_drop") for tx in ("", ".expect_tx")])
def arrive(site: Site) -> Step:
    write, access = site.destination("state"), site.access(reads=True, writes=True)
    counts, sizes = (site.source(name) if site.has(name) else None for name in ("count", "bytes"))

    def act(strand: Strand, barriers: MBarriers, offsets: Array) -> None:
        machine, states = strand.machine, np.zeros(len(strand), np.uint64)
        machine.order.timer.tick()
        for barrier, at in barriers.visible(strand, offsets):
            those = strand.only(at)
            if sizes is not None:
                barrier.count_bytes(strand.origin, expected=int(sizes(those).sum()))
            release = machine.order.release_at_fence if "relaxed" in site else machine.order.release
            times = counts(those) if counts else np.ones(len(those), int)
            states[at] = barriers.arrive(those, barrier, times, release(those.threads), "arrive_drop" in site)
        if "relaxed" not in site:
            machine.unit(Tenancy).visit(Touch(access, strand.threads, machine.spaces.shared, offsets))
        write(strand, states)

    return on_barriers(_barrier_address(site), act)


@semantics(*[f"mbarrier.{name}{how}" for name in ("test_wait", "try_wait") for how in ("", ".parity")])
def wait(site: Site) -> Step:
    write, by_parity = site.destination("done"), site.has("parity")
    phases = site.source("parity" if by_parity else "state")
    answer = {slot for slot, _ in site.operands.written}

    def act(strand: Strand, barriers: MBarriers, offsets: Array) -> None:
        machine, is_done = strand.machine, np.zeros(len(strand), bool)
        for barrier, at in barriers.visible(strand, offsets):
            wanted = phases(strand)[at].astype(np.uint32)
            is_done[at] = done = wanted % 2 != barrier.phase % 2 if by_parity else wanted < barrier.phase
            if not done.all():
                barriers.want(strand.only(at[~done]), barrier.offset, wanted[~done] % 2)
                machine.polled(strand.threads[at[~done]])
            if answer.isdisjoint(machine.program.heeded):
                barriers.ignore(strand.only(at), barrier)
            elif done.any():
                barriers.let_through(strand.only(at[done]), barrier, by_parity)
        write(strand, is_done)

    return on_barriers(_barrier_address(site), act)


@semantics("mbarrier.pending_count")
def pending_count(site: Site) -> Step:
    write, state = site.destination("count"), site.source("state")
    return lambda strand: write(strand, state(strand) >> PENDING_SHIFT)
