"""Taking columns of tensor memory, and giving them back.

For a pair, a warp of each block makes the call. It may or may not block until the other has, so here it
waits, which shows any hang, and orders nothing, which shows any race.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from asmgen.core.location import Origin
from asmgen.sim.accesses import Access, Proxy
from asmgen.sim.clocks import Clock
from asmgen.sim.findings import Unsupported
from asmgen.sim.grid import Array, Threads
from asmgen.sim.ptx.machine import Machine, Unit, Wait
from asmgen.sim.ptx.operands import Address
from asmgen.sim.ptx.program import Step
from asmgen.sim.ptx.semantics.matrices import by_whole_groups
from asmgen.sim.ptx.semantics.memory import touches
from asmgen.sim.ptx.semantics.tcgen05.memory import COLUMNS, Allocation, TensorMemory, blocks_of
from asmgen.sim.ptx.semantics.tcgen05.queues import Queues, warps_of
from asmgen.sim.ptx.site import Site, semantics
from asmgen.sim.ptx.strand import LANES, Strand

_SIZES = (32, 64, 128, 256, 512)


class _Call(NamedTuple):
    """A `warp` of `block`, which asks for `columns` or frees them, for the blocks of its `group`."""

    warp: Strand
    block: int
    columns: int
    group: list[int]


class Allocator(Unit):
    """`_relinquished` has the instruction by which each block gave up its right to allocate."""

    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        self._relinquished: dict[int, Origin] = {}
        self._memory = machine.unit(TensorMemory)
        self._waiting: dict[tuple[str, int], _Call] = {}
        self._served: set[int] = set()

    def meet(self, name: str, call: _Call, act: Callable[[list[_Call]], bool]) -> bool:
        """Whether `call` is over. Once each block of its group has made one, `act` tries to serve them."""
        thread, count = int(call.warp.threads[0]), len(call.group)
        if (name, call.block) not in self._waiting and thread not in self._served:
            self._waiting[name, call.block] = call
            self.machine.scheduler.changed()
        calls = [self._waiting[name, block] for block in call.group if (name, block) in self._waiting]
        if len(calls) == count and calls[0].columns != calls[-1].columns:
            deed = f"gives {name} {calls[0].columns} columns, and its peer gives {calls[-1].columns}"
            raise calls[0].warp.fault("tensor-memory", 0, deed, related=(calls[-1].warp.origin,))
        if len(calls) == count and act(calls):
            for each in calls:
                del self._waiting[name, each.block]
                self._served.add(int(each.warp.threads[0]))
            self.machine.scheduler.changed()
        is_over = thread in self._served
        self._served.discard(thread)
        return is_over

    def allocate(self, calls: list[_Call]) -> int | None:
        """The first of the columns that the blocks now have, or None if there is no room yet."""
        for call in calls if self.machine.launch.is_checked else ():
            self._require_permit(call)
        columns, banks = calls[0].columns, [self._memory.bank(call.block) for call in calls]
        is_taken = banks[0].is_allocated.reshape(-1, columns).any(axis=1)
        if is_taken.all():
            return None
        first = int(is_taken.argmin()) * columns
        takers = {int(call.warp.threads[0]): self.machine.unit(Queues).new_signal() for call in calls}
        for call, bank, signal in zip(calls, banks, takers.values(), strict=True):
            bank.take(first, Allocation(columns, takers, call.warp.origin))
            # The instruction is synchronous, so a relaxed barrier is enough to follow it.
            self.machine.order.announce(call.warp.threads, Clock(signals={signal: 1}))
        return first

    def relinquish(self, warp: Strand) -> None:
        block = int(warp.blocks[0])
        self._relinquished[block] = warp.origin
        if latest := self._memory.bank(block).last_taken:
            own = [taker for taker in latest.takers if taker // self.machine.batch.stride == block]
            self._require_taken(warp, latest, own, "relinquishes the right to")

    def free(self, calls: list[_Call], addresses: list[int]) -> None:
        for call, first in zip(calls, addresses, strict=True):
            self._require_allocation(call, first)
            # Whichever warp of a pair goes first may take the columns from both blocks.
            for block in call.group if self.machine.launch.is_checked else ():
                self._memory.require_idle(call.warp, block, first, call.columns)
        for call, first in zip(calls, addresses, strict=True):
            self._memory.bank(call.block).free(first, call.warp.origin)

    def explain(self, strand: Strand) -> Wait | None:
        for (name, block), call in self._waiting.items():
            if call.warp.threads[0] in strand.threads:
                if any((name, each) not in self._waiting for each in call.group):
                    cure = "a warp of each block of the pair must come to it, with no barrier between the two"
                    reason = f"{name} may wait for the peer block, which never runs it"
                    return Wait(reason, cure, "tensor-memory")
                held = self._memory.bank(block).allocations.values()
                spare = COLUMNS - sum(each.columns for each in held)
                reason = f"{name} waits for {call.columns} columns of tensor memory, and {spare} are free"
                cure = f"a block has {COLUMNS} columns, and only one of its warps should ask for them"
                return Wait(reason, cure, "tensor-memory", tuple(each.origin for each in held))
        return None

    def _require_permit(self, call: _Call) -> None:
        if origin := self._relinquished.get(call.block):
            deed = "allocates tensor memory, but its block has relinquished the right to"
            cure = "put tcgen05.relinquish_alloc_permit after the last allocation"
            raise call.warp.fault("tensor-memory", 0, deed, cure, related=(origin,))
        if (latest := self._memory.bank(call.block).last_taken) and latest.columns < call.columns:
            deed = f"allocates {call.columns} columns after {latest.columns}, and the number must not grow"
            cure = "take the largest first"
            raise call.warp.fault("tensor-memory", 0, deed, cure, related=(latest.origin,))

    def _require_allocation(self, call: _Call, first: int) -> None:
        warp, bank = call.warp, self._memory.bank(call.block)
        allocation = bank.allocations.get(first)
        if allocation is None or allocation.columns != call.columns:
            deed = f"frees {call.columns} columns at {first:#x}, which are no allocation of its block"
            cure = "free each allocation once, from one warp, with the address and the size that it was given"
            raise warp.fault("tensor-memory", 0, deed, cure, related=bank.history())
        self._require_taken(warp, allocation, [*allocation.takers], "frees")

    def _require_taken(self, warp: Strand, allocation: Allocation, takers: list[int], verb: str) -> None:
        machine = self.machine
        for taker in takers if machine.launch.is_checked else ():
            if not machine.order.signalled(warp.threads, allocation.takers[taker]).any():
                deed = f"{verb} tensor memory while {machine.batch.name(taker)} may still be allocating it"
                cure = "put a barrier between the two, which for a pair must be the cluster's"
                raise warp.fault("race", 0, deed, cure, related=(allocation.origin,))


def _collective(site: Site, act: Callable[[Allocator, list[_Call]], bool]) -> Step:
    """A step in which each warp waits until `act` has served it, with its peer's warp if it has one."""
    if site["exclusive"]:
        raise Unsupported(site.instruction.opcode)
    sizes, name = site.source("columns"), site.variant.form.name

    def step(strand: Strand) -> Threads:
        machine, waits = strand.machine, []
        allocator = machine.unit(Allocator)
        machine.order.sync_warps(strand.threads)
        for each in warps_of(strand):
            # The call may outlive this step, after which a strand moves on to other lines.
            warp, columns = machine.strand(each.place, each.threads), sizes(each)
            if columns.min() != columns.max() or columns[0] not in _SIZES:
                deed = f"gives {name} {columns[0]} columns, not one power of 2 from 32 to 512"
                raise warp.fault("tensor-memory", 0, deed)
            call = _Call(warp, int(warp.blocks[0]), int(columns[0]), blocks_of(warp, site["blocks"]))
            waits.append(not allocator.meet(name, call, lambda calls: act(allocator, calls)))
        return strand.park(np.repeat(waits, LANES))

    return by_whole_groups(step)


@semantics("tcgen05.alloc")
def allocate(site: Site) -> Step:
    # The manual orders this write with all others to its address, and Triton copies a tile over it unfenced.
    result, access = site.address("result"), site.access(writes=True, proxy=Proxy.BOTH)

    def act(allocator: Allocator, calls: list[_Call]) -> bool:
        first = allocator.allocate(calls)
        for call in calls if first is not None else ():
            _tell(call.warp, access, result, np.array([[first]], np.uint32))
        return first is not None

    return _collective(site, act)


def _tell(warp: Strand, access: Access, result: Address, word: Array) -> None:
    """Write the address where all lanes of the warp can read it at once."""
    for touch, _ in touches(warp.only(np.array([0])), access, result, word.itemsize):
        warp.machine.monitor.store(touch, word.view(np.uint8))
    warp.machine.order.sync_warps(warp.threads)


@semantics("tcgen05.dealloc")
def free(site: Site) -> Step:
    address = site.source("address")

    def act(allocator: Allocator, calls: list[_Call]) -> bool:
        allocator.free(calls, [int(address(call.warp)[0]) for call in calls])
        return True

    return _collective(site, act)


@semantics("tcgen05.relinquish_alloc_permit")
def relinquish(site: Site) -> Step:
    def step(strand: Strand) -> None:
        for warp in warps_of(strand):
            strand.machine.unit(Allocator).relinquish(warp)

    return by_whole_groups(step)
