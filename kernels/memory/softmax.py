"""`softmax`, and the steps that lead to its fast kernel."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

from asmgen import Device, lang
from asmgen.kernels.common.checks import FLOATS, checked_view, require_type
from asmgen.kernels.common.delivery import deliver
from asmgen.kernels.common.parts import follow_previous, pairwise, row_of
from asmgen.kernels.common.plans import Launch, Plan, Way, ceil_div
from asmgen.kernels.families import variant_name
from asmgen.kernels.memory import rows
from asmgen.kernels.memory.rows import Deal, Merger, hand_of
from asmgen.kernels.memory.trees import THREADS, sequential
from asmgen.lang import Tensor, f32
from asmgen.runtime import ArrayView, repeatable


def _weight(value: Any, peak: Any) -> Any:
    """Among nothing but -inf, each weighs 0. So only a row that is wholly masked gives NaNs."""
    return lang.fast.exp(value - lang.select(peak == -math.inf, 0, peak))


@lang.func
def _merge(one: Any, other: Any) -> Any:
    """A note has the maximum of some elements, and the sum of their weights below it."""
    peak = lang.fmax(one[0], other[0])
    return peak, one[1] * _weight(one[0], peak) + other[1] * _weight(other[0], peak)


_MERGER = Merger(_merge, (-math.inf, 0.0))


@lang.kernel(block=THREADS)
def softmax_in_passes(out: Tensor, x: Tensor, *, team: int, summarise: Any) -> None:
    """`team` threads go through a row for its note, and then again for the result."""
    follow_previous()
    row = lang.global_id.x // team
    if row < math.prod(x.shape[:-1]):
        values, results = row_of(x, row), row_of(out, row)
        columns = range(lang.thread_id.x % team, len(values), team)
        peak, total = summarise(values, columns)
        for column in columns:
            results[column] = _weight(values[column], peak) / total


def _two_passes(values: Tensor, columns: range, reduce: Any) -> Any:
    peak, total = -math.inf, 0.0
    for column in columns:
        peak = lang.fmax(peak, values[column])
    peak = reduce(peak, lang.fmax)
    for column in columns:
        total += _weight(values[column], peak)
    return peak, reduce(total, lambda one, other: one + other)


def _online(values: Tensor, columns: range) -> Any:
    note = _MERGER.neutral
    for column in columns:
        note = _merge(note, (f32(values[column]), 1.0))
    return lang.block_reduce(note, _merge)


@lang.kernel(block=lambda deal: deal.block)
def softmax_in_registers(out: Tensor | None, x: Tensor, notes: Tensor[f32] | None, *, deal: Deal) -> None:
    follow_previous()
    hand = hand_of(x, deal)
    note = None if out is None or notes is None else notes[hand.row]
    packs = hand.load(x, fill=-math.inf)
    values = [value for pack in packs for value in pack]
    peak = hand.reduce(pairwise(values, lang.fmax), "max") if note is None else note[0]
    packs = [[_weight(value, peak) for value in pack] for pack in packs]
    total = hand.reduce(pairwise([pairwise(pack) for pack in packs])) if note is None else note[1]
    if out is None:
        hand.write_note(notes, peak, total)
    else:
        factor = lang.fast.rcp(total)
        hand.store(out, [[weight * factor for weight in pack] for pack in packs])


def _in_registers(device: Device, out: ArrayView, x: ArrayView) -> Plan:
    out, x = yield from rows.arranged(device, out, x)
    yield from rows.plan(device, softmax_in_registers, _MERGER, out, x)


def _step(summary: str, team: int, summarise: Any) -> Way:
    def plan(device: Device, out: ArrayView, x: ArrayView) -> Plan:
        out, x = yield from rows.arranged(device, out, x)
        blocks = ceil_div(math.prod(x.shape[:-1]) * team, THREADS)
        yield Launch(softmax_in_passes, (out, x), blocks, {"team": team, "summarise": summarise})

    return Way(summary, plan)


@lang.func
def _alone(value: Any, combine: Any) -> Any:
    return value


SOFTMAX = {
    "auto": Way("Holds each row in registers, and so reads it once.", _in_registers),
    "naive": _step(
        "A thread for each row, which it reads three times.", 1, partial(_two_passes, reduce=_alone)
    ),
    "shared": _step(
        "A block for each row, with trees in shared memory.", THREADS, partial(_two_passes, reduce=sequential)
    ),
    "shuffle": _step(
        "Warps reduce by shuffles, and only their totals meet in shared memory.",
        THREADS,
        partial(_two_passes, reduce=lang.block_reduce),
    ),
    "online": _step("One pass finds both the maximum and the sum.", THREADS, _online),
}


@repeatable
def softmax(
    x: Any, *, out: Any = None, variant: str | None = None, device: Device | str | None = None
) -> Any:
    """`exp(x) / sum(exp(x))` along the last axis."""
    way, view = SOFTMAX[variant_name("softmax", SOFTMAX, variant)], checked_view("x", x)
    require_type("softmax", view, FLOATS)
    return deliver(way.plan, [view], view.shape, out, device, in_place=1)
