"""The FP8 product on Hopper: `matmul`'s kernel, with scales, and with sums that may be promoted to f32."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from asmgen import Module, Target, ptx
from asmgen.kernels.common.loading import build
from asmgen.kernels.gemm.hopper import Gemm, GemmKernel
from asmgen.kernels.scaled.engines import Recipe
from asmgen.kernels.scaled.factors import Factors
from asmgen.kernels.scaled.scales import BLOCK
from asmgen.ptx import Value, ops
from asmgen.tile import Accumulator, Tile, TileSchedule, TileStore, Work, warp_index

NAME = "scaled_matmul"
_SCALES_WARP = 3
"""One of the loading warpgroup that the GEMM leaves idle."""


@dataclass(frozen=True, slots=True)
class ScaledGemm(Gemm):
    """A design for a `recipe`. The kernel takes the `Factors` before the GEMM's parameters.

    If the vectors that end a tile load `early`, they do so during its products.
    """

    recipe: Recipe = field(kw_only=True)
    early: bool = True

    def tiles(self) -> tuple[Tile, Tile, Tile]:
        a, b, _ = Gemm.tiles(self)
        a_type, b_type, c_type = self.recipe.dtypes
        return (
            replace(a, dtype=a_type),
            replace(b, dtype=b_type),
            TileStore.piece(c_type, **self.store_layout()),
        )

    def module(self, target: Target | str) -> Module:
        return build(target, NAME, lambda: _Kernel(self).run())


class _Kernel(GemmKernel):
    gemm: ScaledGemm

    def __init__(self, gemm: ScaledGemm) -> None:
        design = gemm.design
        # Coming first, the scales share with the barriers the room that the tiles' alignment leaves.
        self.factors = Factors(gemm.recipe, design.tile, design.stages, design.depth // BLOCK)
        super().__init__(gemm, self.factors.helpers)

    def plan(self, shape: Sequence[Value], piece: Tile) -> Iterable[Work]:
        """A tile that moves back from an edge must keep its place among the squares that share scales."""
        design, scalings = self.gemm.design, self.gemm.recipe.scalings[:2]
        rows, columns = (
            math.lcm(piece.shape[axis], math.gcd(design.tile[axis], scalings[axis].grain)) for axis in (0, 1)
        )
        return TileSchedule(shape, design.tile, self.cluster, band=design.band, inside=(rows, columns))

    def produce(self, warpgroup: Value) -> None:
        super().produce(warpgroup)
        if self.factors.helpers:
            with ptx.when(warp_index() == _SCALES_WARP, uniform=True):
                ops.griddepcontrol.wait()
                self.factors.load(self.ring, self.schedule, self.first_step, self.steps)

    def multiply(self, sums: Accumulator, warpgroup: Value) -> Iterable[None]:
        if self.gemm.recipe.fast:
            yield from super().multiply(sums, warpgroup)
            return
        rows = sums.shape[0]
        promotion = self.factors.promotion(sums, (warpgroup * rows, 0))
        for stage in self.ring.take(self.steps):
            promotion.add(stage.a.part(warpgroup, rows=rows), stage.b, stage.slot)
            yield
        promotion.finish()

    def start_ending(self, sums: Accumulator, corner: tuple[Value, Value]) -> Callable[[], None]:
        return self.factors.start_ending(sums, corner, self.gemm.early)
