"""The copy engine: bulk copies and reductions, plain or through a tensor map."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from asmgen import ir
from asmgen.core.dtypes import DType, as_dtype
from asmgen.core.tensor_map import GRANULE, MAP_BYTES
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
from asmgen.sim.ptx.tensor_maps import SIX_BITS, Box, TensorMapFields, swizzled
from asmgen.spec import Kind

_TILE_ALIGNMENT = 128
_MAP_ALIGNMENT = 64
_NAN_FILL = 0x7FF7
_ROW_MODES = ("tile::gather4", "tile::scatter4")
_LOAD_CURE = "wait for the copy's mbarrier, with the parity of its phase and all its bytes expected"


class BulkWrites(Groups):
    cure = "commit the copy and wait for it with cp.async.bulk.wait_group; .read does not wait for its writes"


class BulkReads(Groups):
    cure = "commit the copy and wait with cp.async.bulk.wait_group.read, then pass a barrier to other threads"

    def finish(self) -> None:
        for each in self.pending if self.machine.launch.is_checked else ():
            host = int(each.threads[0]) // self.machine.batch.stride
            what, cure = (
                "this copy reads its shared memory",
                "commit it, and wait with cp.async.bulk.wait_group.read",
            )
            self.machine.unit(Tenancy).report(host, each.origin, what, cure)


def _locate(thread: Strand, space: str, addresses: Array, size: int) -> list[Piece]:
    owners = np.zeros(len(addresses), int)
    return (
        thread.machine.spaces.locate(thread, space, addresses, size, align=size, owners=owners)
        if len(owners)
        else []
    )


def _load(
    thread: Strand, access: Access, operation: Operation | None, space: str, addresses: Array, size: int
) -> Array:
    rows = np.empty((len(addresses), size), np.uint8)
    for region, at, offsets in _locate(thread, space, addresses, size):
        touch = Touch(access, thread.threads.repeat(len(offsets)), region, offsets, operation)
        rows[at] = thread.machine.monitor.load(touch, size)
    return rows


class _Copy:
    """What all the copies of one instruction share: their accesses, and how their completion is told."""

    def __init__(self, site: Site) -> None:
        lacking = ("ignore_oob", "moved", "report")
        if any(site[name] for name in lacking) or site["mode"] not in (None, "tile", *_ROW_MODES):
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
                    barriers.want(thread, -1, -1)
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
            self.put(thread, operation, self.to_space, places, rows, dtype)

    def put(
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
    copy, sizes = _Copy(site), site.source("bytes")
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
        units, machine = np.arange(0, size, GRANULE), thread.machine
        to, origin = destination.read(thread) + units, source.read(thread) + units
        if copy.barrier is not None:
            copy.to_shared(
                thread,
                to,
                lambda op: _load(thread, copy.reading, op, copy.from_space, origin, GRANULE),
                dtype,
            )
        else:
            rows = _load(
                thread, copy.reading, machine.unit(BulkReads).start(thread), "shared", origin, GRANULE
            )
            if mask is not None:
                _locate(thread, "global", to[:1], GRANULE)
                chosen = np.flatnonzero(int(mask(thread)[0]) >> np.arange(GRANULE) & 1)
                to, rows = np.add.outer(to, chosen).ravel(), rows[:, chosen].reshape(-1, 1)
            copy.put(thread, machine.unit(BulkWrites).start(thread), "global", to, rows, dtype)

    return copy.step(move)


@semantics("cp.async.bulk.tensor", "cp.reduce.async.bulk.tensor")
def copy_box(site: Site) -> Step:
    copy = _Copy(site)
    is_load = copy.barrier is not None
    tile = site.address("destination", copy.to_space) if is_load else site.address("source", "shared")
    operand = site.operand("source" if is_load else "destination")
    assert isinstance(operand, ir.Address)
    tensor_map, reading_map = site.operands.address(operand, "generic"), site.access(reads=True)
    count = site.operands.length(operand.items[1])
    coordinates = site.operands.source(operand.items[1], [Kind("vec", (Kind("imm", ("s32",)), count))])

    def move(thread: Strand) -> None:
        address = tensor_map.read(thread)
        thread.machine.spaces.locate(thread, tensor_map.space, address, MAP_BYTES, align=_MAP_ALIGNMENT)
        units = address + np.arange(0, MAP_BYTES, GRANULE)
        fields = TensorMapFields(_load(thread, reading_map, None, tensor_map.space, units, GRANULE).ravel())
        if rarity := fields.rarity():
            raise thread.refusal(f"a tensor map with {rarity}")
        if not is_load and fields["elemtype"] == SIX_BITS:
            raise thread.refusal("a store through a tensor map of 6-bit elements")
        if obstacle := fields.obstacle() or _mismatch(site, fields):
            raise thread.fault("tensor-map", 0, f"can't follow its tensor map: {obstacle}")
        corner = [int(value) for value in np.ravel(coordinates(thread)).astype(np.int32)]
        box, start = fields.box(corner), tile.read(thread)
        if corner[0] % fields.column_step:
            step = f"{fields.column_step} elements" if fields.is_narrow else f"{GRANULE} bytes"
            deed = f"starts a box at column {corner[0]}, which is not at a multiple of {step}"
            raise thread.fault("misaligned", 0, deed)
        thread.machine.spaces.locate(thread, tile.space, start, GRANULE, align=_TILE_ALIGNMENT)
        places = swizzled(start + box.places, fields.swizzle, atom=fields.atom)
        if is_load:
            copy.to_shared(
                thread,
                places,
                lambda op: _fetch(thread, copy.reading, op, fields, box),
                fields=fields,
            )
            return
        # As on a GPU, a unit that starts inside the tensor is written whole.
        kept, machine = box.is_inside[:, 0], thread.machine
        rows = _load(
            thread, copy.reading, machine.unit(BulkReads).start(thread), "shared", places[kept], GRANULE
        )
        copy.put(
            thread, machine.unit(BulkWrites).start(thread), "global", box.addresses[kept], rows, fields.dtype
        )

    return copy.step(move)


def _mismatch(site: Site, fields: TensorMapFields) -> str | None:
    """Why a sound map is not one for this instruction."""
    if fields.rank != site["D"]:
        return f"it has {fields.rank} axes, and the instruction {site['D']}"
    if site["mode"] in _ROW_MODES and fields["box_dim"][1] != 1:
        return f"its box has {fields['box_dim'][1]} rows, and .{site['mode']} needs a box of one"
    if fields.is_narrow and (site["op"] or (fields.unit_bytes < GRANULE and not site.has("barrier"))):
        return "narrow elements can't be reduced, and padded ones can only be loaded"
    return None


def _fetch(thread: Strand, access: Access, operation: Operation, fields: TensorMapFields, box: Box) -> Array:
    """The units of `box`, filled out where they leave the tensor."""
    rows = np.full((len(box.addresses), GRANULE // 2), _NAN_FILL * fields["fill_mode"], np.uint16).view(
        np.uint8
    )
    is_whole, size = box.is_inside.all(axis=1), fields.dtype.size
    rows[is_whole] = _load(thread, access, operation, "global", box.addresses[is_whole], GRANULE)
    unit, element = np.nonzero(box.is_inside & ~box.is_inside.all(axis=1, keepdims=True))
    loose = _load(thread, access, operation, "global", box.addresses[unit] + element * size, size)
    rows.reshape(len(rows), -1, size)[unit, element] = loose
    return rows


@semantics("cp.async.bulk.commit_group", "cp.async.bulk.wait_group")
def group(site: Site) -> Step:
    kinds: list[type[Groups]] = [BulkReads] if "read" in site else [BulkReads, BulkWrites]
    most_pending = site.constant("pending") if site.has("pending") else None

    def step(strand: Strand) -> None:
        for groups in map(strand.machine.unit, kinds):
            groups.commit(strand) if most_pending is None else groups.wait(strand, most_pending)

    return step
