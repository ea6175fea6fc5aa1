"""When work in tensor memory is over, and who knows that: commits, waits and fences.

A warp has a queue of loads and one of stores, and a thread has one for its products, copies and shifts.
A queue is a signal that counts its jobs, so that news of their end travels as a barrier's phases do.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from asmgen.core.location import Origin
from asmgen.sim.accesses import Operation
from asmgen.sim.clocks import NOTHING, Clock
from asmgen.sim.findings import Unsupported
from asmgen.sim.grid import Array, Threads, runs
from asmgen.sim.ptx.machine import Machine, Unit
from asmgen.sim.ptx.operands import Address
from asmgen.sim.ptx.program import Step
from asmgen.sim.ptx.semantics.matrices import by_whole_groups
from asmgen.sim.ptx.semantics.mbarriers import MBarriers
from asmgen.sim.ptx.semantics.tenancy import Tenancy
from asmgen.sim.ptx.site import Site, semantics
from asmgen.sim.ptx.spaces import in_block, ranks_in
from asmgen.sim.ptx.strand import LANES, Strand

Kind = Literal["ld", "st", "pipelined"]

_CURES: dict[Kind, str] = {
    "ld": "wait for that load with tcgen05.wait::ld, and then pass a barrier to other warps",
    "st": "wait for that store with tcgen05.wait::st, and then pass a barrier to other warps",
    "pipelined": "the thread that started it must run tcgen05.commit; then wait for that mbarrier's phase",
}


@dataclass(slots=True, eq=False)
class Queue:
    """`thread`, or its warp, has `started` so many jobs. Two signals count those `done` and those `fenced`.

    `behind` has the other threads' jobs, by signal, that end before this queue's latest does.
    """

    kind: Kind
    thread: int
    done: int
    fenced: int
    started: int = 0
    behind: dict[int, int] = field(default_factory=dict)


class Job(NamedTuple):
    """The job of this `number`, from 1, of a `queue`. The instruction called `text` started it at `time`."""

    queue: Queue
    number: int
    time: int
    origin: Origin
    text: str

    @property
    def cure(self) -> str:
        return _CURES[self.queue.kind]


class Queues(Unit):
    """The queues of a batch. `at_fence` has what each thread knew at its last `after_thread_sync`."""

    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        self._queues: dict[tuple[Kind, int], Queue] = {}
        self._signals: set[int] = set()
        self.at_fence: dict[int, Clock] = {}
        opcodes = (line.instruction.opcode for line in machine.program.lines)
        self.has_fences = any(opcode.startswith("tcgen05.fence") for opcode in opcodes)

    def new_signal(self) -> int:
        """A signal that a `before_thread_sync` passes on."""
        self._signals.add(signal := self.machine.order.timer.new_signal())
        return signal

    def of(self, kind: Kind, thread: int) -> Queue:
        if (kind, thread) not in self._queues:
            self._queues[kind, thread] = Queue(kind, thread, self.new_signal(), self.new_signal())
        return self._queues[kind, thread]

    def start(self, issuer: Strand, kind: Kind, text: str) -> Job:
        """The next job of a thread or a warp."""
        queue = self.of(kind, int(issuer.threads[0]))
        queue.started += 1
        return Job(queue, queue.started, self.machine.order.timer.tick(), issuer.origin, text)

    def operation(self, job: Job) -> Operation:
        """`job`, for its reads of shared memory."""
        operation = Operation(np.array([self.machine.batch.first_agent + job.queue.thread]), job.cure)
        operation.complete_on(slice(None), job.queue.done, job.number)
        return operation

    def is_over(self, job: Job, threads: Threads) -> bool:
        """Whether any of `threads`, which are about to act as one, knows that `job` is over."""
        return bool(self.machine.order.signalled(threads, job.queue.done).max() >= job.number)

    def is_pipelined(self, earlier: Job, later: Job) -> bool:
        """Whether the tensor cores take the two in order, as they do if they were started in order."""
        first, second, machine = earlier.queue, later.queue, self.machine
        if not first.kind == second.kind == "pipelined":
            return False
        if first is second:
            return True
        question = np.array([[second.thread], [machine.batch.first_agent + first.thread], [earlier.time]])
        is_fenced = machine.order.signalled(question[0], first.fenced)[0] >= earlier.number
        if not is_fenced and not machine.order.knows(*question)[0]:
            return False
        second.behind[first.done] = max(earlier.number, second.behind.get(first.done, 0))
        return True

    def missing_fence(self, earlier: Job, later: Job) -> str | None:
        """The fence that the manual asks for between two jobs that are in order, if it is not there."""
        first, thread = earlier.queue, later.queue.thread
        is_own = (
            first is later.queue if first.kind == "pipelined" else first.thread // LANES == thread // LANES
        )
        if is_own or self.at_fence.get(thread, NOTHING).signals.get(first.fenced, 0) >= earlier.number:
            return None
        has_first = self.machine.order.signalled(np.array([thread]), first.fenced)[0] >= earlier.number
        return "after_thread_sync" if has_first else "before_thread_sync"

    def fence_before(self, strand: Strand) -> None:
        """Announce the jobs that have been started, and those known to be over, but no ordinary access."""
        order = self.machine.order
        for warp in warps_of(strand):
            threads = warp.threads.tolist()
            first = threads[0] - threads[0] % LANES
            keys: list[tuple[Kind, int]] = [("ld", first), ("st", first)]
            keys += [("pipelined", thread) for thread in threads]
            known = order.release(warp.threads).signals
            news = {signal: count for signal, count in known.items() if signal in self._signals}
            news |= {queue.fenced: queue.started for queue in map(self._queues.get, keys) if queue}
            order.announce(warp.threads, Clock(signals=news))

    def fence_after(self, strand: Strand) -> None:
        for warp in warps_of(strand):
            self.at_fence |= dict.fromkeys(warp.threads.tolist(), self.machine.order.release(warp.threads))


def warps_of(strand: Strand) -> list[Strand]:
    return [strand.only(np.arange(run.start, run.stop)) for run in runs(strand.threads // LANES)]


def threads_of(strand: Strand) -> list[Strand]:
    return [strand.only(np.array([position])) for position in range(len(strand))]


@semantics("tcgen05.wait::ld", "tcgen05.wait::st")
def wait(site: Site) -> Step:
    kind: Kind = "ld" if "wait::ld" in site else "st"

    def step(strand: Strand) -> None:
        machine = strand.machine
        for warp in warps_of(strand):
            queue = machine.unit(Queues).of(kind, int(warp.threads[0]))
            machine.order.acquire(warp.threads, Clock(signals={queue.done: queue.started}))

    return by_whole_groups(step)


@semantics("tcgen05.fence::before_thread_sync", "tcgen05.fence::after_thread_sync")
def fence(site: Site) -> Step:
    act = Queues.fence_before if "fence::before_thread_sync" in site else Queues.fence_after
    return lambda strand: act(strand.machine.unit(Queues), strand)


@semantics("tcgen05.commit")
def commit(site: Site) -> Step:
    if site["only_a"]:
        raise Unsupported(site.instruction.opcode)
    address = site.address("barrier")
    masks = site.source("block_mask") if site.has("block_mask") else None

    def twin(rank: int) -> Address:
        space = "generic" if address.space == "generic" else "shared::cluster"
        return Address(space, lambda thread: in_block(address.read(thread), rank))

    def places(thread: Strand) -> list[Address]:
        return [address] if masks is None else [*map(twin, ranks_in(int(masks(thread)[0])))]

    def step(strand: Strand) -> Threads:
        barriers, waits = strand.machine.unit(MBarriers), np.zeros(len(strand), bool)
        for position, thread in enumerate(threads_of(strand)):
            offsets = [barriers.offsets(thread, place) for place in places(thread)]
            waits[position] = not all(barriers.are_made(thread, each) for each in offsets)
            if not waits[position]:
                barriers.want(thread, -1, -1)
                _arrive(thread, offsets)
        return strand.park(waits)

    return step


def _arrive(thread: Strand, offsets: list[Array]) -> None:
    """Arrive at each barrier, with the news that all of the thread's jobs so far are over."""
    machine, barriers = thread.machine, thread.machine.unit(MBarriers)
    queue = machine.unit(Queues).of("pipelined", int(thread.threads[0]))
    news = Clock(signals={**queue.behind, queue.done: queue.started, queue.fenced: queue.started})
    clock = machine.order.release(thread.threads).join(news)
    for offset in offsets:
        ((barrier, _),) = barriers.visible(thread, offset)
        barriers.arrive(thread, barrier, np.ones(1, int), clock)
        if (host := barrier.offset // machine.spaces.image.shared_bytes) != thread.blocks[0]:
            what, cure = "this commit signals its mbarrier", "wait for that phase before the block exits"
            machine.unit(Tenancy).claim(host, queue.done, queue.started, thread.origin, what, cure)
