"""Arithmetic on a tile in registers that needs no other lane, and so is the same on either vendor's GPUs.

A lane holds parts of a few rows. A *row vector* is a list with a value for each of those rows: reductions
give one, and `map_elements` broadcasts one.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from asmgen.build import Value
from asmgen.build.context import mistake
from asmgen.core.dtypes import DType
from asmgen.tile.fragments import Fragment

Combine = Callable[[Value, Value], Value]

_CHAINS = 2
"""A row is reduced in this many runs at once, so that an instruction seldom waits for the one before."""


class Elements(Protocol):
    """Whatever has a value for each element that a lane holds of a tile."""

    @property
    def shape(self) -> tuple[int, int]: ...

    @property
    def registers(self) -> Sequence[Any]: ...


class RegisterTile(Elements, Protocol):
    """Elements that can be assigned, and whose places are known, as an accumulator's."""

    @property
    def layout(self) -> Fragment: ...


def fill(tile: RegisterTile, value: Value | float) -> None:
    """Set every element to `value`."""
    for register in tile.registers:
        register.set(value)


def map_elements(
    tile: RegisterTile, function: Callable[..., Value], *others: Elements | Sequence[Value]
) -> None:
    """Replace each element `x` by `function(x, ...)`.

    Each of `others` gives one more argument: a tile its element in that place, and a row vector its
    value for that row.
    """
    for register, *rest in zip(tile.registers, *(spread(other, tile) for other in others), strict=True):
        register.set(function(register, *rest))


def row_places(tile: RegisterTile) -> list[int]:
    """For each register, the place of its row in a row vector."""
    rows = [tile.layout.element(0, index)[0] for index in range(tile.layout.registers)]
    return list(map(sorted(set(rows)).index, rows))


def row_starts(tile: RegisterTile) -> list[int]:
    """For each place in a row vector, the first register of that row."""
    rows = row_places(tile)
    return [rows.index(row) for row in range(max(rows) + 1)]


def own_rows(tile: RegisterTile) -> list[list[Value]]:
    """For each place in a row vector, what this lane has of that row."""
    rows: list[list[Value]] = [[] for _ in row_starts(tile)]
    for register, row in zip(tile.registers, row_places(tile), strict=True):
        rows[row].append(register)
    return rows


def reduce_own(tile: RegisterTile, combine: Combine) -> list[Value]:
    """The row vector of this lane's elements, joined in any order by `combine`."""
    chains = [[row[first::_CHAINS] for first in range(_CHAINS)] for row in own_rows(tile)]
    return [functools.reduce(combine, [functools.reduce(combine, each) for each in row]) for row in chains]


def spread(other: Elements | Sequence[Value], tile: RegisterTile) -> Sequence[Value]:
    """What a tile or a row vector has for each register of `tile`."""
    if not isinstance(other, Sequence):
        if not hasattr(other, "shape"):
            raise mistake("tile", f"a tile is combined with tiles and row vectors, unlike {other!r}")
        if other.shape != tile.shape:
            raise mistake("tile", f"a {tile.shape} tile can't be combined with a {other.shape} one")
        return other.registers
    if len(other) != (rows := len(row_starts(tile))):
        message = f"a thread has {rows} rows of a {tile.shape} tile, and this row vector has {len(other)}"
        raise mistake("tile", message)
    return [other[row] for row in row_places(tile)]


def assign(variables: Sequence[Any], values: Sequence[Value]) -> None:
    """Set each of a row vector of variables."""
    for variable, value in zip(variables, values, strict=True):
        variable.set(value)


def require_like(operand: Elements, shape: tuple[int, int], dtype: DType, wanted: DType) -> None:
    """Raise unless a tile of this `shape` and `dtype` can fill `operand`, which takes one of `wanted`."""
    if shape != operand.shape or dtype is not wanted:
        message = f"this operand needs a {operand.shape} tile of {wanted}, got {shape} of {dtype}"
        raise mistake("tile", message)


def require_product(sums: Elements, a: tuple[int, int], b: tuple[int, int]) -> None:
    """Raise unless tiles of the shapes `a` and `b` multiply to that of `sums`."""
    if a[1] != b[0] or (a[0], b[1]) != sums.shape:
        raise mistake("tile", f"a {a} tile times a {b} tile does not give {sums.shape}")
