"""A recipe's scales and bias, as the parameters of an NVIDIA kernel and as what it does with them."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from asmgen import ptx
from asmgen.kernels.scaled.engines import Operands, Recipe
from asmgen.kernels.scaled.scales import BLOCK, Scaling
from asmgen.ptx import Ptr, Value, f32, ops, s64, u32
from asmgen.tile import Accumulator, Bias, BlockScales, Promotion, Ring, ScaleGrid, Work

_LANES = 32
_WHOLE = (Scaling.NUMBER, Scaling.TENSOR)


def arguments(operands: Operands) -> list[object]:
    """What a launch gives for the parameters that `Factors` declares."""
    scales = [each for scale in operands.scales if scale for each in scale.arguments()]
    bias = () if operands.bias is None else (operands.bias, *operands.bias.strides)
    return [*scales, *bias, *operands.c.shape, -(-operands.depth // BLOCK)]


class _Scale(NamedTuple):
    """A `Scale` as parameters: a number, or a pointer and its strides."""

    scaling: Scaling
    value: Any
    strides: tuple[Any, ...] = ()


class Factors:
    """For a C made in tiles of `tile`, with so many `blocks` of K in each of a ring's `stages`.

    Scales that vary along K travel through the ring. The others wait for the end of the tile.
    """

    def __init__(self, recipe: Recipe, tile: tuple[int, int], stages: int, blocks: int = 1) -> None:
        self._bias_axis, self._blocks = recipe.bias_axis, blocks
        self._scales = {
            axis: _declared(scaling, f"scale_{name}")
            for axis, (scaling, name) in enumerate(zip(recipe.scalings, "abc", strict=True))
            if scaling
        }
        self._result_scale = self._scales.pop(2, None)
        self._bias = None
        if recipe.bias:
            self._bias = ptx.param(Ptr[recipe.bias], "bias"), ptx.param(s64, "bias_stride")  # type: ignore[name-defined]
        *self.shape, all_blocks = (ptx.param(u32, name) for name in ("rows", "columns", "blocks"))
        self._varying: dict[int, BlockScales] = {}
        for axis, (scaling, first, strides) in self._scales.items():
            if scaling.varies_along_k:
                grid = ScaleGrid(first, scaling.grain, (self.shape[axis], all_blocks), strides)
                self._varying[axis] = BlockScales(grid, axis, tile[axis], stages, blocks=blocks)

    @property
    def helpers(self) -> int:
        """The ring's helpers, which run `load`."""
        return _LANES if self._varying else 0

    def load(self, ring: Ring, schedule: Iterable[Work], first_step: Value | int, steps: Value) -> None:
        """The work of one warp: to put the scales that vary along K beside each stage of the `ring`."""
        varying, block = self._varying.items(), ops.mov.u32(first_step * self._blocks)

        def load_tile(corner: Sequence[Value], packed: bool) -> None:
            loaders = [scales.loader(corner[axis], block, packed=packed) for axis, scales in varying]
            for stage in ring.assist(steps):
                for load in loaders:
                    load(stage)
                stage.full.arrive_after_copies()

        for work in schedule:
            corner = (work.row, work.column)
            packed = functools.reduce(operator.and_, [each.is_packed(corner[axis]) for axis, each in varying])
            with ptx.when(packed, uniform=True):
                load_tile(corner, packed=True)
            if packed is not True:
                with ptx.otherwise():
                    load_tile(corner, packed=False)
        ops.cp.async_.wait_all()

    def promotion(self, sums: Accumulator, corner: Sequence[Any]) -> Promotion:
        """What makes the `sums` at `corner` of the tile from products with their scales."""
        scales = [each.of_thread(sums, corner[axis]) for axis, each in self._varying.items()]
        return Promotion(sums, sums.shape[1], scales)

    def start_ending(
        self, sums: Accumulator, corner: Sequence[Value], early: bool = True
    ) -> Callable[[], None]:
        """What turns the finished `sums` at `corner` into the result.

        Its vectors start to load now if `early`, which hides their latency but takes registers.
        """
        whole = [_read(each) for each in self._scales.values() if each.scaling in _WHOLE]
        last = self._result_scale and _read(self._result_scale)
        held = self._vectors(sums, corner) if early else None

        def end() -> None:
            vectors = self._vectors(sums, corner) if held is None else held
            if whole:
                _scale(sums, functools.reduce(operator.mul, whole))
            for vector, combine in vectors:
                vector.apply(combine)
            if last is not None:
                _scale(sums, last)

        return end

    def _vectors(self, sums: Accumulator, corner: Sequence[Value]) -> list[tuple[Bias, Any]]:
        def vector(axis: int, first: Ptr[Any], stride: Value) -> Bias:
            return Bias(sums, axis, corner[axis], first, self.shape[axis], stride)

        vectors: list[tuple[Bias, Any]] = [
            (vector(axis, first, strides[0]), operator.mul)
            for axis, (scaling, first, strides) in self._scales.items()
            if scaling is Scaling.LINE
        ]
        if self._bias:
            vectors.append((vector(self._bias_axis, *self._bias), operator.add))
        return vectors


def _declared(scaling: Scaling, name: str) -> _Scale:
    if scaling is Scaling.NUMBER:
        return _Scale(scaling, ptx.param(f32, name))
    first = ptx.param(Ptr[f32], name)
    return _Scale(scaling, first, (ptx.param(s64, f"{name}_across"), ptx.param(s64, f"{name}_along")))


def _read(scale: _Scale) -> Value:
    value: Value = scale.value if scale.scaling is Scaling.NUMBER else scale.value[0]
    return value


def _scale(sums: Accumulator, factor: Value) -> None:
    for register in sums.registers:
        register.set(register * factor)
