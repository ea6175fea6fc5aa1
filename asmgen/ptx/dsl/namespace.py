"""The names that were chosen exactly, and which pair of braces each belongs to."""

from __future__ import annotations

import re
from collections import defaultdict

from asmgen.build.context import mistake
from asmgen.build.values import Scope

IDENTIFIER = re.compile(r"[A-Za-z][\w$]*|[_$%][\w$]+", re.ASCII)

_NUMBERED = re.compile(r"(.*\D)(\d{1,18})", re.ASCII)


def require_identifier(name: object) -> str:
    """`name`, which must be one that PTX can declare."""
    if not isinstance(name, str) or not IDENTIFIER.fullmatch(name) or name == "WARP_SZ":
        rule = "a name has letters, digits, _ and $, and starts with a letter or with one of _, $ and %"
        raise mistake("name", f"{name!r} is not a PTX identifier", rule)
    return name


class Namespace:
    """The exact names of one function. `blocks` are the braces that are open, outermost first.

    As in PTX, a name lasts until its block closes, and until then it hides its namesakes outside.
    """

    def __init__(self, outermost: Scope) -> None:
        self.blocks = [outermost]
        # Each entry is the depth of a block, and for a run `%r<4>` its length.
        self._singles: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
        self._runs: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
        self._undo: list[list[list[tuple[int, int]]]] = [[]]
        self._stems: set[str] = set()

    def open(self, block: Scope) -> None:
        self.blocks.append(block)
        self._undo.append([])

    def close(self) -> None:
        self.blocks.pop()
        for entries in self._undo.pop():
            entries.pop()

    def owner(self, name: str) -> Scope | None:
        """The innermost open block that declares `name`."""
        singles = self._singles.get(name)
        depth = singles[-1][0] if singles else -1
        if self._runs and (numbered := _NUMBERED.fullmatch(name)):
            index = int(numbered[2])
            covering = (at for at, count in reversed(self._runs.get(numbered[1], ())) if index < count)
            depth = max(depth, next(covering, -1))
        return self.blocks[depth] if depth >= 0 else None

    def is_in_this_block(self, name: str, count: int | None = None) -> bool:
        """Whether the innermost block has `name`, or with `count`, a run that starts so."""
        if count is None:
            return self.owner(name) is self.blocks[-1]
        runs = self._runs.get(name)
        return bool(runs and runs[-1][0] == len(self.blocks) - 1)

    def declare(self, name: str, count: int | None = None) -> None:
        """Give the innermost block `name`, or the run of `count` names that start so."""
        entries = (self._singles if count is None else self._runs)[name]
        entries.append((len(self.blocks) - 1, count or 0))
        self._undo[-1].append(entries)
        if count is not None or name[-1].isdigit():
            self._stems.add(stem_of(name))

    def has_had(self, name: str) -> bool:
        """Whether any block, open or closed, may have declared `name`."""
        return name in self._singles or (name[-1].isdigit() and stem_of(name) in self._runs)

    def has_numbered(self, prefix: str) -> bool:
        """Whether any block, open or closed, has declared a name that is `prefix` and a number."""
        return prefix in self._stems


def stem_of(name: str) -> str:
    """`name` without the number at its end."""
    return name.rstrip("0123456789")
