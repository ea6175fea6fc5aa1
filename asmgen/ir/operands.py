"""Operands: immutable, without a position, and so shared by every statement that spells them alike.

A composite operand is its items with the *gaps* around them. A gap holds the punctuation,
spaces and comments, so there is one more gap than there are items.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import field
from typing import ClassVar, Self

from asmgen.ir.nodes import node

Gaps = tuple[str, ...]


def weave(gaps: Gaps, parts: Sequence[str]) -> str:
    """The text of `parts` with `gaps` before, between and after them."""
    pieces = [""] * (2 * len(parts) + 1)
    pieces[::2] = gaps
    pieces[1::2] = parts
    return "".join(pieces)


@node
class Operand:
    """The base of all operands. Two are equal when they are of one class and are spelt alike."""

    text: str

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.text!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Operand) and type(other) is type(self) and other.text == self.text

    def __hash__(self) -> int:
        return hash(self.text)

    def names(self) -> Iterator[Name]:
        """Each name in this operand, from left to right."""
        pending: list[Operand] = [self]
        while pending:
            operand = pending.pop()
            if isinstance(operand, Name):
                yield operand
            elif isinstance(operand, Composite):
                pending += reversed(operand.items)


@node
class Name(Operand):
    """A register, variable, label or keyword, with any suffix: `%r1`, `%tid.x`, `v[0:3]`, `_`."""


@node
class String(Operand):
    """A string, with its quotes."""


@node
class Number(Operand):
    """A literal, with its sign."""

    value: int | float


@node
class Composite(Operand):
    """An operand that is made of others."""

    _PUNCTUATION: ClassVar[tuple[str, str, str]] = ("", "", "")

    text: str = field(init=False)
    items: tuple[Operand, ...]
    gaps: Gaps

    def __post_init__(self) -> None:
        items, gaps = self.items, self.gaps
        # Most composites are an address or the sum inside one, which need no general weaving.
        if len(items) == 1:
            text = f"{gaps[0]}{items[0].text}{gaps[1]}"
        elif len(items) == 2:
            text = f"{gaps[0]}{items[0].text}{gaps[1]}{items[1].text}{gaps[2]}"
        else:
            text = weave(gaps, [item.text for item in items])
        object.__setattr__(self, "text", text)

    @classmethod
    def of(cls, items: Iterable[Operand]) -> Self:
        """`items` in the canonical spacing."""
        items = tuple(items)
        opening, between, closing = cls._PUNCTUATION
        if not items:
            return cls(items, (opening + closing,))
        return cls(items, (opening, *[between] * (len(items) - 1), closing))


@node
class Vector(Composite):
    """`{a, b}`."""

    _PUNCTUATION = ("{", ", ", "}")


@node
class Address(Composite):
    """`[a]`, `[a+4]` or `[map, {x, y}]`: the items are what the commas divide."""

    _PUNCTUATION = ("[", ", ", "]")


@node
class Group(Composite):
    """`(a, b)`: the arguments or results of a call."""

    _PUNCTUATION = ("(", ", ", ")")


@node
class Pair(Composite):
    """`d|p`: two results in one place."""

    _PUNCTUATION = ("", "|", "")


@node
class Modified(Composite):
    """One name that is changed as it is read: `!p`, `-r1`."""

    _PUNCTUATION = ("!", "", "")


@node
class Field(Composite):
    """A keyword and its setting: `offset:16`, `vmcnt(0)`."""

    _PUNCTUATION = ("", ":", "")


@node
class Expression(Composite):
    """Names and literals with operators in the gaps: `a+4`, `table[1]`, `(1 << 4) - 1`.

    It is flat, however deep its parentheses go. The dialect knows what it comes to.
    """

    _PUNCTUATION = ("", "+", "")
