"""Layouts in which the digits of a number, such as a lane's, spell a place in a matrix."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from asmgen import gcn
from asmgen.gcn import Value
from asmgen.tile.fragments import Fragment

ROW, COLUMN = 0, 1


class Digit(NamedTuple):
    """A digit with `count` values, which lie `stride` apart along `axis`."""

    count: int  # type: ignore[assignment]
    axis: int
    stride: int = 1


Digits = tuple[Digit, ...]
"""The lowest comes first."""


def spelled(number: Any, digits: Digits) -> tuple[Any, Any]:
    """The (row, column) that `number` stands for. It may be an integer, an array or a run-time value."""
    place: list[Any] = [0, 0]
    below = 1
    for count, axis, stride in digits:
        if count > 1 and stride:
            digit = (number if below == 1 else number // below) % count
            place[axis] = plus(place[axis], digit if stride == 1 else digit * stride)
        below *= count
    return place[ROW], place[COLUMN]


def places(digits: Digits) -> list[tuple[int, int]]:
    """What each number stands for, in order."""
    return [spelled(number, digits) for number in range(math.prod(digit.count for digit in digits))]


def own_place(digits: Digits) -> tuple[Any, Any]:
    """What this work-item's number stands for. The digits of one wave see only its lane."""
    return gcn.hoisted(_own_place, digits)


def _own_place(digits: Digits) -> tuple[Any, Any]:
    return spelled(gcn.flat_id(), digits)


def fragment(shape: tuple[int, int], lanes: Digits, elements: Digits) -> Fragment:
    """The layout in which a lane's number and that of one of its elements each give a part of its place."""

    def element(lane: Any, index: int) -> tuple[Any, Any]:
        row, column = map(plus, spelled(lane, lanes), spelled(index, elements))
        return row, column

    return Fragment(shape, math.prod(digit.count for digit in lanes if digit.stride), element)


def plus(one: Any, other: Any) -> Any:
    """The sum, with no instruction spent on a zero."""
    if isinstance(one, Value) and isinstance(other, int) and other == 0:
        return one
    return other if isinstance(one, int) and one == 0 else one + other


def advanced(first: Value | int, count: Value | int, size: int) -> Any:
    """`first`, moved on by `count` steps of `size`."""
    return plus(first, count * size)
