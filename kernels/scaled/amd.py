"""The FP8 GEMM for AMD: `matmul`'s kernel, with scales applied to its sums."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from asmgen import Module, Target, gcn
from asmgen.gcn import Ptr, Value, f32, s64
from asmgen.kernels.gemm.amd import Gemm, Job
from asmgen.kernels.gemm.amd_designs import Design
from asmgen.kernels.scaled.engines import Recipe
from asmgen.kernels.scaled.scales import BLOCK, Scaling
from asmgen.tile.amd import Accumulator, RegisterOperand, Ring, Vector, store

_BAND = 16


class _Scale(NamedTuple):
    """A number, or an array with its strides `across` the lines of C's `axis` and `along` K."""

    scaling: Scaling
    axis: int
    value: Any
    across: Any = 0
    along: Any = 0

    def read(self, job: Job, step: Value | None = None) -> Value | Vector:
        """What a wave's sums are multiplied by. They lie within one block of lines."""
        if self.scaling in (Scaling.NUMBER, Scaling.TENSOR):
            whole: Value = self.value if self.scaling is Scaling.NUMBER else self.value[0]
            return whole
        first: Ptr[f32] = self.value if step is None else self.value + step.to(s64) * self.along
        start, length = job.corner[self.axis], job.c.shape[self.axis]
        if self.scaling is Scaling.SQUARE:
            return first[(gcn.minimum(start, length - 1) // BLOCK).to(s64) * self.across]
        return Vector(job.sums, self.axis, start, first, length, self.across)


def module(recipe: Recipe, design: Design, column_major: tuple[bool, bool], target: Target | str) -> Module:
    """The parameters are `Gemm`'s up to K, then each scale's `arguments`, then any bias and its stride."""
    gemm = Gemm(design, recipe.dtypes, column_major)
    with gemm.builder(target) as builder:
        job = gemm.job()
        scales = [_declared(scaling, axis) for axis, scaling in enumerate(recipe.scalings) if scaling]
        if varying := [scale for scale in scales if scale.scaling.varies_along_k]:
            _multiply_in_blocks(job, varying)
        else:
            gemm.multiply(job)

        factor = _product([scale.read(job) for scale in scales[:2] if not scale.scaling.varies_along_k])
        bias = recipe.bias and job.vector("bias", recipe.bias, recipe.bias_axis)
        last = _product([scale.read(job) for scale in scales[2:]])

        def finish(value: Value, index: int) -> Value:
            value = value * factor(index) if factor else value
            value = value + bias[index] if bias else value
            return value * last(index) if last else value

        store(job.sums, job.c, job.corner, finish=finish)
    return builder.module()


def _declared(scaling: Scaling, axis: int) -> _Scale:
    name = f"scale_{'abc'[axis]}"
    if scaling is Scaling.NUMBER:
        return _Scale(scaling, axis, gcn.param(f32, name))
    first = gcn.param(Ptr[f32], name)
    return _Scale(scaling, axis, first, gcn.param(s64, f"{name}_across"), gcn.param(s64, f"{name}_along"))


def _product(factors: Sequence[Value | Vector]) -> Callable[[int], Value] | None:
    """The product of `factors` for each of the sums. One that several sums share is made once."""

    def product(index: int) -> Value:
        parts = [each[index] if isinstance(each, Vector) else each for each in factors]
        if all(isinstance(each, Vector) for each in factors):
            return functools.reduce(operator.mul, parts)
        return functools.reduce(functools.partial(gcn.hoisted, operator.mul), parts)

    return product if factors else None


def _multiply_in_blocks(job: Job, scales: Sequence[_Scale]) -> None:
    """Each step is one block deep. Its sums are made apart, a band of rows at a time, and then scaled."""
    rows, columns = job.sums.shape
    for step, (a, b) in Ring(job.a, job.b).take(job.steps):
        factor = _product([scale.read(job, step) for scale in scales])
        assert factor
        right = RegisterOperand(b.tile.dtype, BLOCK, columns, "right")
        right.load(b.part(job.place[1], columns=columns))
        for band in range(rows // _BAND):
            left = RegisterOperand(a.tile.dtype, _BAND, BLOCK)
            left.load(a.part(job.place[0], rows=rows).part(band, rows=_BAND))
            part = Accumulator(f32, _BAND, columns, cleared=False)
            part.mma(left, right, accumulate=False)
            for index, value in enumerate(part.registers, band * len(part.registers)):
                job.sums.registers[index].set(gcn.fma(value, factor(index), job.sums.registers[index]))
