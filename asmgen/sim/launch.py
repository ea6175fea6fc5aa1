"""The state of one launch that outlasts its batches."""

from __future__ import annotations

from dataclasses import dataclass, field

from asmgen.runtime.backend import Geometry, Properties
from asmgen.sim.findings import Findings
from asmgen.sim.grid import Grid
from asmgen.sim.heap import Heap
from asmgen.sim.monitor import Monitor
from asmgen.sim.order import Timer
from asmgen.sim.publications import Board

_BATCH_THREADS = 1 << 15
_BATCH_BYTES = 1 << 28


@dataclass(slots=True)
class Settings:
    """`max_steps` bounds the instructions that one batch of threads may run."""

    check: bool = True
    max_steps: int = 5_000_000


@dataclass(eq=False)
class Launch:
    """One run of one kernel. `arguments` are laid end to end."""

    geometry: Geometry
    arguments: bytes
    device: Properties
    heap: Heap
    settings: Settings
    findings: Findings = field(default_factory=Findings)
    timer: Timer = field(default_factory=Timer)
    board: Board = field(default_factory=dict)

    def __post_init__(self) -> None:
        geometry = self.geometry
        self.grid = Grid(
            geometry.grid, geometry.block, geometry.cluster or (1, 1, 1), self.device.target.lanes
        )
        self.monitor = Monitor(self.findings, self.settings.check)

    def clusters_in_a_batch(self, block_bytes: int) -> int:
        """As many as run quickly together in a modest amount of memory, or all if the launch is cooperative."""
        grid = self.grid
        if self.geometry.cooperative:
            return grid.clusters
        blocks = max(
            min(_BATCH_THREADS // grid.stride, _BATCH_BYTES // block_bytes), self.device.multiprocessors
        )
        return max(blocks // grid.cluster_size, 1)
