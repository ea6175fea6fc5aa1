"""The happens-before order among the threads of a batch.

Time counts the launch's accesses. A thread knows of an access if it made it; if a barrier of its
whole warp or block has come between; or if its clock says so. The first two take no clock at all,
so the common barriers cost a few array operations however many blocks pass them together.
"""

from __future__ import annotations

from collections.abc import Container
from typing import NamedTuple

import numpy as np

from asmgen.sim.clocks import NOTHING, Clock, latest
from asmgen.sim.grid import Array, Batch, Threads, groups, runs

_SPARE_CLOCKS = 4096


class Knowledge(NamedTuple):
    """For each thread: the number of its clock, and the times of its last barriers."""

    clock: Array
    warp_synced: Array
    block_synced: Array

    @classmethod
    def none(cls, size: int) -> Knowledge:
        return cls(*np.zeros((3, size), np.int32))


class Timer:
    """The time of a launch, and the source of its signals' numbers. Both start at 1."""

    def __init__(self) -> None:
        self.now = 0
        self._signals = 0

    def tick(self) -> int:
        self.now += 1
        return self.now

    def new_signal(self) -> int:
        """A number for something that counts up as work completes, such as a barrier's phases."""
        self._signals += 1
        return self._signals


class Order:
    """What each thread of `batch` knows, and how synchronisation passes that on.

    If warps run `in_lockstep`, a thread always knows what the rest of its warp has done.
    """

    def __init__(self, batch: Batch, timer: Timer, *, in_lockstep: bool = False) -> None:
        self.batch = batch
        self._in_lockstep = in_lockstep
        self.timer = timer
        self._clocks = [NOTHING]
        self._tables: list[Array] = []
        self._current = Knowledge(self.new_table(), *Knowledge.none(batch.size)[1:])
        self._at_fence = Knowledge(self.new_table(), *Knowledge.none(batch.size)[1:])
        self._fence_time = np.zeros(batch.size, np.int32)
        self._announced = self.new_table()
        self._limit = _SPARE_CLOCKS

    # Questions

    def knows(self, threads: Array, agents: Array, times: Array, *, fenced_for: str | None = None) -> Array:
        """Whether each of `threads` knows what the agent beside it did up to the time beside that.

        With `fenced_for`, a proxy fence for that space must also have come since.
        """
        batch, mine = self.batch, self._current
        if fenced_for:
            known = np.zeros(len(threads), bool)
        else:
            others, lanes = agents - batch.first_agent, batch.grid.lanes
            known = others // lanes == threads // lanes if self._in_lockstep else others == threads
            known |= (others // batch.stride == threads // batch.stride) & (
                times <= mine.block_synced[threads]
            )
            known |= (others // lanes == threads // lanes) & (times <= mine.warp_synced[threads])
        if known.all():
            return known
        rest = np.flatnonzero(~known)
        blocks, places = np.divmod(agents[rest], batch.stride)
        for key, at in groups(mine.clock[threads[rest]].astype(np.int64) << 32 | blocks):
            clock = self._clocks[key >> 32]
            by_block = clock.fenced(fenced_for) if fenced_for else clock.times
            if (latest_known := by_block.get(key & 0xFFFFFFFF)) is not None:
                known[rest[at]] = times[rest[at]] <= latest_known[places[at]]
        return known

    def synced_until(self, threads: Array) -> int:
        """A time up to which each of `threads` knows what its whole block did."""
        return int(self._current.block_synced[threads].min())

    def signalled(self, threads: Array, signal: int) -> Array:
        """The count that each of `threads` knows `signal` to have reached."""
        counts = np.empty(len(threads), np.int64)
        for number, at in groups(self._current.clock[threads]):
            counts[at] = self._clocks[number].signals.get(signal, 0)
        return counts

    # Releasing and acquiring

    def release(self, threads: Threads) -> Clock:
        """All that `threads` know between them, their own accesses so far included."""
        return self._clock_of(threads, self._current, np.full(len(threads), self.timer.now, np.int32))

    def mark_fence(self, threads: Threads) -> None:
        """Remember what `threads` know at a releasing fence, for a later relaxed write to pass on."""
        self._fence_time[threads] = self.timer.now
        for then, now in zip(self._at_fence, self._current, strict=True):
            then[threads] = now[threads]

    def release_at_fence(self, threads: Threads) -> Clock:
        """As `release`, but as things stood at each thread's last `mark_fence`, with its announcements."""
        at_fence = self._clock_of(threads, self._at_fence, self._fence_time[threads])
        return at_fence.join(self.announced(threads))

    def announce(self, threads: Threads, news: Clock) -> None:
        """Let `threads` know `news`, which even a relaxed write of theirs passes on."""
        self.acquire(threads, news)
        self.merge_into(self._announced, threads, news)

    def announced(self, threads: Threads) -> Clock:
        return self._joined(self._announced[threads])

    def have_announced(self, threads: Threads) -> Array:
        return np.asarray(self._announced[threads] != 0)

    def acquire(self, threads: Threads, clock: Clock) -> None:
        """Let `threads` know all that `clock` does."""
        self.merge_into(self._current.clock, threads, clock)

    def sync(self, threads: Threads) -> None:
        """A barrier among any `threads`."""
        self.acquire(threads, self.release(threads))

    def sync_warps(self, threads: Threads) -> None:
        """A barrier within each warp that `threads` are in. They must be all of it that has not exited."""
        self._sync_each(threads, self.batch.grid.lanes, self._current.warp_synced)

    def sync_blocks(self, threads: Threads) -> None:
        """A barrier within each block that `threads` are in. They must be all of it that has not exited."""
        self._sync_each(threads, self.batch.stride, self._current.block_synced)

    def fence_proxy(self, threads: Threads, spaces: Container[str]) -> None:
        """Make what `threads` know visible to the asynchronous operations of whoever hears from them next."""
        # One thread gets credit here for its neighbour's fence. It can use that only once it has also
        # synchronised with the neighbour, which would have told it the same.
        keys = self._current.clock[threads].astype(np.int64) << 32 | threads // self.batch.stride
        for _, at in groups(keys):
            times = self.release(threads[at]).times
            in_shared, in_global = (times if space in spaces else {} for space in ("shared", "global"))
            self.acquire(threads[at], Clock(fenced_shared=in_shared, fenced_global=in_global))

    # Tables, which hold a clock's number for each thread

    def new_table(self) -> Array:
        self._tables.append(np.zeros(self.batch.size, np.int32))
        return self._tables[-1]

    def merge_into(self, table: Array, threads: Threads, clock: Clock) -> None:
        """Join `clock` to the clocks that `table` has for `threads`."""
        if clock is NOTHING:
            return
        for number, at in groups(table[threads]):
            table[threads[at]] = len(self._clocks)
            self._clocks.append(self._clocks[number].join(clock))
        if len(self._clocks) > self._limit:
            self._forget_unused()

    def acquire_from(self, table: Array, threads: Threads) -> None:
        """Let each of `threads` know what `table` has for it."""
        found = [(self._clocks[number], threads[at]) for number, at in groups(table[threads]) if number]
        for clock, those in found:
            self.acquire(those, clock)
        table[threads] = 0

    def _forget_unused(self) -> None:
        used = np.unique(np.concatenate([[0], *self._tables]))
        self._clocks = [self._clocks[number] for number in used]
        self._limit = len(used) * 2 + _SPARE_CLOCKS
        for table in self._tables:
            table[:] = np.searchsorted(used, table)

    def _sync_each(self, threads: Threads, width: int, synced: Array) -> None:
        units, clocks = threads // width, self._current.clock[threads]
        differs = (clocks[1:] != clocks[:-1]) & (units[1:] == units[:-1])
        for unit in np.unique(units[1:][differs]):
            members = threads[slice(*np.searchsorted(units, [unit, unit + 1]))]
            clock = self._joined(self._current.clock[members])
            self._current.clock[members] = 0
            self.acquire(members, clock)
        synced[threads] = self.timer.now

    def _joined(self, numbers: Array) -> Clock:
        clock = NOTHING
        for number in np.unique(numbers):
            clock = clock.join(self._clocks[number])
        return clock

    def _clock_of(self, threads: Threads, knowledge: Knowledge, own_times: Array) -> Clock:
        batch, lanes = self.batch, self.batch.grid.lanes
        clock, own = self._joined(knowledge.clock[threads]), {}
        for run in runs(threads // batch.stride):
            members = threads[run]
            if not own_times[run].any():
                continue
            block, places = int(members[0]) // batch.stride, members % batch.stride
            by_warp = np.full(batch.stride // lanes, knowledge.block_synced[members].max(), np.int32)
            in_warp = own_times[run] if self._in_lockstep else knowledge.warp_synced[members]
            np.maximum.at(by_warp, places // lanes, in_warp)
            times = own[batch.first_block + block] = by_warp.repeat(lanes)
            times[places] = np.maximum(times[places], own_times[run])
        return clock._replace(times=latest(clock.times, own)) if own else clock
