"""How the threads of a launch are numbered.

Blocks get *serial* numbers, cluster after cluster. Each has `stride` thread numbers, its size rounded
up to whole warps. An *agent* is a thread's number in the launch, and a *thread* its index in its batch.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from asmgen.core.errors import LaunchError
from asmgen.core.numbers import rounded_up
from asmgen.ir.signature import Extent

Array = np.ndarray[Any, Any]

Threads = Array
"""Indices into a batch, in ascending order."""


@dataclass(frozen=True, slots=True, eq=False)
class Grid:
    """A launch of `size` blocks, of which only the `sampled` clusters run, if that is given."""

    size: Extent
    block: Extent
    cluster: Extent
    lanes: int
    sampled: Array | None = None

    @property
    def stride(self) -> int:
        return rounded_up(math.prod(self.block), self.lanes)

    @property
    def cluster_size(self) -> int:
        return math.prod(self.cluster)

    @property
    def clusters(self) -> int:
        """How many clusters run."""
        return math.prod(self.size) // self.cluster_size if self.sampled is None else len(self.sampled)

    def block_position(self, serial: Any) -> tuple[Any, ...]:
        """The x, y and z of blocks."""
        number, rank = divmod(serial, self.cluster_size)
        counts = [side // within for side, within in zip(self.size, self.cluster, strict=True)]
        outer = unravel(number if self.sampled is None else self.sampled[number], counts)
        parts = zip(outer, self.cluster, unravel(rank, self.cluster), strict=True)
        return tuple(place * within + inner for place, within, inner in parts)

    def sample(self, blocks: int | tuple[int, ...]) -> Grid:
        """This grid with only the clusters of these blocks, or of so many that are evenly spread."""
        total = math.prod(self.size)
        if isinstance(blocks, int):
            count = min(blocks, total)
            blocks = tuple(index * (total - 1) // max(count - 1, 1) for index in range(count))
        if max(blocks) >= total:
            raise LaunchError(f"block {max(blocks)} can't be sampled from a grid of {total}")
        x, y, z = (
            p // side for p, side in zip(unravel(np.array(blocks), self.size), self.cluster, strict=True)
        )
        across, down = self.size[0] // self.cluster[0], self.size[1] // self.cluster[1]
        return replace(self, sampled=np.unique(x + across * (y + down * z)))

    def batches(self, clusters: int) -> Iterator[Batch]:
        """The launch, so many clusters at a time."""
        for first in range(0, self.clusters, clusters):
            count = min(clusters, self.clusters - first)
            yield Batch(self, first * self.cluster_size, count * self.cluster_size)

    def name_block(self, serial: int) -> str:
        return f"block {_shown(self.block_position(serial), self.size)}"

    def name_agent(self, agent: int) -> str:
        serial, index = divmod(int(agent), self.stride)
        # A lane that only pads the last warp has no position, but GCN code can switch it on.
        place = _shown(unravel(index, self.block), self.block) if index < math.prod(self.block) else index
        return f"thread {place} of {self.name_block(serial)}"


class Batch:
    """The `blocks` blocks from serial number `first_block`, which are resident together."""

    def __init__(self, grid: Grid, first_block: int, blocks: int) -> None:
        self.grid = grid
        self.first_block = first_block
        self.blocks = blocks
        self.stride = grid.stride
        self.size = blocks * self.stride
        self.first_agent = first_block * self.stride

    def threads(self) -> Threads:
        """All but those that only pad a block's last warp."""
        return np.flatnonzero(np.arange(self.size) % self.stride < math.prod(self.grid.block))

    def group_start(self, threads: Any, width: int) -> Any:
        """The first thread in the warp or warpgroup of `width` of each. Groups start afresh in each block."""
        return threads - threads % self.stride % width

    def name(self, thread: int) -> str:
        return self.grid.name_agent(self.first_agent + thread)


def unravel(index: Any, sides: Any) -> tuple[Any, Any, Any]:
    """The x, y and z of a linear index, with x running fastest."""
    return index % sides[0], index // sides[0] % sides[1], index // (sides[0] * sides[1])


def runs(keys: Array) -> list[slice]:
    """The stretches of equal values in `keys`."""
    edges = [0, *(np.flatnonzero(keys[1:] != keys[:-1]) + 1).tolist(), len(keys)]
    return list(map(slice, edges, edges[1:])) if len(keys) else []


def groups(keys: Array) -> Iterator[tuple[int, Array]]:
    """Each value in `keys`, with the positions that hold it."""
    if not len(keys):
        return
    if len(keys) == 1 or (keys[0] == keys[-1] and (keys == keys[0]).all()):
        yield int(keys[0]), np.arange(len(keys))
        return
    order = np.argsort(keys, kind="stable")
    for run in runs(keys[order]):
        yield int(keys[order[run.start]]), order[run]


def _shown(position: tuple[Any, ...], sides: Extent) -> str:
    return str(int(position[0])) if sides[1:] == (1, 1) else str(tuple(map(int, position)))
