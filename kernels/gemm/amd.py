"""The GEMM for AMD's matrix units: a tile for each work-group, and a part of it for each wave."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from asmgen import DType, Module, Target, as_target, gcn
from asmgen.gcn import Ptr, Value, f32, f64, s32, s64, u32
from asmgen.kernels.gemm.amd_designs import Design
from asmgen.tile.amd import (
    ACTIVATIONS,
    PIPELINES,
    Accumulator,
    GlobalMatrix,
    Tile,
    TileSchedule,
    Transfer,
    Vector,
    store,
)

_MOST_SUMS_IN_VGPRS = 128


class Job(NamedTuple):
    """The part of the wave at `place`, down and across its group. Its `sums` belong at `corner` of `c`."""

    sums: Accumulator
    a: Transfer
    b: Transfer
    steps: Value
    place: tuple[Value, Value]
    c: GlobalMatrix
    corner: tuple[Value, Value]

    def vector(self, name: str, dtype: DType, axis: int) -> Vector:
        """Declare the address and the stride of a vector along C's `axis`, and load this wave's part."""
        first, stride = gcn.param(Ptr[dtype], name), gcn.param(s64, f"{name}_stride")  # type: ignore[valid-type]
        return Vector(self.sums, axis, self.corner[axis], first, self.c.shape[axis], stride)


@dataclass(frozen=True, slots=True)
class Gemm:
    """C = activation(A·B + bias), for a row-major C. `dtypes` are those of A, B and C.

    The parameters are, for each of the three, its address and the strides of its lines and of its
    `batch_axes`; then C's shape, with the batch first, and K; then any bias, which runs along `bias_axis`,
    and its stride.
    """

    design: Design
    dtypes: tuple[DType, DType, DType]
    column_major: tuple[bool, bool] = (False, False)
    batch_axes: int = 0
    bias_axis: int | None = None
    activation: str | None = None

    def module(self, target: Target | str) -> Module:
        with self.builder(target) as builder:
            job = self.job()
            self.multiply(job)
            bias = None if self.bias_axis is None else job.vector("bias", self.dtypes[2], self.bias_axis)

            def finish(value: Value, index: int) -> Value:
                value = value + bias[index] if bias else value
                return ACTIVATIONS[self.activation](value) if self.activation else value

            store(job.sums, job.c, job.corner, finish=finish if bias or self.activation else None)
        return builder.module()

    def builder(self, target: Target | str) -> gcn.Builder:
        waves = self.design.waves[0] * self.design.waves[1]
        block, occupancy = waves * as_target(target).lanes, waves * self.design.resident // 4
        return gcn.Builder(target, "gemm", block=block, occupancy=occupancy)

    def job(self) -> Job:
        """Declare the parameters up to K, and find this wave's part."""
        design, axes = self.design, range(self.batch_axes)
        arrays = [_declared(name, dtype, axes) for name, dtype in zip("abc", self.dtypes, strict=True)]
        batch = [gcn.param(u32, f"batch{axis}") for axis in axes]
        m, n, k = (gcn.param(u32, name) for name in "mnk")
        work = TileSchedule((*batch, m, n), design.tile).work()
        a = arrays[0](work.batch, (m, k), self.column_major[0])
        b = arrays[1](work.batch, (k, n), self.column_major[1])
        c = arrays[2](work.batch, (m, n), False)

        (rows, columns), depth = design.tile, design.depth // self.dtypes[0].size
        wave = gcn.wave_id()
        place = wave // design.waves[1], wave % design.waves[1]
        sums = _sums(self.dtypes[0], rows // design.waves[0], columns // design.waves[1])
        return Job(
            sums,
            Transfer(Tile(self.dtypes[0], (rows, depth)), a, (work.row, 0), axis=1),
            Transfer(Tile(self.dtypes[1], (depth, columns), column_major=True), b, (0, work.column), axis=0),
            (k + (depth - 1)) // depth,
            place,
            c,
            (work.row + place[0] * sums.shape[0], work.column + place[1] * sums.shape[1]),
        )

    def multiply(self, job: Job) -> None:
        PIPELINES[self.design.pipeline](job.sums, job.a, job.b, job.steps, job.place, self.design.slices)


def _declared(name: str, dtype: DType, batch_axes: range) -> Callable[..., GlobalMatrix]:
    """Declare an array's parameters. The result picks one of its matrices."""
    pointer, stride = gcn.param(Ptr[dtype], name), gcn.param(u32, f"{name}_stride")  # type: ignore[valid-type]
    strides = [gcn.param(s64, f"{name}_batch{axis}") for axis in batch_axes]

    def matrix(batch: tuple[Value, ...], shape: tuple[Value, Value], column_major: bool) -> GlobalMatrix:
        start: Any = sum(
            (index.to(s64) * apart for index, apart in zip(batch, strides, strict=True)), pointer
        )
        return GlobalMatrix(start, shape, stride, column_major=column_major)

    return matrix


def _sums(factors: DType, rows: int, columns: int) -> Accumulator:
    dtype = s32 if factors.is_integer else f64 if factors is f64 else f32
    registers = rows * columns * dtype.size // (4 * gcn.wave_size())
    return Accumulator(dtype, rows, columns, file="a" if registers > _MOST_SUMS_IN_VGPRS else "v")
