"""Reductions and scans over a warp, a block or the grid. Every thread of it must make the same call."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from asmgen.build import Value
from asmgen.build.context import mistake
from asmgen.build.lowering import Loop
from asmgen.core.spelling import one_of
from asmgen.core.targets import MOST_THREADS
from asmgen.lang import memory, threads
from asmgen.lang.collectives import (
    barrier,
    by_words,
    checked_width,
    each_number,
    flat_block,
    grid_barrier,
    shuffle,
    shuffle_up,
)
from asmgen.lang.compiler.calls import call
from asmgen.lang.compiler.functions import func
from asmgen.lang.context import machine
from asmgen.lang.operators import binary, hardware_extreme
from asmgen.lang.scalars import common_type, convert, require_number, select
from asmgen.lang.storage import shared

Operation = str | Callable[[Any, Any], Any]

_OPERATIONS = {
    **{name: functools.partial(hardware_extreme, name) for name in ("min", "max")},
    **{
        name: functools.partial(binary, symbol)
        for name, symbol in {"add": "+", "mul": "*", "and": "&", "or": "|", "xor": "^"}.items()
    },
}


def warp_reduce(value: Any, op: Operation = "add", width: int | None = None) -> Any:
    """`op` over the warp, in each of its lanes. `value` is a number, or a tuple of them.

    `op` is "add", "mul", "min", "max", "and", "or", "xor", or an associative and commutative function.
    """
    size, combine, value = checked_width(width), _combiner(op), each_number(_summand, value)
    if isinstance(op, str) and size == threads.warp_size():
        if not isinstance(value, Value):
            return each_number(lambda each: warp_reduce(each, op), value)
        if (total := machine().reduce_warp(value, op)) is not None:
            return total
    return _butterfly(value, combine, size, size)


def warp_scan(value: Any, op: Operation = "add", width: int | None = None) -> Any:
    """`op` over the lanes up to this one, and with it."""
    size, combine, value = checked_width(width), _combiner(op), each_number(_summand, value)
    lane = binary("&", threads.lane_id(), size - 1)
    for distance in _distances(size):
        combined = combine(shuffle_up(value, distance, size), value)
        value = each_number(functools.partial(select, binary(">=", lane, distance)), combined, value)
    return value


@func
def block_reduce(value: Any, op: Operation = "add") -> Any:
    """`op` over the block, in each of its threads. The arguments are as for `warp_reduce`."""
    lanes, count, warps = threads.warp_size(), threads.thread_count(), threads.warp_count()
    is_fixed = isinstance(count, int)
    if is_fixed and count <= lanes and count.bit_count() == 1:
        return warp_reduce(value, op, count)
    value = each_number(_summand, value)
    if is_fixed and count % lanes == 0:
        value = warp_reduce(value, op)
    else:
        value = _reduce_first(value, op, count - threads.warp_id() * lanes)
    totals = each_number(lambda each: shared(each.dtype, warps if is_fixed else MOST_THREADS // lanes), value)
    if threads.lane_id() == 0:
        each_number(lambda array, each: memory.store(array.at(threads.warp_id()), each), totals, value)
    barrier()
    if is_fixed and count % lanes == 0 and warps.bit_count() == 1:
        value = each_number(lambda array: array[threads.lane_id() & warps - 1], totals)
        value = _butterfly(value, _combiner(op), warps, lanes)
    else:
        value = each_number(lambda array: array[0], totals)
        for warp in range(1, warps):
            value = _combiner(op)(value, each_number(lambda array, at=warp: array[at], totals))
    # In a loop, a fast warp would otherwise write its next total before a slow one has read this.
    if _is_in_loop():
        barrier()
    return value


@func
def grid_reduce(value: Any, partials: Any, counter: Any, op: Operation = "add") -> Any:
    """`op` over the grid, in each of its threads. The order of the operations depends only on the sizes.

    `partials` is a tensor with room for a number from each block, and `counter` is as for `grid_barrier`.
    """
    (block, blocks), thread, count = flat_block(), threads.flat_id(), threads.thread_count()
    total = block_reduce(require_number(value), op)
    if thread == 0:
        partials[block] = total
    grid_barrier(counter)
    # The first warp of each block goes through all partials. A lane that has none is left out at the end.
    lanes = min(count, threads.warp_size())
    if thread < threads.warp_size():
        total = convert(partials[min(thread, blocks - 1)], total.dtype)
        for at in range(thread + lanes, blocks, lanes):
            total = _combiner(op)(total, partials[at])
        total = _reduce_first(total, op, min(lanes, blocks))
    result = shared(total.dtype, 1)
    if thread == 0:
        result[0] = total
    grid_barrier(counter)
    return result[0]


def _combiner(op: Operation) -> Callable[[Any, Any], Any]:
    if callable(op):
        return lambda first, second: call(op, (first, second), {})
    if op not in _OPERATIONS:
        known = one_of([*_OPERATIONS, "a function of two values"], len(_OPERATIONS) + 1)
        raise mistake("modifier", f"the operation of a reduction is {known}, not {op!r}")
    return functools.partial(each_number, _OPERATIONS[op])


def _summand(value: Any) -> Any:
    """`value` in the type that arithmetic on it has, so that every step of a reduction has one type."""
    return convert(value, common_type([require_number(value)]))


def _distances(size: int) -> list[int]:
    """The powers of two below `size`."""
    return [1 << step for step in range(size.bit_length() - 1)]


def _butterfly(value: Any, combine: Callable[[Any, Any], Any], size: int, together: int) -> Any:
    """Reduce each group of `size` lanes. Shuffles are cheapest if the whole warp comes `together`."""
    for distance in _distances(size):
        move = functools.partial(machine().partner, distance=distance, width=together)
        value = combine(value, each_number(functools.partial(by_words, move), value))
    return value


@func
def _reduce_first(value: Any, op: Operation, count: Any) -> Any:
    """In the first lane, `op` over the first `count` lanes. No later lane is read, as it may not exist."""
    lane, combine = threads.lane_id(), _combiner(op)
    for distance in _distances(threads.warp_size()):
        has_partner = lane + distance < count
        combined = combine(value, shuffle(value, lane + distance if has_partner else lane))
        value = each_number(functools.partial(select, has_partner), combined, value)
    return value


def _is_in_loop() -> bool:
    return any(isinstance(scope, Loop) for scope in machine().builder.body.scopes)
