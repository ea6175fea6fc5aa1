"""Arithmetic on the sums in a warpgroup's registers.

A thread holds parts of a few rows, and shares each with three neighbouring lanes. A *row vector* is a
list with a value for each of those rows: reductions give one, and `map_elements` broadcasts one.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence

from asmgen.build.context import mistake
from asmgen.ptx import Value, ops, s32, tid
from asmgen.tile.accumulator import SLAB_ROWS, Accumulator

Combine = Callable[[Value, Value], Value]

_CHAINS = 2
"""A row is reduced in this many runs at once, so that an instruction seldom waits for the one before."""


def fill(tile: Accumulator, value: Value | float) -> None:
    """Set every element to `value`."""
    for register in tile.registers:
        register.set(value)


def map_elements(
    tile: Accumulator, function: Callable[..., Value], *others: Accumulator | Sequence[Value]
) -> None:
    """Replace each element `x` by `function(x, ...)`.

    Each of `others` gives one more argument: a tile its element in that place, and a row vector its
    value for that row.
    """
    for register, *rest in zip(tile.registers, *(_spread(other, tile) for other in others), strict=True):
        register.set(function(register, *rest))


def row_indices(tile: Accumulator) -> list[Value]:
    """The row vector of each row's number in the tile."""
    lane = tid.x % tile.layout.lanes
    rows = row_places(tile)
    return [tile.layout.element(lane, rows.index(row))[0] for row in range(_row_count(tile))]


def row_places(tile: Accumulator) -> list[int]:
    """For each register, the place of its row in a row vector."""
    rows = [tile.layout.element(0, index)[0] for index in range(tile.layout.registers)]
    return list(map(sorted(set(rows)).index, rows))


def mask_columns(tile: Accumulator, kept: Sequence[Value], value: float) -> None:
    """Set all but the first `kept` elements of each row to `value`. `kept` is a row vector, and is signed."""
    # A thread's columns are lane 0's moved along, so moving the limits back leaves constants to compare.
    _, first = tile.layout.element(tid.x, 0)
    limits = [count.view(s32) - first.view(s32) for count in kept]
    for index, (register, limit) in enumerate(zip(tile.registers, _spread(limits, tile), strict=True)):
        register.set(value, pred=limit <= tile.layout.element(0, index)[1])


def reduce_rows(tile: Accumulator, combine: Combine) -> list[Value]:
    """The row vector of each row's elements, joined in any order by `combine`."""
    rows: list[list[Value]] = [[] for _ in range(_row_count(tile))]
    for register, row in zip(tile.registers, row_places(tile), strict=True):
        rows[row].append(register)
    parts = [
        functools.reduce(
            combine, [functools.reduce(combine, row[first::_CHAINS]) for first in range(_CHAINS)]
        )
        for row in rows
    ]
    return join_lanes(parts, combine)


def join_lanes(parts: Sequence[Value], combine: Combine) -> list[Value]:
    """Join what the four lanes of each row have in the row vector `parts`. All four get the result."""
    for distance in (1, 2):
        parts = [
            combine(part, ops.shfl.sync.bfly.b32(part, distance, 31, -1, out=part.dtype)) for part in parts
        ]
    return list(parts)


def _row_count(tile: Accumulator) -> int:
    return tile.shape[0] // SLAB_ROWS * 2


def _spread(other: Accumulator | Sequence[Value], tile: Accumulator) -> Sequence[Value]:
    """What a tile or a row vector has for each register of `tile`."""
    if isinstance(other, Accumulator):
        if other.shape != tile.shape:
            raise mistake("tile", f"a {tile.shape} tile can't be combined with a {other.shape} one")
        return other.registers
    if len(other) != (rows := _row_count(tile)):
        message = f"a thread has {rows} rows of a {tile.shape} tile, and this row vector has {len(other)}"
        raise mistake("tile", message)
    return [other[row] for row in row_places(tile)]
