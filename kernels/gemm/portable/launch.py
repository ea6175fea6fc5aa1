"""Plans the launches of a product."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from asmgen import Device, DType, Module, Target
from asmgen.kernels.common.plans import Launch, Plan, ceil_div, scratch
from asmgen.kernels.common.views import PACK_BYTES, pack_width
from asmgen.kernels.gemm.portable.designs import Rated, ranked, tiles
from asmgen.kernels.gemm.portable.kernel import TOTAL_THREADS, Design, Ending, Packs, kernel_for, total
from asmgen.kernels.gemm.portable.panels import RUN
from asmgen.lang import f32
from asmgen.runtime import ArrayView, tuned

_SHOWN = 4096
"""The side of the matrices whose kernel stands for a design."""


class Problem(NamedTuple):
    """`c = activation(alpha · a b + beta · addend)`. All have c's leading axes, and `addend` its shape."""

    a: ArrayView
    b: ArrayView
    c: ArrayView
    addend: ArrayView | None = None
    alpha: float = 1.0
    beta: float = 1.0
    activation: str | None = None

    def transposed(self) -> Problem:
        return self._replace(a=self.b.T, b=self.a.T, c=self.c.T, addend=self.addend and self.addend.T)


def fastest(problem: Problem, designs: Mapping[str, Rated], device: Device) -> Plan:
    """By the best of `designs`, which may be for the transpose."""
    rows, columns = problem.c.shape[-2:]
    # Threads store runs along rows, and the narrow tiles are those with few rows.
    if columns < min(rows, 32) or (rows >= 32 and _by_columns(problem.c)):
        problem = problem.transposed()
    a, b, c = problem[:3]
    choices = ranked(designs, c.shape, a.shape[-1], device.multiprocessors)
    # Stored choices are by engine, and designs of the two have the same names.
    method = next(iter(designs.values())).design.multiply.__name__
    name, parts = tuned(device, (method, a.dtype, c.shape, a.shape[-1], _packs(a), _packs(b.T)), choices)
    if parts == 1:
        yield whole(problem, designs[name].design)
        return
    sums, ending = scratch(device, c, (parts, *c.shape), f32), _ending(problem)
    yield whole(Problem(a, b, sums), designs[name].design)
    arguments = sums, c, problem.addend, problem.alpha, problem.beta
    yield Launch(total, arguments, ceil_div(c.size // ending.width, TOTAL_THREADS), {"ending": ending})


def whole(problem: Problem, design: Design) -> Launch:
    a, b, c, addend, alpha, beta, _ = problem
    constants = {"design": design, "packs": (_packs(a), _packs(b.T)), "ending": _ending(problem)}
    arguments = a, b.T, c, addend, alpha, beta
    # Blocks that started early would crowd onto the multiprocessors that the last kernel left idle.
    return Launch(kernel_for(design), arguments, tiles(design, c.shape), constants, overlap=False)


def module(design: Design, target: Target | str, dtype: DType) -> Module:
    """The kernel for large, aligned, row-major matrices."""
    matrix = ArrayView(0, (_SHOWN, _SHOWN), (_SHOWN, 1), dtype, "cpu", False, None)
    return whole(Problem(matrix, matrix, matrix), design).module(target)


def has_aligned_lines(matrices: ArrayView) -> bool:
    """Whether `cp.async` can read them: by rows or by columns, which start at multiples of 16 bytes."""
    return _is_aligned(matrices) or _is_aligned(matrices.T)


def _is_aligned(view: ArrayView) -> bool:
    strides = [stride if size > 1 else 0 for size, stride in zip(view.shape, view.strides, strict=True)]
    is_dense = view.strides[-1] == 1 or view.shape[-1] == 1
    return is_dense and pack_width(replace(view, strides=(*strides[:-1], 1))) * view.dtype.size == PACK_BYTES


def _by_columns(view: ArrayView) -> bool:
    if has_aligned_lines(view):
        return not _is_aligned(view)
    return abs(view.strides[-2]) < abs(view.strides[-1])


def _width(view: ArrayView) -> int:
    """How many elements of a row move at once, with none left over at its end."""
    return math.gcd(pack_width(view), view.shape[-1]) if view.strides[-1] == 1 else 1


def _packs(factor: ArrayView) -> Packs:
    along_k = not _by_columns(factor)
    return Packs(along_k, _width(factor if along_k else factor.T))


def _ending(problem: Problem) -> Ending:
    width = min(_width(problem.c), RUN)
    return Ending(problem.activation, width, min(_width(problem.addend or problem.c), width))
