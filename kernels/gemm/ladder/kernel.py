"""What all the steps share: their settings, their parameters and their tiles."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from asmgen import DType, Module, Target, ptx
from asmgen.kernels.common.loading import build
from asmgen.ptx import Ptr, Value, f32, s64, u32
from asmgen.tile import Accumulator, Cluster, Tile, TileSchedule, Work

NAME = "gemm_sm90"

DEPTH = 64
"""How much of K is loaded at a time: 128 bytes, which is the widest swizzle."""


class Store(Protocol):
    """A way to write C. Every thread of the block makes it, and the consumers use it."""

    def __init__(self, kernel: Kernel) -> None: ...

    @staticmethod
    def tile(step: Step, dtype: DType) -> Tile:
        """What C's tensor map copies."""

    def write(self, sums: Accumulator, work: Work, warpgroup: Value | int) -> None:
        """Write the rows of the tile `work` that this consumer has made."""

    def finish(self) -> None:
        """Wait for what must be done before the block exits."""


@dataclass(frozen=True, slots=True)
class Step:
    """One kernel of the ladder. `loop` emits its body, which writes C through a `store`."""

    idea: str
    loop: Callable[[Kernel], None]
    store: type[Store]
    tile: tuple[int, int]
    """The rows and columns of C that a block makes at a time."""
    stages: int = 1
    """How many slices of A and B shared memory holds."""
    cluster: int = 1
    """How many blocks, one above the other, share their slices of B."""
    persistent: bool = False
    """Whether there is a block for each multiprocessor, and not one for each tile."""
    consumers: int = 1
    """How many warpgroups divide the tile's rows."""
    registers: tuple[int, int] | None = None
    """For each thread of the producer, and of a consumer, if they are not to have the same."""
    band: int = 1
    """How many clusters' tiles are taken downwards before the next column's. 1 goes along the rows."""
    split_multicast: bool = False
    """Whether each block of a cluster loads a part of B, and not the first block all of it."""
    overlapped: bool = False
    """Whether a block may start on a tile before its last one has left."""

    def tiles(self, dtype: DType, column_major: tuple[bool, bool]) -> tuple[Tile, Tile, Tile]:
        """The tiles of A, B and C. A and B may each be `column_major`."""
        a = Tile(dtype, (self.tile[0], DEPTH), column_major=column_major[0])
        b = Tile(dtype, (DEPTH, self.tile[1]), column_major=column_major[1])
        return a, b.shared_by(self.cluster) if self.split_multicast else b, self.store.tile(self, dtype)

    def blocks(self, shape: tuple[int, int], resident: int) -> int:
        """The grid for a C of `shape`, on a device that holds `resident` blocks at once."""
        if self.persistent:
            return TileSchedule.blocks(shape, self.tile, (self.cluster, 1), resident)
        return TileSchedule.rectangles(shape, self.tile, (self.cluster, 1)) * self.cluster

    def module(
        self, target: Target | str, dtype: DType, column_major: tuple[bool, bool] = (False, False)
    ) -> Module:
        return build(target, NAME, lambda: self.loop(Kernel(self, self.tiles(dtype, column_major))))


class Matrix(NamedTuple):
    """A matrix as TMA sees it, and as threads do. `stride` is from one line to the next."""

    tile: Tile
    shape: tuple[Value, Value]
    map: Value
    start: Ptr[Any]
    stride: Value

    @classmethod
    def parameters(cls, name: str, tile: Tile, shape: tuple[Value, Value]) -> Matrix:
        tensor_map = ptx.param(tile, f"{name}_map")
        start = ptx.param(Ptr[tile.dtype], name)  # type: ignore[name-defined]
        return cls(tile, shape, tensor_map, start, ptx.param(s64, f"{name}_stride"))


class Kernel:
    """The kernel that is being built. It takes M, N and K, then each matrix both ways, to use either."""

    def __init__(self, step: Step, tiles: tuple[Tile, Tile, Tile]) -> None:
        self.step = step
        m, n, k = (ptx.param(u32, name) for name in "mnk")
        self.a, self.b, self.c = map(Matrix.parameters, "abc", tiles, [(m, k), (k, n), (m, n)])
        self.slices = (k - 1) // DEPTH + 1
        self.cluster = Cluster(rows=step.cluster)
        self.schedule = TileSchedule((m, n), step.tile, self.cluster, band=step.band)
        self.store = step.store(self)

    def sums(self) -> Accumulator:
        """One consumer's share of a tile."""
        return Accumulator(f32, self.step.tile[0] // self.step.consumers, self.step.tile[1])
