"""A function's instructions with their flow, and a walk along the paths that its predicates allow."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from asmgen.ir import Instruction, Modified, Operand
from asmgen.passes import FlowGraph, Step
from asmgen.ptx.nodes import FunctionHeader
from asmgen.ptx.resolve import Symbol
from asmgen.spec import Variant

S = TypeVar("S", bound=Hashable)

_Facts = frozenset[tuple[Symbol, bool]]
"""The predicates whose values are known on a path."""
_Crossing = tuple[int, int, bool]
"""A line, the place beyond it, and whether it runs."""
_FREE_STEPS, _STEPS_PER_LINE = 200_000, 50
"""Paths can multiply without end, so all the walks of a function share a budget that grows with it."""


class TooManyPaths(Exception):
    """The function has more paths than are worth following."""


class Line(NamedTuple):
    """One instruction, what it is, and its place in the flow."""

    instruction: Instruction
    variant: Variant
    step: Step[Symbol]

    @property
    def name(self) -> str:
        return self.variant.form.name

    @property
    def written(self) -> tuple[Symbol, ...]:
        return self.step.writes + self.step.updates

    @property
    def is_call(self) -> bool:
        return "call" in self.variant.subjects("flow")

    @property
    def condition(self) -> tuple[Symbol, bool] | None:
        """The predicate of its guard, and the value with which it runs."""
        guard = self.instruction.guard
        return (self.step.reads[0], not isinstance(guard, Modified)) if guard and self.step.reads else None

    def operand(self, name: str) -> Operand | None:
        pairs = zip(self.variant.operands, self.instruction.operands, strict=True)
        return next((operand for spec, operand in pairs if spec.name == name), None)

    def registers(self, operand: Operand | None) -> list[Symbol]:
        known = {symbol.name: symbol for symbol in self.step.reads + self.written}
        names = (name.text.partition(".")[0] for name in operand.names()) if operand else ()
        return [known[name] for name in names if name in known]


class Code:
    """A function whose every instruction and branch is understood."""

    def __init__(self, header: FunctionHeader, lines: Sequence[Line], graph: FlowGraph[Symbol]) -> None:
        self.header = header
        self.lines = lines
        self.graph = graph
        self._budget = _FREE_STEPS + _STEPS_PER_LINE * len(lines)

    @property
    def is_kernel(self) -> bool:
        return self.header.kind == "entry"

    def setting(self, name: str) -> tuple[int, ...]:
        """The numbers of a directive such as `.maxntid`, if the function has it."""
        values = next((each.values for each in self.header.settings if each.name == name), ())
        return tuple(value for value in values if isinstance(value, int) and value > 0)

    @functools.cached_property
    def reachable(self) -> list[int]:
        return sorted(index for block in self.graph.order for index in self.graph.blocks[block].steps)

    def exits(self, index: int) -> Iterator[tuple[int, bool]]:
        """Where control goes from a line, and whether the line then ran. The end is one past the last."""
        instruction, variant, step = self.lines[index]
        if instruction.guard is not None:
            yield index + 1, False
        if variant.subjects("flow") in ((), ("call",)):
            yield index + 1, True
        else:
            yield from ((target, True) for target in step.jumps or (len(self.lines),))

    def walk(self, start: int, state: S, visit: Callable[[int, S], S | None], backward: bool = False) -> None:
        """Carry `state` along each path from line `start`, until `visit` gives None for a line that runs.

        A path never takes one predicate both ways. A backward path that leaves the function visits -1.
        """
        pending = [(start if backward else start + 1, state, self._known_at(start))]
        seen = set(pending)
        while pending:
            self._budget -= 1
            if self._budget < 0:
                raise TooManyPaths
            place, state, facts = pending.pop()
            if backward and not place:
                visit(-1, state)
            for index, onward, runs in self._crossings[backward][place]:
                after = self._cross(index, runs, facts, backward)
                if after is None or (carried := visit(index, state) if runs else state) is None:
                    continue
                if (reached := (onward, carried, after)) not in seen:
                    seen.add(reached)
                    pending.append(reached)

    @functools.cached_property
    def _crossings(self) -> dict[bool, list[list[_Crossing]]]:
        """The ways on from before each line, by whether the walk goes backward."""
        forward: list[list[_Crossing]] = [[] for _ in range(len(self.lines) + 1)]
        backward: list[list[_Crossing]] = [[] for _ in forward]
        for index in self.reachable:
            for target, runs in self.exits(index):
                forward[index].append((index, target, runs))
                backward[target].append((index, index, runs))
        return {False: forward, True: backward}

    @functools.cached_property
    def _deciders(self) -> set[Symbol]:
        """The predicates that are worth remembering: those that guard several lines, and steer the flow."""
        guarded = [(line, line.condition[0]) for line in self.lines if line.condition]
        counts = Counter(predicate for _, predicate in guarded)
        return {
            predicate
            for line, predicate in guarded
            if counts[predicate] > 1 and any(map(line.variant.subjects, ("flow", "orders", "hold")))
        }

    def _cross(self, index: int, runs: bool, facts: _Facts, backward: bool) -> _Facts | None:
        """What is known beyond a line, or None if `facts` rule out crossing it in this way."""
        line = self.lines[index]
        stale = line.written if runs else ()
        if backward and facts:
            facts = frozenset(fact for fact in facts if fact[0] not in stale)
        if (condition := line.condition) and condition[0] in self._deciders:
            if (condition[0], condition[1] != runs) in facts:
                return None
            facts |= {(condition[0], condition[1] == runs)}
        return facts if backward or not facts else frozenset(fact for fact in facts if fact[0] not in stale)

    def _known_at(self, index: int) -> _Facts:
        """What a line's guard, and the branches on the only way to it, say of the predicates."""
        facts, stale = set(), set[Symbol]()
        ways = [(index, index, True)]
        while self._deciders and len(ways) == 1:
            place, _, runs = ways[0]
            line = self.lines[place]
            stale.update(line.written)
            if (condition := line.condition) and condition[0] in self._deciders and condition[0] not in stale:
                facts.add((condition[0], condition[1] == runs))
            ways = self._crossings[True][place] if place else []
        return frozenset(facts)
