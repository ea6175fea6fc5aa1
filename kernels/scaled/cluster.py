"""The FP8 product by `mma.sync`, in clusters of 2 × 2 × 2 blocks.

A cluster makes 2 × 2 tiles of C, and each of its two layers multiplies one half of K. A and B are
three-dimensional to TMA, which takes the half as a coordinate, and the blocks of a layer
share their loads. A block's warps have three roles:

- *Copy control* keeps three stages of A and B filled.
- *Maths* multiplies them, and sends each half of the tile's rows to the layer that finishes it.
- The *epilogue* adds what the two layers sent, scales and rounds it, and stores whole lines.
"""

from __future__ import annotations

import functools
from collections.abc import Iterator
from dataclasses import replace

from asmgen import Device, Module, Target, ptx
from asmgen.kernels.common.loading import build
from asmgen.kernels.scaled import factors
from asmgen.kernels.scaled.engines import Engine, Operands, Recipe
from asmgen.kernels.scaled.scales import BLOCK
from asmgen.ptx import Ptr, Value, f32, laneid, ops, s64, special, tid, u32
from asmgen.runtime import ArrayView, LoadedKernel, tma_obstacle
from asmgen.tile import (
    Accumulator,
    Barrier,
    Cluster,
    Ring,
    Role,
    Tile,
    TileSchedule,
    VectorStore,
    WarpAccumulator,
    Work,
    elect_one,
    fill,
    run_roles,
    warp_index,
)

NAME = "scaled_matmul_cluster"
_SIDE, _HALF = 128, 64
_TILE = (_SIDE, _SIDE)
_STAGES = 3
_ARENA_ALIGNMENT = 128
_THREADS = 128
_VECTOR = 4


def _tiles(recipe: Recipe) -> tuple[Tile, Tile]:
    a = Tile(recipe.dtypes[0], (_SIDE, BLOCK), batched=1)
    b = Tile(recipe.dtypes[1], (BLOCK, _SIDE), column_major=True, batched=1)
    return a.shared_by(2), b.shared_by(2)


class _Exchange:
    """Carries sums from the maths warps of both layers to the epilogue, through distributed shared memory.

    Each maths warpgroup has half of the tile's columns, so a thread's sums for one layer are half of
    those that the epilogue's thread of the same number holds.
    """

    _MESSAGE = _HALF * _SIDE

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._arena = ptx.shared(f32, 2 * self._MESSAGE, align=_ARENA_ALIGNMENT, name="exchange")
        self._arrived = Barrier.allocate(1, name="arrived")
        self._vacant = Barrier.allocate(2 * 4, name="vacant")
        self._parity = ptx.var(u32, 0, name="lap")

    def send(self, sums: Accumulator, warpgroup: Value) -> None:
        self.wait_until_vacant()
        self._parity ^= 1
        start = self._cluster.layer * self._MESSAGE + warpgroup * (self._MESSAGE // 2)
        place = self._arena + (start + tid.x % _THREADS * _VECTOR)
        send = ops.st.async_.weak.shared__cluster.mbarrier__complete_tx__bytes.v4.f32
        for layer in (0, 1):
            rank, slab = self._cluster.rank_in(layer), sums.slab(layer)
            there, counter = (
                ops.mapa.shared__cluster.u32(at.address, rank) for at in (place, self._arrived.address)
            )
            for first in range(0, len(slab), _VECTOR):
                send(ptx.at(there, first * _THREADS * f32.size), slab[first : first + _VECTOR], counter)

    def wait_until_vacant(self) -> None:
        """Wait until both layers have read what was last sent."""
        self._vacant.wait(self._parity ^ 1)

    def receive(self, totals: Accumulator) -> None:
        thread = tid.x % _THREADS
        self._arrived.arrive(expect_bytes=2 * self._MESSAGE * f32.size, pred=thread == 0)
        self._arrived.wait(self._parity)
        self._parity ^= 1
        own = self._arena + thread * _VECTOR
        for first in range(0, len(totals.registers), _VECTOR):
            parts = [ops.ld.shared.v4.f32(own + first * _THREADS + layer * self._MESSAGE) for layer in (0, 1)]
            for total, one, other in zip(totals.registers[first : first + _VECTOR], *parts, strict=True):
                total.set(one + other)
        ops.bar.warp.sync(-1)
        self._vacant.arrive_in(self._cluster.rank_in(laneid % 2), pred=laneid < 2)


class _Block:
    """Takes the `Factors`, the maps of A and B, C and its stride, and the steps in a half of K."""

    def __init__(self, recipe: Recipe) -> None:
        self.factors = factors.Factors(recipe, _TILE, _STAGES)
        a_tile, b_tile = _tiles(recipe)
        self.a, self.b = ptx.param(a_tile, "a"), ptx.param(b_tile, "b")
        c, stride = ptx.param(Ptr[recipe.dtypes[2]], "c"), ptx.param(s64, "stride")  # type: ignore[name-defined]
        self.steps = ptx.param(u32, "steps")
        self.cluster = Cluster(2, 2, layers=2)
        self.exchange = _Exchange(self.cluster)
        self.ring = Ring(_STAGES, 8, self.cluster, helpers=self.factors.helpers, a=a_tile, b=b_tile)
        self.store = VectorStore(c, self.factors.shape, stride, 4, columns=_SIDE)

    def __iter__(self) -> Iterator[Work]:
        """The block's tiles."""
        tiles = TileSchedule(self.factors.shape, _TILE, self.cluster)
        for index in ptx.loop(special.clusterid.x, tiles.count(), special.nclusterid.x, unroll=False):
            yield tiles.work(index)

    def control(self, _: Value) -> None:
        half, same_row, same_column = self.cluster.layer, self.cluster.same_row(), self.cluster.same_column()
        with ptx.when(warp_index() == 0, uniform=True), ptx.when(elect_one()):
            for work in self:
                for stage in self.ring.fill(self.steps):
                    depth = stage.step * BLOCK
                    stage.a.load(self.a, (half, work.row, depth), stage.full, same_row)
                    stage.b.load(self.b, (half, depth, work.column), stage.full, same_column)
            self.ring.drain()
        if self.factors.helpers:
            with ptx.when(warp_index() == 1, uniform=True):
                self.factors.load(self.ring, self, half * self.steps, self.steps)

    def maths(self, warpgroup: Value) -> None:
        sums = WarpAccumulator(f32, _SIDE, _HALF, cleared=False)
        for _ in self:
            fill(sums, 0)
            # mma.sync sums in true f32, so only scales call for a promotion.
            corner = (0, warpgroup * _HALF)
            promotion = self.factors.promotion(sums, corner) if self.factors.helpers else None
            for stage in self.ring.take(self.steps):
                b = stage.b.part(warpgroup, columns=_HALF)
                if promotion:
                    promotion.add(stage.a, b, stage.slot)
                else:
                    sums.mma(stage.a, b)
                    # The stage is refilled through the async proxy, which a barrier alone does not order.
                    ops.fence.proxy.async_.shared__cta()
            if promotion:
                promotion.finish()
            self.exchange.send(sums, warpgroup)
        # A block must not exit while the other layer may yet signal its barrier.
        self.exchange.wait_until_vacant()

    def epilogue(self, _: Value) -> None:
        totals = Accumulator(f32, _HALF, _SIDE, cleared=False)
        for work in self:
            corner = (work.row + self.cluster.layer * _HALF, work.column)
            end = self.factors.start_ending(totals, corner)
            self.exchange.receive(totals)
            end()
            self.store(totals, *corner, warp_index() % 4)


def _module(recipe: Recipe, target: Target | str) -> Module:
    def emit() -> None:
        block = _Block(recipe)
        run_roles(Role(block.control, 1, 40), Role(block.maths, 2, 176), Role(block.epilogue, 1, 120))

    return build(target, NAME, emit)


@functools.cache
def _load(recipe: Recipe, device: Device) -> tuple[LoadedKernel, int]:
    """The kernel on `device`, and how many of its clusters run there at once."""
    kernel = device.load(_module(recipe, device.target))[NAME]
    return kernel, kernel.resident_clusters()


def _halves(lines: ArrayView) -> ArrayView:
    """A matrix whose rows run along K, with the half of K as a leading axis."""
    count, half = lines.shape[0], lines.shape[1] // 2
    return replace(lines, shape=(2, count, half), strides=(half, *lines.strides))


def _run(recipe: Recipe, operands: Operands, device: Device) -> None:
    (kernel, resident), (a, b, c) = _load(recipe, device), operands[:3]
    maps = map(Tile.tensor_map, _tiles(recipe), (_halves(a), _halves(b.T).T))
    clusters = min(TileSchedule.rectangles(c.shape, _TILE, (2, 2)), resident)
    steps = a.shape[1] // (2 * BLOCK)
    kernel.launch(*factors.arguments(operands), *maps, c, c.strides[0], steps, grid=(2 * clusters, 2, 2))


CLUSTER = Engine(
    variant="cluster",
    summary="mma.sync kernel in 2x2x2 clusters, which add the halves of K in distributed shared memory.",
    target="sm_90a",
    run=_run,
    module=_module,
    reads=lambda lines: not tma_obstacle(lines),
    writes=lambda c: not tma_obstacle(c, store=True),
    depth_grain=2 * BLOCK,
)
