"""The instructions that cure missing waits and hazards."""

from __future__ import annotations

from collections.abc import Iterable

from asmgen.gcn.waits.counters import Wait
from asmgen.gcn.waits.hazards import Hazard
from asmgen.gcn.waits.operations import MOST_STATES
from asmgen.gcn.waits.rules import rules


def waiting(waits: Iterable[Wait]) -> list[str]:
    """The lines that make all of `waits` in one place."""
    counts: dict[str, int] = {}
    for wait in waits:
        counts[wait.counter] = min(wait.limit, counts.get(wait.counter, wait.limit))
    joint = [f"{name}({counts.pop(name)})" for name in rules().packing["wait"] if name in counts]
    lines = [f"s_waitcnt {' '.join(joint)}"] if joint else []
    return lines + [f"s_waitcnt_{name} null, {count}" for name, count in counts.items()]


def padding(hazards: Iterable[Hazard]) -> list[str]:
    """The lines that cure all of `hazards` in one place."""
    listed = list(hazards)
    full, rest = divmod(max(hazard.needs - hazard.has for hazard in listed), MOST_STATES)
    idle = [f"s_nop {states - 1}" for states in [MOST_STATES] * full + [rest] if states]
    return idle + list(dict.fromkeys(hazard.cure for hazard in listed if hazard.cure))
