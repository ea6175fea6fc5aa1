"""Where a thread is: in its warp, its block and the grid."""

from __future__ import annotations

from typing import Any

from asmgen.build.axes import AXES, Axes
from asmgen.core.dtypes import s32
from asmgen.core.targets import MOST_THREADS, Target
from asmgen.lang.context import SMALL, attempt, bounded, machine, most_of, removable
from asmgen.lang.operators import binary
from asmgen.lang.scalars import convert

_MOST_BLOCKS = (1 << 32) - 1


def _side(axis: str) -> int | None:
    block = machine().block
    return block and block[AXES.index(axis)]


@removable
def _thread_id(axis: str) -> Any:
    return bounded(machine().place("thread_id", axis).view(s32), (_side(axis) or MOST_THREADS) - 1)


@removable
def _block_size(axis: str) -> Any:
    return _side(axis) or bounded(machine().place("block_size", axis).view(s32), MOST_THREADS)


@removable
def _in_blocks(what: str, axis: str) -> Any:
    index = attempt().index
    most = SMALL // (_side(axis) or 1) if index is s32 else _MOST_BLOCKS
    return convert(bounded(machine().place(what, axis), most - (what == "block_id")), index)


def _in_threads(value: Any) -> Any:
    # A launch with more threads than this gets the kernel that has wide indices.
    return bounded(value, most_of(value) or (SMALL if value.dtype is s32 else None))


def _global_id(axis: str) -> Any:
    start = binary("*", _in_blocks("block_id", axis), _block_size(axis))
    return _in_threads(binary("+", start, _thread_id(axis)))


thread_id = Axes(_thread_id)
"""The thread's place in its block."""

block_size = Axes(_block_size)
"""The threads in a block. With `block=`, each is a Python integer."""

block_id = Axes(lambda axis: _in_blocks("block_id", axis))
"""The block's place in the grid."""

grid_size = Axes(lambda axis: _in_blocks("grid_size", axis))
"""The blocks in the grid."""

global_id = Axes(_global_id)
"""The thread's place in the grid."""

global_size = Axes(lambda axis: _in_threads(binary("*", _in_blocks("grid_size", axis), _block_size(axis))))
"""The threads in the grid."""


def target() -> Target:
    """The target that the kernel is being built for. Its `dialect` is "ptx" or "gcn"."""
    return machine().builder.target


def warp_size() -> int:
    """How many lanes a warp has: 64 on AMD's CDNA, and otherwise 32."""
    return machine().warp_size


@removable
def lane_id() -> Any:
    """The thread's place in its warp."""
    return bounded(machine().lane_id().view(s32), warp_size() - 1)


def flat_id() -> Any:
    """The thread's place in its block, counted along x, then y, then z."""
    place = 0
    for axis in reversed([axis for axis in AXES if axis == "x" or _side(axis) != 1]):
        place = binary("+", binary("*", place, _block_size(axis)), _thread_id(axis))
    return bounded(place, min(most_of(place) or MOST_THREADS, MOST_THREADS - 1))


def thread_count() -> Any:
    """How many threads the block has. With `block=`, it is a Python integer."""
    return bounded(binary("*", binary("*", block_size.x, block_size.y), block_size.z), MOST_THREADS)


@removable
def warp_id() -> Any:
    """The warp's place in its block."""
    warp = binary("//", flat_id(), warp_size())
    return bounded(machine().uniform(warp), most_of(warp))


def warp_count() -> Any:
    """How many warps the block has. With `block=`, it is a Python integer."""
    return binary("//", binary("+", thread_count(), warp_size() - 1), warp_size())
