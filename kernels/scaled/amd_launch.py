"""Chooses and loads the FP8 GEMM for AMD."""

from __future__ import annotations

import functools
from collections.abc import Mapping

from asmgen import Device, Module, Target, as_dtype, as_target
from asmgen.kernels.common.pieces import by_columns, has_pieces
from asmgen.kernels.gemm.amd_designs import Design, designs
from asmgen.kernels.gemm.amd_launch import arguments, chosen
from asmgen.kernels.scaled.engines import Engine, Operands, Recipe
from asmgen.runtime import LoadedKernel

_FORMATS = {"gfx942": ("e4m3fnuz", "e5m2fnuz"), "gfx950": ("e4m3", "e5m2")}
_MOST_SUMS_IN_BLOCKS = 128 * 128


def _designs(recipe: Recipe, target: Target) -> Mapping[str, Design]:
    """Sums that are scaled at every step must be in VGPRs, beside those of the step."""
    found = designs(target, recipe.dtypes[0])
    if any(scaling and scaling.varies_along_k for scaling in recipe.scalings):
        return {
            name: each for name, each in found.items() if each.tile[0] * each.tile[1] <= _MOST_SUMS_IN_BLOCKS
        }
    return found


def _run(recipe: Recipe, operands: Operands, device: Device) -> None:
    a, b, c, scales, bias, _ = operands
    design = chosen(recipe, _designs(recipe, device.target), (a, b, c), device)
    factors = [each for scale in scales if scale for each in scale.arguments()]
    ending = () if bias is None else (bias, *bias.strides)
    kernel = _load(recipe, design, (by_columns(a), by_columns(b)), device)
    kernel.launch(*arguments(a, b, c), *factors, *ending, grid=design.blocks(c.shape))


def _module(
    recipe: Recipe,
    target: Target | str,
    design: Design | None = None,
    orders: tuple[bool, bool] = (False, True),
) -> Module:
    # Only those who build for AMD pay for importing GCN.
    from asmgen.kernels.scaled.amd import module

    return module(recipe, design or next(iter(_designs(recipe, as_target(target)).values())), orders, target)


@functools.cache
def _load(recipe: Recipe, design: Design, orders: tuple[bool, bool], device: Device) -> LoadedKernel:
    return device.load(_module(recipe, device.target, design, orders))["gemm"]


CDNA = tuple(
    Engine(
        variant="auto",
        summary="MFMA kernel, whose design is chosen by the shape.",
        target=target,
        run=_run,
        module=_module,
        reads=has_pieces,
        writes=lambda c: has_pieces(c) and not by_columns(c),
        depth_grain=16,
        dtypes=tuple(map(as_dtype, formats)),
    )
    for target, formats in _FORMATS.items()
)
