"""Synchronisation through memory: what a releasing write leaves at an address for an acquiring read."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from asmgen.sim.accesses import Reach
from asmgen.sim.clocks import NOTHING, Clock
from asmgen.sim.grid import Array, Threads, groups
from asmgen.sim.memory import Region
from asmgen.sim.monitor import Touch
from asmgen.sim.order import Order

_REACHES = (Reach.BLOCK, Reach.CLUSTER, Reach.DEVICE)

_Publication = dict[tuple[Reach, int], Clock]
"""What has been released at one address, by audience: a reach, and its block or cluster."""

_ANYONE = (Reach.WEAK, 0)
"""The audience of announcements, which a relaxed read is enough to hear."""

Board = dict[Region, dict[int, _Publication]]
"""The publications of a launch, by region and offset."""


class _Sighting(NamedTuple):
    """At `time`, a relaxed read by `thread` found `clock` at its address."""

    thread: int
    time: int
    clock: Clock


class Publications:
    """Releases and acquires for one batch. A fence makes a thread's relaxed accesses do as much.

    So it does for the relaxed accesses of another thread of its block, if a barrier lies between. The memory
    model does not promise that, but reductions across blocks commonly rely on it.
    """

    def __init__(self, order: Order, board: Board) -> None:
        self._order = order
        self._board = board
        self._fence_reach = np.zeros(order.batch.size, np.int8)
        self._fence_time = np.zeros(order.batch.size, np.int32)
        self._has_fenced = np.zeros(order.batch.blocks, bool)
        self._seen = {reach: order.new_table() for reach in _REACHES}
        self._sightings: dict[int, dict[Reach, _Sighting]] = {}

    def fence(self, threads: Threads, reach: Reach, *, releases: bool, acquires: bool) -> None:
        order = self._order
        if acquires:
            for each in _REACHES[:reach]:
                order.acquire_from(self._seen[each], threads)
            for block, at in groups(threads // order.batch.stride) if self._sightings else ():
                self._acquire_through_peer(block, threads[at], reach)
        if releases:
            order.mark_fence(threads)
            self._fence_reach[threads], self._fence_time[threads] = reach, order.timer.tick()
            self._has_fenced[threads // order.batch.stride] = True

    def exchange(self, touch: Touch, *, releases: bool, acquires: bool) -> None:
        """Follow an atomic or volatile access that has just been made."""
        access, blocks = touch.access, touch.threads // self._order.batch.stride
        published = self._board.setdefault(touch.region, {})
        if not access.reads and published:
            # Only read-modify-writes carry on what earlier writes released.
            for offset in np.unique(touch.offsets).tolist():
                published.pop(offset, None)
        has_news = self._has_fenced[blocks] | self._order.have_announced(touch.threads)
        matters = (has_news | releases) & access.writes
        if access.reads and published:
            matters |= _are_among(touch.offsets, published)
        chosen = np.flatnonzero(matters)
        for block, members in groups(blocks[chosen]):
            everyone, offsets = touch.threads[chosen[members]], touch.offsets[chosen[members]]
            is_relaxed_write = access.writes and not releases
            by_peers = self._fenced(self._peers(block, everyone[0])) if is_relaxed_write else {}
            for offset, at in groups(offsets):
                threads = everyone[at]
                if access.writes:
                    released = [*self._released(threads, releases).items(), *by_peers.items()]
                    released.append((Reach.WEAK, self._order.announced(threads)))
                    self._publish(published.setdefault(offset, {}), block, access.reach, released)
                if access.reads and offset in published:
                    self._acquire(published[offset], threads, access.reach, acquires)

    def _publish(
        self, publication: _Publication, block: int, widest: Reach, released: list[tuple[Reach, Clock]]
    ) -> None:
        for reach, clock in released:
            if reach <= widest:
                audience = self._audience(reach, block)
                publication[audience] = publication.get(audience, NOTHING).join(clock)

    def _released(self, threads: Threads, is_own: bool) -> dict[Reach, Clock]:
        return dict.fromkeys(_REACHES, self._order.release(threads)) if is_own else self._fenced(threads)

    def _peers(self, block: int, thread: int) -> Threads:
        """The other threads of `block` whose last fence `thread` knows of."""
        batch = self._order.batch
        peers = (
            np.flatnonzero(self._fence_reach[block * batch.stride :][: batch.stride]) + block * batch.stride
        )
        peers = peers[peers != thread]
        return peers[
            self._order.knows(np.full(len(peers), thread), peers + batch.first_agent, self._fence_time[peers])
        ]

    def _fenced(self, threads: Threads) -> dict[Reach, Clock]:
        """What the last fences of `threads` have released, by how far."""
        found: dict[Reach, Clock] = {}
        for widest, at in groups(self._fence_reach[threads]):
            clock = self._order.release_at_fence(threads[at]) if widest else NOTHING
            for reach in _REACHES[:widest]:
                found[reach] = found.get(reach, NOTHING).join(clock)
        return found

    def _acquire(self, publication: _Publication, threads: Threads, reach: Reach, is_own: bool) -> None:
        order, first = self._order, int(threads[0])
        block = first // order.batch.stride
        order.acquire(threads, publication.get(_ANYONE, NOTHING))
        for each in _REACHES[:reach]:
            clock = publication.get(self._audience(each, block), NOTHING)
            if is_own:
                order.acquire(threads, clock)
            elif clock is not NOTHING:
                order.merge_into(self._seen[each], threads, clock)
                self._sightings.setdefault(block, {})[each] = _Sighting(first, order.timer.now, clock)

    def _acquire_through_peer(self, block: int, threads: Threads, reach: Reach) -> None:
        order = self._order
        for needed, sighting in self._sightings.get(block, {}).items():
            others = threads[threads != sighting.thread]
            if needed <= reach and len(others):
                agents = np.full(len(others), order.batch.first_agent + sighting.thread)
                has_heard = order.knows(others, agents, np.full(len(others), sighting.time))
                order.acquire(others[has_heard], sighting.clock)

    def _audience(self, reach: Reach, block: int) -> tuple[Reach, int]:
        batch = self._order.batch
        serial = batch.first_block + block
        return reach, {Reach.BLOCK: serial, Reach.CLUSTER: serial // batch.grid.cluster_size}.get(reach, 0)


def _are_among(offsets: Array, published: dict[int, _Publication]) -> Array:
    distinct, where = np.unique(offsets, return_inverse=True)
    return np.array([offset in published for offset in distinct.tolist()])[where]
