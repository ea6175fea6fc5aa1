"""Where a statement came from: a place in a file, or the Python calls that made it."""

from __future__ import annotations

import os
import sys
from types import CodeType, FrameType
from typing import NamedTuple

_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep
_KERNEL_LIBRARY = _PACKAGE + "kernels" + os.sep
_STANDARD_LIBRARY = os.path.dirname(os.__file__)
_MOST_REMEMBERED = 512
_positions: dict[int, tuple[CodeType, list[tuple[int | None, ...]]]] = {}


class Location(NamedTuple):
    """A place in a file. Lines and columns count from 1, and `callers` run from the innermost out."""

    file: str
    line: int
    column: int = 1
    callers: tuple[Location, ...] = ()

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"

    def resolve(self) -> Location:
        return self


class CallSite:
    """A Python call stack, kept as bytecode offsets because few are ever turned into lines."""

    __slots__ = ("_frames",)

    def __init__(self, outermost: FrameType | None = None, innermost: FrameType | None = None) -> None:
        """Record the calls now in progress from `innermost` out, leaving out `outermost` and its callers."""
        frames = []
        frame: FrameType | None = innermost or sys._getframe(1)
        while frame is not None and frame is not outermost:
            frames.append((frame.f_code, frame.f_lasti))
            frame = frame.f_back
        self._frames = frames

    def resolve(self) -> Location:
        """The innermost call outside asmgen, with the chain that led to it."""
        frames = [frame for frame in self._frames if is_user_code(frame[0])] or self._frames
        innermost, *callers = (Location(code.co_filename, *_position(code, at)) for code, at in frames)
        return innermost._replace(callers=tuple(callers))


Origin = Location | CallSite


def is_user_code(code: CodeType) -> bool:
    """Whether `code` is outside asmgen and Python's own library. The kernel library counts as outside."""
    file = code.co_filename
    if file.startswith(_PACKAGE):
        return file.startswith(_KERNEL_LIBRARY)
    is_generated = code.co_qualname.startswith("__create_fn__.")  # The methods of a dataclass.
    return not (is_generated or file.startswith("<frozen ") or os.path.dirname(file) == _STANDARD_LIBRARY)


def user_stack_level() -> int:
    """The `stacklevel` with which our caller's warning names the user's line."""
    level, frame = 1, sys._getframe(1)
    while frame.f_back is not None and not is_user_code(frame.f_code):
        level, frame = level + 1, frame.f_back
    return level


def caller() -> Location:
    """The user's line that is running now."""
    return CallSite().resolve()


def _position(code: CodeType, offset: int) -> tuple[int, int]:
    # Hashing a code object reads all of it, so its identity is the key. The entry keeps it alive.
    entry = _positions.get(id(code))
    if entry is None:
        if len(_positions) >= _MOST_REMEMBERED:
            _positions.clear()
        entry = _positions[id(code)] = (code, list(code.co_positions()))
    line, _, column, _ = entry[1][max(offset, 0) // 2]
    return line or code.co_firstlineno, (column or 0) + 1
