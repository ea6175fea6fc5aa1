"""A number for each axis of a block or a grid, which is made only when it is asked for."""

from collections.abc import Callable
from typing import Generic, TypeVar

AXES = "xyz"

_Part = TypeVar("_Part")


class Axes(Generic[_Part]):
    """`.x`, `.y` and `.z` each call `along` with that letter."""

    cures = ("choose an axis with .x, .y or .z",)

    def __init__(self, along: Callable[[str], _Part]) -> None:
        self._along = along

    @property
    def x(self) -> _Part:
        return self._along("x")

    @property
    def y(self) -> _Part:
        return self._along("y")

    @property
    def z(self) -> _Part:
        return self._along("z")

    def __repr__(self) -> str:
        return "<a number along each axis>"
