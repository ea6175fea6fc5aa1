"""Barriers in shared memory that count arrivals and bytes."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from asmgen import ptx
from asmgen.ptx import Ptr, Value, b64, ops, tid, u32


@dataclass(frozen=True, slots=True)
class Barrier:
    """An mbarrier, or the first of a row of them. Its phases are numbered from 0.

    One that `is_leaders` is in the leader of a `Pair`, and counts the loads of both its blocks.
    """

    address: Ptr[Any]
    is_leaders: bool = False

    @classmethod
    def allocate(cls, arrivals: int, count: int = 1, *, name: str = "barrier") -> Barrier:
        """`count` barriers whose phases each take `arrivals`. `Cluster.publish_barriers` must follow."""
        first = ptx.shared(b64, count, align=8, name=name)
        with ptx.when((tid.x | tid.y | tid.z) == 0):
            for index in range(count):
                ops.mbarrier.init.shared.b64(first + index, arrivals)
        return cls(first)

    def __getitem__(self, index: Value | int) -> Barrier:
        return Barrier(self.address + index, self.is_leaders)

    def arrive(self, *, expect_bytes: Value | int | None = None, pred: Value | bool = True) -> None:
        """Arrive, and make the phase also wait for `expect_bytes` from asynchronous copies."""
        if expect_bytes is None:
            ops.mbarrier.arrive.shared.b64(self.address, out=ptx.sink, pred=pred)
        else:
            ops.mbarrier.arrive.expect_tx.shared.b64(self.address, expect_bytes, out=ptx.sink, pred=pred)

    def arrive_after_copies(self) -> None:
        """Arrive once the `cp.async` copies that this thread has started are finished."""
        ops.cp.async_.mbarrier.arrive.noinc.shared.b64(self.address)

    def arrive_in(self, rank: Value | int, *, pred: Value | bool = True) -> None:
        """Arrive at this barrier's twin in the block of the cluster with that `rank`."""
        twin = ops.mapa.shared__cluster.u32(self.address.address, rank)
        ops.mbarrier.arrive.shared__cluster.b64(twin, out=ptx.sink, pred=pred)

    def wait(self, parity: Value | int) -> None:
        """Wait until a phase whose number has this `parity` is complete."""
        retry = ptx.label("wait").place()
        ready = ops.mbarrier.try_wait.parity.shared.b64(self.address, parity)
        ops.bra(retry, pred=~ready)


class Cursor:
    """A thread's place in a ring of `depth` slots: its `slot`, and the `parity` of its lap."""

    def __init__(self, depth: int) -> None:
        self._depth = depth
        self.slot, self.parity = ptx.var(u32, 0, name="slot"), ptx.var(u32, 0, name="parity")

    def wait_until_full(self, full: Barrier) -> None:
        full[self.slot].wait(self.parity)

    def wait_until_free(self, empty: Barrier) -> None:
        # The phase before a new barrier's first counts as complete, so the first lap does not wait.
        empty[self.slot].wait(self.parity ^ 1)

    def advance(self) -> None:
        self.slot += 1
        wraps = self.slot == self._depth
        self.slot.set(0, pred=wraps)
        ops.xor.b32(self.parity, 1, out=self.parity, pred=wraps)
