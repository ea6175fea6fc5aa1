"""The tensor memory of each block: 128 lanes of 512 columns, and the jobs that may still be using them.

An access always covers whole *bands* of 16 lanes. So a set of cells is kept as one integer, with a bit for
each column of each band, and a block's history is a short list of such sets.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from asmgen.core.errors import KernelFault
from asmgen.core.location import Origin
from asmgen.core.spelling import one_of
from asmgen.sim.grid import Array
from asmgen.sim.ptx.machine import Machine, Unit
from asmgen.sim.ptx.semantics.mbarriers import MBarriers
from asmgen.sim.ptx.semantics.tcgen05.queues import Job, Queues
from asmgen.sim.ptx.strand import Strand

HEIGHT, COLUMNS = 128, 512
BAND = 16


class Use(NamedTuple):
    """What `job` did to some `cells`. It `is_early` if it read any that nothing had written."""

    job: Job
    cells: int
    writes: bool
    is_early: bool = False


class Allocation(NamedTuple):
    """So many `columns`. `takers` has the first thread of each warp that took them, and a signal of that."""

    columns: int
    takers: dict[int, int]
    origin: Origin


@dataclass(slots=True)
class Bank:
    """One block's tensor memory. `allocations` are found by their first columns."""

    words: Array
    allocations: dict[int, Allocation] = field(default_factory=dict)
    is_allocated: Array = field(default_factory=lambda: np.zeros(COLUMNS, bool))
    written: int = 0
    uses: list[Use] = field(default_factory=list)
    last_taken: Allocation | None = None
    last_freed: Origin | None = None

    def take(self, first: int, allocation: Allocation) -> None:
        self.allocations[first] = self.last_taken = allocation
        self.is_allocated[first : first + allocation.columns] = True

    def free(self, first: int, origin: Origin) -> None:
        count = self.allocations.pop(first).columns
        self.is_allocated[first : first + count], self.last_freed = False, origin
        self.written &= ~_whole_columns(first, count)
        self.forget(_whole_columns(first, count))

    def history(self) -> tuple[Origin, ...]:
        """The instructions that explain which columns the block has."""
        return (*filter(None, [self.last_freed]), *[each.origin for each in self.allocations.values()])

    def forget(self, cells: int, is_chosen: Callable[[Use], bool] = lambda _: True) -> None:
        """Drop `cells` from the history of the chosen uses."""
        kept = [
            use._replace(cells=use.cells & ~cells) if use.cells & cells and is_chosen(use) else use
            for use in self.uses
        ]
        self.uses = [use for use in kept if use.cells]


class TensorMemory(Unit):
    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        self._banks: dict[int, Bank] = {}
        self._queues = machine.unit(Queues)

    def bank(self, block: int) -> Bank:
        if block not in self._banks:
            blank = self.machine.launch.blank * 0x01010101
            self._banks[block] = Bank(np.full((HEIGHT, COLUMNS), blank, np.uint32))
        return self._banks[block]

    def access(
        self, issuer: Strand, job: Job, block: int, lanes: Array, columns: Array, *, reads: bool, writes: bool
    ) -> Array:
        """Check and record an access to each of `columns` of each of `lanes`. Returns the block's words."""
        bank, launch = self.bank(block), self.machine.launch
        self._require_allocated(issuer, bank, columns)
        if not launch.is_checked:
            return bank.words
        cells = _cells(lanes, columns)
        unwritten = cells & ~bank.written if reads and not launch.settings.allows_unwritten else 0
        use = Use(job, cells, writes, bool(unwritten))
        for earlier in bank.uses:
            if earlier.cells & cells and (writes or earlier.writes):
                self._require_order(issuer, block, earlier, use)
        if unwritten:
            message = f"{self._who(job)} reads {self._name(block, unwritten)}, which nothing has written"
            cure = "give the first product a false enable-input-d" if writes else "write it first"
            self.machine.findings.note("error", "uninitialized", message, job.origin, cure)
        # A write stands for all that it came after, and a read for its own queue's earlier reads.
        bank.forget(cells, lambda each: writes or (not each.writes and each.job.queue is job.queue))
        bank.uses.append(use)
        bank.written |= cells * writes
        return bank.words

    def require_idle(self, warp: Strand, block: int, first: int, count: int) -> None:
        """`warp` is about to free `count` columns of `block`."""
        cells = _whole_columns(first, count)
        for use in self.bank(block).uses:
            if use.cells & cells and not self._queues.is_over(use.job, warp.threads):
                deed = f"frees {self._conflict(block, use, cells)}, and may not have finished"
                cure = "put the dealloc behind a barrier that follows every use, in both blocks of a pair"
                raise warp.fault("race", 0, deed, cure, use.job.cure, related=(use.job.origin,))

    def finish(self) -> None:
        machine = self.machine
        for block, bank in self._banks.items() if machine.launch.is_checked else ():
            for allocation in bank.allocations.values():
                name = machine.batch.grid.name_block(machine.batch.first_block + block)
                message = f"{name} never frees these {allocation.columns} columns of tensor memory"
                cure = "give them back with tcgen05.dealloc on every path to the exit"
                raise machine.findings.fault(
                    "tensor-memory", message, allocation.origin, cure, related=(machine.last_exit[block],)
                )

    def _require_allocated(self, issuer: Strand, bank: Bank, columns: Array) -> None:
        is_astray = (columns < 0) | (columns >= COLUMNS)
        if self.machine.launch.is_checked:
            is_astray |= ~bank.is_allocated[columns % COLUMNS]
        if is_astray.any():
            deed = f"uses column {columns[is_astray].min()} of tensor memory, which is not allocated"
            held = [f"{first} to {first + each.columns - 1}" for first, each in bank.allocations.items()]
            note = f"its block has the columns {', '.join(held)}" if held else "its block has no columns now"
            raise issuer.fault("out-of-bounds", 0, deed, note, related=bank.history())

    def _require_order(self, issuer: Strand, block: int, earlier: Use, use: Use) -> None:
        queues = self._queues
        if not queues.is_pipelined(earlier.job, use.job) and not queues.is_over(earlier.job, issuer.threads):
            # A read that came before there was anything to read is the one that has not waited.
            raise self._race(block, *((earlier, use) if earlier.is_early else (use, earlier)))
        # The vendor's own kernels have no such fences at all, so only those that have some are held to them.
        if queues.has_fences and (fence := queues.missing_fence(earlier.job, use.job)):
            message = f"{self._who(use.job)} {_verb(use)} {self._conflict(block, earlier, use.cells)}"
            cure = (
                "put tcgen05.fence::before_thread_sync before the barrier that hands it over, unless a "
                "commit does that, and tcgen05.fence::after_thread_sync after it"
            )
            self.machine.findings.note(
                "warning",
                "tensor-fence",
                f"{message}, with no tcgen05.fence::{fence} between",
                use.job.origin,
                cure,
                related=(earlier.job.origin,),
            )

    def _race(self, block: int, blamed: Use, other: Use) -> KernelFault:
        machine, job = self.machine, blamed.job
        message = f"{self._who(job)} {_verb(blamed)} {self._conflict(block, other, blamed.cells)}"
        notes, related = [other.job.cure], [other.job.origin]
        if vain := machine.unit(MBarriers).vain_wait(machine.batch.first_agent + job.queue.thread, job.time):
            notes, related = [vain[0], *notes], [*related, vain[1]]
        return machine.findings.fault(
            "race", f"{message}, and may not have finished", job.origin, *notes, related=tuple(related)
        )

    def _conflict(self, block: int, use: Use, cells: int) -> str:
        job = use.job
        name = self._name(block, use.cells & cells)
        return f"{name}, which {self._who(job)} {_verb(use)} with {job.text} at {job.origin.resolve()}"

    def _name(self, block: int, cells: int) -> str:
        """The first of `cells`."""
        batch, (band, column) = self.machine.batch, divmod((cells & -cells).bit_length() - 1, COLUMNS)
        whose = (
            f" in {batch.grid.name_block(batch.first_block + block)}" if batch.grid.cluster_size > 1 else ""
        )
        return f"lane {band * BAND}, column {column} of tensor memory{whose}"

    def _who(self, job: Job) -> str:
        return self.machine.batch.name(job.queue.thread)


def _cells(lanes: Array, columns: Array) -> int:
    is_used = np.zeros(COLUMNS, bool)
    is_used[columns] = True
    in_a_band = int.from_bytes(np.packbits(is_used, bitorder="little").tobytes(), "little")
    return sum(in_a_band << band * COLUMNS for band in np.unique(lanes // BAND).tolist())


def _whole_columns(first: int, count: int) -> int:
    return _cells(np.arange(HEIGHT), np.arange(first, first + count))


def split(address: Array) -> tuple[int, int]:
    """The lane and the column of the first thread's address."""
    return divmod(int(address[0]) & 0xFFFFFFFF, 1 << 16)


def require_lane(issuer: Strand, lane: int, allowed: Sequence[int]) -> None:
    if lane not in allowed:
        choices = f"0 to {allowed[-1]}" if len(allowed) > 4 else one_of(allowed)
        deed = f"gives an address in lane {lane} of tensor memory, where this shape starts in lane {choices}"
        raise issuer.fault("misaligned", 0, deed, "an address is lane << 16 | column")


def blocks_of(issuer: Strand, count: int) -> list[int]:
    """The blocks that an instruction works on: the issuer's own, or with a `count` of 2, its pair."""
    block = int(issuer.blocks[0])
    if issuer.machine.batch.grid.cluster_size % count:
        deed = "works for a pair of blocks, but the kernel does not run in clusters of an even size"
        raise issuer.fault("tensor-memory", 0, deed, "launch it in clusters of 2, or use .cta_group::1")
    return [*range(block - block % count, block - block % count + count)]


def _verb(use: Use) -> str:
    return "writes" if use.writes else "reads"
