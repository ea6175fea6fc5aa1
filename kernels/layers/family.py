"""How the catalogue lists the layers."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from asmgen import DType, Module, Target
from asmgen.kernels.common.checks import FLOATS
from asmgen.kernels.common.engines import as_variant
from asmgen.kernels.common.plans import Way, as_variants, launches_of
from asmgen.kernels.families import Family, Shape, normal, step
from asmgen.kernels.gemm.matmul import engines_with
from asmgen.kernels.layers import references
from asmgen.kernels.layers.convolutions import CONVOLUTION, conv1d, conv2d
from asmgen.kernels.layers.projection import PROJECTION, qkv_projection
from asmgen.kernels.layers.rope import ROPE, rope
from asmgen.lang import f32
from asmgen.runtime import view_of

HEAD_SIZE = 64
"""That of the problems of `qkv_projection`."""

_MATMUL = as_variant(*engines_with("auto"))
_AUTOMATIC = {"auto": CONVOLUTION["auto"]}


def settings_for(x_shape: Shape, weight_shape: Shape, stride: int) -> dict[str, Any]:
    """Those of a convolution's problem, which pads by half of the filter."""
    return {"stride": stride, "padding": weight_shape[-1] // 2, "groups": x_shape[1] // weight_shape[1]}


def _family(
    name: str,
    function: Callable[..., Any],
    ways: Mapping[str, Way],
    shapes: Callable[..., Sequence[Shape]],
    terms: Callable[..., int],
    timed: tuple[Shape, ...],
    **others: Any,
) -> Family:
    """The result is rounded once, after a sum of so many `terms`, whose roundings are a random walk."""

    def module(variant: str, target: Target | str, dtype: DType) -> Module:
        if ways[variant] is PROJECTION["auto"]:
            return _MATMUL.module(target, dtype)
        return launches_of(function, shapes(*timed[0]), variant, target, dtype)[-1].module(target)

    return Family(
        name=name,
        function=function,
        variants=as_variants({each: way.summary for each, way in ways.items()}, module),
        dtypes=FLOATS,
        operands=normal(shapes),
        timed=timed,
        allowed=lambda dtype, *shape: step(dtype) + 2 * step(f32) * math.sqrt(terms(*shape)),
        **others,
    )


def _convolution(
    name: str,
    function: Callable[..., Any],
    ways: Mapping[str, Way],
    shapes: Callable[..., Sequence[Shape]],
    stride: int = 1,
    **others: Any,
) -> Family:
    def convolve(function: Callable[..., Any], x: Any, weight: Any, **options: Any) -> Any:
        return function(x, weight, **settings_for(view_of(x).shape, view_of(weight).shape, stride), **options)

    def terms(*shape: int) -> int:
        return math.prod(shapes(*shape)[1][1:])

    def result(*shape: int) -> Shape:
        (images, _, *sides), (filters, *_, taps) = shapes(*shape)
        return images, filters, *((side - taps % 2) // stride + 1 for side in sides)

    return _family(
        name,
        partial(convolve, function),
        ways,
        shapes,
        terms,
        reference=partial(convolve, references.convolution),
        results=lambda dtype, *shape: [(result(*shape), dtype)],
        flops=lambda *shape: 2 * math.prod(result(*shape)) * terms(*shape),
        **others,
    )


_dense = partial(
    _convolution,
    function=conv2d,
    shapes=lambda n, c, h, w, k, r: [(n, c, h, w), (k, c, r, r)],
    axes=("N", "C", "H", "W", "K", "R"),
    checked=((1, 1, 1, 1, 1, 1), (2, 3, 9, 37, 5, 4), (2, 16, 12, 12, 70, 3)),
)


def _rope(name: str, interleaved: bool) -> Family:
    return _family(
        name,
        partial(rope, interleaved=interleaved),
        ROPE,
        lambda *shape: [shape],
        lambda *shape: 16,  # The error of a sine counts as that of a short sum.
        axes=("B", "H", "S", "D"),
        reference=partial(references.rope, interleaved=interleaved),
        checked=((1, 1, 1, 2), (2, 3, 50, 64), (1, 2, 333, 10)),
        timed=((4, 32, 4096, 128),),
    )


def _project(function: Callable[..., Any], x: Any, *others: Any, **options: Any) -> Any:
    return function(x, *others, heads=view_of(x).shape[2] // HEAD_SIZE, **options)


FAMILIES = (
    _convolution(
        "conv1d",
        conv1d,
        CONVOLUTION,
        lambda n, c, length, k, r: [(n, c, length), (k, c, r)],
        axes=("N", "C", "L", "K", "R"),
        checked=((1, 1, 1, 1, 1), (2, 2, 333, 3, 6), (2, 20, 72, 40, 3)),
        timed=((8, 512, 3000, 512, 3), (1, 1, 1 << 24, 1, 15)),
    ),
    _dense(
        "conv2d",
        ways=CONVOLUTION,
        timed=(
            (32, 128, 28, 28, 128, 3),
            (32, 64, 56, 56, 64, 3),
            (32, 256, 14, 14, 256, 3),
            (32, 512, 28, 28, 128, 1),
            (2, 512, 64, 64, 512, 3),
            (1, 1, 4096, 4096, 1, 5),
        ),
    ),
    _dense(
        "conv2d_strided",
        ways=_AUTOMATIC,
        stride=2,
        timed=((32, 3, 224, 224, 64, 7), (32, 128, 56, 56, 128, 3)),
    ),
    _convolution(
        "conv2d_depthwise",
        conv2d,
        _AUTOMATIC,
        lambda n, c, h, w, r: [(n, c, h, w), (c, 1, r, r)],
        axes=("N", "C", "H", "W", "R"),
        checked=((1, 1, 1, 1, 1), (2, 5, 9, 11, 3)),
        timed=((32, 144, 56, 56, 3),),
    ),
    _rope("rope", interleaved=False),
    _rope("rope_interleaved", interleaved=True),
    _family(
        "qkv_projection",
        partial(_project, qkv_projection),
        PROJECTION,
        lambda b, s, h: [(b, s, h * HEAD_SIZE), (3 * h * HEAD_SIZE, h * HEAD_SIZE), (3 * h * HEAD_SIZE,)],
        lambda b, s, h: h * HEAD_SIZE,
        axes=("B", "S", "H"),
        reference=partial(_project, references.qkv_projection),
        results=lambda dtype, b, s, h: [((b, h, s, HEAD_SIZE), dtype)] * 3,
        flops=lambda b, s, h: 6 * b * s * (h * HEAD_SIZE) ** 2,
        checked=((1, 1, 1), (2, 19, 2)),
        timed=((4, 1024, 32),),
    ),
)
