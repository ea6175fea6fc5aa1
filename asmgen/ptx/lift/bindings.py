"""Which Python variable stands for each name of the assembly."""

from __future__ import annotations

import builtins
import keyword
import re
from collections.abc import Iterable
from typing import Any

from asmgen.build.python import Python, Unliftable
from asmgen.ptx.resolve import Symbol

_NOT_IN_PYTHON = re.compile(r"[%$]")
_ALWAYS_TAKEN = frozenset({*keyword.kwlist, *dir(builtins), "ptx", "builder", "module"})


class Bindings:
    """The variables of each open block. A Python name is used again only once its block has closed."""

    def __init__(self, reserved: Iterable[str]) -> None:
        self._taken = {*_ALWAYS_TAKEN, *reserved}
        self._repeats: dict[str, int] = {}
        # A run `%r<4>` is under its prefix and "<".
        self._blocks: list[dict[str, Python]] = [{}]

    def open(self) -> None:
        self._blocks.append({})

    def close(self) -> None:
        self._taken.difference_update(each.text for each in self._blocks.pop().values())
        self._repeats.clear()

    def name_for(self, name: str, *, is_run: bool = False, within: str = "") -> str:
        """The Python variable for `name` in the innermost block. The prefix `within` is left off."""
        known = self._blocks[-1].get(name + "<" * is_run)
        if known is not None:
            return known.text
        short = name.removeprefix(f"{within}_") if within else name
        stem = _NOT_IN_PYTHON.sub("_", short.lstrip("%$"))
        # Python keeps names that start and end with two underscores for itself.
        stem = stem.strip("_") if stem.startswith("__") or is_run else stem
        stem = stem if stem.isidentifier() else f"v{stem}"
        chosen = stem if stem not in self._taken else f"{stem}_"
        while chosen in self._taken:
            self._repeats[stem] = self._repeats.get(stem, 1) + 1
            chosen = f"{stem}_{self._repeats[stem]}"
        return chosen

    def bind(self, name: str, variable: str, value: Any, *, is_run: bool = False) -> None:
        self._taken.add(variable)
        self._blocks[-1][name + "<" * is_run] = Python(variable, value)

    def unbind(self, name: str, *, is_run: bool = False) -> None:
        self._blocks[-1].pop(name + "<" * is_run, None)

    def has(self, name: str) -> bool:
        """Whether the innermost block has a variable for `name`."""
        return name in self._blocks[-1]

    def find(self, symbol: Symbol) -> Python:
        """The expression for `symbol`."""
        variable, block = symbol.variable, self._blocks[symbol.depth]
        try:
            if variable is None or variable.count is None:
                return block[symbol.name]
            run, index = block[f"{variable.name}<"], int(symbol.name[len(variable.name) :])
        except KeyError:
            raise Unliftable(f"{symbol.name} is declared in raw text, or below") from None
        return Python(f"{run.text}[{index}]", run.value[index])
