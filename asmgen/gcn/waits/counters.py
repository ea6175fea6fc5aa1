"""Finds the loosest waits that let no instruction start before what it depends on is complete.

Invariant: for each register, and each ordering rule, the state has the youngest operation of each queue
that may still hold it, with its age: the fewest operations of that queue that can have been issued since.
A queue empties in order, so if its counter is at most that age, the operation is complete, whatever else
the counter holds. In a queue with no order the age stays 0.
"""

from __future__ import annotations

import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from asmgen.gcn.binding import Cell
from asmgen.gcn.waits.code import UNATTENDED, Code
from asmgen.gcn.waits.correlation import feasible_blocks
from asmgen.gcn.waits.dataflow import solve
from asmgen.gcn.waits.operations import ANY_ORDER, Operation, Queue, capacities
from asmgen.gcn.waits.rules import Level, Order, Traits, classified, rules

TRUSTED = "trusted"
"""The trait of an instruction that waits only for its registers."""

# This counter says when an operation has read its sources, where the others say when it is complete.
_SOURCE_COUNTER = "expcnt"
_STORES_OF_A_CALL = Queue("vscnt", ANY_ORDER)

Held = Cell | Order
InFlight = dict[Queue, dict[Held, tuple[int, int]]]
"""For all that each queue holds, the age and the node of the operation."""


class Wait(NamedTuple):
    """Before `node`, `counter` must be at most `limit`, as `consumer` needs what `producer` still holds."""

    node: int
    counter: str
    limit: int
    producer: int
    consumer: int
    held: Held

    @property
    def level(self) -> Level:
        return self.held.level if isinstance(self.held, Order) else Level.ERROR


class Early(NamedTuple):
    """Nodes that would rather wait at an earlier one, or with a `counter`, only for the registers in it."""

    consumers: Sequence[int]
    counter: str | None = None


def missing_waits(code: Code, level: Level, early: Mapping[int, Early] | None = None) -> list[Wait]:
    """The waits that `code` lacks by the rules up to `level`, each as if those before it were there."""

    def run(nodes: range, entry: InFlight) -> tuple[InFlight, list[Wait]]:
        queues, waits = _Queues(entry, level), []
        for node in nodes:
            operation = code.operations[node]
            if queues.held:
                needs = list(queues.needs(operation, node, node))
                if early and node in early:
                    needs += _on_behalf(code, queues, node, early[node])
                for wait in _tightest(needs, code) if needs else ():
                    queues.retire(wait.counter, wait.limit)
                    waits.append(wait)
                for name, limit in operation.limits.items():
                    queues.retire(name, limit)
            queues.issue(operation, node)
        return queues.in_flight(code), waits

    return solve(feasible_blocks(code), {}, _merged, run)


class _Queues:
    """The state within a block. In place of an age it keeps a serial number, which need not be updated."""

    def __init__(self, entry: InFlight, level: Level) -> None:
        self._level = level
        self._issued = dict.fromkeys(entry, 0)
        self.held: InFlight = {
            queue: {held: (-age, node) for held, (age, node) in marks.items()}
            for queue, marks in entry.items()
        }

    def needs(self, operation: Operation, node: int, consumer: int) -> Iterator[Wait]:
        orders = _orders_ending(operation.traits, self._level)
        for queue, marks in self.held.items():
            wanted: list[Held] = [order for order in orders if order in marks]
            if queue.counter != _SOURCE_COUNTER:
                wanted += marks.keys() & operation.reads
            # Of two loads in one queue, the later lands later.
            if queue.name == ANY_ORDER or operation.queues != (queue,):
                wanted += marks.keys() & operation.writes
            for held in wanted:
                serial, producer = marks[held]
                yield Wait(node, queue.counter, self._issued[queue] - serial, producer, consumer, held)

    def retire(self, counter: str, limit: int) -> None:
        for queue in [queue for queue in self.held if queue.counter == counter]:
            newest_done = self._issued[queue] - limit
            self.held[queue] = {
                held: mark for held, mark in self.held[queue].items() if mark[0] > newest_done
            }
            if not self.held[queue]:
                del self.held[queue]

    def issue(self, operation: Operation, node: int) -> None:
        for queue in operation.queues:
            cells = operation.reads if queue.counter == _SOURCE_COUNTER else operation.writes
            self._hold(queue, [*cells, *_orders_starting(operation.traits, queue.counter, self._level)], node)
        if "calls" in operation.traits and _STORES_OF_A_CALL.counter in capacities(operation.traits):
            traits = classified(operation.traits | {"unit:vector_memory", "writes:global"})
            self._hold(
                _STORES_OF_A_CALL, _orders_starting(traits, _STORES_OF_A_CALL.counter, self._level), node
            )

    def _hold(self, queue: Queue, what: Sequence[Held], node: int) -> None:
        self._issued[queue] = serial = self._issued.get(queue, 0) + (queue.name != ANY_ORDER)
        if what:
            self.held.setdefault(queue, {}).update(dict.fromkeys(what, (serial, node)))

    def in_flight(self, code: Code) -> InFlight:
        state: InFlight = {}
        for queue, marks in self.held.items():
            now, most = self._issued[queue], _capacity(code, next(iter(marks.values()))[1], queue.counter)
            state[queue] = {held: (min(now - serial, most), node) for held, (serial, node) in marks.items()}
        return state


def _on_behalf(code: Code, queues: _Queues, node: int, early: Early) -> Iterator[Wait]:
    for consumer in early.consumers:
        for need in queues.needs(code.operations[consumer], node, consumer):
            if early.counter is None or (need.counter == early.counter and isinstance(need.held, Cell)):
                yield need


def _capacity(code: Code, node: int, counter: str) -> int:
    return capacities(code.operations[node].traits)[counter]


def _tightest(needs: list[Wait], code: Code) -> Iterator[Wait]:
    """The need that decides each counter. A count that fills its field is no wait, so it is cut."""
    for counter in rules().counters:
        if own := [need for need in needs if need.counter == counter]:
            need = min(own, key=lambda need: (need.limit, need.level, -need.producer, _rank(need.held)))
            yield need._replace(limit=min(need.limit, _capacity(code, need.producer, counter) - 1))


def _rank(held: Held) -> tuple[str, int]:
    return held if isinstance(held, Cell) else ("~", rules().orders.index(held))


def _merged(one: InFlight, other: InFlight) -> InFlight:
    merged = one | other
    for queue in one.keys() & other.keys():
        ours, theirs = one[queue], other[queue]
        merged[queue] = (
            ours | theirs | {held: mark for held, mark in ours.items() if mark < theirs.get(held, mark)}
        )
    return merged


@functools.cache
def _orders_starting(traits: Traits, counter: str, level: Level) -> tuple[Order, ...]:
    orders = [order for order in rules().orders if order.level <= level and counter in order.counters]
    return tuple(order for order in orders if order.first.holds(traits))


@functools.cache
def _orders_ending(traits: Traits, level: Level) -> tuple[Order, ...]:
    if TRUSTED in traits:
        return ()
    level = min(level, Level.CAUTION if UNATTENDED in traits else Level.WARNING)
    return tuple(order for order in rules().orders if order.level <= level and order.then.holds(traits))
