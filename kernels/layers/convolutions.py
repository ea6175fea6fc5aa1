"""`conv1d` and `conv2d`."""

from __future__ import annotations

import numbers
from collections.abc import Sequence
from typing import Any

from asmgen import Device, UsageError
from asmgen.kernels.common import batches
from asmgen.kernels.common.checks import checked_layer
from asmgen.kernels.common.copies.packing import is_packed
from asmgen.kernels.common.delivery import deliver
from asmgen.kernels.common.plans import Plan, Way
from asmgen.kernels.common.views import permuted, split
from asmgen.kernels.families import variant_name
from asmgen.kernels.gemm.matmul import matmul
from asmgen.kernels.layers import direct
from asmgen.kernels.layers.implicit import plan_implicit
from asmgen.kernels.layers.problem import Convolution, Geometry
from asmgen.runtime import ArrayView, repeatable

Steps = int | Sequence[int]

_FEWEST_FILTERS, _FEWEST_CHANNELS = 16, 3
"""With fewer in a group, most of each tile of a product would be empty."""

_LONGEST_STEP = 1 << 28
"""A coordinate that is so far outside an image still fits in the type of its indices."""


def _plan_fastest(device: Device, problem: Convolution) -> Plan:
    out, x, weight, bias, geometry = problem
    if weight.shape[1] < _FEWEST_FILTERS or weight.shape[2] < _FEWEST_CHANNELS:
        return direct.plan_blocked(device, problem)
    is_pointwise = weight.shape[3:] == geometry.stride == (1, 1) and not any(geometry.padding)
    if is_pointwise and x.shape[1] == 1 and (a := _by_pixels(x)) and (c := _by_pixels(out)):
        bias = bias and permuted(bias, [1])
        matmul(a, permuted(weight, [2, 1]), bias=bias, out=c, device=device)
        return iter(())
    return plan_implicit(device, problem)


def _by_pixels(images: ArrayView) -> ArrayView | None:
    """One group's images as matrices with a row for each pixel, if `matmul` can take those as they are."""
    matrices = batches.stacked(permuted(images, [0, 3, 4, 2]))
    if not matrices or matrices.shape[1] > _LONGEST_STEP:
        return None
    return matrices if is_packed(matrices) or is_packed(matrices.T) else None


CONVOLUTION = {
    "auto": Way("An implicit GEMM, or register blocks where a group has few channels.", _plan_fastest),
    "naive": Way("One output for each thread.", direct.plan_naive),
    "constant": Way("The filter is in constant memory, and its loops are unrolled.", direct.plan_constant),
    "tiled": Way("A block reads its patch of the input once, into shared memory.", direct.plan_tiled),
    "blocked": Way("A thread keeps several pixels of several filters in registers.", direct.plan_blocked),
    "implicit": Way("A product of the filters and patches that are gathered on the way.", plan_implicit),
}


@repeatable
def conv1d(
    x: Any,
    weight: Any,
    bias: Any = None,
    stride: Steps = 1,
    padding: Steps | str = 0,
    dilation: Steps = 1,
    groups: int = 1,
    *,
    out: Any = None,
    variant: str | None = None,
    device: Device | str | None = None,
) -> Any:
    """PyTorch's `conv1d`, of `x` (batch, channels, length) and `weight` (filters, channels / groups, taps).

    The batch axis may be left out. `padding` counts zeros at each end, or is "valid" or "same".
    """
    return _convolve(1, x, weight, bias, stride, padding, dilation, groups, out, variant, device)


@repeatable
def conv2d(
    x: Any,
    weight: Any,
    bias: Any = None,
    stride: Steps = 1,
    padding: Steps | str = 0,
    dilation: Steps = 1,
    groups: int = 1,
    *,
    out: Any = None,
    variant: str | None = None,
    device: Device | str | None = None,
) -> Any:
    """PyTorch's `conv2d`. It is `conv1d` with two axes, and takes one number or two for each setting."""
    return _convolve(2, x, weight, bias, stride, padding, dilation, groups, out, variant, device)


def _convolve(
    axes: int,
    x: Any,
    weight: Any,
    bias: Any,
    stride: Steps,
    padding: Steps | str,
    dilation: Steps,
    groups: int,
    out: Any,
    variant: str | None,
    device: Device | str | None,
) -> Any:
    name = f"conv{axes}d"
    kin = ("conv2d_strided", "conv2d_depthwise") if axes == 2 else ()
    way = CONVOLUTION[variant_name(name, CONVOLUTION, variant, *kin)]
    x, weight, bias = checked_layer(name, x, weight, bias)
    _check_shapes(name, axes, x, weight, groups)
    groups = int(groups)
    strides, gaps = _numbers("stride", stride, axes, 1), _numbers("dilation", dilation, axes, 1)
    spans = [(size - 1) * gap + 1 for size, gap in zip(weight.shape[2:], gaps, strict=True)]
    zeros = _zeros(padding, spans, strides)
    padded = [side + count for side, count in zip(x.shape[-axes:], zeros, strict=True)]
    if any(span > side for span, side in zip(spans, padded, strict=True)):
        raise UsageError(
            f"the filter spans {tuple(spans)}, which is more than the padded input's {tuple(padded)}"
        )
    sides = [(side - span) // step + 1 for side, span, step in zip(padded, spans, strides, strict=True)]
    before = [count // 2 for count in zeros]
    geometry = Geometry((1, *strides)[-2:], (0, *before)[-2:], (1, *gaps)[-2:])  # type: ignore[arg-type]

    def plan(device: Device, out: ArrayView, x: ArrayView, weight: ArrayView, bias: ArrayView | None) -> Plan:
        if axes == 1:
            out, x, weight = (split(each, each.ndim - 1, 1) for each in (out, x, weight))
        out, x = (split(each if each.ndim == 4 else split(each, 0, 1), 1, groups) for each in (out, x))
        chosen = way.plan if x.size else direct.plan_naive
        weight, bias = split(weight, 0, groups), bias and split(bias, 0, groups)
        return chosen(device, Convolution(out, x, weight, bias, geometry))

    return deliver(plan, [x, weight, bias], (*x.shape[: -axes - 1], weight.shape[0], *sides), out, device)


def _check_shapes(name: str, axes: int, x: ArrayView, weight: ArrayView, groups: int) -> None:
    if x.ndim not in (axes + 1, axes + 2) or weight.ndim != axes + 2:
        wanted = f"an x with {axes + 1} or {axes + 2} axes and a weight with {axes + 2}"
        raise UsageError(f"{name} takes {wanted}, got {x.shape} and {weight.shape}")
    if not isinstance(groups, numbers.Integral) or groups < 1 or weight.shape[0] % groups:
        raise UsageError(
            f"groups must be a whole number that divides the {weight.shape[0]} filters, not {groups!r}"
        )
    if x.shape[-axes - 1] != weight.shape[1] * groups:
        wanted = f"a weight of {weight.shape} with groups={groups} takes {weight.shape[1] * groups} channels"
        raise UsageError(f"{wanted}, and an x of {x.shape} has {x.shape[-axes - 1]}")
    if 0 in weight.shape[2:]:
        raise UsageError(f"a filter needs at least one tap, unlike in a weight of {weight.shape}")


def _numbers(name: str, given: Any, axes: int, least: int) -> list[int]:
    """A setting for each axis."""
    each = list(given) if isinstance(given, tuple | list) else [given]
    are_whole = all(isinstance(n, numbers.Integral) and least <= int(n) <= _LONGEST_STEP for n in each)
    if not are_whole or len(each) not in (1, axes):
        wanted = f"a whole number from {least} to 2**28, or one for each axis"
        raise UsageError(f"{name} must be {wanted}, not {given!r}")
    return [int(n) for n in each] * (axes // len(each))


def _zeros(padding: object, spans: list[int], strides: list[int]) -> list[int]:
    """How many there are along each axis, at both ends together. An odd one goes at the far end."""
    if not isinstance(padding, str):
        return [2 * each for each in _numbers("padding", padding, len(spans), 0)]
    if padding not in ("valid", "same"):
        raise UsageError(f'the paddings with names are "valid" and "same", not {padding!r}')
    if padding == "same" and max(strides) > 1:
        raise UsageError(f'padding="same" needs a stride of 1, not {tuple(strides)}')
    zeros = [span - 1 if padding == "same" else 0 for span in spans]
    return _numbers("the padding that keeps the size", zeros, len(spans), 0)
