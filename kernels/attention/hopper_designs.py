"""The designs of attention's forward kernel for Hopper."""

from __future__ import annotations

import functools
from collections.abc import Iterable

from asmgen.kernels.attention.hopper import Design

_holding = functools.partial(Design, queries_in_registers=True)

DESIGNS = {
    "narrow": {
        64: _holding(consumers=2, keys=128, stages=3, registers=(40, 232)),
        96: _holding(consumers=2, keys=128, stages=3, registers=(24, 240)),
        128: _holding(consumers=2, keys=128, stages=2, registers=(24, 240)),
        192: _holding(consumers=2, keys=64, stages=3, registers=(24, 240)),
        256: Design(consumers=2, keys=64, stages=2, registers=(24, 240)),
    },
    "wide": {
        64: Design(consumers=4, keys=64, stages=4, registers=(32, 112), query_stages=2),
        96: Design(consumers=3, keys=96, stages=3, registers=(32, 160), query_stages=2),
        128: Design(consumers=3, keys=64, stages=3, registers=(32, 160), query_stages=2, columns=32),
    },
    "slim": {
        64: _holding(consumers=1, keys=64, stages=3, registers=(32, 128), resident=3, buffers=1),
        96: _holding(consumers=1, keys=64, stages=3, registers=(24, 232), resident=2),
        128: _holding(consumers=1, keys=64, stages=2, registers=(24, 232), resident=2),
    },
    "deep": {
        64: _holding(consumers=1, keys=128, stages=6),
        96: _holding(consumers=1, keys=128, stages=4),
        128: _holding(consumers=1, keys=128, stages=3),
        192: _holding(consumers=1, keys=64, stages=3),
        256: Design(consumers=1, keys=64, stages=2),
    },
}
"""For each variant, the design for each head size."""


def built_size(size: int, built: Iterable[int] = DESIGNS["narrow"]) -> int:
    """The head size of the kernels that serve `size`. TMA pads with zeros, and drops them."""
    return min(each for each in built if each >= size)
