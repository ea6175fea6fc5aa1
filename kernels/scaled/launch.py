"""Chooses, loads and starts the wgmma kernel."""

from __future__ import annotations

import functools
import itertools

from asmgen import Device, Module, Target, UsageError
from asmgen.kernels.common.copies.padding import holding, padded_rows
from asmgen.kernels.common.loading import load
from asmgen.kernels.gemm.choice import estimates, is_aligned, ranked
from asmgen.kernels.gemm.counts import Sizes
from asmgen.kernels.gemm.designs import candidates, fitted
from asmgen.kernels.gemm.engines import tma_takes
from asmgen.kernels.gemm.hopper import Gemm
from asmgen.kernels.scaled import factors
from asmgen.kernels.scaled.designs import adapted
from asmgen.kernels.scaled.engines import Engine, Operands, Recipe
from asmgen.kernels.scaled.hopper import NAME, ScaledGemm
from asmgen.kernels.scaled.scales import Scale, Scaling
from asmgen.ptx import bf16
from asmgen.runtime import ArrayView, tma_obstacle, tuned
from asmgen.tile import Tile

_PRODUCTS_WORTH_PACKING = 1 << 35
"""Scattered scales slow the kernel by a sixth, which from here on is more than one more launch costs."""

_MOST_CHOICES = 16
_PROMOTION_DELAYS = {64: 1.1, 128: 1.04}
"""By a tile's rows, as timed on an H200. A taller one has enough other products to hide its promotions."""

_LARGE = {True: fitted(128, 256, (2, 1)), False: fitted(256, 128, (1, 2))}
"""The design for large matrices, with fast sums and without."""


def start(gemm: ScaledGemm, operands: Operands, device: Device) -> None:
    """Start this very kernel."""
    (kernel, resident), (a, _, c) = load(gemm, device), operands[:3]
    maps = map(Tile.tensor_map, gemm.tiles(), operands[:3])
    grid = gemm.design.blocks(c.shape, resident)
    kernel.launch(*factors.arguments(operands), *maps, *c.shape, a.shape[1], grid=grid, overlap=True)


def _run(recipe: Recipe, operands: Operands, device: Device) -> None:
    a, b, c = operands[:3]
    if a.size * b.shape[1] >= _PRODUCTS_WORTH_PACKING:
        of_a, of_b, of_c = operands.scales
        operands = operands._replace(scales=(_packed(of_a, device), _packed(of_b, device), of_c))
    # The estimates are for 16 bits, of which the same lines hold half as many.
    sizes = Sizes(c.shape, -(-a.shape[1] // 2), (is_aligned(a), is_aligned(b.T), True))
    problem = (recipe, sizes, bool(tma_obstacle(c)))
    gemm, transposed = tuned(device, (NAME, *problem), _ranked(*problem, device))
    start(gemm, operands.transposed() if transposed else operands, device)


def _packed(scale: Scale, device: Device) -> Scale:
    """`scale`, or a copy of it in which each block's scales are one aligned run of memory."""
    matrix = scale.value
    if scale.scaling is not Scaling.RUN or not isinstance(matrix, ArrayView) or not tma_obstacle(matrix.T):
        return scale
    return scale._replace(value=holding(padded_rows(matrix.T, device).T, matrix, device))


@functools.lru_cache(256)
def _ranked(recipe: Recipe, sizes: Sizes, by_columns: bool, device: Device) -> list[tuple[ScaledGemm, bool]]:
    """The kernels by their estimates, fastest first, and whether each is for Cᵀ = Bᵀ·Aᵀ."""
    twin = Gemm(_LARGE[recipe.fast], bf16, b_column_major=True, c_column_major=by_columns)
    choices = ranked(twin, sizes, device, most=2 * len(candidates()))
    times: dict[tuple[ScaledGemm, bool], float] = {}
    for transposed in (False, True):
        able = (
            (design, gemm)
            for design, is_transposed in choices
            if is_transposed == transposed and (gemm := adapted(design, recipe, twin.c_column_major))
        )
        if best := dict(itertools.islice(able, _MOST_CHOICES)):
            for gemm, time in zip(best.values(), estimates([*best], twin, sizes, device), strict=True):
                delay = 1 if recipe.fast else _PROMOTION_DELAYS.get(gemm.design.tile[0], 1)
                times[gemm, transposed] = time * delay
        recipe, twin, sizes = recipe.transposed(), twin.transposed(), sizes.transposed()
    return sorted(times, key=times.__getitem__)


def _module(recipe: Recipe, target: Target | str) -> Module:
    gemm = adapted(_LARGE[recipe.fast], recipe)
    if gemm is None:
        raise UsageError(f"the largest tile has no registers for the scales of {recipe}")
    return gemm.module(target)


HOPPER = Engine(
    variant="auto",
    summary="Chooses a design by the GPU, the scales and the shape.",
    target="sm_90a",
    run=_run,
    module=_module,
    reads=lambda lines: not tma_obstacle(lines),
    writes=lambda c: tma_takes(c, "c"),
)
