"""A function as the allocator, its checker and the scheduler see it: registers, effects and jumps.

A vendor's adapter makes this from the spec. Nothing in it names an instruction.
"""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from asmgen.ir import Statement

HARDWARE = ""
"""The name in a `Span` whose registers are the hardware's own, and so are pinned."""

Cell: TypeAlias = tuple[str, str, int]
"""One register: a file, a name, and a place among the registers with that name."""

Homes: TypeAlias = Mapping[tuple[str, str], int]
"""For the file and name of each virtual register, the hardware register that its first element is in."""


@dataclass(frozen=True, slots=True)
class File:
    """A class of registers, of which virtual ones may have the first `limit`, but none that is `reserved`.

    One that is `per_lane` has a value for each lane. Registers up to `room` cost nothing, so they
    may be spent on keeping values apart. `reason` says in a message where the limit comes from.
    """

    name: str
    limit: int
    per_lane: bool = False
    reserved: frozenset[int] = frozenset()
    room: int = 0
    reason: str = ""


class Span(NamedTuple):
    """`size` neighbouring elements of the virtual register `name`, from its element `first` on.

    The first must land on a multiple of `align`, and all of them under `below` if that is given. In a
    per-lane file only the active lanes are touched, unless `all_lanes`. To give these registers to
    another value within `lingers` operations is right but slow, as it costs a wait or padding.
    """

    file: str
    name: str
    first: int = 0
    size: int = 1
    align: int = 1
    all_lanes: bool = False
    lingers: int = 0
    below: int | None = None

    @property
    def cells(self) -> list[Cell]:
        return [(self.file, self.name, place) for place in range(self.first, self.first + self.size)]


class Rule(NamedTuple):
    """How two operands of one file must lie, if they are of different virtual registers.

    `apart` share no register, as when a result is written before a source has been read. `same or apart`
    may also coincide, and had better. `banks` start at numbers that differ modulo `banks`.
    """

    kind: Literal["apart", "same or apart", "banks"]
    one: Span
    other: Span
    banks: int = 0


class Logic(NamedTuple):
    """Each lane's bit of the mask `result` becomes a function of its bits of `inputs`.

    An input is a mask, a constant, or None for one that can't be known. Bit `n` of `table` is the
    result when the inputs, lowest first, spell `n`. Of a mask, only its first cell is given.
    """

    result: Cell
    inputs: tuple[Cell | bool | None, ...]
    table: int


class Op(NamedTuple):
    """One instruction. It reads before it writes, and a tied operand or a partial write is in both.

    A `copy` does nothing but move `reads[0]` to `writes[0]`. `logic` says what is known of the masks that
    it writes. `jumps` and `continues` are as in a `Step`; `idle` names the way that is taken only when
    no lane is active.

    The rest is for the scheduler. `observes` and `changes` name any other state, such as a memory or a
    counter. The instruction keeps its `unit` for `busy` issue slots, and its results take `latency`.
    One that `waits` stalls until those that it must follow have finished. Nothing moves across one
    that is `fixed`.
    """

    statement: Statement
    reads: tuple[Span, ...] = ()
    writes: tuple[Span, ...] = ()
    copy: bool = False
    rules: tuple[Rule, ...] = ()
    logic: tuple[Logic, ...] = ()
    jumps: tuple[int, ...] = ()
    continues: bool = True
    idle: Literal["jumps", "continues"] | None = None
    observes: tuple[str, ...] = ()
    changes: tuple[str, ...] = ()
    unit: str = ""
    busy: int = 1
    latency: int = 1
    waits: bool = False
    fixed: bool = False


@dataclass(frozen=True)
class Program:
    """The `ops` of one function.

    `mask` is the register that says which lanes are active, and every mask is as wide as it is. Lanes
    may be inactive from the start, unless the function `starts_full`. Hardware registers hold
    values at the start, while a virtual one holds nothing in a lane until that lane writes it.
    """

    ops: Sequence[Op]
    mask: Span | None = None
    starts_full: bool = False

    @functools.cached_property
    def spans(self) -> Mapping[str, Sequence[Span]]:
        """The distinct operands in each file, in the order of their first mention."""
        found: dict[str, list[Span]] = {}
        for span in dict.fromkeys(span for op in self.ops for span in op.reads + op.writes):
            found.setdefault(span.file, []).append(span)
        return found


class Stretch(NamedTuple):
    """A run of `ops` as one lane goes through it, `active` or not all the way.

    The lane's bits of some masks are `known` on the way in. It goes on to one of `successors`.
    """

    ops: range
    active: bool
    known: frozenset[tuple[Cell, bool]]
    successors: tuple[int, ...]


class Paths(NamedTuple):
    """All the ways that a lane can take through a program. It begins at one of `starts`."""

    stretches: Sequence[Stretch]
    starts: tuple[int, ...]
