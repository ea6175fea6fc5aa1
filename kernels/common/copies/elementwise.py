"""The kernels that add, copy or fill arrays of any layout, element by element."""

from __future__ import annotations

import math
import operator
from typing import Any

from asmgen import Device, lang
from asmgen.kernels.common.parts import follow_previous, load_pack, unravel
from asmgen.kernels.common.plans import Launch, Plan, ceil_div
from asmgen.kernels.common.views import pack_width, simplified
from asmgen.lang import Tensor, bf16, f16, f32
from asmgen.runtime import ArrayView

_THREADS = 256
_BYTES_PER_THREAD = 16
"""What a thread must ask for at once, from all operands together, to keep memory busy. More is slower."""

_MOST_PACKS = 8


@lang.kernel(block=_THREADS)
def elementwise(out: Tensor, x: Tensor, y: Tensor | None, *, width: int, count: int) -> None:
    """Each thread makes `count` packs of `width` elements, a block apart. With no `y`, it copies."""
    follow_previous()
    operands, packs = [x] if y is None else [x, y], out.size // width
    first = lang.block_id.x * (_THREADS * count) + lang.thread_id.x
    if first + (count - 1) * _THREADS < packs:
        _combine(out, operands, [(first + step * _THREADS) * width for step in lang.unroll(count)], width)
    elif count > 1:
        for pack in lang.loop(first, packs, _THREADS, unroll=False):
            _combine(out, operands, [pack * width], width)
    if out.ndim == 1 and width > 1 and first < out.size % width:
        _combine(out, operands, [packs * width + first], 1)


def _combine(out: Tensor, operands: list[Tensor], starts: list[Any], width: int) -> None:
    """All loads come before any store, so that they are under way together."""
    dtype = f32 if len(operands) > 1 and out.dtype in (f16, bf16) else None
    indices = [unravel(start, out.shape) for start in starts]
    loaded = [[load_pack(x, x.at(*index), width, dtype) for x in operands] for index in indices]
    for index, packs in zip(indices, loaded, strict=True):
        lang.store(out.at(*index), list(map(operator.add, *packs)) if len(packs) > 1 else packs[0])


@lang.kernel(block=_THREADS)
def fill(out: Tensor, *, value: float) -> None:
    follow_previous()
    if lang.global_id.x < out.size:
        out[*unravel(lang.global_id.x, out.shape)] = value


def plan(
    device: Device, out: ArrayView, *operands: ArrayView, width: int | None = None, count: int | None = None
) -> Plan:
    """`out` is to be the sum of one or two `operands` of its shape. What is None is chosen here."""
    views = simplified(out, *operands)
    out = views[0]
    # Packs can't straddle rows. Only a flat array may have some elements left at its end.
    width = width or math.gcd(pack_width(*views), out.shape[-1] if out.ndim > 1 or out.size == 1 else 0)
    streams = max(sum(0 not in view.strides for view in views[1:]), 1)
    count = count or min(ceil_div(_BYTES_PER_THREAD, streams * width * out.dtype.size), _MOST_PACKS)
    blocks = ceil_div(out.size, _THREADS * width * count)
    yield Launch(elementwise, (*views, None)[:3], blocks, {"width": width, "count": count})


def plan_fill(out: ArrayView, value: float) -> Plan:
    yield Launch(fill, simplified(out), ceil_div(out.size, _THREADS), {"value": value})
