"""Chooses and loads the GEMM for AMD."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from asmgen import Device, DType, Module, Target, UsageError, as_target
from asmgen.kernels.common.engines import Offer
from asmgen.kernels.common.pieces import by_columns, clear_tail, has_pieces
from asmgen.kernels.gemm.amd_designs import MFMA, WMMA, Design, designs, ranked
from asmgen.kernels.gemm.engines import Engine, Request, result_type
from asmgen.ptx import bf16, f16, f32, f64, s8
from asmgen.runtime import ArrayView, LoadedKernel, tuned

if TYPE_CHECKING:
    from asmgen.kernels.gemm.amd import Gemm

_WINDOW = 1 << 31
"""The lines of a tile must all lie within so many bytes."""

_LONGEST_LINE = 2048
"""In bytes, of any tile."""


def _stride(matrices: ArrayView) -> int:
    stored = matrices.T if by_columns(matrices) else matrices
    return stored.strides[-2] if stored.shape[-2] > 1 else _LONGEST_LINE // stored.dtype.size


def arguments(a: ArrayView, b: ArrayView, c: ArrayView) -> Iterator[object]:
    """What a launch gives for the parameters that `Gemm.job` declares."""
    for view in (a, b, c):
        yield from (view, _stride(view), *view.strides[:-2])
    yield from (*c.shape, a.shape[-1])


def chosen(
    kind: object, choices: Mapping[str, Design], matrices: Sequence[ArrayView], device: Device
) -> Design:
    """The best of the `choices` for A, B and C, or that which was tuned for this `kind` of product."""
    a, b, c = matrices
    apart = max(_stride(view) * view.dtype.size for view in matrices)
    most_lines = _WINDOW // apart
    able = [each for each in choices.values() if max(*each.tile, each.depth // a.dtype.size) <= most_lines]
    if not able:
        rule = f"on {device.target} a tile's lines must lie within 2 GiB"
        raise UsageError(f"{rule}, and these rows or columns are {apart} bytes apart")
    problem = kind, c.shape, a.shape[-1], by_columns(a), by_columns(b)
    return tuned(device, problem, ranked(able, c.shape, device.multiprocessors)) if able[1:] else able[0]


def _launch(request: Request, matrices: Sequence[ArrayView], bias: ArrayView | None) -> None:
    a, b, c = matrices
    # Sums are stored by rows, so a C that lies by columns is made as Cᵀ = Bᵀ·Aᵀ.
    if turned := by_columns(c):
        a, b, c = b.T, a.T, c.T
    known = designs(request.device.target, a.dtype)
    choices = known if request.variant == "auto" else {request.variant: known[request.variant]}
    design = chosen(("matmul", a.dtype), choices, (a, b, c), request.device)
    bias_axis = None if bias is None else int(not turned)
    orders = by_columns(a), by_columns(b)
    gemm = _gemm(design, (a.dtype, b.dtype, c.dtype), orders, c.ndim - 2, bias_axis, request.activation)
    for factor in (a, b.T):
        clear_tail(factor, request.device)
    ending = () if bias is None else (bias, *bias.strides)
    _load(gemm, request.device).launch(*arguments(a, b, c), *ending, grid=design.blocks(c.shape))


def _gemm(*settings: Any) -> Gemm:
    # Only those who build for AMD pay for importing GCN.
    from asmgen.kernels.gemm.amd import Gemm

    return Gemm(*settings)


@functools.cache
def built(gemm: Gemm, target: Target) -> Module:
    return gemm.module(target)


@functools.cache
def _load(gemm: Gemm, device: Device) -> LoadedKernel:
    return device.load(built(gemm, device.target))["gemm"]


def _engine(rows: Mapping[str, Design], dtypes: Mapping[str, Sequence[DType]]) -> Engine:
    def offer(name: str) -> Offer:
        def module(target: Target | str, dtype: DType) -> Module:
            target, result = as_target(target), result_type(dtype)
            return built(_gemm(designs(target, dtype)[name], (dtype, dtype, result)), target)

        (height, width), waves = rows[name].tile, math.prod(rows[name].waves)
        return Offer(f"{height}x{width} tiles, by {waves} waves in the {rows[name].pipeline} order.", module)

    offers = {name: offer(name) for name in rows}
    return Engine(
        dtypes,
        {"auto": next(iter(offers.values())), **offers},
        _launch,
        lambda view, role: has_pieces(view),
        batch_axes=3,
    )


CDNA = _engine(MFMA, dict.fromkeys(("gfx90a", "gfx942", "gfx950"), (bf16, f16, s8, f32, f64)))
RDNA = _engine(WMMA, {"gfx1100": (bf16, f16, s8)})
