"""Times rival kernels fairly.

A GPU's clock sags as it warms, so a short burst reads faster than sustained work, and two runs don't
compare. Each rival's launches are therefore captured in a graph, the graphs are replayed in turn
until the clock has settled and for a while after, and each rival's median is taken.
"""

from __future__ import annotations

import math
import statistics
from collections.abc import Callable, Sequence

from asmgen.runtime import Device, Graph

Calls = Sequence[Callable[[], object]]
"""The same work on several copies of its inputs, so that no call finds them in the cache."""

_GRAPH_SECONDS = 0.02
_MOST_LAUNCHES = 2000
_FEWEST_ROUNDS = 9


def time_in_turn(rivals: Sequence[Calls], device: Device, seconds: float = 2.0) -> list[float]:
    """The median time of one call of each rival, from about `seconds` of work on `device`."""
    graphs = [_capture(calls, device) for calls in rivals]
    rounds: list[list[float]] = []
    spent = 0.0
    while graphs and (spent < seconds or len(rounds) < _FEWEST_ROUNDS):
        # The order rotates, so that no rival always follows the same one.
        first = len(rounds) % len(graphs)
        times = [graph.time() for graph, _ in graphs[first:] + graphs[:first]]
        rounds.append(times[len(times) - first :] + times[: len(times) - first])
        spent += sum(times)
    settled = zip(*rounds[len(rounds) // 4 :], strict=True)
    return [statistics.median(times) / launches for times, (_, launches) in zip(settled, graphs, strict=True)]


def _capture(calls: Calls, device: Device) -> tuple[Graph, int]:
    """A graph that is long enough to hide the cost of replaying it, and the number of calls in it."""

    def run(laps: int = 1) -> None:
        for call in [*calls] * laps:
            call()

    run()  # Loading a kernel can't be captured.
    device.synchronize()
    laps = min(math.ceil(_GRAPH_SECONDS / device.capture(run).time()), max(_MOST_LAUNCHES // len(calls), 1))
    return device.capture(lambda: run(laps)), laps * len(calls)
