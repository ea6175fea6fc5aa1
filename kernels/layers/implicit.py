"""A convolution as a product of matrices, one of which is never written out.

The filters are the rows of one matrix, and what each output pixel sees is a column of the other. With the
channels last, such a column is made of whole packs of the input, which are gathered into shared memory.
"""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

from asmgen import Device, lang
from asmgen.kernels.common.block_products import streams
from asmgen.kernels.common.block_products.cores import fastest_multiplier
from asmgen.kernels.common.block_products.multipliers import Multiplier, Sums
from asmgen.kernels.common.copies.packing import packed
from asmgen.kernels.common.parts import follow_previous, unravel
from asmgen.kernels.common.plans import Launch, Plan, ceil_div
from asmgen.kernels.common.views import pack_width, permuted
from asmgen.kernels.layers.problem import Convolution, Geometry
from asmgen.lang import Tensor, s32, u32
from asmgen.runtime import ArrayView

TILES = {(128, 128): (1.0, 1.0), (64, 128): (0.89, 0.85), (64, 64): (0.63, 0.89), (32, 128): (0.5, 0.85)}
"""Filters by pixels, with their relative speeds on an H200: in 16 bits, and in f32."""

_CHANNELS_LAST = (0, 1, 3, 4, 2)


@lang.kernel(
    block=lambda unit: unit.threads,
    min_blocks=lambda unit, target: 2 if "sm_80" in target.provides else None,
)
def implicit_gemm(
    out: Tensor,
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    row_step: s32,
    column_step: s32,
    top: s32,
    left: s32,
    row_gap: s32,
    column_gap: s32,
    *,
    unit: Multiplier,
    width: int,
) -> None:
    """`x` and `weight` have their channels last. Each store is of `width` pixels."""
    follow_previous()
    group, across, down = unravel(lang.block_id.x, _blocks(out.shape, unit))
    first_filter, first_pixel = down * unit.rows, across * unit.columns
    filters = weight[group].reshape(weight.shape[1], math.prod(weight.shape[2:]))
    pixels = [
        first_pixel + _pixel_of(line, unit, width)
        for line in streams.share(unit, unit.columns, unit.depth)[0]
    ]
    geometry = Geometry((row_step, column_step), (top, left), (row_gap, column_gap))
    patches = _patches(unit, x[:, group], weight.shape[2:], pixels, out.shape[3:], geometry)
    rows = streams.along(unit, filters, first_filter, unit.rows)
    sums = streams.multiply(unit, streams.stages_for(unit), unit.zeros(), rows, patches, filters.shape[1])
    _store(unit, out[:, group], None if bias is None else bias[group], sums, first_filter, first_pixel, width)


def _blocks(shape: Any, unit: Multiplier) -> list[Any]:
    images, groups, filters, rows, columns = shape
    return [groups, ceil_div(images * rows * columns, unit.columns), ceil_div(filters, unit.rows)]


def _pixel_of(column: Any, unit: Multiplier, width: int) -> Any:
    """Lanes take turns at short runs of columns. A lane's runs are made to stand for `width` neighbours."""
    if width <= unit.run:
        return column
    span, turn = unit.team * width, unit.team * unit.run
    lane, run = column % turn // unit.run, column % span // turn
    return column // span * span + lane * width + run * unit.run + column % unit.run


def _patches(
    unit: Multiplier, x: Tensor, taps: Any, pixels: list[Any], sides: Any, geometry: Geometry
) -> Any:
    """The stream of what each pixel sees. This thread copies packs for these `pixels`."""
    corners = []
    for pixel in pixels:
        image, row, column = unravel(pixel, [len(x), *sides])
        row = row * geometry.stride[0] - geometry.padding[0]
        column = column * geometry.stride[1] - geometry.padding[1]
        # Beyond the last pixel, any image will do.
        start = min(image, len(x) - 1) * x.strides[0] + row * x.strides[1] + column * x.strides[2]
        corners.append((start, row, column))

    def locate(step: Any) -> list[tuple[Any, Any]]:
        down, across, channel = unravel(
            step * unit.depth + streams.share(unit, unit.columns, unit.depth)[1], taps
        )
        exists, down, across = down < taps[0], down * geometry.dilation[0], across * geometry.dilation[1]
        # Either part of an offset may overflow in the padding. Their sum is right wherever it is used.
        offset = down * x.strides[1] + across * x.strides[2] + channel
        return [
            (
                x.ptr + (start + offset),
                exists & _is_within(row + down, x.shape[1]) & _is_within(column + across, x.shape[2]),
            )
            for start, row, column in corners
        ]

    return streams.Stream(unit.columns, unit.depth, locate)


def _is_within(place: Any, side: Any) -> Any:
    unsigned = u32 if side.dtype is s32 else lang.u64
    return unsigned(place) < unsigned(side)


def _store(unit: Multiplier, out: Tensor, bias: Any, sums: Sums, top: Any, left: Any, width: int) -> None:
    (images, filters, *sides), (rows, columns) = out.shape, unit.own()
    rows = [top + row for row in rows]
    if bias is not None:
        biases = [lang.f32(bias[min(row, filters - 1)]) for row in rows]
        sums = [[total + each for total in own] for own, each in zip(sums, biases, strict=True)]
    for at in lang.unroll(0, len(columns), width):
        image, *place = unravel(left + _pixel_of(columns[at], unit, width), [images, *sides])
        line = out[image, :, *place]
        for row, own in zip(rows, sums, strict=True):
            if (image < images) & (row < filters):
                lang.store(line.at(row), own[at : at + width])


def plan_implicit(device: Device, problem: Convolution) -> Plan:
    out, x, weight, bias, geometry = problem
    x = yield from packed(device, permuted(x, _CHANNELS_LAST))
    weight = yield from packed(device, permuted(weight, _CHANNELS_LAST), contiguous=True)
    units = {tile: fastest_multiplier(device.target, x.dtype, *tile) for tile in TILES}

    def cost(tile: tuple[int, int]) -> float:
        rounds = ceil_div(math.prod(_blocks(out.shape, units[tile])), device.multiprocessors)
        return float(rounds * math.prod(tile) / TILES[tile][x.dtype is lang.f32])

    unit = units[min(TILES, key=cost)]
    constants = {"unit": unit, "width": _store_width(out) if unit.run > 1 else 1}
    arguments = (out, x, weight, bias, *geometry.stride, *geometry.padding, *geometry.dilation)
    # Blocks that started early would crowd onto the multiprocessors that the last kernel left idle.
    yield Launch(implicit_gemm, arguments, math.prod(_blocks(out.shape, unit)), constants, overlap=False)


def _store_width(out: ArrayView) -> int:
    """How many pixels are always neighbours in memory, and aligned."""
    (*outer, rows, columns), (*apart, down, across) = out.shape, out.strides
    if across != 1:
        return 1
    if rows == 1 or down == columns:
        out = replace(out, shape=(*outer, rows * columns), strides=(*apart, 1))
    return math.gcd(pack_width(out), out.shape[-1])
