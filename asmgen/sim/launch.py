"""The state of one launch that outlasts its batches."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from dataclasses import dataclass, field

from asmgen.core.errors import LaunchError
from asmgen.runtime.backend import Geometry, Properties
from asmgen.sim.findings import Findings
from asmgen.sim.grid import Batch, Grid
from asmgen.sim.heap import Heap
from asmgen.sim.memory import JUNK
from asmgen.sim.monitor import Monitor
from asmgen.sim.order import Timer
from asmgen.sim.publications import Board
from asmgen.sim.settings import Settings, current_settings

_BATCH_THREADS = 1 << 15
_BATCH_BYTES = 1 << 28
_MOST_BYTES = 1 << 31
_MOST_THREADS = 1 << 30
"""So many take minutes if they do next to nothing."""
_SHADOW_BYTES = 12
"""About how much the race detector keeps for each byte of shared memory."""


@dataclass(eq=False)
class Launch:
    """One run of one kernel. `arguments` are laid end to end, and a warp has `lanes` threads."""

    geometry: Geometry
    arguments: bytes
    device: Properties
    heap: Heap
    is_checked: bool
    lanes: int
    settings: Settings = field(default_factory=current_settings)
    findings: Findings = field(default_factory=Findings)
    timer: Timer = field(default_factory=Timer)
    board: Board = field(default_factory=dict)

    def __post_init__(self) -> None:
        geometry, lanes = self.geometry, self.lanes
        self.grid = Grid(geometry.grid, geometry.block, geometry.cluster or (1, 1, 1), lanes)
        if self.settings.sample is not None:
            if geometry.cooperative:
                raise LaunchError("a cooperative grid can't be sampled: its blocks wait for one another")
            self.grid = self.grid.sample(self.settings.sample)
        if (threads := self.grid.clusters * self.grid.cluster_size * self.grid.stride) > _MOST_THREADS:
            raise LaunchError(
                f"this grid has {threads:,} threads, and the simulator's limit is {_MOST_THREADS:,}; "
                "run some of its blocks with sim.sample"
            )
        self.monitor = Monitor(self.findings, self.is_checked, self.settings.allows_unwritten)
        if self.settings.traffic is not None:
            self.monitor.observer = functools.partial(self.settings.traffic.count, lanes=lanes)

    @property
    def blank(self) -> int:
        """The byte that registers and shared memory start with."""
        return JUNK * self.is_checked

    def batches(self, thread_bytes: int, shared_bytes: int) -> Iterator[Batch]:
        """The grid in batches, for a kernel with so much state in each thread and in each block."""
        block_bytes = thread_bytes * self.grid.stride + _SHADOW_BYTES * shared_bytes
        return self.grid.batches(self._clusters_in_a_batch(block_bytes))

    def _clusters_in_a_batch(self, block_bytes: int) -> int:
        """As many as run quickly together in modest memory, or all if the launch is cooperative."""
        grid = self.grid
        together = grid.clusters if self.geometry.cooperative else 1
        if (least := together * grid.cluster_size * block_bytes) > _MOST_BYTES:
            raise LaunchError(
                f"the threads that must run together need {least >> 20:,} MB, and the simulator's limit is "
                f"{_MOST_BYTES >> 20:,} MB; use a smaller block, or less local memory"
            )
        if self.geometry.cooperative:
            return together
        blocks = max(
            min(_BATCH_THREADS // grid.stride, _BATCH_BYTES // block_bytes), self.device.multiprocessors
        )
        return max(min(blocks, _MOST_BYTES // block_bytes) // grid.cluster_size, 1)
