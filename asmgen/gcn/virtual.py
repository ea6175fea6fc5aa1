"""Virtual registers: those that the allocator has yet to place.

One is written `%`, the letter of its file (`v`, `s` or `a`), and any name. `%a7[4:7]` is four of the
32-bit registers in `%a7`, `%v12` is short for `%v12[0]`, and `%v12.h` is the high half of that.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any, Literal

from asmgen.gcn.operands import Source, Symbol, Value

_SPELLING = re.compile(r"(%([vsa])\w*)(?:\[(\d{1,9})(?::(\d{1,9}))?\])?(?:\.([lh]))?", re.ASCII)


@dataclass(frozen=True, slots=True)
class Virtual(Source):
    """`count` registers of the virtual register `name`, from its `first` on, or the `half` of one."""

    name: str
    file: Literal["v", "s", "a"]
    first: int = 0
    count: int = 1
    half: Literal["l", "h"] | None = None

    @property
    def numbers(self) -> range:
        return range(self.first, self.first + self.count)

    def _bare(self) -> str:
        part = (
            f"[{self.first}:{self.numbers[-1]}]" if self.count > 1 else f"[{self.first}]" * bool(self.first)
        )
        return f"{self.name}{part}.{self.half}" if self.half else f"{self.name}{part}"


def recognised(value: Value) -> Value:
    """`value`, or the virtual register that it spells. The parser takes one for a symbol."""
    found = _SPELLING.fullmatch(value.name) if isinstance(value, Symbol) else None
    if found is None or not isinstance(value, Symbol):
        return value
    parts: tuple[Any, ...] = found.groups()
    name, file, start, end, half = parts
    first, last = int(start or 0), int(end or start or 0)
    modifiers: dict[str, Any] = {"neg": value.neg, "abs": value.abs, "sext": value.sext, "lit": value.lit}
    return Virtual(name, file, first, last - first + 1, half, **modifiers) if first <= last else value
