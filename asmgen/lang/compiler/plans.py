"""How values that come by different paths become one: which of their parts need a register, of what type.

A plan is `None` for what is the same on every path, a data type for a number, a `PointerPlan`, `Parts` for
a tuple, a list or an array, or `Unusable` if the values have nothing in common.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from asmgen.build import Value, Var
from asmgen.build.values import Register
from asmgen.core.dtypes import DType, f32, pred
from asmgen.core.errors import BuildError
from asmgen.lang.compiler.frames import Unusable
from asmgen.lang.compiler.snapshots import UNBOUND, Snapshot
from asmgen.lang.context import machine
from asmgen.lang.scalars import is_number, is_pointer, joint_type, plain
from asmgen.lang.storage import Registers
from asmgen.lang.tensors import Tensor

Plan = Any
Arrival = tuple[Any, Snapshot]
"""A value, and the state in which its lists are to be read."""

Lasts = Callable[[Register], bool]
"""Whether a register can be read where the paths meet, and still has its value there."""

_NOT_ALWAYS = Unusable(
    "has no value on some of the paths that lead here", "assign it before the if or the loop"
)


class PointerPlan(NamedTuple):
    dtype: DType
    element: DType
    space: str


class Parts(NamedTuple):
    kind: Any
    plans: tuple[Plan, ...]


def _taken_apart(value: Any, state: Snapshot) -> tuple[Any, Sequence[Any]] | None:
    """The kind and the parts of a value that has some."""
    if isinstance(value, tuple | list):
        return (type(value), len(state.contents(value))), state.contents(value)
    if isinstance(value, dict):
        return (dict, *state.contents(value)), list(state.contents(value).values())
    if isinstance(value, Tensor):
        kind = Tensor, value.ndim, value.is_contiguous, value.cache
        return kind, [value.ptr, *value.shape, *value.strides]
    if isinstance(value, Registers):
        cells = state.contents(value.cells)
        return (Registers, value.dtype, value.shape, len(value.cells)), [value.start, *cells]
    return None


def _put_together(like: Any, parts: list[Any]) -> Any:
    """A value of the kind of `like`, made of `parts`."""
    if isinstance(like, Tensor):
        made: Tensor[Any] = Tensor(
            parts[0], parts[1 : like.ndim + 1], parts[like.ndim + 1 :], None, like.cache
        )
        made.is_contiguous = like.is_contiguous
        return made
    if isinstance(like, Registers):
        return Registers(like.dtype, like.shape, parts[1:], parts[0], like.key)
    if isinstance(like, dict):
        return dict(zip(like, parts, strict=True))
    return getattr(type(like), "_make", type(like))(parts)


def plan_for(arrivals: Sequence[Arrival], lasts: Lasts) -> Plan:
    """The plan for the value that is any one of `arrivals`."""
    values = [plain(value) for value, _ in arrivals]
    first = values[0]
    for value in values:
        if value is UNBOUND or isinstance(value, Unusable):
            return _NOT_ALWAYS if value is UNBOUND else value
    if all(map(is_number, values)) or all(map(is_pointer, values)):
        return _plan_for_scalars(values, lasts)
    opened = [_taken_apart(value, state) for value, state in arrivals]
    if opened[0] is None:
        return None if all(_is_same(first, value) for value in values) else _mismatch(values)
    if any(each is None or each[0] != opened[0][0] for each in opened):
        return _mismatch(values)
    columns = zip(*[each[1] for each in opened if each], strict=True)
    plans = tuple(plan_for(list(zip(each, [s for _, s in arrivals], strict=True)), lasts) for each in columns)
    if unusable := [plan for plan in plans if isinstance(plan, Unusable)]:
        return unusable[0]
    return Parts(opened[0][0], plans) if any(plans) or not all(value is first for value in values) else None


def _plan_for_scalars(values: Sequence[Any], lasts: Lasts) -> Plan:
    first = values[0]
    if all(_is_same(first, value) for value in values) and _is_visible(first, lasts):
        return None
    if is_pointer(first):
        plans = {PointerPlan(value.dtype, value.element, value.space) for value in values}
        return plans.pop() if len(plans) == 1 else _mismatch(values)
    try:
        return joint_type(values)
    except BuildError:
        return _mismatch(values)


def _is_same(first: Any, second: Any) -> bool:
    if isinstance(first, int | float | str):
        return type(first) is type(second) and repr(first) == repr(second)
    return first is second


def _is_visible(value: Any, lasts: Lasts) -> bool:
    if isinstance(value, Register):
        return lasts(value)
    if is_pointer(value):
        parts = (value.base, getattr(value, "lanes", None))
        return all(lasts(part) for part in parts if isinstance(part, Register))
    return not isinstance(value, Value)


def _mismatch(values: Sequence[Any]) -> Unusable:
    other = next((value for value in values if value is not values[0]), values[0])
    return Unusable(
        f"is {values[0]!r} on one path and {other!r} on another",
        "a choice at run time is between numbers, or pointers, tensors, tuples or lists of one kind",
    )


def guess(value: Any, state: Snapshot) -> Plan:
    """The likely plan for something that a loop assigns. An integer's type is left to what it will meet."""
    if is_pointer(value):
        return PointerPlan(value.dtype, value.element, value.space)
    if isinstance(value, Value):
        return None if isinstance(value, Var) else value.dtype
    if isinstance(value, tuple | list):
        kind, parts = _taken_apart(value, state) or ((), ())
        return Parts(kind, tuple(guess(part, state) for part in parts))
    return pred if isinstance(value, bool) else f32 if isinstance(value, float) else None


def fits(plan: Plan, value: Any, state: Snapshot) -> bool:
    """Whether `value` has the structure that `plan` was made for."""
    if isinstance(plan, Parts):
        opened = _taken_apart(value, state)
        pairs = zip(plan.plans, opened[1], strict=True) if opened and opened[0] == plan.kind else None
        return pairs is not None and all(fits(*pair, state) for pair in pairs)
    if isinstance(plan, PointerPlan):
        return is_pointer(value) and (value.element, value.space) == plan[1:]
    return is_number(plain(value)) if isinstance(plan, DType) else True


def allocate(plan: Plan, arrival: Arrival, name: str | None, variables: list[Var]) -> Any:
    """The joined value, which is as `arrival` where the plan has nothing. Its registers join `variables`."""
    value, state = arrival
    if plan is None or isinstance(plan, Unusable):
        return value if plan is None else plan
    if isinstance(plan, Parts):
        pairs = zip(plan.plans, _parts(value, state), strict=True)
        return _put_together(value, [allocate(each, (part, state), name, variables) for each, part in pairs])
    variables.append(machine().builder.variable(plan.dtype if isinstance(plan, PointerPlan) else plan, name))
    held = variables[-1].frozen()
    return machine().pointer(held, plan.element, plan.space) if isinstance(plan, PointerPlan) else held


def leaves(plan: Plan, arrival: Arrival) -> Iterator[Any]:
    """The parts of a value that go into the registers of `plan`, in their order."""
    value, state = arrival
    if isinstance(plan, Parts):
        for each, part in zip(plan.plans, _parts(value, state), strict=True):
            yield from leaves(each, (part, state))
    elif plan is not None and not isinstance(plan, Unusable):
        yield plain(value)


def _parts(value: Any, state: Snapshot) -> Sequence[Any]:
    opened = _taken_apart(value, state)
    assert opened is not None
    return opened[1]
