"""`scaled_matmul`: checks the arrays, and brings them to a layout that an engine takes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from asmgen import Device, DeviceError, DType, UsageError, as_dtype
from asmgen.kernels.common.checks import (
    checked_array,
    checked_flag,
    checked_result,
    checked_view,
    require_factors,
)
from asmgen.kernels.common.copies.moves import clear, copy_to
from asmgen.kernels.common.copies.padding import holding, padded_rows
from asmgen.kernels.common.plans import ceil_div, resident
from asmgen.kernels.common.views import following, overlaps
from asmgen.kernels.families import variant_name
from asmgen.kernels.scaled.amd_launch import CDNA
from asmgen.kernels.scaled.cluster import CLUSTER
from asmgen.kernels.scaled.engines import Engine, Operands, Recipe
from asmgen.kernels.scaled.launch import HOPPER
from asmgen.kernels.scaled.scales import checked_scale
from asmgen.ptx import bf16, f16, f32
from asmgen.runtime import ArrayView, device_for, empty_like, repeatable, view_of

ENGINES: tuple[Engine, ...] = (HOPPER, CLUSTER, *CDNA)
"""A call is served by the first that has its variant and its target."""

_VARIANTS = [*dict.fromkeys(engine.variant for engine in ENGINES)]
_KIN = ("scaled_matmul_fast", "scaled_matmul_rows", "scaled_matmul_blocks")
_FP8 = {dtype for engine in ENGINES for dtype in engine.dtypes}
_WIDE = (bf16, f16, f32)


@repeatable
def scaled_matmul(
    a: Any,
    b: Any,
    scale_a: Any,
    scale_b: Any,
    *,
    bias: Any = None,
    scale_result: Any = None,
    out_dtype: Any = None,
    fast_accum: bool = False,
    out: Any = None,
    variant: str | None = None,
    device: Device | str | None = None,
) -> Any:
    """`(a * scale_a) @ (b * scale_b) + bias`, for an M × K and a K × N matrix of e4m3 or e5m2.

    A scale is a number, or an array of f32 whose shape says what shares an element: one for the whole
    matrix; (M, 1) and (1, N) for rows and columns; (M, ⌈K/128⌉) and (⌈K/128⌉, ⌈N/128⌉) for blocks.
    The result is `out`'s type, or `out_dtype`, or else bf16. One in FP8 is multiplied by `scale_result`,
    and saturates. On gfx942, FP8 is e4m3fnuz or e5m2fnuz instead.

    The tensor cores keep 14 bits of a sum, so it is carried into f32 after each 128 of K. `fast_accum`
    leaves that out, unless there are blocks. It is best for `a` to be row-major and `b` column-major,
    with lines that start at multiples of 16 bytes; other layouts cost a copy.
    """
    engines = engines_with(variant)
    left, right = checked_view("a", a), checked_view("b", b)
    m, n, k = _sizes(left, right)
    result = None if out is None else checked_view("out", out)
    dtype = _result_type(out_dtype, result, scale_result is not None)
    result = result and checked_result(result, (m, n), dtype)
    of_a, of_b = checked_scale("scale_a", scale_a, (m, k), 0), checked_scale("scale_b", scale_b, (k, n), 1)
    of_c = None if scale_result is None else checked_scale("scale_result", scale_result)
    fast_accum = checked_flag("fast_accum", fast_accum)
    vector = None if bias is None else checked_array("bias", bias, (n,), *_WIDE)

    scales = (each.value for each in (of_a, of_b, of_c) if each)
    inputs = [each for each in (left, right, *scales, vector) if isinstance(each, ArrayView)]
    device = device_for(*inputs, result, device=device)
    engine = _engine_for(engines, device)
    if foreign := {left.dtype, right.dtype, dtype}.intersection(_FP8).difference(engine.dtypes):
        formats = " and ".join(map(str, engine.dtypes))
        raise DeviceError(f"the FP8 formats of {device.target} are {formats}, not {min(map(str, foreign))}")
    if result is None:
        out = empty_like(resident(inputs, device), (m, n), dtype)
        result = view_of(out)
    if result.size:
        scalings = (of_a.scaling, of_b.scaling, of_c.scaling if of_c else None)
        fast = fast_accum and not (of_a.scaling.varies_along_k or of_b.scaling.varies_along_k)
        recipe = Recipe((left.dtype, right.dtype, dtype), scalings, fast, vector.dtype if vector else None)
        in_place = overlaps(result, *inputs)
        _multiply(
            engine, recipe, Operands(left, right, result, (of_a, of_b, of_c), vector, k), device, in_place
        )
    return out


def engines_with(wanted: str | None) -> Sequence[Engine]:
    """The engines of the variant that `wanted` names, by its name or its catalogue id."""
    name = variant_name("scaled_matmul", _VARIANTS, wanted, *_KIN)
    return [engine for engine in ENGINES if engine.variant == name]


def _sizes(a: ArrayView, b: ArrayView) -> tuple[int, int, int]:
    if a.ndim != 2 or b.ndim != 2:
        raise UsageError(f"scaled_matmul takes two matrices, got the shapes {a.shape} and {b.shape}")
    require_factors("scaled_matmul", a.shape, b.shape)
    if a.dtype not in _FP8 or b.dtype not in _FP8:
        raise UsageError(f"scaled_matmul takes matrices of e4m3 or e5m2, got {a.dtype} and {b.dtype}")
    return a.shape[0], b.shape[1], a.shape[1]


def _result_type(wanted: object, out: ArrayView | None, is_scaled: bool) -> DType:
    dtype = as_dtype(wanted) if wanted is not None else out.dtype if out else bf16
    if dtype not in (*_WIDE, *_FP8):
        raise UsageError(f"the result can be bf16, f16, f32, e4m3 or e5m2, not {dtype}")
    if is_scaled and dtype not in _FP8:
        raise UsageError(f"scale_result is for a result in FP8, and this one is {dtype}; give out_dtype=")
    return dtype


def _engine_for(engines: Sequence[Engine], device: Device) -> Engine:
    for engine in engines:
        if engine.target in device.target.provides:
            return engine
    wanted, targets = engines[0].variant, " or ".join(engine.target for engine in engines)
    raise DeviceError(f"scaled_matmul/{wanted} needs {targets}, and {device.name} is {device.target}")


def _multiply(engine: Engine, recipe: Recipe, operands: Operands, device: Device, in_place: bool) -> None:
    # An engine takes nothing empty, and a product of zeros is the same.
    depth = max(ceil_div(operands.depth, engine.depth_grain), 1) * engine.depth_grain
    a, b = (_readable(engine, lines, depth, device) for lines in (operands.a, operands.b.T))
    c = operands.c if engine.writes(operands.c) and not in_place else padded_rows(operands.c, device)
    engine.run(recipe, operands._replace(a=a, b=b.T, c=c), device)
    copy_to(operands.c, c, device)


def _readable(engine: Engine, lines: ArrayView, depth: int, device: Device) -> ArrayView:
    """`lines`, which run along K, or a copy that `engine` can read and in which zeros make up the `depth`."""
    count, length = lines.shape
    if length == depth and engine.reads(lines):
        return lines
    copy = padded_rows(replace(lines, shape=(count, depth)), device)
    start = holding(replace(copy, shape=lines.shape), lines, device)
    clear(following(start, depth - length), device)
    return copy
