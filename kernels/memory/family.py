"""How the catalogue lists the kernels here. Each problem is a matrix of M rows and N columns."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import ml_dtypes
import numpy as np

from asmgen import DType, Module, Target
from asmgen.kernels.common.checks import FLOATS
from asmgen.kernels.common.plans import Way, as_variants, launches_of
from asmgen.kernels.families import Family, Shape, normal, step
from asmgen.kernels.memory import arrays, norms, references, softmax, sums
from asmgen.lang import f32

_CHECKED = ((1, 1), (72, 264), (37, 1031))
_LONG_ROWS = (2, 33000)
_TIMED = ((16384, 8192),)
_SHOWN = (4096, 8192)
"""The shape whose kernel stands for a variant."""

DROPOUT = 0.1
_SEED = 2024


def _family(
    name: str,
    function: Callable[..., Any],
    ways: Mapping[str, Way],
    reference: Callable[..., Any],
    shapes: Callable[[int, int], Sequence[Shape]] = lambda m, n: [(m, n)],
    result: Callable[[int, int], Shape] = lambda m, n: (m, n),
    checked: tuple[Shape, ...] = _CHECKED,
    **judging: Any,
) -> Family:
    def module(variant: str, target: Target | str, dtype: DType) -> Module:
        launches = launches_of(function, shapes(*_SHOWN), variant, target, dtype)
        return max(launches, key=lambda launch: launch.blocks).module(target)

    return Family(
        name=name,
        function=function,
        variants=as_variants({each: way.summary for each, way in ways.items()}, module),
        dtypes=FLOATS,
        axes=("M", "N"),
        operands=normal(shapes),
        reference=reference,
        checked=checked,
        timed=_TIMED,
        results=lambda dtype, m, n: [(result(m, n), dtype)],
        **judging,
    )


def _exact(dtype: DType, m: int, n: int) -> float:
    return 0


def _allowed_in_rows(dtype: DType, m: int, n: int) -> float:
    """The result's rounding, a few of f32 on the way, and those of a row's sum, which are a random walk."""
    return step(dtype) + step(f32) * (4 + math.sqrt(n))


def _allowed_in_softmax(dtype: DType, m: int, n: int) -> float:
    """Results are near 1 / N, where f16 has only denormals."""
    return _allowed_in_rows(dtype, m, n) + n * float(ml_dtypes.finfo(dtype.numpy).smallest_subnormal)  # type: ignore[no-untyped-call]


def _sum_family(name: str, dim: int | None, ways: Mapping[str, Way]) -> Family:
    def error(answer: Any, x: Any) -> float:
        """A sum may cancel, so its error is set against a typical sum of such terms too."""
        exact, squares = x.sum(dim, np.float64), np.square(x, dtype=np.float64).sum(dim)
        return float(np.max(abs(np.asarray(answer).astype(np.float64) - exact) / (abs(exact) + squares**0.5)))

    return _family(
        name,
        partial(sums.sum, dim=dim),
        ways,
        partial(np.sum, axis=dim),
        result=lambda *shape: () if dim is None else (shape[1 - dim],),
        error=error,
        allowed=lambda dtype, m, n: step(dtype) + step(f32) * math.log2(m * n),
    )


def _layer_norm_dropout(x: Any, w: Any, b: Any, residual: Any, **options: Any) -> Any:
    return norms.layer_norm(x, w, b, residual=residual, dropout=DROPOUT, seed=_SEED, **options)


_row_family = partial(_family, checked=(*_CHECKED, _LONG_ROWS), allowed=_allowed_in_rows)
_AUTOMATIC_SUM = {"auto": sums.SUM["auto"]}

FAMILIES = (
    _family("add", arrays.add, arrays.ADD, np.add, lambda *shape: [shape, shape]),
    _family("copy", arrays.copy, arrays.COPY, np.copy, allowed=_exact),
    _family(
        "transpose",
        arrays.transpose,
        arrays.TRANSPOSE,
        np.transpose,
        result=lambda m, n: (n, m),
        allowed=_exact,
    ),
    _sum_family("sum", None, sums.SUM),
    _sum_family("sum_rows", 1, _AUTOMATIC_SUM),
    _sum_family("sum_columns", 0, _AUTOMATIC_SUM),
    _row_family("softmax", softmax.softmax, softmax.SOFTMAX, references.softmax, allowed=_allowed_in_softmax),
    _row_family(
        "layer_norm",
        norms.layer_norm,
        norms.LAYER_NORM,
        references.layer_norm,
        lambda m, n: [(m, n), (n,), (n,)],
    ),
    _row_family(
        "layer_norm_dropout",
        _layer_norm_dropout,
        norms.LAYER_NORM,
        lambda x, w, b, residual: references.layer_norm(
            references.dropped(x, DROPOUT, _SEED) + residual, w, b
        ),
        lambda m, n: [(m, n), (n,), (n,), (m, n)],
    ),
    _row_family("rms_norm", norms.rms_norm, norms.RMS_NORM, references.rms_norm, lambda m, n: [(m, n), (n,)]),
)
