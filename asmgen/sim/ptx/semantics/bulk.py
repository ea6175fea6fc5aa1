"""TMA: bulk copies and reductions. Those through a tensor map are in tensor_copies.py."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from asmgen.core.dtypes import DType, as_dtype
from asmgen.core.tensor_map import GRANULE
from asmgen.sim.accesses import Access, Operation, Proxy, Reach
from asmgen.sim.findings import Unsupported
from asmgen.sim.grid import Array, Threads
from asmgen.sim.monitor import Touch
from asmgen.sim.ptx.program import Step
from asmgen.sim.ptx.semantics.atomics import update
from asmgen.sim.ptx.semantics.copies import Groups
from asmgen.sim.ptx.semantics.mbarriers import MBarriers
from asmgen.sim.ptx.semantics.tenancy import Tenancy
from asmgen.sim.ptx.site import Site, semantics
from asmgen.sim.ptx.spaces import RANK_SHIFT, Piece, in_block, ranks_in
from asmgen.sim.ptx.strand import LANES, Strand
from asmgen.sim.ptx.tensor_maps import TensorMapFields

ROW_MODES = ("tile::gather4", "tile::scatter4")
_LOAD_CURE = "wait for the copy's mbarrier, with the parity of its phase and all its bytes expected"


class BulkWrites(Groups):
    cure = "commit the copy and wait for it with cp.async.bulk.wait_group; .read does not wait for its writes"


class BulkReads(Groups):
    cure = "commit the copy and wait with cp.async.bulk.wait_group.read, then pass a barrier to other threads"

    def finish(self) -> None:
        for each in self.pending if self.machine.launch.is_checked else ():
            host = int(each.threads[0]) // self.machine.batch.stride
            cure = "commit it, and wait with cp.async.bulk.wait_group.read"
            self.machine.unit(Tenancy).report(host, each.origin, "this copy reads its shared memory", cure)


def _locate(thread: Strand, space: str, addresses: Array, size: int) -> list[Piece]:
    if not len(addresses):
        return []
    owners = np.zeros(len(addresses), int)
    return thread.machine.spaces.locate(thread, space, addresses, size, align=size, owners=owners)


def load_units(
    thread: Strand, access: Access, operation: Operation | None, space: str, addresses: Array, size: int
) -> Array:
    """A row of `size` bytes from each of `addresses`, as part of `operation`."""
    rows = np.empty((len(addresses), size), np.uint8)
    for region, at, offsets in _locate(thread, space, addresses, size):
        touch = Touch(access, thread.threads.repeat(len(offsets)), region, offsets, operation)
        rows[at] = thread.machine.monitor.load(touch, size)
    return rows


class Copy:
    """What all the copies of one instruction share: their accesses, and how their completion is told."""

    def __init__(self, site: Site) -> None:
        lacking = ("ignore_oob", "moved", "report")
        if any(site[name] for name in lacking) or site["mode"] not in (None, "tile", *ROW_MODES):
            raise Unsupported(site.instruction.opcode)
        self.to_space, self.from_space = site.spaces
        self.op = site["op"]
        self.reading = site.access(reads=True, proxy=Proxy.ASYNC)
        reach = Reach.DEVICE if self.op else Reach.WEAK
        self.writing = site.access(reads=bool(self.op), writes=True, reach=reach, proxy=Proxy.ASYNC)
        # The copy of a pair may signal either of its blocks.
        self.group = 2 if "cta_group::2" in site else 1
        barrier_space = "shared::cluster" if self.group == 2 else self.to_space
        self.barrier = site.address("barrier", barrier_space) if site.has("barrier") else None
        self.blocks = site.source("blocks") if site.has("blocks") else None
        self._operands = site.operands

    def step(self, move: Callable[[Strand], None]) -> Step:
        """Calls `move` for each thread, once the barriers that it will signal exist."""

        def run(strand: Strand) -> Threads:
            barriers, waits = strand.machine.unit(MBarriers), np.zeros(len(strand), bool)
            for position in self._issuers(strand):
                thread = strand.only(np.array([position]))
                offsets = [offset for _, offset in self._receivers(thread)]
                waits[position] = not all(barriers.are_made(thread, np.array([each])) for each in offsets)
                if not waits[position]:
                    barriers.stop_wanting(thread)
                    move(thread)
                    strand.machine.scheduler.changed()
            return strand.park(waits)

        return run

    def to_shared(
        self,
        thread: Strand,
        addresses: Array,
        fetch: Callable[[Operation], Array],
        dtype: DType | None = None,
        fields: TensorMapFields | None = None,
    ) -> None:
        """Put the units that `fetch` reads at `addresses`, in each block that the copy goes to."""
        machine, rows = thread.machine, None
        swizzle, unit_bytes = (fields.swizzle, fields.unit_bytes) if fields else (None, GRANULE)
        for rank, barrier in self._receivers(thread):
            operation = Operation(machine.batch.first_agent + thread.threads, _LOAD_CURE, swizzle)
            places = addresses if rank is None else in_block(addresses, rank)
            (first,) = _locate(thread, self.to_space, places[:1], GRANULE)
            host, signalled = (
                int(at) // machine.spaces.image.shared_bytes for at in (first.offsets[0], barrier)
            )
            if host // self.group != signalled // self.group:
                cure = "only a tensor copy with .cta_group::2 may, within a pair"
                raise thread.fault(
                    "mbarrier", 0, "copies to one block, and signals a barrier in another", cure
                )
            completion = machine.unit(MBarriers).deliver(thread, barrier, len(addresses) * unit_bytes, host)
            operation.complete_on(slice(None), *completion)
            rows = fetch(operation) if rows is None else rows
            self._put(thread, operation, self.to_space, places, rows, dtype)

    def from_shared(self, thread: Strand, addresses: Array) -> Array:
        """The units at `addresses`, read for a copy to global memory."""
        operation = thread.machine.unit(BulkReads).start(thread)
        return load_units(thread, self.reading, operation, "shared", addresses, GRANULE)

    def to_global(self, thread: Strand, addresses: Array, rows: Array, dtype: DType | None) -> None:
        self._put(thread, thread.machine.unit(BulkWrites).start(thread), "global", addresses, rows, dtype)

    def _put(
        self,
        thread: Strand,
        operation: Operation,
        space: str,
        addresses: Array,
        rows: Array,
        dtype: DType | None,
    ) -> None:
        """Store `rows`, or reduce them into what is there."""
        monitor, size = thread.machine.monitor, rows.shape[1]
        for region, at, offsets in _locate(thread, space, addresses, size):
            touch = Touch(self.writing, thread.threads.repeat(len(offsets)), region, offsets, operation)
            if self.op and dtype:
                monitor.check(touch, size)
                update(region, offsets, self.op, dtype, rows[at])
            else:
                monitor.store(touch, rows[at])

    def _issuers(self, strand: Strand) -> list[int]:
        """The positions of the threads that copy. Lanes of a warp that give the very same store make one."""
        if self.barrier is not None or self.op or len(strand) == 1:
            return [*range(len(strand))]
        given = [strand.registers[slot][strand.select] for slot in self._operands.read]
        keys = np.stack([each.astype(np.uint64) for each in (strand.threads // LANES, *given)], axis=1)
        return sorted(np.unique(keys, axis=0, return_index=True)[1].tolist())

    def _receivers(self, thread: Strand) -> list[tuple[int | None, int]]:
        """The rank of each block of a multicast, or None for a plain copy, and the offset of its barrier."""
        if self.barrier is None:
            return []
        ranks: list[int | None] = [None]
        if self.blocks is not None:
            ranks = [*ranks_in(int(self.blocks(thread)[0]))]
        address = self.barrier.read(thread)
        # Each pair of a multicast is signalled in the block that matches the one named, even or odd.
        side = int(address[0] >> RANK_SHIFT) % self.group
        places = [
            address if rank is None else in_block(address, rank - rank % self.group + side) for rank in ranks
        ]
        found = [_locate(thread, self.barrier.space, place, 8)[0].offsets[0] for place in places]
        return list(zip(ranks, map(int, found), strict=True))


@semantics("cp.async.bulk", "cp.reduce.async.bulk")
def copy_bytes(site: Site) -> Step:
    copy, sizes = Copy(site), site.source("bytes")
    destination, source = site.address("destination", copy.to_space), site.address("source", copy.from_space)
    dtype = as_dtype(site["t"]) if copy.op else None
    mask = site.source("byte_mask") if site.has("byte_mask") else None

    def move(thread: Strand) -> None:
        size = int(sizes(thread)[0])
        if size % GRANULE or size >= 1 << 20:
            raise thread.fault(
                "misaligned", 0, f"copies {size} bytes, which is no multiple of {GRANULE} below 1 MiB"
            )
        if not size:
            return
        units = np.arange(0, size, GRANULE)
        to, origin = destination.read(thread) + units, source.read(thread) + units
        if copy.barrier is not None:
            copy.to_shared(
                thread,
                to,
                lambda op: load_units(thread, copy.reading, op, copy.from_space, origin, GRANULE),
                dtype,
            )
        else:
            rows = copy.from_shared(thread, origin)
            if mask is not None:
                _locate(thread, "global", to[:1], GRANULE)
                chosen = np.flatnonzero(int(mask(thread)[0]) >> np.arange(GRANULE) & 1)
                to, rows = np.add.outer(to, chosen).ravel(), rows[:, chosen].reshape(-1, 1)
            copy.to_global(thread, to, rows, dtype)

    return copy.step(move)


@semantics("cp.async.bulk.commit_group", "cp.async.bulk.wait_group")
def group(site: Site) -> Step:
    kinds: list[type[Groups]] = [BulkReads] if "read" in site else [BulkReads, BulkWrites]
    most_pending = site.constant("pending") if site.has("pending") else None

    def step(strand: Strand) -> None:
        for groups in map(strand.machine.unit, kinds):
            if most_pending is None:
                groups.commit(strand)
            else:
                groups.wait(strand, most_pending)

    return step
