"""Chooses and loads the kernel for arrays that TMA can take."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import replace

from asmgen import Device, DType, Module, Target, ptx
from asmgen.kernels.common.engines import Offer
from asmgen.kernels.common.loading import load
from asmgen.kernels.gemm.choice import Choice, is_aligned, ranked
from asmgen.kernels.gemm.counts import Sizes
from asmgen.kernels.gemm.designs import DESIGNS
from asmgen.kernels.gemm.engines import Engine, Request, tma_takes
from asmgen.kernels.gemm.hopper import Design, Gemm
from asmgen.kernels.gemm.unaligned import multiply_unaligned
from asmgen.runtime import ArrayView, tma_obstacle, tuned

tiles_of = functools.cache(Gemm.tiles)


def _launch(request: Request, matrices: Sequence[ArrayView], bias: ArrayView | None) -> None:
    """The kernel may make Cᵀ = Bᵀ·Aᵀ instead, which suits a C with few rows, as a tile can be 8 wide."""
    a, b, c = matrices
    by_columns = [bool(tma_obstacle(view)) for view in matrices]
    aligned = (
        is_aligned(view.T if turned else view) for view, turned in zip(matrices, by_columns, strict=True)
    )
    sizes, named = Sizes(c.shape, a.shape[-1], tuple(aligned)), DESIGNS.get(request.variant)
    gemm = Gemm(
        named or DESIGNS["64x64"],
        c.dtype,
        a_column_major=by_columns[0],
        b_column_major=by_columns[1],
        c_column_major=by_columns[2],
        batch_axes=c.ndim - 2,
        bias_axis=None if bias is None else 1,
        activation=request.activation,
    )
    design, transposed = (named, gemm.c_column_major) if named else _fastest(gemm, sizes, request.device)
    if transposed:
        gemm, sizes, matrices = gemm.transposed(), sizes.transposed(), (b.T, a.T, c.T)
    gemm = replace(gemm, design=design)
    kernel, resident = load(gemm, request.device)
    maps = [tile.tensor_map(matrix) for tile, matrix in zip(tiles_of(gemm), matrices, strict=True)]
    ending = () if bias is None else (bias, *bias.strides)
    kernel.launch(
        *maps, *sizes.result, sizes.k, *ending, grid=design.blocks(sizes.result, resident), overlap=True
    )


def _fastest(gemm: Gemm, sizes: Sizes, device: Device) -> Choice:
    orders = (gemm.a_column_major, gemm.b_column_major, gemm.c_column_major)
    return tuned(device, ("matmul", gemm.dtype, sizes, orders), ranked(gemm, sizes, device))


def _offer(design: Design) -> Offer:
    def module(target: Target | str, dtype: DType) -> Module:
        return Gemm(design, dtype).module(target)

    rows, columns = design.tile
    if design.split > 1:
        return Offer(
            f"wgmma kernel in which {design.split} blocks divide the K of {rows}x{columns} tiles.", module
        )
    return Offer(f"Persistent wgmma kernel with {rows}x{columns} tiles.", module)


HOPPER = Engine(
    dtypes={"sm_90a": (ptx.bf16, ptx.f16)},
    variants={name: _offer(design) for name, design in {"auto": DESIGNS["128x256"], **DESIGNS}.items()},
    launch=_launch,
    takes=tma_takes,
    batch_axes=3,  # A tensor map has five axes.
    bypass=multiply_unaligned,
)
