"""Tells a loop that waits from one that works."""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from asmgen.sim.grid import Array, Threads
from asmgen.sim.memory import Region
from asmgen.sim.monitor import Touch


class Polls:
    """The looks that a batch's threads take for one another's signals.

    `has_polled` says which threads have looked since they last looped back.
    """

    def __init__(self, size: int) -> None:
        self.has_polled = np.zeros(size, bool)
        self._offsets: dict[int, Array] = defaultdict(lambda: np.full(size, -1))
        self._regions: dict[int, Region] = {}
        self._last_line = np.full(size, -1, np.int32)

    def look(self, line: int, touch: Touch) -> bool:
        """Note a look, and say whether it only repeats the one that these threads last took at `line`."""
        offsets, threads = self._offsets[line], touch.threads
        is_repeat = self._regions.get(line) is touch.region and (offsets[threads] == touch.offsets).all()
        self._regions[line], offsets[threads] = touch.region, touch.offsets
        self._last_line[threads], self.has_polled[threads] = line, True
        return bool(is_repeat)

    def take(self, threads: Threads) -> Array:
        """Which of `threads` have looked since this was last asked."""
        found = self.has_polled[threads]
        self.has_polled[threads] = False
        return found

    def last(self, thread: int) -> tuple[int, str] | None:
        """The line of the thread's last look at memory, and what it looked at."""
        line = int(self._last_line[thread])
        return None if line < 0 else (line, self._regions[line].describe(int(self._offsets[line][thread])))
