"""How the catalogue lists `scaled_matmul`: as a family for each way of scaling and summing."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from asmgen import DType, Module, Target, as_target
from asmgen.kernels.families import Family, Variant, drawn, step
from asmgen.kernels.scaled import reference
from asmgen.kernels.scaled.engines import Engine, Recipe
from asmgen.kernels.scaled.matmul import ENGINES, engines_with, scaled_matmul
from asmgen.kernels.scaled.scales import BLOCK, Scaling
from asmgen.ptx import bf16
from asmgen.runtime import view_of


class _Mode(NamedTuple):
    scalings: tuple[Scaling, Scaling]
    fast: bool = False
    variants: tuple[str, ...] = ("auto",)


_MODES = {
    "scaled_matmul": _Mode((Scaling.TENSOR, Scaling.TENSOR), variants=("auto", "cluster")),
    "scaled_matmul_fast": _Mode((Scaling.TENSOR, Scaling.TENSOR), fast=True),
    "scaled_matmul_rows": _Mode((Scaling.LINE, Scaling.LINE)),
    "scaled_matmul_blocks": _Mode((Scaling.RUN, Scaling.SQUARE)),
}


def _family(name: str, mode: _Mode) -> Family:
    """A family's operands are row-major, so all but `a` are the transposes of the function's arguments."""

    def operands(random: Any, dtype: DType, m: int, n: int, k: int) -> list[Any]:
        shapes = _scale_shape(mode.scalings[0], m, k)[::-1], _scale_shape(mode.scalings[1], n, k)
        scales = [random.uniform(0.5, 2, shape).astype("float32") for shape in shapes]
        return [drawn(random, dtype, (m, k)), drawn(random, dtype, (n, k)), *scales]

    def function(a: Any, *others: Any, **options: Any) -> Any:
        return scaled_matmul(a, *(view_of(each).T for each in others), fast_accum=mode.fast, **options)

    return Family(
        name=name,
        function=function,
        variants={variant: _variant(engines_with(variant), mode) for variant in mode.variants},
        dtypes=tuple(dict.fromkeys(engine.dtypes[0] for engine in ENGINES)),
        axes=("M", "N", "K"),
        operands=operands,
        reference=lambda a, *others: reference.reference(a, *(each.T for each in others)),
        flops=lambda m, n, k: 2 * m * n * k,
        results=lambda dtype, m, n, k: [((m, n), bf16)],
        error=lambda answer, a, *others: reference.error(answer, a, *(each.T for each in others)),
        allowed=lambda dtype, m, n, k: step(bf16) / 2 + reference.summing_error(k if mode.fast else BLOCK),
        checked=((1, 1, 1), (256, 256, 128), (129, 264, 592), (77, 131, 45)),
        timed=((4096, 4096, 4096), (8192, 8192, 8192)),
    )


def _scale_shape(scaling: Scaling, lines: int, depth: int) -> tuple[int, int]:
    if scaling is Scaling.TENSOR:
        return 1, 1
    return -(-lines // scaling.grain), -(-depth // BLOCK) if scaling.varies_along_k else 1


def _variant(engines: Sequence[Engine], mode: _Mode) -> Variant:
    def engine_for(target: Target | str) -> Engine:
        return next((each for each in engines if each.target in as_target(target).provides), engines[0])

    def module(target: Target | str, dtype: DType) -> Module:
        recipe = Recipe((dtype, dtype, bf16), (*mode.scalings, None), mode.fast)
        return engine_for(target).module(recipe, target)

    targets = tuple(engine.target for engine in engines)
    return Variant(
        summary=engines[0].summary,
        targets=targets,
        module=module,
        dtypes=lambda target: engine_for(target).dtypes[:1],
    )


FAMILIES = tuple(_family(name, mode) for name, mode in _MODES.items())
