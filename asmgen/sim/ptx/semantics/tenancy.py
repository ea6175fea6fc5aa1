"""Checks that no block exits while its shared memory may still be in use."""

from __future__ import annotations

import numpy as np

from asmgen.core.location import Origin
from asmgen.sim.grid import Array, groups
from asmgen.sim.monitor import Touch
from asmgen.sim.ptx.machine import Machine, Unit


class Tenancy(Unit):
    """Records the uses that a block's threads must, between them, know to be over before the last exits."""

    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        self._visits: dict[tuple[int, Origin], Array] = {}
        self._claims: dict[tuple[int, int], tuple[int, Origin, str, str]] = {}

    def visit(self, touch: Touch) -> None:
        """Note an access that has just been made to shared memory, which may be another block's."""
        machine = self.machine
        hosts = touch.offsets // machine.spaces.image.shared_bytes
        is_remote = hosts != touch.threads // machine.batch.stride
        for host, at in groups(hosts[is_remote]):
            key = (host, touch.access.origin)
            times = self._visits.setdefault(key, np.zeros(machine.batch.size, np.int32))
            times[touch.threads[is_remote][at]] = machine.order.timer.now

    def claim(self, host: int, signal: int, count: int, origin: Origin, what: str, cure: str) -> None:
        """Note that `what` uses the memory of the block `host` until `signal` reaches `count`."""
        self._claims[host, signal] = (count, origin, what, cure)

    def finish(self) -> None:
        machine, batch = self.machine, self.machine.batch
        if not machine.launch.is_checked:
            return
        for (host, origin), times in self._visits.items():
            known = machine.order.release(self._threads_of(host)).times
            for guest in np.flatnonzero(times).tolist():
                block, place = divmod(batch.first_agent + guest, batch.stride)
                if block not in known or known[block][place] < times[guest]:
                    what = f"{batch.name(guest)} uses its shared memory here"
                    self.report(host, origin, what, "end the kernel with barrier.cluster.arrive and .wait")
        for (host, signal), (count, origin, what, cure) in self._claims.items():
            if machine.order.signalled(self._threads_of(host), signal).max() < count:
                self.report(host, origin, what, cure)

    def _threads_of(self, block: int) -> Array:
        return np.arange(block * self.machine.batch.stride, (block + 1) * self.machine.batch.stride)

    def report(self, host: int, origin: Origin, what: str, cure: str) -> None:
        """End the launch, because the block `host` may exit while `what` goes on."""
        machine = self.machine
        message = f"{machine.batch.grid.name_block(machine.batch.first_block + host)} may exit while {what}"
        raise machine.findings.fault("early-exit", message, origin, cure, related=(machine.last_exit[host],))
