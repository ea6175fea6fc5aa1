"""Stores and reductions that count their bytes on a barrier, and the patching of tensor maps."""

from __future__ import annotations

import numpy as np

from asmgen.core.dtypes import as_dtype
from asmgen.core.tensor_map import GRANULE, MAP_BYTES
from asmgen.sim.accesses import Access, Operation, Reach
from asmgen.sim.findings import Unsupported
from asmgen.sim.grid import Array, runs
from asmgen.sim.monitor import Touch
from asmgen.sim.ptx.operands import Address
from asmgen.sim.ptx.program import Step
from asmgen.sim.ptx.semantics.atomics import update
from asmgen.sim.ptx.semantics.convergence import aligned
from asmgen.sim.ptx.semantics.mbarriers import MBarriers, on_barriers
from asmgen.sim.ptx.site import Site, semantics
from asmgen.sim.ptx.strand import LANES, Strand
from asmgen.sim.ptx.tensor_maps import TensorMapFields


@semantics("st.async", "red.async")
def store_and_signal(site: Site) -> Step:
    if not site.has("barrier"):
        raise Unsupported(site.instruction.opcode)
    address, data, op = site.address("address"), site.source(1), site["op"]
    access = site.access(reads=bool(op), writes=True, reach=Reach.CLUSTER if op else Reach.WEAK)

    def act(strand: Strand, barriers: MBarriers, offsets: Array) -> None:
        machine = strand.machine
        rows = np.stack(data(strand) if site["V"] else [data(strand)], axis=1).view(np.uint8)
        size = rows.shape[1]
        operation = Operation(machine.batch.first_agent + strand.threads, "wait for the store's mbarrier")
        for position, offset in enumerate(offsets.tolist()):
            piece = np.array([position])
            operation.complete_on(piece, *barriers.deliver(strand.only(piece), offset, size))
        for region, at, places in machine.spaces.locate(
            strand, address.space, address.read(strand), size, align=size
        ):
            touch = Touch(access, strand.threads[at], region, places, operation)
            if op:
                machine.monitor.check(touch, size)
                update(region, places, op, as_dtype(site["t"]), rows[at])
            else:
                machine.monitor.store(touch, rows[at])

    return on_barriers(site.address("barrier"), act)


@semantics("st.bulk")
def clear(site: Site) -> Step:
    address, sizes, access = site.address("address"), site.source("bytes"), site.access(writes=True)

    def step(strand: Strand) -> None:
        counts = sizes(strand).astype(np.int64) // 8
        owners = np.arange(len(strand)).repeat(counts)
        places = address.read(strand)[owners] + 8 * (
            np.arange(len(owners)) - (counts.cumsum() - counts)[owners]
        )
        for region, at, offsets in strand.machine.spaces.locate(
            strand, address.space, places, 8, align=8, owners=owners
        ):
            touch = Touch(access, strand.threads[owners[at]], region, offsets)
            strand.machine.monitor.store(touch, np.zeros((len(offsets), 8), np.uint8))

    return step


def _map_touch(access: Access, thread: Strand, address: Address) -> Touch:
    units = address.read(thread) + np.arange(0, MAP_BYTES, GRANULE)
    ((region, _, offsets),) = thread.machine.spaces.locate(
        thread, address.space, units, GRANULE, align=GRANULE, owners=np.zeros(len(units), int)
    )
    return Touch(access, thread.threads.repeat(len(units)), region, offsets)


@semantics("tensormap.replace")
def replace_field(site: Site) -> Step:
    address, value, access = site.address("map"), site.source("new"), site.access(writes=True)
    axis = site.constant("axis") if site.has("axis") else None

    def step(strand: Strand) -> None:
        for position in range(len(strand)):
            thread = strand.only(np.array([position]))
            touch = _map_touch(access, thread, address)
            content = touch.region.gather(touch.offsets, GRANULE)
            TensorMapFields(content.ravel()).replace(site["field"], int(value(thread)[0]), axis)
            strand.machine.monitor.store(touch, content)

    return step


@semantics("tensormap.cp_fenceproxy")
def publish_map(site: Site) -> Step:
    destination, source = site.address("destination", "global"), site.address("source", "shared")
    reading, writing = site.access(reads=True), site.access(writes=True)

    def step(strand: Strand) -> None:
        machine = strand.machine
        machine.order.sync_warps(strand.threads)
        for run in runs(strand.threads // LANES):
            thread = strand.only(np.array([run.start]))
            content = machine.monitor.load(_map_touch(reading, thread, source), GRANULE)
            machine.monitor.store(_map_touch(writing, thread, destination), content)
        machine.order.sync_warps(strand.threads)

    return aligned(step)
