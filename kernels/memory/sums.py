"""`sum`: which kernel adds up which axis, and in how many launches."""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from asmgen import Device, UsageError, lang
from asmgen.kernels.common.checks import FLOATS, checked_flag, checked_view, require_type
from asmgen.kernels.common.delivery import deliver
from asmgen.kernels.common.plans import Launch, Plan, Way, ceil_div, power_of_two, resident_threads, scratch
from asmgen.kernels.common.views import PACK_BYTES, extended, pack_width, permuted, simplified
from asmgen.kernels.families import variant_name
from asmgen.kernels.memory import summing, trees
from asmgen.kernels.memory.summing import LOADS
from asmgen.kernels.memory.trees import THREADS
from asmgen.lang import f32, u32
from asmgen.runtime import ArrayView, repeatable

Step = Callable[[Device, ArrayView, ArrayView], Plan]
"""Plans the sums along the last axis of an array. Their array has that axis too, with one element."""

_WAVES = 4
"""With this many blocks for each that is resident, those that end last leave little of the device idle."""

_FEWEST_ROUNDS = 2
"""A part with fewer rounds of loads does not repay the launch that adds up the parts."""


def _by_tree(device: Device, out: ArrayView, x: ArrayView, *, loads: int, tree: Any) -> Plan:
    parts = max(ceil_div(x.shape[-1], loads * THREADS), 1)
    totals = out if parts == 1 else scratch(device, x, (*out.shape[:-1], parts), f32)
    yield Launch(summing.sum_by_tree, (totals, x), totals.size, {"loads": loads, "tree": tree})
    if parts > 1:
        yield from _by_tree(device, out, totals, loads=loads, tree=tree)


def _along(device: Device, out: ArrayView, x: ArrayView) -> Plan:
    packs, lanes = x.shape[-1] * x.dtype.size // PACK_BYTES, device.target.lanes
    team = min(power_of_two(ceil_div(packs, 2)), lanes)
    if packs > LOADS * (THREADS if out.size * lanes >= resident_threads(device) else lanes):
        team = THREADS
    parts = _parts(device, out.size * team, packs // team)
    totals = out if parts == 1 else scratch(device, x, (*out.shape[:-1], parts), f32)
    yield Launch(summing.sum_along, (totals, x), ceil_div(totals.size * team, THREADS), {"team": team})
    if parts > 1:
        yield from _along(device, out, totals)


def _across(device: Device, out: ArrayView, x: ArrayView) -> Plan:
    *stack, length = x.shape
    width = math.gcd(pack_width(x.T), stack[-1])
    packs = out.size // width
    lanes = min(power_of_two(packs), max(32, THREADS // power_of_two(ceil_div(length, 2 * LOADS))))
    groups = ceil_div(packs, lanes)
    parts = _parts(device, groups * THREADS, length * lanes // THREADS)
    totals = out
    if parts > 1:
        totals = permuted(scratch(device, x, (parts, *stack), f32), [*range(1, x.ndim), 0])
    yield Launch(summing.sum_across, (totals, x), groups * parts, {"width": width, "lanes": lanes})
    if parts > 1:
        yield from _fastest(device, out, totals)


def _parts(device: Device, threads: int, loads: int) -> int:
    """Into how many parts to cut the work of `threads` that would each make so many `loads`."""
    return max(min(_WAVES * resident_threads(device) // threads, loads // (_FEWEST_ROUNDS * LOADS)), 1)


def _fastest(device: Device, out: ArrayView, x: ArrayView) -> Plan:
    lie_side_by_side = x.shape[-2] > 1 and 0 < abs(x.strides[-2]) < abs(x.strides[-1])
    return (_across if lie_side_by_side else _along)(device, out, x)


def _cooperatively(device: Device, out: ArrayView, x: ArrayView) -> Plan:
    # Any GPU holds this many at once, as the kernel needs few registers.
    most = resident_threads(device) // THREADS // 4
    blocks = min(max(ceil_div(x.shape[-1], THREADS * LOADS), 1), most)
    partials, counter = scratch(device, x, (blocks,), f32), scratch(device, x, (1,), u32)
    yield Launch(summing.clear, (counter,), 1)
    yield Launch(summing.sum_cooperatively, (out, x, partials, counter), blocks, overlap=False)


def _plan(step: Step, device: Device, out: ArrayView, x: ArrayView, axes: Sequence[int]) -> Plan:
    """Add up `axes`, as one where their strides allow. Otherwise the longest is first, to leave least."""
    kept = permuted(x, [axis for axis in range(x.ndim) if axis not in axes])
    (summed,) = simplified(permuted(x, axes))
    if not summed.size:
        summed = replace(summed, shape=(0,), strides=(1,))
    *others, longest = sorted(zip(summed.shape, summed.strides, strict=True))
    for size, stride in others:
        kept = extended(kept, size, stride)
    totals = scratch(device, x, kept.shape, f32) if others else out
    lines, sums = simplified(extended(kept, *longest), extended(totals), kept=1)
    yield from step(device, sums, lines)
    if others:
        yield from _plan(step, device, out, totals, range(out.ndim, totals.ndim))


def _way(summary: str, step: Step) -> Way:
    return Way(summary, partial(_plan, step))


def _tree(summary: str, loads: int, tree: Any) -> Way:
    return _way(summary, partial(_by_tree, loads=loads, tree=tree))


SUM = {
    "auto": _way("As vectorised, but lines that lie side by side are read together.", _fastest),
    "interleaved": _tree("A tree in shared memory, worked by ever sparser threads.", 1, trees.interleaved),
    "non-divergent": _tree("The same tree, worked by the first threads.", 1, trees.non_divergent),
    "sequential": _tree("A tree that folds halves together, with no bank conflicts.", 1, trees.sequential),
    "add-on-load": _tree("Each thread adds two elements before the tree.", 2, trees.sequential),
    "unrolled": _tree("The tree has no loop, and its last warp goes on alone.", 2, trees.unrolled),
    "shuffle": _tree("Warps add up in their registers, by shuffles.", 2, lang.block_reduce),
    "vectorised": _way("A fixed grid strides through the array, 16 bytes at a time.", _along),
    "cooperative": _way("The same in one pass, as the blocks meet at a barrier.", _cooperatively),
}


@repeatable
def sum(
    x: Any,
    dim: int | Sequence[int] | None = None,
    *,
    keepdim: bool = False,
    out: Any = None,
    variant: str | None = None,
    device: Device | str | None = None,
) -> Any:
    """The sum of all of `x`, or along the axis or axes `dim`. It is computed in f32, and rounded once."""
    way, view = SUM[variant_name("sum", SUM, variant, "sum_rows", "sum_columns")], checked_view("x", x)
    require_type("sum", view, FLOATS)
    axes, keepdim = _axes(view, dim), checked_flag("keepdim", keepdim)
    kept = [axis for axis in range(view.ndim) if axis not in axes]
    shape = tuple(
        1 if axis in axes else size for axis, size in enumerate(view.shape) if keepdim or axis in kept
    )

    def plan(device: Device, out: ArrayView, x: ArrayView) -> Plan:
        return way.plan(device, permuted(out, kept) if keepdim else out, x, axes)

    return deliver(plan, [view], shape, out, device)


def _axes(x: ArrayView, dim: Any) -> Sequence[int]:
    """As in PyTorch, no axes stand for all, and an array with none takes 0 and -1."""
    given = () if dim is None else dim if isinstance(dim, tuple | list) else (dim,)
    count = max(x.ndim, 1)
    are_whole = all(isinstance(axis, numbers.Integral) and not isinstance(axis, bool) for axis in given)
    if not are_whole or not all(-count <= axis < count for axis in given):
        raise UsageError(
            f"dim must name axes from {-count} to {count - 1} of the shape {x.shape}, not {dim!r}"
        )
    axes = {int(axis) % count for axis in given}
    if len(axes) < len(given):
        raise UsageError(f"dim names an axis twice: {dim!r}")
    return [axis for axis in range(x.ndim) if axis in axes or not axes]
