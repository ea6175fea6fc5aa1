"""The state of one attempt at building a kernel, and what attempts learn from one another.

Code is emitted as the source is read, in one pass. Some things are known too late for that, such as the
type that a variable has at the head of a loop. They are noted as `Lessons`, and the build starts again.
"""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Callable, Hashable
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

from asmgen.build import Value
from asmgen.build.context import mistake
from asmgen.core.dtypes import DType
from asmgen.ir import Statement

if TYPE_CHECKING:
    from asmgen.lang.machines.machine import Machine

SMALL = 1 << 30
"""With no more elements or threads than this, the sum of two indices fits an s32."""

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


class Rebuild(BaseException):
    """This attempt can't go on, and the next will do better. No handler of errors may catch it."""


@dataclass(slots=True)
class Lessons:
    """What each loop has `carried` in registers, the loops to be `unrolled`, and the arrays `in_memory`.

    The calls that are `looped` reduce what has no fixed length.
    """

    carried: dict[Hashable, dict[Hashable, Any]] = field(default_factory=dict)
    unrolled: set[Hashable] = field(default_factory=set)
    in_memory: set[Hashable] = field(default_factory=set)
    looped: set[Hashable] = field(default_factory=set)


@dataclass(slots=True, eq=False)
class Attempt:
    """One pass over a kernel's source."""

    machine: Machine
    index: DType
    """The type of sizes, and of places in the grid."""
    lessons: Lessons
    is_stale: bool = False
    """Whether a guess has proved wrong, so that the build must start again."""
    is_cooperative: bool = False
    bounds: dict[Value, int] = field(default_factory=dict)
    """The most that each integer can be, for those that are known not to be negative."""
    counters: dict[Value, frozenset[Hashable]] = field(default_factory=dict)
    """The loops that would have to be unrolled for each value to be a constant."""
    removable: list[list[Statement]] = field(default_factory=list)
    """Runs of statements that have no effect but on their results."""
    is_in_run: bool = False
    """Whether one of those is being emitted."""
    visits: Counter[Hashable] = field(default_factory=Counter)
    """How often each call or loop has been reached."""
    marks: list[Statement] = field(default_factory=list)
    """The placeholders in the code, where more may be put later."""
    outside: set[int] = field(default_factory=set)
    """The ids of the globals that were read."""
    depth: int = 0
    """How many calls are being inlined."""
    call: Hashable = None
    """Identifies the call that is in progress."""
    unwanted: object = None
    """The function of that call, if its result is dropped."""

    def visit(self, place: Hashable) -> Hashable:
        """A name for this visit to `place`, which it will have in the next attempt too."""
        self.visits[place] += 1
        return place, self.visits[place]

    def unroll_for(self, *values: object) -> None:
        """Start again with more loops unrolled, if that makes a constant of one of `values`."""
        found = [self.counters[each] for each in values if isinstance(each, Value) and each in self.counters]
        if found:
            self.lessons.unrolled.update(*found)
            raise Rebuild


ATTEMPT: ContextVar[Attempt | None] = ContextVar("attempt", default=None)


def attempt() -> Attempt:
    """The build that is in progress."""
    found = ATTEMPT.get()
    if found is None:
        raise mistake("no-builder", "this has a meaning only inside a @lang.kernel function")
    return found


def machine() -> Machine:
    """The vendor's side of the build that is in progress."""
    return attempt().machine


def removable(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Marks a function whose instructions can all go if nothing reads their results."""

    @functools.wraps(function)
    def recorded(*arguments: _Parameters.args, **keywords: _Parameters.kwargs) -> _Result:
        state = attempt()
        if state.is_in_run:
            return function(*arguments, **keywords)
        statements = state.machine.builder.body.statements
        start, state.is_in_run = len(statements), True
        try:
            return function(*arguments, **keywords)
        finally:
            state.is_in_run = False
            if len(statements) > start:
                state.removable.append(statements[start:])

    return recorded


def most_of(value: Any) -> int | None:
    """The most that the integer `value` can be, if that is known and it can't be negative."""
    if isinstance(value, Value):
        return attempt().bounds.get(value)
    return value if isinstance(value, int) and value >= 0 else None


def bounded(value: _Result, most: int | None) -> _Result:
    """`value`, which is from 0 to `most` unless that is beyond its type."""
    if isinstance(value, Value) and most is not None and most in value.dtype.integers:
        attempt().bounds[value] = most
    return value
