"""The ladder as an engine of `matmul`, whose front end checks the arrays and copies unaligned ones."""

from __future__ import annotations

from collections.abc import Sequence

from asmgen.kernels.common.engines import Offer
from asmgen.kernels.common.loading import load
from asmgen.kernels.gemm.engines import Engine, Request, Role, tma_takes
from asmgen.kernels.gemm.ladder.kernel import NAME
from asmgen.kernels.gemm.ladder.steps import STEPS
from asmgen.ptx import bf16, f16
from asmgen.runtime import ArrayView, tma_obstacle


def _launch(request: Request, matrices: Sequence[ArrayView], bias: ArrayView | None) -> None:
    step, (a, b, _) = STEPS[request.variant], matrices
    (m, k), n = a.shape, b.shape[1]
    column_major = bool(tma_obstacle(a)), bool(tma_obstacle(b))
    kernel, resident = load(step, request.device, a.dtype, column_major)
    arguments: list[object] = [m, n, k]
    for tile, matrix in zip(step.tiles(a.dtype, column_major), matrices, strict=True):
        # A lone line may have any stride, which would misalign even the copies that read nothing.
        stride = matrix.strides[tile.column_major] if matrix.shape[tile.column_major] > 1 else 0
        arguments += tile.tensor_map(matrix), matrix, stride
    kernel.launch(*arguments, grid=step.blocks((m, n), resident))


def _takes(matrix: ArrayView, role: Role) -> bool:
    """A and B may be in either order, and C is written by rows."""
    return not tma_obstacle(matrix, store=True) if role == "c" else tma_takes(matrix, role)


LADDER = Engine(
    dtypes={"sm_90a": (bf16, f16)},
    variants={name: Offer(step.idea, step.module) for name, step in STEPS.items()},
    launch=_launch,
    takes=_takes,
    family=NAME,
    fuses=False,
    writes_columns=False,
)
