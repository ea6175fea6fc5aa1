"""C = A·B on Hopper: a persistent kernel in which one warp loads and the other warpgroups multiply."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from asmgen import DType, Module, Target, ptx
from asmgen.kernels.common.loading import build
from asmgen.ptx import Ptr, Value, f32, ops, s64, u32
from asmgen.tile import (
    ACTIVATIONS,
    Accumulator,
    Bias,
    Cluster,
    DeferredStore,
    PartialSums,
    Ring,
    Role,
    Tile,
    TileSchedule,
    TileStore,
    Work,
    cache_policy,
    elect_one,
    run_roles,
    warp_index,
)

NAME = "matmul"

_LOADING_WARP = 1
"""It finds its first tile while warp 0 sets up the barriers, and the next warp fetches the tensor maps."""

# The producer's and each consumer's registers, by consumers. A lone one already has all that a thread can.
_REGISTERS = {1: (None, None), 2: (40, 232), 3: (32, 160)}


@dataclass(frozen=True, slots=True)
class Design:
    """A block makes `tile` elements of C at a time, with its rows divided among `consumers` warpgroups.

    Each of the ring's `stages` holds `depth` of K. The blocks of a `cluster` share their loads. With
    `split`, that many blocks divide each tile's K instead. A `deferred` design writes each tile during
    the next one's products. Each warp stores through so many `buffers`, each of pieces that go `together`.
    """

    tile: tuple[int, int]
    consumers: int
    stages: int
    cluster: tuple[int, int] = (1, 1)
    band: int = 8
    split: int = 1
    deferred: bool = False
    depth: int = 64
    buffers: int = 2
    together: int = 1

    @property
    def cluster_size(self) -> int:
        return self.cluster[0] * self.cluster[1] * self.split

    def blocks(self, shape: Sequence[int], resident: int) -> int:
        """The grid for a result of `shape`, on a device that holds `resident` blocks at once."""
        if self.split > 1:  # Partial sums serve once, so each tile has a cluster of its own.
            return TileSchedule.rectangles(shape, self.tile, self.cluster) * self.split
        return TileSchedule.blocks(shape, self.tile, self.cluster, resident)


@dataclass(frozen=True, slots=True)
class Gemm:
    """A design, for one type, one order of each matrix, and one ending.

    The kernel takes three maps, the sizes of `batch_axes` leading axes, then M, N and K. With a
    `bias_axis`, it also takes a vector that runs along that axis of C, and the vector's stride.
    """

    design: Design
    dtype: DType
    a_column_major: bool = False
    b_column_major: bool = False
    c_column_major: bool = False
    batch_axes: int = 0
    bias_axis: int | None = None
    activation: str | None = None

    def transposed(self) -> Gemm:
        """The kernel that writes the same memory by making Cᵀ = Bᵀ·Aᵀ."""
        return replace(
            self,
            a_column_major=not self.b_column_major,
            b_column_major=not self.a_column_major,
            c_column_major=not self.c_column_major,
            bias_axis=None if self.bias_axis is None else 1 - self.bias_axis,
        )

    def tiles(self) -> tuple[Tile, Tile, Tile]:
        """The tiles in which A, B and C are copied."""
        (rows, columns), (down, across) = self.design.tile, self.design.cluster
        a = self._operand((rows, self.design.depth), self.a_column_major, across, k_axis=1)
        b = self._operand((self.design.depth, columns), self.b_column_major, down, k_axis=0)
        return a, b, TileStore.piece(self.dtype, **self.store_layout())

    def store_layout(self) -> dict[str, Any]:
        return {
            "columns": self.design.tile[1],
            "column_major": self.c_column_major,
            "batched": self.batch_axes,
        }

    def module(self, target: Target | str) -> Module:
        return build(target, NAME, lambda: GemmKernel(self).run())

    def _operand(self, shape: tuple[int, int], column_major: bool, sharers: int, k_axis: int) -> Tile:
        swizzle = Tile.widest_swizzle(self.dtype, shape[not column_major])
        tile = Tile(self.dtype, shape, swizzle, column_major=column_major, batched=self.batch_axes)
        tile = tile.shared_by(sharers)
        return replace(tile, trimmed=column_major != k_axis and tile.cuts == 1)


class GemmKernel:
    """Making one emits what all threads do first, which touches no array and so overlaps the last kernel.

    `grouped_matmul` is this kernel with its own `plan`, and a `produce` that follows that with a whole warp.
    `scaled_matmul` has its own `multiply` and `start_ending`, and `helpers` that load scales into the ring.
    """

    def __init__(self, gemm: Gemm, helpers: int = 0) -> None:
        self.gemm, design = gemm, gemm.design
        a_tile, b_tile, c_tile = tiles = gemm.tiles()
        self.a, self.b, c = (ptx.param(tile, name) for tile, name in zip(tiles, "abc", strict=True))
        batch = [ptx.param(u32, f"batch{axis}") for axis in range(gemm.batch_axes)]
        m, n, k = (ptx.param(u32, name) for name in "mnk")
        self.shape = (m, n)
        if gemm.bias_axis is not None:
            self.bias = ptx.param(Ptr[gemm.dtype], "bias")  # type: ignore[name-defined]
            self.bias_stride = ptx.param(s64, "bias_stride")
        with ptx.when(warp_index() == _LOADING_WARP + 1, uniform=True):
            for tensor_map in (self.a, self.b, c):
                ops.prefetch.tensormap(tensor_map)

        warps, (rows, columns) = 4 * design.consumers, design.tile
        self.cluster = Cluster(*design.cluster, layers=design.split)
        self.first_step, self.steps = self.cluster.divide((k - 1) // design.depth + 1)
        self.loads = self.schedule = self.plan((*batch, m, n), c_tile)
        if isinstance(self.schedule, TileSchedule):
            self.loads = self.schedule.ahead(warp_index() == _LOADING_WARP)
        if design.split > 1:
            self.partial_sums = PartialSums(self.cluster, warps, rows * columns // (32 * warps))
        self.ring = Ring(design.stages, warps, self.cluster, helpers=helpers, a=a_tile, b=b_tile)
        self.ring.trim(**{name: side for name, side in (("a", m), ("b", n)) if self.ring[name].tile.trimmed})
        self.store = TileStore(
            c, c_tile.dtype, warps, buffers=design.buffers, together=design.together, **gemm.store_layout()
        )

    def plan(self, shape: Sequence[Value], piece: Tile) -> Iterable[Work]:
        """This block's tiles of a C of `shape`, which is stored a `piece` at a time."""
        design = self.gemm.design
        return TileSchedule(shape, design.tile, self.cluster, band=design.band, inside=piece.shape)

    def run(self) -> None:
        consumers = self.gemm.design.consumers
        few, many = _REGISTERS[consumers]
        run_roles(Role(self.produce, registers=few), Role(self.consume, consumers, many))

    def produce(self, _: Value) -> None:
        with ptx.when(warp_index() == _LOADING_WARP, uniform=True), ptx.when(elect_one()):
            (rows, columns), (down, across) = self.gemm.design.tile, self.gemm.design.cluster
            m, n = self.shape
            policies = cache_policy(n <= columns * across), cache_policy(m <= rows * down)
            for work in self.loads:
                ops.griddepcontrol.wait()
                self.load(work, policies)
            self.ring.drain()

    def load(self, work: Work, policies: Sequence[Value | None] = (None, None)) -> None:
        """Fill the ring with a tile's slices of A and B. Blocks that share one each load a part."""
        same_row, same_column = self.cluster.same_row(), self.cluster.same_column()
        for stage in self.ring.fill(self.steps):
            depth = (self.first_step + stage.step) * self.gemm.design.depth
            stage.a.load(self.a, (*work.batch, work.row, depth), stage.full, same_row, policy=policies[0])
            stage.b.load(
                self.b, (*work.batch, depth, work.column), stage.full, same_column, policy=policies[1]
            )

    def consume(self, warpgroup: Value) -> None:
        """Multiply the slices as they arrive, then finish the tile and send it out."""
        design, warp = self.gemm.design, warp_index() - 4
        rows = design.tile[0] // design.consumers
        sums = Accumulator(f32, rows, design.tile[1])
        deferred = DeferredStore(self.store, sums, warp) if design.deferred else None
        self.ring.clear(ptx.tid.x - 128)
        ops.griddepcontrol.wait()
        ops.griddepcontrol.launch_dependents()
        for work in self.schedule:
            corner = (work.row + warpgroup * rows, work.column)
            end = self.start_ending(sums, corner)
            for _ in self.multiply(sums, warpgroup):
                if deferred:
                    deferred.advance()
            for _ in self.total(sums, corner[0], warp):
                end()
                if deferred:
                    deferred.hold(*corner, work.batch, work.own)
                else:
                    self.store(sums, *corner, warp, work.batch, work.own)
        (deferred or self.store).finish()

    def multiply(self, sums: Accumulator, warpgroup: Value) -> Iterable[None]:
        """Loop over this to make a tile's `sums`. The body runs while each step's products do."""
        for stage in self.ring.take(self.steps, sums.wait):
            sums.mma(stage.a.part(warpgroup, rows=sums.shape[0]), stage.b, accumulate=stage.step != 0)
            yield

    def start_ending(self, sums: Accumulator, corner: tuple[Value, Value]) -> Callable[[], None]:
        """Start the loads that a tile's ending needs, and give the ending."""
        bias = self.start_bias(sums, corner)

        def end() -> None:
            if bias:
                bias.add()
            if self.gemm.activation:
                for register in sums.registers:
                    register.set(ACTIVATIONS[self.gemm.activation](register))

        return end

    def start_bias(self, sums: Accumulator, corner: tuple[Value, Value]) -> Bias | None:
        if (axis := self.gemm.bias_axis) is None:
            return None
        return Bias(sums, axis, corner[axis], self.bias, self.shape[axis], self.bias_stride)

    def total(self, sums: Accumulator, row: Value, warp: Value) -> Iterable[Any]:
        """Loop over this: the body runs where `sums` cover all of K."""
        if self.gemm.design.split == 1:
            yield
            return
        # A skinny C has rows for few warps, and the others have nothing to exchange.
        with ptx.when(row + sums.layout.element(warp % 4 * 32, 0)[0] < self.shape[0], uniform=True):
            yield from self.partial_sums.total(sums, warp)
