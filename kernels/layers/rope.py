"""`rope`: rotary position embeddings."""

from __future__ import annotations

import math
import numbers
from functools import partial
from typing import Any

from asmgen import Device, UsageError, lang
from asmgen.kernels.common import batches
from asmgen.kernels.common.checks import (
    FLOATS,
    checked_broadcast,
    checked_flag,
    checked_number,
    checked_view,
    require_type,
)
from asmgen.kernels.common.delivery import deliver
from asmgen.kernels.common.parts import follow_previous, unravel
from asmgen.kernels.common.plans import Launch, Plan, Way, ceil_div, resident_threads
from asmgen.kernels.common.views import extended, pack_width, permuted, split
from asmgen.kernels.families import variant_name
from asmgen.lang import Tensor, f32, f64, s32, s64
from asmgen.runtime import ArrayView, repeatable

BASE = 10000.0

_THREADS = 256
_LONGEST_RUN = 8
_AT_ONCE = 2
"""The heads whose loads a thread has under way together."""


@lang.kernel(block=_THREADS)
def rotate(
    out: Tensor,
    x: Tensor,
    positions: Tensor | None,
    offset: s64,
    fall: f64,
    ratio: f64,
    run: s32,
    *,
    interleaved: bool,
    width: int,
    at_once: int,
) -> None:
    """A thread turns `width` pairs at one position, in a `run` of the heads that the first axis counts.

    Each pair's frequency is `ratio`, or 2 ** `fall`, times the one before.
    """
    follow_previous()
    places = _threads(x.shape, run, width)
    if lang.global_id.x >= math.prod(places):
        return
    part, *line, pack = unravel(lang.global_id.x, places)
    position = offset + (line[-1] if positions is None else positions[0, *line, 0])
    turns = [f64(position) * (1 / math.tau) * lang.exp2(f64(pack * width) * fall)]
    for _ in lang.unroll(width - 1):
        turns.append(turns[-1] * ratio)
    # Whole turns are dropped in f64, so a late position is turned as exactly as an early one.
    angles = [f32((each - lang.rint(each)) * math.tau) for each in turns]
    factors = [(lang.cos(angle), lang.sin(angle)) for angle in angles]

    first, apart = (2 * pack * width, width) if interleaved else (pack * width, x.shape[-1] // 2)
    starts, end = (first, first + apart), min((part + 1) * run, len(x))
    for head in range(part * run, end, at_once):
        heads = [head + step for step in lang.unroll(at_once)]
        loaded = [
            [lang.load(x.at(at, *line, start), width, f32, where=at < end) for start in starts]
            for at in heads
        ]
        for at, (one, other) in zip(heads, loaded, strict=True):
            if at < end:
                for start, values in zip(starts, _turned(one + other, factors, interleaved), strict=True):
                    lang.store(out.at(at, *line, start), values)


def _threads(shape: Any, run: Any, width: int) -> list[Any]:
    heads, *lines, size = shape
    return [ceil_div(heads, run), *lines, size // (2 * width)]


def _turned(values: list[Any], factors: list[tuple[Any, Any]], interleaved: bool) -> list[list[Any]]:
    """Two packs, from the `values` of two."""
    width, turned = len(factors), list(values)
    for pair, (cosine, sine) in enumerate(factors):
        real, imaginary = (2 * pair, 2 * pair + 1) if interleaved else (pair, pair + width)
        turned[real] = lang.fma(values[real], cosine, -values[imaginary] * sine)
        turned[imaginary] = lang.fma(values[imaginary], cosine, values[real] * sine)
    return [turned[:width], turned[width:]]


def _plan(
    device: Device,
    out: ArrayView,
    x: ArrayView,
    positions: ArrayView | None,
    *,
    offset: int,
    base: float,
    interleaved: bool,
    is_tuned: bool,
) -> Plan:
    out, x, *given = _heads_first(out, x, *([positions] if positions else []))
    size, width, run = x.shape[-1], 1, 1
    if is_tuned:
        width = math.gcd(pack_width(out, x), size // 2) if x.strides[-1] else 1
        # Sines are dear, so a thread uses each for several heads, while that leaves work for the whole GPU.
        run = max(min(x.size // (2 * width * resident_threads(device)), _LONGEST_RUN, x.shape[0]), 1)
    fall = -2 * math.log2(base) / size
    constants = {"interleaved": interleaved, "width": width, "at_once": min(run, _AT_ONCE)}
    arguments = (out, x, given[0] if given else None, offset, fall, 2**fall, run)
    yield Launch(rotate, arguments, ceil_div(math.prod(_threads(x.shape, run, width)), _THREADS), constants)


def _heads_first(*views: ArrayView) -> list[ArrayView]:
    """The views, whose first axis is now the longest along which the position stays the same."""
    views = tuple(split(each, 0, 1) for each in batches.merged(*views))
    shape, positions = views[0].shape, views[2:]
    axes = range(len(shape) - (1 if positions else 2))
    alike = [axis for axis in axes if not any(each.strides[axis] for each in positions)]
    first = max([0, *alike], key=shape.__getitem__)
    order = [first, *(axis for axis in range(1, len(shape)) if axis != first)]
    return [permuted(each, order) for each in views]


ROPE = {
    "auto": Way("The widest accesses, and each sine serves several heads.", partial(_plan, is_tuned=True)),
    "naive": Way("One pair for each thread, which computes its own sine.", partial(_plan, is_tuned=False)),
}


@repeatable
def rope(
    x: Any,
    positions: Any = None,
    *,
    offset: int = 0,
    base: float = BASE,
    interleaved: bool = False,
    out: Any = None,
    variant: str | None = None,
    device: Device | str | None = None,
) -> Any:
    """`x` (..., length, head size), with pair i of each row turned by position · `base` ** (-2i / head size).

    A pair is an element of each half of the row, or two neighbours if `interleaved`. A row's position is
    `offset` plus its number, or plus its integer in `positions`, which broadcast to all axes but the last.
    """
    way, view = ROPE[variant_name("rope", ROPE, variant, "rope_interleaved")], checked_view("x", x)
    require_type("rope", view, FLOATS)
    if view.ndim < 2 or view.shape[-1] % 2:
        raise UsageError(f"rope takes (..., length, head size), with an even head size; got {view.shape}")
    if not (isinstance(offset, numbers.Integral) and int(offset) in s64.integers):
        raise UsageError(f"offset is a whole number of 64 bits, not {offset!r}; an array goes in positions")
    if not 0 < checked_number("base", base) < math.inf:
        raise UsageError(f"base is a positive number, not {base!r}")
    given = None if positions is None else _spread(checked_view("positions", positions), view.shape[:-1])
    interleaved = checked_flag("interleaved", interleaved)
    plan = partial(way.plan, offset=int(offset), base=float(base), interleaved=interleaved)
    return deliver(plan, [view, given], view.shape, out, device, in_place=1)


def _spread(positions: ArrayView, rows: tuple[int, ...]) -> ArrayView:
    require_type("rope", positions, (s32, s64), "positions")
    return extended(checked_broadcast("positions", positions, rows))
