"""A PTX module, laid out and ready to run."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from asmgen.core.dtypes import DType
from asmgen.core.numbers import rounded_up
from asmgen.ir import Instruction
from asmgen.ptx.nodes import FunctionHeader
from asmgen.ptx.resolve import Symbol
from asmgen.sim.grid import Array, Threads
from asmgen.sim.memory import Extents, Region

if TYPE_CHECKING:
    from asmgen.sim.ptx.strand import Strand

Step = Callable[["Strand"], Threads | None]
"""Runs one instruction, and returns any threads that it has handed to the scheduler or ended."""

GUARD_BYTES = 32
"""The gap after each variable, so that running off its end lands in nothing."""

RESERVED_SHARED = 1024
"""The bytes at the start of a block's shared memory that are kept for the vendor's libraries."""


@dataclass(frozen=True, slots=True, eq=False)
class Slot:
    """The storage of one register, or of one component of a vector register."""

    name: str
    bits: int


@dataclass(slots=True, eq=False)
class Home:
    """Where a variable lives: at `address` in `space`, which for `local` counts from its function's frame."""

    name: str
    space: str
    address: int
    size: int
    element_size: int


class Layout:
    """Hands out the addresses of a state space, from `first`."""

    def __init__(self, space: str, first: int = GUARD_BYTES) -> None:
        self.space = space
        self.homes: list[Home] = []
        self.end = first

    def place(self, name: str, size: int, align: int, element_size: int = 1) -> Home:
        address = rounded_up(self.end, align)
        self.end = address + size + GUARD_BYTES
        self.homes.append(Home(name, self.space, address, size, element_size))
        return self.homes[-1]

    def extents(self) -> Extents[str]:
        extents: Extents[str] = Extents()
        for home in self.homes:
            extents.add(home.address, home.size, home.name)
        return extents


class Line(NamedTuple):
    """One instruction. It runs where `guard` is true, and writes `results`, as these types if known.

    `inputs` only go into its results. `controls` are the registers that decide what else it does.
    """

    instruction: Instruction
    guard: Callable[[Strand], Array] | None
    step: Step
    results: Sequence[tuple[Slot, DType | None]]
    inputs: Sequence[Slot]
    controls: Sequence[Slot]


def steering(lines: Sequence[Line], roots: Iterable[Slot] = ()) -> set[Slot]:
    """The registers whose values can reach `roots`, or decide what `lines` do."""
    sources: dict[Slot, list[Slot]] = {}
    for line in lines:
        for result, _ in line.results:
            sources.setdefault(result, []).extend(line.inputs)
    found: set[Slot] = set()
    pending = {*roots, *[slot for line in lines for slot in line.controls]}
    while pending:
        found |= pending
        pending = {source for slot in pending for source in sources.get(slot, ())} - found
    return found


@dataclass(eq=False)
class Routine:
    """A kernel or a function. Its code starts at the line `entry`, unless it is only declared.

    `parameters` and `results` are where the header's variables are kept, and `uses` the variables
    and routines that its instructions name.
    """

    header: FunctionHeader
    address: int
    entry: int | None = None
    frame: Layout = field(default_factory=lambda: Layout("local"))
    arguments: Layout = field(default_factory=lambda: Layout("param"))
    parameters: list[Home | list[Slot]] = field(default_factory=list)
    results: list[Home | list[Slot]] = field(default_factory=list)
    uses: set[Home | Routine] = field(default_factory=set)
    register_bytes: int = 0
    needs_stack: bool = False
    calls_indirectly: bool = False
    uses_reserved_shared: bool = False
    alias_of: Routine | None = None


@dataclass(eq=False)
class Program:
    """`joins` are the lines that labels name, where threads that parted may meet.

    `shared` are the shared variables with their alignments; each launch lays out those that it uses.
    """

    lines: list[Line] = field(default_factory=list)
    joins: set[int] = field(default_factory=set)
    labels: dict[Symbol, int] = field(default_factory=dict)
    routines: dict[str, Routine] = field(default_factory=dict)
    slots: dict[Symbol, list[Slot]] = field(default_factory=dict)
    homes: dict[Symbol, Home] = field(default_factory=dict)
    shared: dict[Home, int] = field(default_factory=dict)
    constants: Layout = field(default_factory=lambda: Layout("const"))
    constant_memory: Region | None = None
    wgmma_registers: set[Slot] = field(default_factory=set)

    @functools.cached_property
    def heeded(self) -> set[Slot]:
        """The registers whose values can make a difference. Ask only once the program is whole."""
        results = [each for routine in self.routines.values() for each in routine.results]
        return steering(self.lines, [slot for each in results if isinstance(each, list) for slot in each])
