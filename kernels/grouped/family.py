"""How the catalogue lists `grouped_matmul`, and the problems on which it is verified and timed."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np

from asmgen import DType, Module, Target
from asmgen.kernels.families import Family, Variant, drawn
from asmgen.kernels.gemm.designs import fitted
from asmgen.kernels.grouped.hopper import NAME, GroupedGemm
from asmgen.kernels.grouped.matmul import DTYPES, TARGET, grouped_matmul


def contiguous(random: np.random.Generator, dtype: DType, g: int, m: int, n: int, k: int) -> list[Any]:
    counts = _counts(random, g, m)
    return [drawn(random, dtype, (g * m, k)), drawn(random, dtype, (g, k, n)), counts]


def masked(random: np.random.Generator, dtype: DType, g: int, m: int, n: int, k: int) -> list[Any]:
    counts = _counts(random, g, m)
    return [drawn(random, dtype, (g, 2 * m, k)), drawn(random, dtype, (g, k, n)), counts]


def reference(a: Any, b: Any, counts: Any) -> Any:
    """The product, with NaNs in the rows that must not be written."""
    c = np.full((*a.shape[:-1], b.shape[-1]), np.nan)
    for group, rows in enumerate(group_rows([int(count) for count in counts], packed=a.ndim == 2)):
        c[rows] = a[rows] @ b[group]
    return c


def group_rows(counts: list[int], packed: bool) -> list[Any]:
    """For each group, the index that picks its rows out of `a` or the result."""
    if not packed:
        return [(group, slice(count)) for group, count in enumerate(counts)]
    return [slice(end - count, end) for count, end in zip(counts, itertools.accumulate(counts), strict=True)]


def _counts(random: np.random.Generator, groups: int, mean: int) -> Any:
    """Sizes from 0 to twice the `mean`, which they keep exactly."""
    excess = random.integers(0, mean, groups // 2, endpoint=True)
    return random.permutation([*(mean + excess), *(mean - excess), *[mean] * (groups % 2)]).astype("int32")


def _variant(summary: str, packed: bool) -> Variant:
    def module(target: Target | str, dtype: DType) -> Module:
        return GroupedGemm(fitted(128, 256), dtype, packed).module(target)

    return Variant(summary=summary, targets=(TARGET,), module=module, operands=None if packed else masked)


_GROUPED_MATMUL = Family(
    name=NAME,
    function=grouped_matmul,
    variants={
        "contiguous": _variant("The groups' rows lie one after another.", packed=True),
        "masked": _variant("Each group has a matrix, of which only the first rows count.", packed=False),
    },
    dtypes=DTYPES,
    axes=("G", "M", "N", "K"),
    operands=contiguous,
    reference=reference,
    flops=lambda g, m, n, k: 2 * g * m * n * k,
    checked=((1, 1, 1, 1), (4, 130, 264, 136), (35, 1, 24, 45)),
    timed=((8, 1024, 4096, 4096), (32, 256, 1536, 2048), (128, 64, 2048, 768), (32, 8, 2880, 2880)),
)
FAMILIES = (_GROUPED_MATMUL,)
