"""Synchronisation through memory: what a releasing write leaves at an address for an acquiring read."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from asmgen.sim.accesses import Reach
from asmgen.sim.clocks import NOTHING, Clock
from asmgen.sim.grid import Array, Threads, groups
from asmgen.sim.memory import Region
from asmgen.sim.monitor import Touch
from asmgen.sim.order import Order

_REACHES = (Reach.BLOCK, Reach.CLUSTER, Reach.DEVICE)


@dataclass(slots=True)
class _Publication:
    """What has been released at one address, by audience: a reach, and its block or cluster."""

    clocks: dict[tuple[Reach, int], Clock] = field(default_factory=dict)


Board = dict[Region, dict[int, _Publication]]
"""The publications of a launch, by region and offset."""


class Publications:
    """Releases and acquires for one batch. A fence makes a thread's relaxed accesses do as much."""

    def __init__(self, order: Order, board: Board) -> None:
        self._order = order
        self._board = board
        self._fence_reach = np.zeros(order.batch.size, np.int8)
        self._seen = {reach: order.new_table() for reach in _REACHES}

    def fence(self, threads: Threads, reach: Reach, *, releases: bool, acquires: bool) -> None:
        if acquires:
            for each in _REACHES[:reach]:
                self._order.acquire_from(self._seen[each], threads)
        if releases:
            self._order.mark_fence(threads)
            self._fence_reach[threads] = reach

    def exchange(self, touch: Touch, *, releases: bool, acquires: bool) -> None:
        """Follow an atomic or volatile access that has just been made."""
        access, stride = touch.access, self._order.batch.stride
        published = self._board.setdefault(touch.region, {})
        if not access.reads and published:
            # Only read-modify-writes carry on what earlier writes released.
            for offset in np.unique(touch.offsets).tolist():
                published.pop(offset, None)
        matters = (self._fence_reach[touch.threads] > 0) | releases if access.writes else False
        if access.reads and published:
            matters = matters | _are_among(touch.offsets, published)
        chosen = np.flatnonzero(matters)
        for _, at in groups(
            touch.offsets[chosen] * self._order.batch.blocks + touch.threads[chosen] // stride
        ):
            threads, offset = touch.threads[chosen[at]], int(touch.offsets[chosen[at[0]]])
            if access.writes:
                self._release(published.setdefault(offset, _Publication()), threads, access.reach, releases)
            if access.reads and offset in published:
                self._acquire(published[offset], threads, access.reach, acquires)

    def _release(self, publication: _Publication, threads: Threads, reach: Reach, is_own: bool) -> None:
        order = self._order
        clock = order.release(threads) if is_own else order.release_at_fence(threads)
        for each in _REACHES[: reach if is_own else min(reach, self._fence_reach[threads].max())]:
            audience = self._audience(each, threads)
            publication.clocks[audience] = publication.clocks.get(audience, NOTHING).join(clock)

    def _acquire(self, publication: _Publication, threads: Threads, reach: Reach, is_own: bool) -> None:
        for each in _REACHES[:reach]:
            clock = publication.clocks.get(self._audience(each, threads), NOTHING)
            if is_own:
                self._order.acquire(threads, clock)
            else:
                self._order.merge_into(self._seen[each], threads, clock)

    def _audience(self, reach: Reach, threads: Threads) -> tuple[Reach, int]:
        batch = self._order.batch
        block = batch.first_block + int(threads[0]) // batch.stride
        return reach, {Reach.BLOCK: block, Reach.CLUSTER: block // batch.grid.cluster_size}.get(reach, 0)


def _are_among(offsets: Array, published: dict[int, _Publication]) -> Array:
    distinct, where = np.unique(offsets, return_inverse=True)
    return np.array([offset in published for offset in distinct.tolist()])[where]
