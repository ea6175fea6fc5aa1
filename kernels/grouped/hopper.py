"""The grouped product on Hopper: `matmul`'s kernel, over the tiles of groups."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from asmgen import DType, Module, Target, ptx
from asmgen.kernels.common.loading import build
from asmgen.kernels.gemm.hopper import Design, Gemm, GemmKernel
from asmgen.kernels.grouped.schedule import Counts, GroupSchedule
from asmgen.ptx import Ptr, Value, s32, s64
from asmgen.tile import Tile, Work, elect_one, warp_index

NAME = "grouped_matmul"


@dataclass(frozen=True, slots=True)
class GroupedGemm:
    """A design, for groups that are `packed` one after another or else each have a matrix of A and of C.

    The kernel takes maps of the `windows` of A, of B repeated for each window, and of the windows of C.
    Then come the shape of those last windows, K, the counts and their stride.
    """

    design: Design
    dtype: DType
    packed: bool
    b_column_major: bool = False
    count_type: DType = s32

    @property
    def gemm(self) -> Gemm:
        return Gemm(self.design, self.dtype, b_column_major=self.b_column_major, batch_axes=2)

    def module(self, target: Target | str) -> Module:
        return build(target, NAME, lambda: _Kernel(self).run())


class _Kernel(GemmKernel):
    def __init__(self, grouped: GroupedGemm) -> None:
        self._grouped = grouped
        super().__init__(grouped.gemm)

    def plan(self, shape: Sequence[Value], piece: Tile) -> Iterable[Work]:
        (groups, room, _, columns), design = shape, self.gemm.design
        first = ptx.param(Ptr[self._grouped.count_type], "counts")  # type: ignore[name-defined]
        counts = Counts(first, ptx.param(s64, "counts_stride"), groups, room, self._grouped.packed)
        return GroupSchedule(counts, columns, design, self.cluster, piece)

    def produce(self, _: Value) -> None:
        with ptx.when(warp_index() == 0, uniform=True):
            for work in self.schedule:
                with ptx.when(elect_one()):
                    self.load(work)
            with ptx.when(elect_one()):
                self.ring.drain()
