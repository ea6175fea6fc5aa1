"""What the race detector is told about an access to memory."""

from __future__ import annotations

import enum
from typing import NamedTuple

import numpy as np

from asmgen.core.location import Origin
from asmgen.sim.grid import Array, groups
from asmgen.sim.order import Order

_NEVER = np.iinfo(np.int32).max


class Reach(enum.IntEnum):
    """Which threads an access is atomic for. Two accesses don't race if each reaches the other's thread."""

    WEAK = 0
    BLOCK = 1
    CLUSTER = 2
    DEVICE = 3


class Proxy(enum.IntEnum):
    """The path to memory. The asynchronous one sees ordinary accesses only after a proxy fence.

    What is written through `BOTH` needs none, and nor do the reads of it.
    """

    GENERIC = 0
    ASYNC = 1
    BOTH = 2


class Access(NamedTuple):
    """What one instruction does to memory, each time that it runs. `text` is its opcode.

    An atomic that `compares` writes only if it finds the value that it was told to expect.
    """

    origin: Origin
    text: str
    reads: bool
    writes: bool
    reach: Reach = Reach.WEAK
    proxy: Proxy = Proxy.GENERIC
    compares: bool = False

    @property
    def verb(self) -> str:
        return "updates" if self.reads and self.writes else "writes" if self.writes else "reads"


class Operation:
    """Asynchronous work that `agents` started, one piece each. Its data moves at once, but its accesses
    are ordered only before those who know that it is complete. `cure` says how to wait for it.

    A copy that lays a tile out has that tile's `swizzle`.
    """

    def __init__(self, agents: Array, cure: str, swizzle: int | None = None) -> None:
        self.swizzle = swizzle
        self.agents = agents
        self.cure = cure
        self._waited = np.full(len(agents), _NEVER, np.int32)
        self._signal = np.zeros(len(agents), np.int64)
        self._count = np.zeros(len(agents), np.int64)

    def complete_for(self, pieces: Array | slice, time: int) -> None:
        """The agents of these `pieces` have waited for them, at a `time` later than any access so far."""
        self._waited[pieces] = np.minimum(self._waited[pieces], time)

    def complete_on(self, pieces: Array | slice, signal: int, count: int) -> None:
        """These `pieces` are complete once `signal` has reached `count`, if they have no signal yet."""
        pieces = np.arange(len(self.agents))[pieces]
        first = pieces[self._signal[pieces] == 0]
        self._signal[first], self._count[first] = signal, count

    def is_known(self, order: Order, threads: Array, agents: Array) -> Array:
        """Whether each of `threads` knows that the piece of the agent beside it is complete."""
        pieces = np.searchsorted(self.agents, agents)
        known = self._waited[pieces] != _NEVER
        if known.any():
            known &= order.knows(threads, agents, self._waited[pieces])
        for signal, at in groups(self._signal[pieces]):
            if signal:
                known[at] |= order.signalled(threads[at], signal) >= self._count[pieces[at]]
        return known
