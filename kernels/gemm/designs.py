"""The designs that `matmul` chooses among."""

from __future__ import annotations

from asmgen.kernels.gemm.hopper import Design
from asmgen.ptx import bf16
from asmgen.tile import PartialSums, TileStore

_SHARED_BYTES = 226 * 1024
"""What a block can have, less 1 KiB for the barriers."""

_BAND_ROWS = 2048
"""The height of a square of as many large tiles as a GPU makes at once."""

_CONSUMERS = {64: 1, 128: 2, 192: 3, 256: 2}
_MOST_DEFERRED = {1: 128, 2: 128, 3: 80}
"""The sums that a thread has registers to hold again, by consumers."""


def fitted(rows: int, columns: int, cluster: tuple[int, int] = (1, 1), split: int = 1) -> Design:
    """The design for such a tile, with as many stages as fit, and deferred stores if they do."""
    consumers = _CONSUMERS[rows]
    warps, registers = 4 * consumers, rows * columns // (128 * consumers)
    room = _SHARED_BYTES - TileStore.shared_bytes(bf16, warps, columns)
    room -= PartialSums.shared_bytes(split, warps, registers)
    # A step has a cost of its own, which a small tile must spread over more of K.
    depth = 128 if rows + columns <= 160 else 64
    stages = room // ((rows + columns) * depth * bf16.size)
    deferred = split == 1 and registers <= _MOST_DEFERRED[consumers]
    band = _BAND_ROWS // (rows * cluster[0])
    return Design((rows, columns), consumers, stages, cluster, band, split, deferred, depth)


_COLUMNS = {
    64: (16, 32, 48, 64, 80, 96, 128, 192, 256),
    128: (16, 32, 48, 64, 80, 96, 128, 144, 160, 192, 208, 256),
    192: (64, 96, 128),
    256: (16, 32, 64),
}
_SHARED_LOADS = {
    (2, 1): ((64, 128), (64, 256), (128, 128), (128, 160), (128, 192), (128, 224), (128, 256)),
    (1, 2): ((128, 128), (192, 128), (256, 128)),
}
_SPLITS = {
    (64, 16): (2, 3, 4, 8),
    (64, 32): (2, 3, 4, 8),
    (64, 64): (2, 3, 4, 6),
    (64, 96): (2, 3),
    (64, 128): (2, 3),
    (128, 16): (2,),
    (128, 32): (2,),
    (128, 64): (2, 3, 4),
    (128, 96): (2, 3),
    (128, 128): (2, 3, 4),
}

CANDIDATES = (
    *(fitted(rows, columns) for rows, widths in _COLUMNS.items() for columns in widths),
    *(fitted(*tile, cluster) for cluster, tiles in _SHARED_LOADS.items() for tile in tiles),
    *(fitted(*tile, split=split) for tile, splits in _SPLITS.items() for split in splits),
)

DESIGNS = {
    "128x256": fitted(128, 256, (2, 1)),
    "128x128": fitted(128, 128),
    "64x64": fitted(64, 64),
    "64x32-split": fitted(64, 32, split=3),
}
"""One of each kind, which a variant's name asks for."""
