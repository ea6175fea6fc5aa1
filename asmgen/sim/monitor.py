"""Carries out accesses to memory, and checks each against those that came before it.

Two accesses race when they share a byte, one writes, they are not atomic for each other, and the
later thread does not know of the earlier access. That depends on the program's synchronisation and not
on the order in which this run took the threads, so a race is reported whether or not it was lost.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from asmgen.core.errors import KernelFault
from asmgen.core.location import Origin
from asmgen.sim.accesses import Access, Operation, Proxy, Reach
from asmgen.sim.findings import Findings
from asmgen.sim.grid import Array, groups
from asmgen.sim.memory import Region
from asmgen.sim.order import Order
from asmgen.sim.shadow import TIME_BITS, Shadow

_TIME_MASK = (1 << TIME_BITS) - 1
_SLOTS = {"shared": 16, "global": 4}
"""The spaces that threads share, and how many warps' visits a cell of each remembers."""

_FLAGS = ("writes", "is_async", "outlasts")
_TRAITS = np.dtype([("reach", np.int8), ("proxy", np.int8), *[(flag, bool) for flag in _FLAGS]])

Suspect = Callable[[int, int], tuple[str, Origin] | None]
"""Given an agent and a time, names a synchronisation of its own just before that may have been in vain."""


class Touch(NamedTuple):
    """One execution of `access`: each of `threads` at the offset beside it. Threads may repeat.

    `operation` makes it asynchronous. It is also made on behalf of the threads in `partners`, as a
    warpgroup's is for each of its warps, and so must be safe for them too.
    """

    access: Access
    threads: Array
    region: Region
    offsets: Array
    operation: Operation | None = None
    partners: tuple[int, ...] = ()


class Monitor:
    """Watches one launch. `order` must be that of the batch that is running.

    The `observer` is told of each access that threads make to memory that they share, and of its size.
    `suspect` is asked about the parties to a race.
    """

    order: Order

    def __init__(self, findings: Findings, is_checking: bool = True, allows_unwritten: bool = False) -> None:
        self.findings = findings
        self.is_checking = is_checking
        self._allows_unwritten = allows_unwritten
        self.observer: Callable[[Touch, int], None] | None = None
        self.suspect: Suspect | None = None
        self._last_loaders: dict[Access, Array] = {}
        self._guesses: set[Access] = set()
        self._doubts: dict[Access, Callable[[], KernelFault]] = {}
        self._shadows: dict[Region, Shadow] = {}
        self._has_atomics: set[Region] = set()
        self._events: dict[int, tuple[Access, Operation | None]] = {}
        self._traits = np.zeros(1024, _TRAITS)
        self._latest_in_shared = {"write": 0, "visit": 0}

    def load(self, touch: Touch, size: int) -> Array:
        """A row of `size` bytes for each thread."""
        self.check(touch, size)
        return touch.region.gather(touch.offsets, size)

    def store(self, touch: Touch, rows: Array) -> None:
        """Write each thread's row of bytes. Threads that write the same value do not race with each other."""
        region, offsets, size = touch.region, touch.offsets, rows.shape[1]
        self.check(touch, size, rows)
        region.scatter(offsets, rows)
        can_race = self.is_checking and region.space in _SLOTS and not touch.access.reach
        if can_race and not np.array_equal(kept := region.gather(offsets, size), rows):
            loser = int((kept != rows).any(axis=1).argmax())
            winner = np.flatnonzero(np.abs(offsets - offsets[loser]) < size)[-1]
            rival = self.order.batch.first_agent + touch.threads[winner]
            raise self._race(
                touch, touch.threads[loser], offsets[loser], rival << TIME_BITS | self.order.timer.now
            )

    def check(self, touch: Touch, size: int, rows: Array | None = None) -> None:
        """Check and record an access whose data the caller moves. `rows` are what a write will store."""
        access, region = touch.access, touch.region
        if self.observer is not None and region.space in _SLOTS and access.proxy is not Proxy.ASYNC:
            self.observer(touch, size)
        if not self.is_checking or not len(touch.offsets):
            return
        if region.space in _SLOTS:
            self._check_order(touch, size, rows)
        if not access.reads or self._allows_unwritten:
            return
        if (unwritten := region.unwritten(touch.offsets, size)).any():
            first = unwritten.argmax()
            who, what = self.order.batch.name(touch.threads[first]), region.describe(touch.offsets[first])
            message = f"{who} reads {what}, which nothing has written"
            cure = "write it first; if the value is never used, launch under asmgen.sim.allow_unwritten()"
            self.findings.note("error", "uninitialized", message, access.origin, cure)

    def last_writes(self, region: Region, offsets: Array) -> list[tuple[Access, Operation | None]]:
        """The ordinary writes whose values are now at `offsets`."""
        shadow = self._shadows.get(region)
        stamps = np.unique(shadow.writer(offsets // shadow.cell_bytes) & _TIME_MASK) if shadow else ()
        return [self._events[time] for time in stamps if time]

    def prolong(self, time: int, operation: Operation) -> None:
        """The access at `time` turns out to be still going on, as `operation`."""
        self._traits["is_async"][time] = self._traits["outlasts"][time] = True
        self._events[time] = (access := self._events[time][0], operation)
        self._latest_in_shared[_kind(access)] = _TIME_MASK

    def end_batch(self, shared: Region) -> None:
        """Settle what was in doubt, and drop the history of the batch's `shared` memory."""
        for load, race in self._doubts.items():
            if load not in self._guesses:
                raise race()
        self._doubts, self._last_loaders, self.suspect = {}, {}, None
        self._latest_in_shared = {"write": 0, "visit": 0}
        self._shadows.pop(shared, None)
        self._has_atomics.discard(shared)

    def _check_order(self, touch: Touch, size: int, rows: Array | None) -> None:
        access, region, batch = touch.access, touch.region, self.order.batch
        shadow = self._shadows.get(region)
        if shadow is None:
            shadow = self._shadows[region] = Shadow(region.size, _SLOTS[region.space], batch.grid.lanes)
        by_thread = shadow.cells(touch.offsets, size)
        cells, threads = by_thread.ravel(), touch.threads.repeat(by_thread.shape[1])
        settled = self._settled(touch)
        if "write" not in settled and (earlier := shadow.writer(cells)).any():
            if rows is not None and touch.operation is None:
                is_same = (region.gather(touch.offsets, size) == rows).reshape(len(cells), -1).all(axis=1)
                earlier = np.where(is_same & ~self._traits["is_async"][earlier & _TIME_MASK], 0, earlier)
            self._compare(touch, threads, cells * shadow.cell_bytes, earlier, np.arange(len(cells)))
        if "visit" not in settled and (access.writes or region in self._has_atomics):
            earlier, positions = shadow.visitors(cells)
            if access.compares:
                self._note_guesses(touch.threads, earlier)
            if not access.writes:
                earlier = np.where(self._traits["writes"][earlier & _TIME_MASK], earlier, 0)
            self._compare(touch, threads, cells * shadow.cell_bytes, earlier, positions)

        stamps = (threads + batch.first_agent) << TIME_BITS | self._record(touch)
        if access.writes and not access.reach:
            shadow.write(cells, stamps)
            return
        if access.writes:
            self._has_atomics.add(region)
        else:
            self._last_loaders[access] = touch.threads
        shadow.visit(cells, stamps, self._traits["outlasts"])
        if access.writes and access.reach < Reach.DEVICE and touch.operation is None:
            # Threads that are out of each other's reach may be running this very instruction together.
            self._compare(touch, threads, cells * shadow.cell_bytes, *shadow.visitors(cells))

    def _settled(self, touch: Touch) -> list[str]:
        """The kinds of earlier access that a barrier has put behind all of these threads.

        Most accesses to shared memory come after one, and then need not look at each cell's history.
        """
        access = touch.access
        is_own = touch.region.space == "shared" and self.order.batch.grid.cluster_size == 1
        if not is_own or access.proxy is not Proxy.GENERIC or access.compares or touch.partners:
            return []
        known = self.order.synced_until(touch.threads)
        return [kind for kind, time in self._latest_in_shared.items() if time <= known]

    def _record(self, touch: Touch) -> int:
        time, access = self.order.timer.tick(), touch.access
        if time >= len(self._traits):
            self._traits = np.concatenate([self._traits, np.zeros(time, _TRAITS)])
        is_async = touch.operation is not None
        # A thread's later visit to a cell stands for this one, unless this wrote or may still be going on.
        outlasts = access.writes or is_async
        self._traits[time] = (access.reach, access.proxy, access.writes, is_async, outlasts)
        self._events[time] = (access, touch.operation)
        if touch.region.space == "shared":
            latest, kind = self._latest_in_shared, _kind(access)
            latest[kind] = max(latest[kind], _TIME_MASK if is_async else time)
        return time

    def _compare(self, touch: Touch, threads: Array, offsets: Array, stamps: Array, positions: Array) -> None:
        """Check the earlier accesses in `stamps`, each against the thread at its position."""
        present = np.flatnonzero(stamps)
        if not len(present):
            return
        stamps, positions = stamps[present], positions[present]
        threads = threads[positions]
        # A tile's cells mostly repeat their neighbours' history.
        is_new = np.concatenate([[True], (stamps[1:] != stamps[:-1]) | (threads[1:] != threads[:-1])])
        stamps, threads, offsets = stamps[is_new], threads[is_new], offsets[positions[is_new]]
        those = np.concatenate([threads, np.repeat(np.array(touch.partners, int), len(threads))])
        is_ordered = self._is_ordered(touch.access, those, np.tile(stamps, 1 + len(touch.partners)))
        unordered = np.flatnonzero(~is_ordered)
        for time, at in groups(stamps[unordered % len(stamps)] & _TIME_MASK):
            thread, first = those[unordered[at[0]]], unordered[at[0]] % len(stamps)
            race = functools.partial(self._race, touch, thread, offsets[first], stamps[first])
            if (load := self._possible_guess(touch, time)) is None:
                raise race()
            self._doubts.setdefault(load, race)
        if touch.access.proxy is Proxy.ASYNC:
            self._require_proxy_fence(touch, threads, offsets, stamps)

    def _note_guesses(self, threads: Array, stamps: Array) -> None:
        """A load is a *guess* if a thread that ran it then compares and swaps, which mends a stale value."""
        visits = {self._events[time][0] for time in np.unique(stamps & _TIME_MASK).tolist() if time}
        loads = visits.intersection(self._last_loaders) - self._guesses
        self._guesses.update(load for load in loads if np.isin(threads, self._last_loaders[load]).any())

    def _possible_guess(self, touch: Touch, time: int) -> Access | None:
        """The load, if `touch` and the access at `time` are a plain load and a compare-and-swap."""
        earlier, operation = self._events[time]
        load, swap = (earlier, touch.access) if touch.access.compares else (touch.access, earlier)
        is_plain = operation is None and touch.operation is None and not load.writes and not load.reach
        return load if swap.compares and is_plain else None

    def _is_ordered(self, access: Access, threads: Array, stamps: Array) -> Array:
        order, agents, times = self.order, stamps >> TIME_BITS, stamps & _TIME_MASK
        traits = self._traits[times]
        known = np.zeros(len(threads), bool)
        if access.reach:
            known = np.minimum(traits["reach"], access.reach) >= self._distance(threads, agents)
        plain = np.flatnonzero(~known & ~traits["is_async"])
        pending = np.flatnonzero(~known & traits["is_async"])
        if len(plain):
            known[plain] = order.knows(threads[plain], agents[plain], times[plain])
        for time, at in groups(times[pending]):
            if (operation := self._events[time][1]) is not None:
                known[pending[at]] = operation.is_known(order, threads[pending[at]], agents[pending[at]])
        return known

    def _distance(self, threads: Array, agents: Array) -> Array:
        """The least reach that takes in both of each pair."""
        batch = self.order.batch
        mine, theirs = (threads + batch.first_agent) // batch.stride, agents // batch.stride
        size = batch.grid.cluster_size
        return np.where(
            mine == theirs, Reach.BLOCK, np.where(mine // size == theirs // size, Reach.CLUSTER, Reach.DEVICE)
        )

    def _require_proxy_fence(self, touch: Touch, threads: Array, offsets: Array, stamps: Array) -> None:
        proxies, shadow = self._traits["proxy"], self._shadows[touch.region]
        generic = np.flatnonzero(proxies[stamps & _TIME_MASK] == Proxy.GENERIC)
        writers = shadow.writer(offsets[generic] // shadow.cell_bytes)
        generic = generic[proxies[writers & _TIME_MASK] != Proxy.BOTH]
        if not len(generic):
            return
        agents, times = stamps[generic] >> TIME_BITS, stamps[generic] & _TIME_MASK
        space = touch.region.space
        unfenced = generic[~self.order.knows(threads[generic], agents, times, fenced_for=space)]
        if not len(unfenced):
            return
        first = unfenced[self._traits["writes"][stamps[unfenced] & _TIME_MASK].argmax()]
        earlier, _ = self._events[int(stamps[first]) & _TIME_MASK]
        message = self._conflict(touch, threads[first], offsets[first], stamps[first])
        message += f", with no proxy fence for {space} memory between"
        cure = "put fence.proxy.async after the ordinary access, before the barrier that follows it"
        if earlier.writes:
            raise self.findings.fault(
                "proxy-fence", message, touch.access.origin, cure, related=(earlier.origin,)
            )
        # The memory model asks for a fence after reads too, but the vendor's own pipelines do without.
        self.findings.note(
            "warning", "proxy-fence", message, touch.access.origin, cure, related=(earlier.origin,)
        )

    def _race(self, touch: Touch, thread: int, offset: int, stamp: int) -> KernelFault:
        earlier, operation = self._events[int(stamp) & _TIME_MASK]
        message = self._conflict(touch, thread, offset, stamp)
        distance = self._distance(np.array([thread]), np.array([stamp >> TIME_BITS]))[0]
        if operation is not None:
            message, cure = f"{message}, and may not have finished", operation.cure
        elif earlier.reach and touch.access.reach:
            cure = f"both are atomic, but their scopes must take in the whole {Reach(distance).name.lower()}"
        elif distance == Reach.DEVICE:
            cure = (
                "blocks are not ordered: use atomics, another kernel, or a release and an acquire "
                "(a relaxed or volatile flag needs a fence before it is set, and one after it is seen)"
            )
        else:
            cure = f"put a barrier of the {Reach(distance).name.lower()} between them, or make both atomic"
        if operation is None:
            message += ", and nothing orders the two"
        parties = [
            (self.order.batch.first_agent + int(thread), self.order.timer.now),
            (int(stamp) >> TIME_BITS, int(stamp) & _TIME_MASK),
        ]
        # It is mostly the reader that has not waited.
        for party in parties if earlier.writes else parties[::-1]:
            if self.suspect and (suspicion := self.suspect(*party)):
                note, origin = suspicion
                related = (earlier.origin, origin)
                return self.findings.fault("race", message, touch.access.origin, note, cure, related=related)
        return self.findings.fault("race", message, touch.access.origin, cure, related=(earlier.origin,))

    def _conflict(self, touch: Touch, thread: int, offset: int, stamp: int) -> str:
        batch, (earlier, _) = self.order.batch, self._events[int(stamp) & _TIME_MASK]
        this = f"{batch.name(thread)} {touch.access.verb} {touch.region.describe(int(offset))}"
        other = f"{batch.grid.name_agent(stamp >> TIME_BITS)} {earlier.verb}"
        return f"{this}, which {other} with {earlier.text} at {earlier.origin.resolve()}"


def _kind(access: Access) -> str:
    """How a `Shadow` remembers it."""
    return "write" if access.writes and not access.reach else "visit"
