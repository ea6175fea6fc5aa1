"""The nine levels. Each is the one before it, with one idea more."""

from __future__ import annotations

import itertools
from dataclasses import replace
from typing import Any

from asmgen.kernels.gemm.blackwell.flows import in_turn, one_ahead, three_roles, two_roles
from asmgen.kernels.gemm.blackwell.kernel import Level

_FIRST = Level("Two-block MMA from a single stage.", in_turn)

_CHANGES: dict[str, dict[str, Any]] = {
    "Two stages, whose loads count on the leader's barrier.": {"flow": one_ahead, "stages": 2},
    "A warp for the loads, and a deep pipeline.": {"flow": two_roles, "stages": 8},
    "Coalesced stores through shared memory.": {"store": "vectors"},
    "Persistent pairs, with a swizzled order of tiles.": {"band": 16},
    "256 rows, three roles, two buffers of tensor memory, and TMA stores.": {
        "tile": (256, 128),
        "band": 8,
        "flow": three_roles,
        "buffers": 2,
        "store": "copies",
    },
    "Each block places its own tile, inside the matrix.": {"own_tiles": True},
    "Swizzled output, and early release of tensor memory.": {"store": "swizzled copies", "early": True},
    "256x256 tiles on all 512 columns, with L2 promotion.": {
        "tile": (256, 256),
        "stages": 6,
        "readers": 2,
        "promotion": 256,
    },
}


def _next(level: Level, idea: str) -> Level:
    return replace(level, idea=idea, **_CHANGES[idea])


LEVELS = {
    f"level{number}": level
    for number, level in enumerate(itertools.accumulate(_CHANGES, _next, initial=_FIRST), start=1)
}
