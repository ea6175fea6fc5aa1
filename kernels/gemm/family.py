"""The engines that `matmul` has, and how the catalogue lists them."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

from asmgen import DType, UsageError
from asmgen.kernels.families import Family, normal, step
from asmgen.kernels.gemm.amd_launch import CDNA, RDNA
from asmgen.kernels.gemm.blackwell.launch import BLACKWELL
from asmgen.kernels.gemm.engines import Engine, as_variant
from asmgen.kernels.gemm.ladder.launch import LADDER
from asmgen.kernels.gemm.launch import HOPPER
from asmgen.kernels.gemm.portable.engines import FUSED_ADDS, MMA_SYNC
from asmgen.ptx import f32, s32

ENGINES: tuple[Engine, ...] = (HOPPER, *BLACKWELL, CDNA, RDNA, MMA_SYNC, FUSED_ADDS, LADDER)
"""A call is served by the first that has its variant, its target and its type."""

DTYPES = tuple(
    dict.fromkeys(dtype for engine in ENGINES for dtypes in engine.dtypes.values() for dtype in dtypes)
)

_AUTOMATIC = "Chooses a design by the GPU, the type and the shape."


def result_type(dtype: DType) -> DType:
    return s32 if dtype.is_integer else dtype


@functools.lru_cache(256)
def engines_with(wanted: str) -> tuple[str, Sequence[Engine]]:
    """The variant that `wanted` names, by its name or its catalogue id, and the engines that have it."""
    family, _, name = wanted.rpartition("/")
    engines = [each for each in ENGINES if name in each.variants and family in ("", _family_of(each, name))]
    if not engines:
        ids = (f"{_family_of(each, name)}/{name}" for each in ENGINES for name in each.variants)
        known = ", ".join(dict.fromkeys(each.removeprefix("matmul/") for each in ids))
        raise UsageError(f"matmul has no variant {wanted!r}; it has {known}")
    return name, engines


def families(matmul: Callable[..., Any]) -> list[Family]:
    """matmul itself, and each further family that an engine belongs to."""
    return [_family(name, matmul) for name in dict.fromkeys(engine.family for engine in ENGINES)]


def _family_of(engine: Engine, variant: str) -> str:
    return "matmul" if variant == "auto" else engine.family


def _family(family: str, matmul: Callable[..., Any]) -> Family:
    offers = [(name, each) for each in ENGINES for name in each.variants if _family_of(each, name) == family]
    variants = {
        name: as_variant(name, engines_with(f"{family}/{name}")[1], _AUTOMATIC if name == "auto" else None)
        for name, _ in offers
    }
    taken = {dtype for _, engine in offers for dtypes in engine.dtypes.values() for dtype in dtypes}
    return Family(
        name=family,
        function=matmul,
        variants=variants,
        dtypes=tuple(dtype for dtype in DTYPES if dtype in taken),
        axes=("M", "N", "K"),
        operands=normal(lambda m, n, k: [(m, k), (k, n)]),
        reference=operator.matmul,
        flops=lambda m, n, k: 2 * m * n * k,
        results=lambda dtype, m, n, k: [((m, n), result_type(dtype))],
        allowed=_allowed,
        checked=((1, 1, 1), (256, 256, 64), (129, 264, 584), (77, 131, 45)),
        timed=(
            (1024, 1024, 1024),
            (2048, 2048, 2048),
            (4096, 4096, 4096),
            (8192, 8192, 8192),
            (4096, 14336, 4096),
            (128, 8192, 8192),
            (3000, 5000, 1032),
        ),
    )


def _allowed(dtype: DType, m: int, n: int, k: int) -> float:
    """A narrow result is rounded once. In a wide one, the K roundings of the sum add up as a random walk."""
    return step(dtype) * (1 if dtype.bits < f32.bits else 2 * math.sqrt(k))
