"""The levels as engines of `matmul`, whose front end checks the arrays and copies unaligned ones."""

from __future__ import annotations

from collections.abc import Sequence

from asmgen.kernels.common.engines import Offer
from asmgen.kernels.common.loading import load
from asmgen.kernels.gemm.blackwell.kernel import NAME, Gemm, Level
from asmgen.kernels.gemm.blackwell.levels import LEVELS
from asmgen.kernels.gemm.engines import Engine, Request, tma_takes
from asmgen.ptx import bf16, f16
from asmgen.runtime import ArrayView, tma_obstacle

_VARIANTS = {**LEVELS, "auto": LEVELS["level9"]}
_TARGETS = ("sm_100a", "sm_100f", "sm_103a", "sm_103f", "sm_110a", "sm_110f")


def _launch(request: Request, matrices: Sequence[ArrayView], bias: ArrayView | None) -> None:
    a, b, c = matrices
    # The kernels write C by rows, so a column-major one is made as Cᵀ = Bᵀ·Aᵀ.
    if is_turned := bool(tma_obstacle(c)):
        a, b, c = b.T, a.T, c.T
    orders = bool(tma_obstacle(a)), bool(tma_obstacle(b))
    bias_axis = None if bias is None else int(not is_turned)
    gemm = Gemm(_VARIANTS[request.variant], c.dtype, orders, c.ndim - 2, bias_axis, request.activation)
    kernel, resident = load(gemm, request.device)
    kernel.launch(*gemm.arguments(a, b, c, bias), grid=gemm.level.blocks(c.shape, resident))


def _offer(level: Level) -> Offer:
    return Offer(level.idea, lambda target, dtype: Gemm(level, dtype).module(target))


def _engine(copies: bool) -> Engine:
    return Engine(
        dtypes=dict.fromkeys(_TARGETS, (bf16, f16)),
        variants={name: _offer(level) for name, level in _VARIANTS.items() if level.copies == copies},
        launch=_launch,
        takes=tma_takes,
        family=NAME,
        batch_axes=3 if copies else 0,  # A tensor map has five axes.
    )


BLACKWELL = (_engine(copies=False), _engine(copies=True))
