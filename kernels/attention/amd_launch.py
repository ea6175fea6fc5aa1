"""Chooses, loads and starts attention's kernels for AMD, and says which arrays they take."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator, Sequence

from asmgen import Device, DType, Module, Target, as_target
from asmgen.kernels.attention.amd_designs import MFMA, WMMA, Designs, Kernel, Result, designs, ranked
from asmgen.kernels.attention.engines import Engine, Request
from asmgen.kernels.common.engines import Offer
from asmgen.kernels.common.pieces import by_columns, clear_tail, has_pieces
from asmgen.kernels.common.plans import scratch
from asmgen.ptx import bf16, f16, f32
from asmgen.runtime import ArrayView, LoadedKernel, tuned

_PIECE = 8
"""The elements that a lane loads at once."""

_LONGEST_STRIDE = 1 << 22
"""A wave's or a step's rows must lie within 2 GiB, and there are at most 256 of them."""

_SIGNS = 0x80008000


def _takes(array: ArrayView, _is_written: bool) -> bool:
    return has_pieces(array) and not by_columns(array) and _stride(array) <= _LONGEST_STRIDE


def _stride(array: ArrayView) -> int:
    """That of a single row may be anything, so it is taken to be the row's length in whole pieces."""
    return array.strides[2] if array.shape[2] > 1 else array.shape[3] + -array.shape[3] % _PIECE


def _forward(
    request: Request, operands: Sequence[ArrayView], results: Sequence[ArrayView], lse: ArrayView | None
) -> None:
    for array in operands:
        clear_tail(array, request.device)
    kernel = _chosen("output", request, *operands)
    signs = _SIGNS * (request.scale < 0)
    _launch(kernel, request.device, operands, request.exponent, signs, lse, *_arrays(*operands, *results))


def _backward(
    request: Request, operands: Sequence[ArrayView], results: Sequence[ArrayView], lse: ArrayView | None
) -> None:
    assert lse is not None
    (grad, *inputs, output), (dq, dk, dv), device = operands, results, request.device
    for array in operands:
        clear_tail(array, device)
    first, second = _chosen("dq", request, *inputs), _chosen("dkv", request, *inputs)
    noted = -(-lse.shape[2] // first.design.height) * first.design.height
    notes = scratch(device, grad, (*lse.shape[:2], 2, noted), f32)
    common = request.scale * math.log2(math.e), request.scale, notes, noted, *_arrays(grad, *inputs)
    _launch(first, device, inputs, *common, *_arrays(output, dq), lse)
    _launch(second, device, inputs, *common, *_arrays(dk, dv))


def _chosen(result: Result, request: Request, q: ArrayView, k: ArrayView, v: ArrayView) -> Kernel:
    device, variant, causal, _ = request
    size, choices = designs(device.target, result, max(q.shape[3], v.shape[3]))
    if variant in choices:
        return Kernel(result, choices[variant], q.dtype, size, causal)
    order = ranked(choices.values(), size, *_extent(result, q, k), device.multiprocessors)
    design = tuned(device, ("attention", result, q.dtype, q.shape, k.shape, size, causal), order)
    return Kernel(result, design, q.dtype, size, causal)


def _extent(result: Result, q: ArrayView, k: ArrayView) -> tuple[int, int]:
    """The heads of a result in all its batches, and their length."""
    batches, heads, length, _ = (k if result == "dkv" else q).shape
    return batches * heads, length


def _arrays(*arrays: ArrayView) -> Iterator[object]:
    for array in arrays:
        yield from (array, *array.strides[:2], _stride(array))


def _launch(kernel: Kernel, device: Device, inputs: Sequence[ArrayView], *arguments: object) -> None:
    """Give the kernel the sizes of q, k and v, and then these `arguments`."""
    q, k, v = inputs
    sizes = *q.shape[:2], q.shape[1] // k.shape[1], q.shape[2], k.shape[2], k.shape[3], v.shape[3]
    heads, length = _extent(kernel.result, q, k)
    _load(kernel, device).launch(*sizes, *arguments, grid=heads * -(-length // kernel.design.height))


@functools.cache
def built(kernel: Kernel, target: Target) -> Module:
    # Only those who build for AMD pay for importing GCN.
    from asmgen.kernels.attention.amd_backward import key_gradients, query_gradient
    from asmgen.kernels.attention.amd_forward import forward

    return {"output": forward, "dq": query_gradient, "dkv": key_gradients}[kernel.result](kernel, target)


@functools.cache
def _load(kernel: Kernel, device: Device) -> LoadedKernel:
    (loaded,) = device.load(built(kernel, device.target)).values()
    return loaded


def _engine(rows: Designs, result: Result, *targets: str) -> Engine:
    """The engine of the pass whose main kernel makes `result`."""
    largest = max(size for each in rows.values() for size in each[result])

    def offer(name: str) -> Offer:
        def module(target: Target | str, dtype: DType, causal: bool) -> Module:
            size, choices = designs(as_target(target), result, largest)
            return built(Kernel(result, choices[name], dtype, size, causal), as_target(target))

        design = rows[name][result][largest]
        return Offer(f"{design.waves} waves with {design.rows} rows each, for heads of {largest}.", module)

    offers = {name: offer(name) for name in rows}
    variants = {"auto": next(iter(offers.values())), **offers}
    start = _forward if result == "output" else _backward
    return Engine(dict.fromkeys(targets, (bf16, f16)), variants, start, _takes, largest)


CDNA = _engine(MFMA, "output", "gfx90a", "gfx942", "gfx950")
CDNA_BACKWARD = _engine(MFMA, "dkv", *CDNA.dtypes)
RDNA = _engine(WMMA, "output", "gfx1100")
