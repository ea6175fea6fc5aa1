"""What threads do together: barriers, shuffles and votes.

Every thread of the warp, the block or the grid must make the same call. With a `width`, that is a power of
two, each aligned group of so many lanes works on its own.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from asmgen.build import Value
from asmgen.build.context import mistake
from asmgen.core.dtypes import pred, u32
from asmgen.core.spelling import one_of
from asmgen.lang import memory, threads
from asmgen.lang.atomics import atomic_add
from asmgen.lang.compiler.functions import func
from asmgen.lang.context import attempt, machine
from asmgen.lang.operators import as_index, binary
from asmgen.lang.scalars import bitcast, convert, require_number

_SCOPES = ("block", "device", "system")
_TURN = 1 << 31
"""What the arrivals at a grid's barrier add up to: the counter's top bit flips, and the rest return."""


def barrier() -> None:
    """Wait for the block's other threads. What any of them wrote before, all can read after."""
    machine().barrier()


def warp_barrier(width: int | None = None) -> None:
    """As `barrier`, for a warp."""
    machine().warp_barrier(checked_width(width))


def fence(scope: str = "device") -> None:
    """Order this thread's accesses to memory, as the `block`, the `device` or the `system` sees them."""
    if scope not in _SCOPES:
        raise mistake("modifier", f"the scope of a fence is {one_of(_SCOPES)}, not {scope!r}")
    machine().fence(scope)


def wait_for_previous() -> None:
    """In a launch with `overlap=True`, wait for the kernel before this one. It must precede any access."""
    machine().wait_for_previous()


def release_next() -> None:
    """Let a launch with `overlap=True` start, though this kernel has not ended."""
    machine().release_next()


def checked_width(width: Any) -> int:
    """The lanes in each group that works on its own: `width`, or for None the whole warp."""
    attempt().unroll_for(width)
    if width is None:
        return threads.warp_size()
    if (
        isinstance(width, Value)
        or as_index(width) < 1
        or width.bit_count() != 1
        or width > threads.warp_size()
    ):
        raise mistake(
            "shape", f"a width is a constant power of two up to {threads.warp_size()}, got {width!r}"
        )
    return int(width)


def each_number(function: Callable[..., Any], *values: Any) -> Any:
    """`function` of numbers, or of each of those in tuples or lists."""
    if isinstance(values[0], tuple | list):
        made = [each_number(function, *parts) for parts in zip(*values, strict=True)]
        return getattr(type(values[0]), "_make", type(values[0]))(made)
    return function(*values)


def by_words(move: Callable[[Value], Value], value: Any) -> Any:
    """`move`, which takes a u32 from another lane, applied to a number of any type."""
    if not isinstance(value := require_number(value), Value):
        return value
    dtype = value.dtype
    if dtype is pred:
        return convert(move(convert(value, u32)), pred)
    if dtype.bits == 64:
        low, high = map(move, machine().split(value))
        return machine().join(low, high, dtype)
    return bitcast(move(value.view(u32) if dtype.bits == 32 else machine().bits(value)), dtype)


def _shuffle(mode: str, value: Any, lane: Any, width: int | None) -> Any:
    size, lane = checked_width(width), as_index(lane)
    if isinstance(lane, Value):
        lane = convert(binary("&", lane, size - 1), u32)
    elif not 0 <= lane < size:
        raise mistake("immediate", f"a group of {size} lanes has no lane or distance {lane}")
    return each_number(
        functools.partial(by_words, lambda word: machine().shuffle(mode, word, lane, size)), value
    )


def shuffle(value: Any, lane: Any, width: int | None = None) -> Any:
    """`value` as `lane` has it."""
    return _shuffle("index", value, lane, width)


def shuffle_xor(value: Any, mask: Any, width: int | None = None) -> Any:
    """`value` as the lane has it whose number differs from this one's in the bits of `mask`."""
    return _shuffle("xor", value, mask, width)


def shuffle_up(value: Any, distance: Any, width: int | None = None) -> Any:
    """`value` from the lane that is `distance` below. A lane that has none keeps its own."""
    return _shuffle("up", value, distance, width)


def shuffle_down(value: Any, distance: Any, width: int | None = None) -> Any:
    """`value` from the lane that is `distance` above. A lane that has none keeps its own."""
    return _shuffle("down", value, distance, width)


def ballot(condition: Any) -> Any:
    """A bit for each lane of the warp in which `condition` holds: a u32, or with 64 lanes a u64."""
    return machine().ballot(convert(condition, pred))


def warp_any(condition: Any) -> Any:
    """Whether `condition` holds in any lane of the warp."""
    return binary("!=", ballot(condition), 0)


def warp_all(condition: Any) -> Any:
    """Whether `condition` holds in every lane of the warp."""
    return binary("==", ballot(~convert(condition, pred)), 0)


def flat_block() -> tuple[Any, Any]:
    """The block's number in the whole grid, and how many blocks that has."""
    place, count = 0, 1
    for axis in "zyx":
        side = getattr(threads.grid_size, axis)
        place = binary("+", binary("*", place, side), getattr(threads.block_id, axis))
        count = binary("*", count, side)
    return place, count


def _make_cooperative(counter: Any) -> Any:
    pointer = getattr(counter, "ptr", counter)
    if getattr(pointer, "space", None) != "global" or pointer.element.size != 4:
        raise mistake("operand-type", f"the counter of a grid is a tensor with a u32 in it, not {counter!r}")
    attempt().is_cooperative = True
    return pointer.cast(u32)


@func
def grid_barrier(counter: Any) -> None:
    """As `barrier`, for the grid, which makes the launch cooperative.

    `counter` is a tensor with one u32, that is 0 before its first use. It needs no clearing after that.
    """
    pointer = _make_cooperative(counter)
    barrier()
    if threads.flat_id() == 0:
        block, blocks = flat_block()
        fence()
        before = atomic_add(pointer, 0, _TURN - u32(blocks - 1) if block == 0 else 1)
        while (memory.load(pointer, cache="coherent") ^ before) < _TURN:
            pass
        fence()
    barrier()
