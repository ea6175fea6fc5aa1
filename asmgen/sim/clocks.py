"""Vector clocks: what a thread can be sure has already happened."""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from asmgen.sim.grid import Array

Times = Mapping[int, Array]
"""For a block's serial number, the time up to which each of its threads' accesses are known."""

_EMPTY: Mapping[int, Any] = MappingProxyType({})


class Clock(NamedTuple):
    """Clocks never change, so threads that know the same share one, and clocks share their arrays.

    `fenced_shared` and `fenced_global` are the parts of `times` that a proxy fence has since made visible
    to asynchronous operations on those spaces. `signals` has the count that each signal, such as a
    barrier's phase, is known to have reached.
    """

    times: Times = _EMPTY
    fenced_shared: Times = _EMPTY
    fenced_global: Times = _EMPTY
    signals: Mapping[int, int] = _EMPTY

    def join(self, other: Clock) -> Clock:
        """All that either knows."""
        if other is self or other is NOTHING:
            return self
        if self is NOTHING:
            return other
        signals = self.signals
        if later := {signal: n for signal, n in other.signals.items() if n > signals.get(signal, 0)}:
            signals = {**signals, **later}
        return Clock(
            latest(self.times, other.times),
            latest(self.fenced_shared, other.fenced_shared),
            latest(self.fenced_global, other.fenced_global),
            signals,
        )

    def fenced(self, space: str) -> Times:
        return self.fenced_shared if space == "shared" else self.fenced_global


NOTHING = Clock()


def latest(first: Times, second: Times) -> Times:
    """The later of the two times, for each thread."""
    if len(first) < len(second):
        first, second = second, first
    if first is second or not second:
        return first
    merged = dict(first)
    for block, times in second.items():
        known = merged.get(block)
        merged[block] = times if known is None or known is times else np.maximum(known, times)
    return merged
