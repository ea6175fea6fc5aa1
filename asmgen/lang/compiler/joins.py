"""The places where paths meet: after an `if`, and at the head of a loop.

Values never change, so a variable that differs between the paths gets a register of its own, which each
path fills as it ends. Which variables those are is known only later, so a path leaves a `Mark` to go back to.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from asmgen.build import Value, Var
from asmgen.build.context import here, mistake
from asmgen.build.values import Register
from asmgen.ir import Trivia
from asmgen.lang.compiler import plans
from asmgen.lang.compiler.frames import Frame, Unusable
from asmgen.lang.compiler.snapshots import UNBOUND, Holder, Snapshot
from asmgen.lang.context import attempt, machine, removable
from asmgen.lang.pruning import REGISTER
from asmgen.lang.scalars import convert, is_pointer, literal


class Mark:
    """A place in the code, at which more can be put later."""

    def __init__(self) -> None:
        body = machine().builder.body
        self._statement = Trivia(("",), here())
        self._earliest = len(body.statements)
        self._scopes = body.scopes.copy()
        body.statements.append(self._statement)
        attempt().marks.append(self._statement)

    @contextmanager
    def reopened(self) -> Iterator[None]:
        body = machine().builder.body
        statements, scopes = body.statements, body.scopes
        body.statements, body.scopes = [], self._scopes
        try:
            yield
            place = statements.index(self._statement, self._earliest)
            statements[place:place] = body.statements
        finally:
            body.statements, body.scopes = statements, scopes


class Edge(NamedTuple):
    """The end of one path."""

    state: Snapshot
    mark: Mark


class _Slot(NamedTuple):
    """One variable or item that has `variables` to hold it."""

    holder: Holder
    key: Any
    plan: plans.Plan
    variables: list[Var]


def _install(holder: Holder, key: Any, plan: plans.Plan, state: Snapshot) -> _Slot:
    """Put the joined value, in the registers that `plan` calls for, at `key` of `holder`."""
    if isinstance(plan, Unusable) and not holder.is_frame:
        raise mistake("variable", f"an item of {_name(holder, key)} {plan.reason}", plan.cure)
    slot = _Slot(holder, key, plan, [])
    name = _name(holder, key)
    arrival = (state.get(holder, key), state)
    holder.container[key] = plans.allocate(
        plan, arrival, name if name.isidentifier() else None, slot.variables
    )
    return slot


def _name(holder: Holder, key: Any) -> str:
    return next((each for each in (*holder.path, key) if isinstance(each, str)), "")


def _prepare(slots: Sequence[_Slot], mark: Mark) -> None:
    with mark.reopened():
        for slot in slots:
            for variable in slot.variables:
                removable(machine().prepare)(variable)


def _transfer(slots: Sequence[_Slot], edge: Edge) -> None:
    """Fill the registers of `slots` at the end of a path, all at once, as in `a, b = b, a`."""
    with edge.mark.reopened():
        moves = []
        for holder, key, plan, variables in slots:
            values = plans.leaves(plan, (edge.state.get(holder, key), edge.state))
            moves += [(to, _source(value, to)) for to, value in zip(variables, values, strict=True)]
        moves = [(to, value) for to, value in moves if not _is_in(value, to)]
        written = {_register(to) for to, _ in moves}
        moves = [(to, _copy(value) if _register(value) in written else value) for to, value in moves]
        for variable, value in moves:
            removable(variable.set)(value)


@removable
def _source(value: Any, variable: Var) -> Any:
    if not isinstance(value, Value) and variable.dtype.bits != 16:
        return literal(value, variable.dtype)
    is_ready = is_pointer(value) or getattr(value, "dtype", None) is variable.dtype
    return (value if is_ready else convert(value, variable.dtype)).held()


@removable
def _copy(value: Value) -> Value:
    copy = machine().builder.variable(value.dtype)
    machine().prepare(copy)
    copy.set(value)
    return copy


def _is_in(value: Any, variable: Var) -> bool:
    return isinstance(value, Value) and value.held().operand.text == variable.operand.text


def _register(value: Any) -> str | None:
    found = REGISTER.match(value.operand.text) if isinstance(value, Register) else None
    return found[0] if found else None


def _lasting(overwritten: Sequence[Var] = ()) -> plans.Lasts:
    """The test of whether a register is in scope here, and is not among the `overwritten`."""
    scopes, names = machine().builder.body.scopes, set(map(_register, overwritten))
    return lambda register: register.scope in scopes and _register(register) not in names


def _require_same_length(holder: Holder, edges: Sequence[Edge]) -> None:
    if not holder.is_frame and any(
        len(edge.state.contents(holder.container)) != len(holder.contents) for edge in edges
    ):
        message = f"the length of {_name(holder, '')} would depend on what happens when the kernel runs"
        raise mistake("list-length", message, "use lang.local for an array, or lang.unroll for the loop")


class Join:
    """The place after a run-time choice. It must be made before the choice, and closed after it.

    Only what is `wanted` is joined, and the rest is as it was before.
    """

    def __init__(self, frame: Frame, wanted: Callable[[Holder, Any], bool] | None = None) -> None:
        self.start = Edge(Snapshot(frame), Mark())
        self.edges: list[Edge] = []
        self._frame = frame
        self._wanted = wanted

    def arrive(self) -> Edge:
        """End a path here."""
        self.edges.append(Edge(Snapshot(self._frame, self.start.state), Mark()))
        return self.edges[-1]

    def close(self, overwritten: Sequence[Var] = ()) -> bool:
        """Give each variable its joined value. Returns whether any path comes here.

        The registers in `overwritten` will be assigned between the end of a path and here.
        """
        before, edges, lasts = self.start.state, self.edges, _lasting(overwritten)
        if not edges:
            before.restore()
            return False
        # Lists that one path made keep what it left in them.
        edges[0].state.restore()
        before.restore()
        slots = []
        for holder in before:
            _require_same_length(holder, edges)
            others = [edge.state.holders[id(holder.container)].places for edge in edges]
            for key in dict.fromkeys(key for keys in (holder.places, *others) for key in keys):
                arrivals = [(edge.state.get(holder, key), edge.state) for edge in edges]
                first = arrivals[0][0]
                is_shared = all(value is first for value, _ in arrivals)
                if (is_shared and first is before.get(holder, key)) or not self._is_wanted(holder, key):
                    continue
                # A list that was there before keeps its identity, and its items are joined in their turn.
                is_old = is_shared and id(getattr(first, "cells", first)) in before.holders
                plan = None if is_old else plans.plan_for(arrivals, lasts)
                slots.append(_install(holder, key, plan, edges[0].state))
        if slots := [slot for slot in slots if slot.variables]:
            _prepare(slots, self.start.mark)
            for edge in edges:
                _transfer(slots, edge)
        return True

    def _is_wanted(self, holder: Holder, key: Any) -> bool:
        return self._wanted is None or self._wanted(holder, key)


class Carried:
    """What a loop changes, in registers that hold it at the head of each pass and after the last.

    The first attempt guesses from the names that the loop binds, and from those whose items it assigns.
    """

    def __init__(
        self, frame: Frame, key: Hashable, entry: Edge, bound: frozenset[str], changed: frozenset[str]
    ) -> None:
        self.edges: list[Edge] = []
        self._frame = frame
        self._entry = entry
        self._bound = bound
        lessons, before = attempt().lessons.carried, entry.state
        is_first = key not in lessons
        self._plans = lessons.setdefault(key, {})
        self._slots: dict[Hashable, _Slot] = {}
        for holder in before:
            is_changed = is_first and not holder.is_frame and holder.path[0] in changed
            for item in holder.places:
                path, value = (*holder.path, item), before.get(holder, item)
                is_assigned = is_changed and not isinstance(value, list)
                if is_assigned or (is_first and self._is_bound(holder, item)):
                    self._plans[path] = plans.guess(value, before)
                if (plan := self._plans.get(path)) and plans.fits(plan, value, before):
                    self._slots[path] = _install(holder, item, plan, before)
        self.head = Snapshot(frame, before)

    def arrive(self) -> None:
        """End a pass here."""
        self.edges.append(Edge(Snapshot(self._frame, self.head), Mark()))

    def doubt_integers(self) -> bool:
        """Take the Python integers that the loop assigns for run-time ones. Returns whether there are any."""
        variables = self._entry.state.contents(self._frame.variables)
        found = [(n,) for n in self._bound if type(variables.get(n)) is int and not self._plans.get((n,))]
        self._plans.update(dict.fromkeys(found, attempt().index))
        return bool(found)

    def close(self) -> None:
        """Fill the registers on every edge. If they turn out to be the wrong ones, note the right ones."""
        before, head, lasts = self._entry.state, self.head, _lasting()
        for holder in before:
            _require_same_length(holder, self.edges)
            for key in holder.places:
                path, value = (*holder.path, key), head.get(holder, key)
                arrivals = [(edge.state.get(holder, key), edge.state) for edge in self.edges]
                slot = self._slots.get(path)
                if slot is None and all(each is value for each, _ in arrivals):
                    continue
                plan = plans.plan_for([(value, head), (before.get(holder, key), before), *arrivals], lasts)
                if plan != (slot and slot.plan) and not isinstance(value, Unusable):
                    self._plans[path], attempt().is_stale = plan, True
                    _install(holder, key, plan, before)
        if not attempt().is_stale and (slots := [slot for slot in self._slots.values() if slot.variables]):
            _prepare(slots, self._entry.mark)
            for edge in (self._entry, *self.edges):
                _transfer(slots, edge)

    @property
    def variables(self) -> list[Var]:
        return [variable for slot in self._slots.values() for variable in slot.variables]

    def is_new(self, holder: Holder, key: Any) -> bool:
        """Whether this is a variable that has no value at the head of the loop."""
        value = self.head.get(holder, key)
        return holder.is_frame and (value is UNBOUND or isinstance(value, Unusable))

    def _is_bound(self, holder: Holder, key: Any) -> bool:
        return holder.container is self._frame.variables and key in self._bound
