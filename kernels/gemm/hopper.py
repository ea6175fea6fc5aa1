"""C = A·B on Hopper: a persistent kernel in which one warp loads and the other warpgroups multiply."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from asmgen import DType, Module, Target, ptx
from asmgen.ptx import Value, f32, ops, u32
from asmgen.tile import (
    Accumulator,
    Cluster,
    Ring,
    Role,
    Tile,
    TileSchedule,
    TileStore,
    elect_one,
    run_roles,
    warp_index,
)

NAME = "matmul"
STEP = 64
"""How much of K one stage of the ring holds: 128 bytes, the widest swizzle."""


@dataclass(frozen=True, slots=True)
class Design:
    """A block makes `tile` elements of C at a time, with its rows divided among `consumers` warpgroups."""

    tile: tuple[int, int]
    consumers: int
    stages: int
    cluster: tuple[int, int] = (1, 1)
    band: int = 8


@dataclass(frozen=True, slots=True)
class Gemm:
    """A design, for one type and one order of each operand. It takes three maps, then M, N and K."""

    design: Design
    dtype: DType
    a_column_major: bool = False
    b_column_major: bool = False

    def tiles(self) -> tuple[Tile, Tile, Tile]:
        """The tiles in which A, B and C are copied."""
        (rows, columns), (down, across) = self.design.tile, self.design.cluster
        a = Tile(self.dtype, (rows, STEP), column_major=self.a_column_major)
        b = Tile(self.dtype, (STEP, columns), column_major=self.b_column_major)
        return a.shared_by(across), b.shared_by(down), TileStore.piece(self.dtype)

    def module(self, target: Target | str) -> Module:
        with ptx.Builder(target, NAME) as builder:
            self._emit()
            ops.ret()
        return builder.module()

    def _emit(self) -> None:
        design = self.design
        a_tile, b_tile, c_tile = self.tiles()
        a, b, c = (ptx.param(tile, name) for tile, name in zip(self.tiles(), "abc", strict=True))
        m, n, k = (ptx.param(u32, name) for name in "mnk")
        for tensor_map in (a, b, c):
            ops.prefetch.tensormap(tensor_map)

        cluster = Cluster(*design.cluster)
        ring = Ring(design.stages, 4 * design.consumers, cluster, a=a_tile, b=b_tile)
        store = TileStore(c, c_tile.dtype, 4 * design.consumers)
        schedule = TileSchedule((m, n), design.tile, cluster, design.band)
        steps = (k + (STEP - 1)) // STEP

        # All of the above may overlap the end of the previous kernel, as it touches no array.
        ops.griddepcontrol.wait()
        ops.griddepcontrol.launch_dependents()

        def produce(_: Value) -> None:
            with ptx.when(warp_index() == 0, uniform=True), ptx.when(elect_one()):
                load_operands(a, b, ring, schedule, cluster, steps)

        def consume(warpgroup: Value) -> None:
            rows, warp = design.tile[0] // design.consumers, warp_index() - 4
            sums = Accumulator(f32, rows, design.tile[1])
            for work in schedule:
                for stage in ring.take(steps, sums.wait):
                    sums.mma(stage.a.part(warpgroup, rows=rows), stage.b, accumulate=stage.step != 0)
                store(sums, work.row + warpgroup * rows, work.column, warp)
            store.finish()

        # A lone consumer already has all the registers that a thread can use.
        few, many = (40, 232) if design.consumers == 2 else (None, None)
        run_roles(Role(produce, registers=few), Role(consume, design.consumers, many))


def load_operands(a: Any, b: Any, ring: Ring, schedule: TileSchedule, cluster: Cluster, steps: Value) -> None:
    """Fill the ring with each tile's slices of A and B. Blocks that need the same slice each load a share."""
    same_row, same_column = cluster.same_row(), cluster.same_column()
    for work in schedule:
        for stage in ring.fill(steps):
            depth = stage.step * STEP
            stage.a.load(a, (work.row, depth), stage.full, same_row)
            stage.b.load(b, (depth, work.column), stage.full, same_column)
    ring.drain()
