"""Where a lane is: in its wave, its work-group and the grid. The descriptor asks only for what is read."""

from __future__ import annotations

import math
from typing import Any

from asmgen.build import Value
from asmgen.build.axes import AXES, Axes
from asmgen.core.dtypes import u32
from asmgen.core.targets import MOST_THREADS
from asmgen.gcn.dsl.builder import gcn_builder
from asmgen.gcn.dsl.emission import emit
from asmgen.gcn.dsl.moves import held, to_sgpr
from asmgen.gcn.dsl.registers import Register


def _longest(axis: str) -> int:
    builder = gcn_builder()
    return builder.block[AXES.index(axis)] if builder.block else builder.max_threads or MOST_THREADS


def _workitem_id(axis: str) -> Register:
    return gcn_builder().inputs.register(f"workitem_id_{axis}", "v", u32, _longest(axis) - 1)


def _group_id(axis: str) -> Register:
    return gcn_builder().inputs.register(f"group_id_{axis}", "s", u32)


def _group_size(axis: str) -> Any:
    builder = gcn_builder()
    return (
        _longest(axis)
        if builder.block
        else builder.inputs.register(f"group_size_{axis}", "s", u32, _longest(axis))
    )


workitem_id = Axes(_workitem_id)
"""The work-item's place in its work-group."""

group_id = Axes(_group_id)
"""The work-group's place in the grid."""

group_size = Axes(_group_size)
"""The work-items in a work-group. With `block=`, each is a Python integer."""

group_count = Axes(lambda axis: gcn_builder().inputs.register(f"block_count_{axis}", "s", u32))
"""The work-groups in the grid."""

global_id = Axes(lambda axis: _group_id(axis) * _group_size(axis) + _workitem_id(axis))
"""The work-item's place in the grid."""


def wave_size() -> int:
    """How many lanes a wave has."""
    return gcn_builder().wave


def lane_id() -> Register:
    """The lane's place in its wave."""
    return count_below(-1, -1)


def count_below(low: Value | int, high: Value | int) -> Register:
    """How many of the lanes below this one are in the mask with these halves."""
    count: Register = emit("v_mbcnt_lo_u32_b32", low, 0)
    if wave_size() == 64:
        count = emit("v_mbcnt_hi_u32_b32", high, count)
    count.most = wave_size() - 1
    return count


def flat_id() -> Register:
    """The work-item's place in its work-group, counted along x, then y, then z."""
    index: Value | None = None
    for axis in reversed([axis for axis in AXES if axis == "x" or _longest(axis) > 1]):
        index = _workitem_id(axis) if index is None else index * _group_size(axis) + _workitem_id(axis)
    assert index is not None
    result = held(index)
    result.most = min(result.most or MOST_THREADS, (gcn_builder().max_threads or MOST_THREADS) - 1)
    return result


def wave_id() -> Register:
    """The wave's place in its work-group, in an SGPR."""
    return held(to_sgpr(flat_id()) // wave_size())


def wave_count() -> Any:
    """How many waves the work-group has. With `block=`, it is a Python integer."""
    x, y, z = map(_group_size, AXES)
    return (x * y * z + (wave_size() - 1)) // wave_size()


def most_waves() -> int:
    return math.ceil((gcn_builder().max_threads or MOST_THREADS) / wave_size())
