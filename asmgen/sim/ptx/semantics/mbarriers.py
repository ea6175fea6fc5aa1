"""Barriers in shared memory, which count arrivals and bytes."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from asmgen.core.location import Origin
from asmgen.sim.clocks import NOTHING, Clock
from asmgen.sim.grid import Array, Threads, groups
from asmgen.sim.ptx.machine import Machine, Unit, Wait
from asmgen.sim.ptx.operands import Address
from asmgen.sim.ptx.program import Step
from asmgen.sim.ptx.semantics.barriers import ClusterBarriers
from asmgen.sim.ptx.semantics.tenancy import Tenancy
from asmgen.sim.ptx.strand import Strand

MARK = b"mbarrier"
"""What a barrier's bytes hold, since its state is kept elsewhere."""

SIZE = len(MARK)
PENDING_SHIFT = 32
_PASSES_KEPT = 1024


@dataclass(eq=False)
class MBarrier:
    """`phase` counts the completed phases, and `signal` is how clocks know of them.

    `released` is what arrivals have made known so far, and `history` what they had by the end of each of
    the last three phases. `feeders` are the instructions that the open phase's bytes have come from.
    If it was made too late for a `fence.mbarrier_init`, `late_for` is the cluster barrier's next phase.
    """

    offset: int
    expected: int
    signal: int
    maker: int
    made_at: int
    origin: Origin
    late_for: int | None = None
    pending: int = field(init=False)
    phase: int = 0
    bytes_expected: int = 0
    bytes_come: int = 0
    released: Clock = NOTHING
    history: tuple[Clock, ...] = (NOTHING,) * 3
    feeders: dict[Origin, None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.pending = self.expected

    def settle(self) -> None:
        """End the phase, if it has all that it waits for."""
        if not self.pending and self.bytes_expected == self.bytes_come:
            self.phase += 1
            self.released = self.released.join(Clock(signals={self.signal: self.phase}))
            self.history = (*self.history[1:], self.released)
            self.pending, self.bytes_expected, self.bytes_come, self.feeders = self.expected, 0, 0, {}

    def count_bytes(self, origin: Origin, *, expected: int = 0, come: int = 0) -> None:
        self.bytes_expected += expected
        self.bytes_come += come
        self.feeders[origin] = None
        self.settle()


class _Pass(NamedTuple):
    """`threads` got through the wait at `origin`, and those where `is_vain` learnt of no new phase by it.

    `phase` is the barrier's at the time, or None if the wait's answer is ignored.
    """

    time: int
    threads: Threads
    is_vain: Array
    origin: Origin
    offset: int
    phase: int | None


class MBarriers(Unit):
    """The barriers of a batch, by their offsets in its shared memory.

    `has_fenced` says which threads have run `fence.mbarrier_init` after some barrier was made.
    """

    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        self.by_offset: dict[int, MBarrier] = {}
        self.has_fenced = np.zeros(machine.batch.size, bool)
        # For each thread, the barrier that it last found wanting, and the line and the parity of that wait.
        self._wanting = np.full((3, machine.batch.size), -1)
        self._passes: deque[_Pass] = deque(maxlen=_PASSES_KEPT)
        machine.monitor.suspect = self.vain_wait

    def offsets(self, strand: Strand, address: Address) -> Array:
        """Where each thread's barrier is."""
        offsets = np.empty(len(strand), np.int64)
        for region, at, found in self.machine.spaces.locate(
            strand, address.space, address.read(strand), SIZE, align=SIZE
        ):
            if region.space != "shared":
                raise strand.fault(
                    "mbarrier", 0, f"looks for an mbarrier in {region.space} memory, not shared"
                )
            offsets[at] = found
        return offsets

    def are_made(self, strand: Strand, offsets: Array) -> Array:
        """Which threads' barriers exist. The others wait, so that a late `init` can be named."""
        is_made = np.ones(len(strand), bool)
        for offset, at in groups(offsets):
            if offset not in self.by_offset:
                is_made[at] = False
                self.want(strand.only(at), offset, -1)
        return is_made

    def visible(self, strand: Strand, offsets: Array) -> Iterator[tuple[MBarrier, Array]]:
        """Each barrier at `offsets`, with the positions of its users, who must know of its `init`."""
        machine = self.machine
        for offset, at in groups(offsets):
            barrier, threads = self.by_offset[offset], strand.threads[at]
            known = machine.order.knows(
                threads, np.full(len(at), barrier.maker), np.full(len(at), barrier.made_at)
            )
            if machine.launch.is_checked and not known.all():
                self._report_unseen(strand.only(at[~known]), barrier)
            if machine.launch.is_checked:
                self._require_intact(strand, at[0], barrier)
            yield barrier, at

    def _report_unseen(self, users: Strand, barrier: MBarrier) -> None:
        machine, related = self.machine, (barrier.origin,)
        deed = f"uses {self.name(barrier.offset)}, but nothing orders that after its mbarrier.init"
        phase = barrier.late_for
        if phase is None or not machine.unit(ClusterBarriers).have_passed(users.threads, phase).all():
            cure = "put a barrier after the init; for another block, fence.mbarrier_init and the cluster's"
            raise users.fault("mbarrier", 0, deed, cure, related=related)
        # CUTLASS makes one barrier between its last fence and the cluster's relaxed barrier.
        message, cure = f"{machine.batch.name(users.threads[0])} {deed}", "put fence.mbarrier_init after it"
        machine.findings.note("warning", "mbarrier", message, users.origin, cure, related=related)

    def _require_intact(self, strand: Strand, position: int, barrier: MBarrier) -> None:
        shared = self.machine.spaces.shared
        if shared.data[barrier.offset : barrier.offset + SIZE].tobytes() != MARK:
            writes = self.machine.monitor.last_writes(shared, barrier.offset + np.arange(SIZE))
            deed = f"uses {self.name(barrier.offset)}, which has been overwritten since its mbarrier.init"
            related = (*[access.origin for access, _ in writes], barrier.origin)
            raise strand.fault("mbarrier", position, deed, "give it 8 bytes of its own", related=related)

    def arrive(
        self, strand: Strand, barrier: MBarrier, counts: Array, clock: Clock, drops: bool = False
    ) -> Array:
        """Let each thread arrive so many times. Returns each one's state."""
        states: list[int] = []
        phase = barrier.phase
        for position, count in enumerate(counts.tolist()):
            if count > barrier.pending:
                deed = (
                    f"arrives at {self.name(barrier.offset)}, whose phase has only {barrier.pending} to come"
                )
                cure = "give mbarrier.init the number of arrivals, and let a phase end before the next starts"
                raise strand.fault(
                    "mbarrier",
                    position,
                    deed,
                    self._progress(barrier),
                    cure,
                    related=(barrier.origin, *barrier.feeders),
                )
            if states and barrier.phase != phase and self.machine.launch.is_checked:
                deed = (
                    f"is one of {len(counts)} threads that arrive together at {self.name(barrier.offset)}, "
                    f"but its phase {phase} ends after {position} of them"
                )
                cure = "give mbarrier.init the count of all who arrive, or let fewer arrive"
                raise strand.fault("mbarrier", position, deed, cure, related=(barrier.origin,))
            if not states or barrier.pending == barrier.expected:
                barrier.released = barrier.released.join(clock)
            states.append(barrier.pending << PENDING_SHIFT | barrier.phase)
            barrier.pending -= count
            barrier.expected -= count * drops
            barrier.settle()
        self.machine.scheduler.changed()
        return np.array(states, np.uint64)

    def deliver(self, strand: Strand, offset: int, size: int, host: int | None = None) -> tuple[int, int]:
        """Count the bytes of the one thread's copy, to the block `host` if that is not the barrier's own.

        Returns the signal and count that say it is complete.
        """
        machine = self.machine
        ((barrier, _),) = self.visible(strand, np.array([offset]))
        completion = (barrier.signal, barrier.phase + 1)
        cure = "wait for the copy's barrier before the last thread of the block exits"
        owner = offset // machine.spaces.image.shared_bytes
        for block in {owner, owner if host is None else host}:
            machine.unit(Tenancy).claim(
                block, *completion, strand.origin, "this copy writes its shared memory", cure
            )
        barrier.count_bytes(strand.origin, come=size)
        machine.scheduler.changed()
        return completion

    def let_through(self, strand: Strand, barrier: MBarrier, by_parity: bool) -> None:
        """Tell `strand`, whose wait has succeeded, what it can be sure that the barrier has released."""
        order, threads = self.machine.order, strand.threads
        known = order.signalled(threads, barrier.signal)
        # A thread that can't be sure of the phase before might have passed on the one before that.
        is_sure = known >= (barrier.phase - 1) * by_parity
        order.acquire(threads[is_sure], barrier.history[-1])
        order.acquire(threads[~is_sure], barrier.history[0])
        is_vain = ~is_sure | (known >= barrier.phase)
        self._passes.append(
            _Pass(order.timer.tick(), threads, is_vain, strand.origin, barrier.offset, barrier.phase)
        )

    def ignore(self, strand: Strand, barrier: MBarrier) -> None:
        """Nothing looks at the answer of this wait, which might have been no, so it orders nothing."""
        now, everyone = self.machine.order.timer.tick(), np.ones(len(strand), bool)
        self._passes.append(_Pass(now, strand.threads, everyone, strand.origin, barrier.offset, None))

    def vain_wait(self, agent: int, time: int) -> tuple[str, Origin] | None:
        """The agent's last wait before `time`, if that told it nothing."""
        batch = self.machine.batch
        thread = agent - batch.first_agent
        last = next(
            (each for each in reversed(self._passes) if each.time <= time and thread in each.threads), None
        )
        if last is None or not last.is_vain[last.threads == thread].all():
            return None
        wait = f"the wait of {batch.name(thread)} at {last.origin.resolve()}"
        if last.phase is None:
            return f"{wait} may fail, and nothing looks at its predicate: loop until it is true", last.origin
        note = (
            f"{wait} can pass with no new phase of {self.name(last.offset)}, then in phase {last.phase}: "
            "the wait for phase n, from 0, takes the parity n % 2, and no phase may be skipped"
        )
        return note, last.origin

    def want(self, strand: Strand, offset: int, parity: Array | int) -> None:
        """Remember what `strand` is waiting for, so that a deadlock can be explained."""
        for row, value in zip(self._wanting, (offset, strand.line, parity), strict=True):
            row[strand.select] = value

    def stop_wanting(self, strand: Strand) -> None:
        self.want(strand, -1, -1)

    def name(self, offset: int) -> str:
        return f"the mbarrier at {self.machine.spaces.shared.describe(offset)}"

    def explain(self, strand: Strand) -> Wait | None:
        offset, line, parity = self._wanting[:, strand.threads[0]].tolist()
        if offset < 0:
            return None
        barrier, at = self.by_offset.get(offset), self.machine.program.lines[line].instruction.origin
        if barrier is None:
            return Wait(
                f"{self.name(offset)} is never initialised", "run mbarrier.init first", "mbarrier", at=at
            )
        reason = f"a wait for parity {parity} of {self.name(offset)}; {self._progress(barrier)}"
        related = (*barrier.feeders, barrier.origin)
        if not barrier.pending:
            return Wait(
                reason, "expect_tx must count just the bytes that the copies bring", "mbarrier", related, at
            )
        if self.machine.order.signalled(strand.threads[:1], barrier.signal)[0] < barrier.phase:
            cure = (
                f"it has missed the end of phase {barrier.phase - 1}, which takes the parity {1 - parity}: "
                "flip the parity with each phase, and let no phase end before the last has been waited for"
            )
            return Wait(reason, cure, "mbarrier", related, at)
        cure = "check the count of its init, who arrives, and that the parity flips with each phase"
        return Wait(reason, cure, related=related, at=at)

    def _progress(self, barrier: MBarrier) -> str:
        arrivals = f"{barrier.expected - barrier.pending} of {barrier.expected} arrivals"
        transfer = f", and {barrier.bytes_come} of {barrier.bytes_expected} bytes" if barrier.feeders else ""
        return f"its phase {barrier.phase} has {arrivals}{transfer}"


def on_barriers(address: Address, act: Callable[[Strand, MBarriers, Array], None]) -> Step:
    """A step that calls `act` with the threads whose barriers exist, and their offsets."""

    def step(strand: Strand) -> Threads:
        barriers = strand.machine.unit(MBarriers)
        offsets = barriers.offsets(strand, address)
        is_made = barriers.are_made(strand, offsets)
        if is_made.any():
            barriers.stop_wanting(strand.only(is_made))
            act(strand.only(is_made), barriers, offsets[is_made])
        return strand.park(~is_made)

    return step
