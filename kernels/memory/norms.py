"""`layer_norm` and `rms_norm`."""

from __future__ import annotations

import numbers
from functools import partial
from typing import Any

from asmgen import Device, UsageError, lang
from asmgen.kernels.common.checks import FLOATS, checked_array, checked_number, checked_view, require_type
from asmgen.kernels.common.delivery import deliver
from asmgen.kernels.common.parts import follow_previous, pairwise
from asmgen.kernels.common.plans import Plan, Way
from asmgen.kernels.families import variant_name
from asmgen.kernels.memory import rows
from asmgen.kernels.memory.dropout import draw, threshold_and_scale
from asmgen.kernels.memory.rows import Deal, Hand, Merger, hand_of
from asmgen.lang import Tensor, f32, u32, u64
from asmgen.runtime import ArrayView, repeatable

LAYER_EPS = 1e-5
RMS_EPS = 2.0**-23
"""PyTorch's default: the step of f32, in which all three types are computed."""

Packs = list[list[Any]]


@lang.kernel(block=lambda deal: deal.block)
def normalise(
    out: Tensor | None,
    x: Tensor,
    notes: Tensor[f32] | None,
    residual: Tensor | None,
    w: Tensor | None,
    b: Tensor | None,
    eps: f32,
    seed: u64,
    threshold: u32,
    scale: f32,
    *,
    deal: Deal,
    centres: bool,
    drops: bool,
) -> None:
    """A note has a count of elements, their mean, and the sum of their squared distances from it."""
    follow_previous()
    hand = hand_of(x, deal)
    packs, share = hand.load(x), lang.fast.rcp(f32(hand.length if out is None else x.shape[-1]))
    added = None if residual is None else hand.load(residual)
    if drops:
        drawn = [draw(seed, hand.row, hand.first + step, deal.width) for step in deal.steps]
        packs = _map(lambda value, number: value * lang.select(number < threshold, 0, scale), packs, drawn)
    if added is not None:
        packs = _map(lambda value, other: value + other, packs, added)

    if out is not None and notes is not None:
        mean, squares = notes[hand.row, 1], notes[hand.row, 2]
        packs, drift = _map(lambda value: value - mean, packs), 0
    elif centres:
        mean = hand.reduce(pairwise([pairwise(pack) for pack in packs])) * share
        packs = _map(lambda value: value - mean, packs)
        # The distances would add up to 0, but for the mean's rounding. What they do add up to corrects it.
        total, squares = hand.reduce((_total(hand, packs, pairwise), _total(hand, packs, _squares)))
        drift = total * share
        squares = max(squares - total * drift, 0)
    else:
        mean = drift = 0
        squares = hand.reduce(pairwise([_squares(pack) for pack in packs]))

    if out is None:
        hand.write_note(notes, hand.length, mean + drift, squares)
        return
    factor = lang.fast.rsqrt(squares * share + eps)
    shift = -drift * factor
    packs = _map(lambda value: lang.fma(value, factor, shift), packs)
    if w is not None and b is not None:
        packs = _map(lang.fma, packs, hand.load(w), hand.load(b))
    elif w is not None:
        packs = _map(lambda value, weight: value * weight, packs, hand.load(w))
    elif b is not None:
        packs = _map(lambda value, bias: value + bias, packs, hand.load(b))
    hand.store(out, packs)


def _map(function: Any, *arguments: Packs) -> Packs:
    return [list(map(function, *packs)) for packs in zip(*arguments, strict=True)]


def _squares(pack: list[Any]) -> Any:
    total = pack[0] * pack[0]
    for value in pack[1:]:
        total = lang.fma(value, value, total)
    return total


def _total(hand: Hand, packs: Packs, of: Any) -> Any:
    return pairwise([lang.select(held, of(pack), 0) for pack, held in zip(packs, hand.held, strict=True)])


@lang.func
def _merge(one: Any, other: Any) -> Any:
    """By the rule of Chan, Golub and LeVeque."""
    count, gap = one[0] + other[0], other[1] - one[1]
    step = gap * (other[0] / max(count, 1))
    return count, one[1] + step, one[2] + other[2] + gap * one[0] * step


_MERGER = Merger(_merge, (0.0, 0.0, 0.0))


def _plan(
    device: Device,
    out: ArrayView,
    x: ArrayView,
    residual: ArrayView | None,
    w: ArrayView | None,
    b: ArrayView | None,
    *,
    centres: bool,
    eps: float,
    dropout: float = 0,
    seed: int = 0,
) -> Plan:
    out, x, residual = yield from rows.arranged(device, out, x, residual)
    others = (residual, w, b, eps, seed, *threshold_and_scale(dropout))
    yield from rows.plan(
        device, normalise, _MERGER, out, x, others, {"centres": centres, "drops": dropout > 0}
    )


LAYER_NORM = {
    "auto": Way(
        "Holds each row in registers, for its mean and then its variance.", partial(_plan, centres=True)
    )
}
RMS_NORM = {"auto": Way("Holds each row in registers, and so reads it once.", partial(_plan, centres=False))}


@repeatable
def layer_norm(
    x: Any,
    w: Any = None,
    b: Any = None,
    eps: float = LAYER_EPS,
    *,
    residual: Any = None,
    dropout: float = 0.0,
    seed: int | None = None,
    out: Any = None,
    variant: str | None = None,
    device: Device | str | None = None,
) -> Any:
    """`(z - mean(z)) / sqrt(variance(z) + eps) * w + b` along the last axis, where `z` is `x`.

    With `dropout` or `residual`, `z` is `dropout(x) + residual`, and `seed` decides what is dropped.
    """
    way = LAYER_NORM[variant_name("layer_norm", LAYER_NORM, variant, "layer_norm_dropout")]
    view, *vectors = _operands("layer_norm", x, eps, w=w, b=b)
    added = None if residual is None else checked_array("residual", residual, view.shape, view.dtype)
    if not (isinstance(dropout, numbers.Real) and 0 <= dropout <= 1):
        raise UsageError(f"dropout is a probability, from 0 to 1, not {dropout!r}")
    if dropout and not (isinstance(seed, numbers.Integral) and int(seed) in u64.integers):
        raise UsageError(f"dropout needs a seed, a whole number from 0 to 2**64 - 1; got {seed!r}")
    plan = partial(way.plan, eps=eps, dropout=float(dropout), seed=seed if dropout else 0)
    return deliver(plan, [view, added, *vectors], view.shape, out, device, in_place=2)


@repeatable
def rms_norm(
    x: Any,
    w: Any = None,
    eps: float | None = None,
    *,
    out: Any = None,
    variant: str | None = None,
    device: Device | str | None = None,
) -> Any:
    """`x / sqrt(mean(x ** 2) + eps) * w` along the last axis. `eps` is 2⁻²³ by default, as in PyTorch."""
    way, eps = RMS_NORM[variant_name("rms_norm", RMS_NORM, variant)], RMS_EPS if eps is None else eps
    view, weights = _operands("rms_norm", x, eps, w=w)
    return deliver(
        partial(way.plan, eps=eps), [view, None, weights, None], view.shape, out, device, in_place=1
    )


def _operands(function: str, x: Any, eps: float, **vectors: Any) -> list[Any]:
    views: list[Any] = [checked_view("x", x)]
    require_type(function, views[0], FLOATS)
    if not views[0].ndim:
        raise UsageError(f"{function} takes an array with at least one axis")
    checked_number("eps", eps)
    for name, vector in vectors.items():
        views.append(view := None if vector is None else checked_view(name, vector))
        if view:
            require_type(function, view, FLOATS, f"a {name}")
            if view.shape != views[0].shape[-1:]:
                raise UsageError(
                    f"{name} must have the shape {views[0].shape[-1:]} of a row, got {view.shape}"
                )
    return views
