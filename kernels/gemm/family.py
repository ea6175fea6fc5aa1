"""How the catalogue lists `matmul`, the further families that its engines belong to, and `sgemm`."""

from __future__ import annotations

import math
import operator
from functools import partial
from typing import Any

from asmgen import DType
from asmgen.kernels.common.engines import as_variant, dtypes_of
from asmgen.kernels.common.plans import as_variants
from asmgen.kernels.families import Family, normal, step
from asmgen.kernels.gemm.engines import result_type
from asmgen.kernels.gemm.matmul import DTYPES, ENGINES, engines_with, matmul
from asmgen.kernels.gemm.portable.designs import FMA
from asmgen.kernels.gemm.portable.launch import module
from asmgen.kernels.gemm.portable.steps import STEPS
from asmgen.kernels.gemm.sgemm import SUMMARIES, sgemm
from asmgen.ptx import f32


def _family(family: str) -> Family:
    offers = [(name, each) for each in ENGINES for name in each.variants if each.family_of(name) == family]
    variants = {name: as_variant(*engines_with(f"{family}/{name}")) for name, _ in offers}
    taken = dtypes_of([engine for _, engine in offers])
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


SCALES: dict[str, Any] = {"alpha": 1.5, "beta": -0.5}
"""Those of the catalogue's problems."""


_DESIGNS = {"auto": FMA["128x128"].design, **STEPS}


_SGEMM = Family(
    name="sgemm",
    function=partial(sgemm, **SCALES),
    variants=as_variants(SUMMARIES, lambda name, *others: module(_DESIGNS[name], *others)),
    dtypes=(f32,),
    axes=("M", "N", "K"),
    operands=normal(lambda m, n, k: [(m, k), (k, n), (m, n)]),
    reference=lambda a, b, c: SCALES["alpha"] * (a @ b) + SCALES["beta"] * c,
    flops=lambda m, n, k: 2 * m * n * k,
    results=lambda dtype, m, n, k: [((m, n), dtype)],
    # The roundings of the sum add up as a random walk.
    allowed=lambda dtype, m, n, k: 2 * step(dtype) * math.sqrt(k + 2),
    checked=((1, 1, 1), (132, 136, 40), (77, 131, 45)),
    timed=((4096, 4096, 4096),),
)

FAMILIES = (*map(_family, dict.fromkeys(engine.family for engine in ENGINES)), _SGEMM)
