"""The designs that `matmul` chooses among.

Only the one that is chosen is built, so there can be a tile for almost every size. That matters more than
anything else: a tile that overhangs the matrix, or a last wave that leaves the GPU half empty, is all waste.
"""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence

from asmgen.kernels.gemm.hopper import Design
from asmgen.ptx import bf16
from asmgen.tile import PartialSums, TileStore

_SHARED_BYTES = 226 * 1024
"""What a block can have, less 1 KiB for the barriers."""

_BAND_ROWS = 2048
"""The height of a square of as many large tiles as a GPU makes at once."""

_RUN_COLUMNS = 64
_FEWEST_STAGES, _AMPLE_STAGES = 3, 5

_CONSUMERS = {64: 1, 128: 2, 192: 3, 256: 2}
_WIDEST = {64: 256, 128: 256, 192: 200, 256: 192}
"""The columns whose sums fit in the registers, by rows."""

_MOST_DEFERRED = {1: 128, 2: 128, 3: 80}
"""The sums that a thread has registers to hold again, by consumers."""

_SPLIT_WIDTHS = {
    2: range(8, 257, 8),
    3: (8, 16, 24, 32, 48, 64, 80, 96, 128, 160, 192),
    4: (8, 16, 24, 32, 48, 64, 80, 96, 128, 160, 192),
    6: (8, 16, 32, 64),
    8: (8, 16, 32, 64),
}
_MOST_SPLIT_STAGES = 7
"""More measured up to 9% slower, perhaps as blocks then drift too far apart for their loads to merge."""

_MOST_SPLIT_SUMS = {1: 128, 2: 128, 3: 64}
"""The sums that leave a thread the registers to add others to them, by consumers."""


def fitted(rows: int, columns: int, cluster: tuple[int, int] = (1, 1), split: int = 1) -> Design:
    """The design for such a tile, with as many stages as fit, and deferred stores if they do."""
    consumers = _CONSUMERS[rows]
    warps, sums = 4 * consumers, _sums(rows, columns)
    runs = -(-columns // _RUN_COLUMNS)
    together = -(-columns // (TileStore.piece(bf16, columns=columns).shape[1] * runs))
    runs *= rows // (64 * consumers)
    # A step has a cost of its own, which a small tile must spread over more of K.
    depth = 128 if rows + columns <= 160 else 64

    room = _SHARED_BYTES - PartialSums.shared_bytes(split, warps, sums)
    stage, buffer = (
        (rows + columns) * depth * bf16.size,
        TileStore.shared_bytes(bf16, warps, columns, together),
    )
    stages = (room - min(runs, 2) * buffer) // stage
    if stages < _AMPLE_STAGES:
        stages = (room - buffer) // stage
    if split > 1 and depth == 64:
        stages = min(stages, _MOST_SPLIT_STAGES)
    buffers = min(runs, (room - stages * stage) // buffer)

    deferred = split == 1 and sums <= _MOST_DEFERRED[consumers]
    band = _BAND_ROWS // (rows * cluster[0])
    return Design(
        (rows, columns), consumers, stages, cluster, band, split, deferred, depth, buffers, together
    )


@functools.cache
def candidates() -> Sequence[Design]:
    """Every tile, alone and in each cluster that may suit it."""
    designs = (
        design
        for rows, widest in _WIDEST.items()
        for columns in range(8, widest + 1, 8)
        for design in _with_clusters(rows, columns)
    )
    return [design for design in designs if design.stages >= _FEWEST_STAGES]


def _with_clusters(rows: int, columns: int) -> Iterator[Design]:
    yield fitted(rows, columns)
    if columns >= 48:
        yield fitted(rows, columns, (1, 2))
        if columns % 16 == 0:  # Each block loads half of B's lines, which the swizzle takes 8 at a time.
            yield fitted(rows, columns, (2, 1))
    if rows <= 128 and columns in (64, 96, 128):
        yield fitted(rows, columns, (2, 2))
    for split, widths in _SPLIT_WIDTHS.items():
        if columns in widths and _sums(rows, columns) <= _MOST_SPLIT_SUMS[_CONSUMERS[rows]]:
            yield fitted(rows, columns, split=split)


def _sums(rows: int, columns: int) -> int:
    """How many each thread has."""
    return rows * columns // (128 * _CONSUMERS[rows])


DESIGNS = {
    "128x256": fitted(128, 256, (2, 1)),
    "128x128": fitted(128, 128),
    "64x64": fitted(64, 64),
    "64x32-split": fitted(64, 32, split=3),
}
"""One of each kind, which a variant's name asks for."""
