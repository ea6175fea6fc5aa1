"""Python expressions that carry their values, so that what a lifter writes has also been run."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

WIDTH = 110
INDENT = "    "


class Unliftable(Exception):
    """The DSL has no way to say something, for the reason given."""


class Python(NamedTuple):
    """An expression. One that is too long for its line is broken between `opening`, `items` and `closing`."""

    text: str
    value: Any
    opening: str = ""
    items: Sequence[Python] = ()
    closing: str = ""

    def prefixed(self, prefix: str) -> Python:
        return Python(prefix + self.text, self.value, prefix + self.opening, self.items, self.closing)

    def attribute(self, name: str) -> Python:
        if not hasattr(self.value, name):
            raise Unliftable(f"{self.text} has no part {name}")
        return Python(f"{self.text}.{name}", getattr(self.value, name))

    def __call__(self, *arguments: Python, **keywords: Python | None) -> Python:
        """The call of this with `arguments`, which is made now. A keyword that is None is left out."""
        given = {name: each for name, each in keywords.items() if each is not None}
        value = self.value(*[each.value for each in arguments], **{k: v.value for k, v in given.items()})
        items = [*arguments, *[each.prefixed(f"{name}=") for name, each in given.items()]]
        return _bracketed(f"{self.text}(", items, ")", value)

    def lines(self, indent: str, end: str = "") -> Iterator[str]:
        """The expression, followed by `end`, in lines that fit where they can."""
        if not self.items or len(indent) + len(self.text) + len(end) <= WIDTH:
            yield indent + self.text + end
            return
        yield indent + self.opening
        inner, line = indent + INDENT, ""
        for item in self.items:
            if line and len(inner) + len(line) + len(item.text) + 2 > WIDTH:
                yield inner + line
                line = ""
            if len(inner) + len(item.text) < WIDTH:
                line += f"{line and ' '}{item.text},"
            else:
                yield from item.lines(inner, ",")
        if line:
            yield inner + line
        yield indent + self.closing.lstrip(",") + end


def constant(value: Any) -> Python:
    """A number, string, `...` or None, or a tuple of those."""
    if isinstance(value, tuple):
        return tuple_of([constant(item) for item in value])
    if isinstance(value, str | bytes):
        text = repr(value)
        start = text.index(text[-1])
        inside = text[start + 1 : -1]
        return Python(text if '"' in inside or "'" in inside else f'{text[:start]}"{inside}"', value)
    return Python("..." if value is ... else repr(value), value)


def unless(default: Any, value: Any) -> Python | None:
    """`value` for a keyword, or None if it goes without saying."""
    return None if value == default else constant(value)


def list_of(items: Sequence[Python]) -> Python:
    return _bracketed("[", items, "]", [item.value for item in items])


def tuple_of(items: Sequence[Python]) -> Python:
    return _bracketed("(", items, ",)" if len(items) == 1 else ")", tuple(item.value for item in items))


def _bracketed(opening: str, items: Sequence[Python], closing: str, value: Any) -> Python:
    return Python(
        opening + ", ".join([item.text for item in items]) + closing, value, opening, items, closing
    )


def import_lines(module: str, names: Iterable[str]) -> Iterator[str]:
    """The statement that imports `names` from `module`, if there are any."""
    if items := [Python(name, None) for name in sorted(names, key=_naturally)]:
        plain = f"from {module} import {', '.join(item.text for item in items)}"
        yield from Python(plain, None, f"from {module} import (", items, ")").lines("")


def _naturally(name: str) -> list[str]:
    """A key that puts b8 before b16."""
    return [piece.zfill(4) if piece.isdecimal() else piece for piece in re.split(r"(\d+)", name)]
