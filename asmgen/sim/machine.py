"""What the vendors' machines, each of which runs one batch of a launch, have in common."""

from __future__ import annotations

from asmgen.sim.grid import Batch
from asmgen.sim.launch import Launch
from asmgen.sim.memory import Region
from asmgen.sim.order import Order
from asmgen.sim.scheduler import SLICE, Scheduler

MOST_PLACES_SHOWN = 8
"""A report of threads that are stuck lists no more of their waits."""


class BatchMachine:
    """The threads of `batch`. The lanes of a warp that runs `in_lockstep` need nothing to order them."""

    def __init__(self, launch: Launch, batch: Batch, *, in_lockstep: bool) -> None:
        self.launch = launch
        self.batch = batch
        self.findings = launch.findings
        self.monitor = launch.monitor
        self.order = launch.monitor.order = Order(batch, launch.timer, in_lockstep=in_lockstep)
        self.scheduler = Scheduler()
        self._passes = 0

    def _ends_slice(self) -> bool:
        """Count a pass of a loop, and say whether the others are due a turn though nobody polls."""
        self._passes += 1
        return self._passes % SLICE == 0

    def _end(self, shared: Region) -> None:
        """Make the last checks of the batch, whose `shared` memory goes with it."""
        self.monitor.end_batch(shared)
        self.findings.raise_errors()
        self.launch.board.pop(shared, None)
