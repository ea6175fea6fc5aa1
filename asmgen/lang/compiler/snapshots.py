"""Copies of all that a function can change: its variables, and the lists and objects that they reach.

Both arms of a run-time `if` are run, one after the other, so the first one's changes must be undone.
"""

from __future__ import annotations

import operator
from collections import deque
from collections.abc import Hashable, Iterator
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from asmgen.build import Value
from asmgen.build.context import mistake
from asmgen.lang.compiler.frames import Frame
from asmgen.lang.storage import Registers

UNBOUND = object()

_LEAVES = (Value, int, float, str, type, FunctionType, ModuleType)


class Holder(NamedTuple):
    """A list or a dictionary, what it had, and the `path` to it, which the next attempt will know it by."""

    container: Any
    contents: Any
    path: tuple[Hashable, ...]
    is_frame: bool

    @property
    def places(self) -> Any:
        return range(len(self.contents)) if isinstance(self.contents, list) else self.contents.keys()


class Snapshot:
    """The state that `frame` reaches now, and that of all that was in `earlier`."""

    def __init__(self, frame: Frame, earlier: Snapshot | None = None) -> None:
        self.holders: dict[int, Holder] = {}
        self._fixed: dict[int, tuple[Any, object]] = {}
        self._visit(frame, ())
        if earlier:
            earlier._require_unchanged()
        for holder in earlier.holders.values() if earlier else ():
            self._hold(holder.container, holder.path, holder.is_frame)

    def __iter__(self) -> Iterator[Holder]:
        return iter(self.holders.values())

    def contents(self, container: Any) -> Any:
        """What `container` had."""
        holder = self.holders.get(id(container))
        return container if holder is None else holder.contents

    def get(self, holder: Holder, key: Any) -> Any:
        contents = self.contents(holder.container)
        return contents[key] if isinstance(contents, list) else contents.get(key, UNBOUND)

    def restore(self) -> None:
        for container, contents, _, _ in self:
            # What has not changed is not touched, as a build in another thread may share it.
            if len(container) == len(contents) and all(map(operator.is_, _flat(container), _flat(contents))):
                continue
            if isinstance(container, list):
                container[:] = contents
            else:
                container.clear()
                container.update(contents)

    def _require_unchanged(self) -> None:
        for value, summary in self._fixed.values():
            if _summary(value) != summary:
                message = f"this {type(value).__name__} can't change under a run-time condition or loop"
                raise mistake("list-length", message, "use a list, or lang.local for an array")

    def _visit(self, value: Any, path: tuple[Hashable, ...]) -> None:
        if isinstance(value, list | dict):
            self._hold(value, path)
        elif isinstance(value, tuple):
            for index, item in enumerate(value):
                if not isinstance(item, _LEAVES):
                    self._visit(item, (*path, index))
        elif isinstance(value, Frame):
            self._hold(value.variables, path, is_frame=True)
            self._visit(value.parent, (*path, None))
        elif isinstance(value, Registers):
            self._hold(value.cells, path)
        elif (frame := getattr(type(value), "enclosing_frame", None)) is not None:
            self._visit(frame(value), path)
        elif is_tracked(value):
            self._hold(vars(value), path)
        elif (summary := _summary(value)) is not None:
            self._fixed[id(value)] = value, summary

    def _hold(self, container: Any, path: tuple[Hashable, ...], is_frame: bool = False) -> None:
        if id(container) not in self.holders:
            self.holders[id(container)] = Holder(container, container.copy(), path, is_frame)
            for key, item in enumerate(container) if isinstance(container, list) else container.items():
                if not isinstance(item, _LEAVES):
                    self._visit(item, (*path, key))


def _summary(value: Any) -> object:
    """What shows a change in one of Python's objects whose items can't be joined, or None for any other."""
    if isinstance(value, set | deque | bytearray):
        return [*map(id, value)]
    if isinstance(value, Iterator):
        return operator.length_hint(value)
    return value.tobytes() if type(value).__name__ == "ndarray" else None


def _flat(container: Any) -> Any:
    return container if isinstance(container, list) else (*container, *container.values())


def is_tracked(value: object) -> bool:
    """Whether the attributes of `value` are part of the state. asmgen's own objects look after theirs."""
    home = type(value).__module__
    is_foreign = home.startswith(("torch", "cupy", "asmgen.")) and not home.startswith("asmgen.kernels")
    return bool(type(value).__dictoffset__) and not is_foreign and not isinstance(value, _LEAVES)
