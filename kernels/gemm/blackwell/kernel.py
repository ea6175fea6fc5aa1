"""C = A·B by pairs of blocks: the settings of a level, and the steps that all levels are made of."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from asmgen import DType, Module, Target, TensorMap, ptx
from asmgen.kernels.common.loading import build
from asmgen.ptx import Ptr, Value, b32, f32, ops, s64, tid, u32
from asmgen.runtime import ArrayView
from asmgen.tile import (
    ACTIVATIONS,
    Accumulator,
    Band,
    Bias,
    Pair,
    Stage,
    TensorAccumulator,
    TensorMemory,
    Tile,
    TileSchedule,
    TileStore,
    VectorStore,
    Work,
)

NAME = "gemm_sm100"
DEPTH = 64
"""How much of K a stage holds."""

_BLOCKS = 2
_WARPGROUP = 128


@dataclass(frozen=True, slots=True)
class Level:
    """A pair makes `tile` elements of C at a time, in a `flow` that says which threads do what.

    Loads go through so many `stages`, and sums through so many `buffers` of tensor memory, from which
    `readers` warpgroups take them to the `store`. With a `band`, pairs stay resident and take their tiles in
    bands of that height. With `own_tiles`, each block's rows are placed on their own, so that at an edge
    they move back inside C. `early` readers give the buffer back before they store any of it.
    """

    idea: str
    flow: Callable[[Kernel], None]
    tile: tuple[int, int] = (128, 128)
    stages: int = 1
    store: Literal["registers", "vectors", "copies", "swizzled copies"] = "registers"
    band: int = 0
    buffers: int = 1
    own_tiles: bool = False
    early: bool = False
    readers: int = 1
    promotion: Literal[0, 256] = 0

    @property
    def copies(self) -> bool:
        """Whether TMA writes C. Only then may there be a batch."""
        return self.store.endswith("copies")

    @property
    def block_tile(self) -> tuple[int, int]:
        return self.tile[0] // _BLOCKS, self.tile[1]

    @property
    def width(self) -> int:
        """The columns of tensor memory in one buffer."""
        return TensorAccumulator.width_of(*self.tile, _BLOCKS)

    def blocks(self, shape: Sequence[int], resident: int) -> int:
        """The grid for a result of `shape`, on a device that holds `resident` blocks at once."""
        if self.band:
            return TileSchedule.blocks(shape, self.block_tile, (_BLOCKS, 1), resident)
        return TileSchedule.rectangles(shape, self.block_tile, (_BLOCKS, 1)) * _BLOCKS


@dataclass(frozen=True, slots=True)
class Gemm:
    """A level, for one type, one order of A and of B, and one ending. C is row-major.

    With a `bias_axis`, a vector that runs along that axis of C is added before the `activation`.
    """

    level: Level
    dtype: DType
    column_major: tuple[bool, bool] = (False, False)
    batch_axes: int = 0
    bias_axis: int | None = None
    activation: str | None = None

    def tiles(self) -> list[Tile]:
        """The tiles in which a block copies A and B."""
        shapes = (self.level.tile[0] // _BLOCKS, DEPTH), (DEPTH, self.level.tile[1] // _BLOCKS)
        return [
            Tile(
                self.dtype,
                shape,
                Tile.widest_swizzle(self.dtype, shape[not turned]),
                column_major=turned,
                batched=self.batch_axes,
            )
            for shape, turned in zip(shapes, self.column_major, strict=True)
        ]

    def store_layout(self) -> dict[str, Any]:
        level = self.level
        columns, swizzled = level.width // level.readers, level.store == "swizzled copies"
        return {"columns": columns, "batched": self.batch_axes, "swizzled": swizzled}

    def piece(self) -> Tile:
        """The tile in which TMA writes C."""
        return TileStore.piece(self.dtype, **self.store_layout())

    def arguments(
        self, a: ArrayView, b: ArrayView, c: ArrayView, bias: ArrayView | None = None
    ) -> list[object]:
        """What the kernel takes for these matrices."""
        maps: list[TensorMap] = [
            replace(tile.tensor_map(matrix), l2_promotion=self.level.promotion)
            for tile, matrix in zip(self.tiles(), (a, b), strict=True)
        ]
        result = [self.piece().tensor_map(c)] if self.level.copies else [c, c.strides[0]]
        return [*maps, *c.shape, a.shape[-1], *result, *(() if bias is None else (bias, bias.strides[0]))]

    def module(self, target: Target | str) -> Module:
        return build(target, NAME, self._emit)

    def _emit(self) -> None:
        # Left to itself, ptxas spills to make room for blocks that shared memory would not let in.
        ptx.launch_bounds(min_blocks=1)
        kernel = Kernel(self)
        self.level.flow(kernel)
        kernel.memory.free()


class Kernel:
    """The parameters of a kernel, and its steps. A flow makes its barriers, and then calls `start`."""

    def __init__(self, gemm: Gemm) -> None:
        self.gemm, self.level = gemm, gemm.level
        self.tiles = dict(zip("ab", gemm.tiles(), strict=True))
        self.a, self.b = (ptx.param(tile, name) for name, tile in self.tiles.items())
        batch = [ptx.param(u32, f"batch{axis}") for axis in range(gemm.batch_axes)]
        m, n, k = (ptx.param(u32, name) for name in "mnk")
        self.shape, self.steps = (m, n), (k - 1) // DEPTH + 1
        self._store = self._make_store()
        if gemm.bias_axis is not None:
            self._bias = ptx.param(Ptr[gemm.dtype], "bias"), ptx.param(s64, "bias_stride")  # type: ignore[name-defined]
        for tensor_map in (self.a, self.b):
            ops.prefetch.tensormap(tensor_map)
        self.pair, inside = Pair(), gemm.piece().shape if self.level.own_tiles else None
        self.schedule = TileSchedule(
            (*batch, m, n), self.level.block_tile, self.pair, band=self.level.band or 1, inside=inside
        )

    def start(self) -> None:
        """Publish the barriers, and take tensor memory for the first of the `sums` and those after it."""
        self.pair.publish_barriers()
        self.memory = TensorMemory(self.level.width * self.level.buffers, self.pair)
        self.sums = TensorAccumulator(f32, *self.level.tile, self.memory)

    def load(self, stage: Stage, work: Work) -> None:
        """Start copying this block's rows of a slice of A, and its half of the slice of B."""
        depth, column = stage.step * DEPTH, work.column + self.pair.row * stage.b.shape[1]
        stage.a.load(self.a, (*work.batch, work.row, depth), stage.full)
        stage.b.load(self.b, (*work.batch, depth, column), stage.full)

    def write(self, bands: Iterable[Band], work: Work, warp: Value) -> None:
        """Give each band of a tile its ending, and store it."""
        for sums, row, column in bands:
            corner = work.row + row, work.column + column
            if (axis := self.gemm.bias_axis) is not None:
                vector, stride = self._bias
                Bias(sums, axis, corner[axis], vector, self.shape[axis], stride).add()
            if self.gemm.activation:
                for register in sums.registers:
                    register.set(ACTIVATIONS[self.gemm.activation](register))
            self._store(sums, *corner, warp, *((work.batch, work.own) if self.level.copies else ()))

    def finish_writing(self) -> None:
        if isinstance(self._store, TileStore):
            self._store.finish()

    def _make_store(self) -> Callable[..., None]:
        gemm, warps = self.gemm, 4 * self.level.readers
        if self.level.copies:
            return TileStore(ptx.param(gemm.piece(), "c"), gemm.dtype, warps, **gemm.store_layout())
        c, stride = ptx.param(Ptr[gemm.dtype], "c"), ptx.param(s64, "c_stride")  # type: ignore[name-defined]
        if self.level.store == "vectors":
            return VectorStore(c, self.shape, stride, warps, columns=self.level.width)
        return functools.partial(_store_pairs, c, self.shape, stride)


def _store_pairs(
    c: Ptr[Any],
    shape: Sequence[Value],
    stride: Value,
    sums: Accumulator,
    row: Value,
    column: Value,
    _warp: Value,
) -> None:
    """Each thread writes its own sums, so a warp's store is only 16 bytes to each of eight rows."""
    for index in range(0, len(sums.registers), 2):
        down, across = sums.layout.element(tid.x % _WARPGROUP, index)
        down, across, (low, high) = row + down, column + across, sums.registers[index : index + 2]
        pair = ops.cvt.rn[f"{c.element}x2"].f32(high, low, out=b32)
        target = c + (down.to(s64) * stride + across.to(s64))
        ops.st.global_.b32(target.cast(b32), pair, pred=(down < shape[0]) & (across < shape[1]))
