"""Estimates how long a design takes over a product, so that one can be chosen without running any.

A block takes steps along K, each as slow as the slowest of the tensor cores, shared memory, the
copy engine and the L2 cache. Blocks run in waves, and the whole is no faster than the GPU's memory.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from asmgen.kernels.gemm.hopper import Gemm
from asmgen.tile import Tile, TileSchedule

_KIB = 1024
_WARP_ROWS = 16


class Rates(NamedTuple):
    """What each thing costs, in nanoseconds, as fitted to timings on an H200."""

    launch: float = 2010
    cluster: float = 208  # More, for a launch in clusters that share their loads
    tile: float = 374
    step: float = 61.2
    shared_step: float = 17.4  # More, when a cluster shares the loads
    round_trip: float = 989  # From a stage's release until it is full again
    box: float = 28.6
    line: float = 0.166  # Up to 128 bytes that the copy engine loads
    outside_line: float = 6.19
    cache_line: float = 0.0062  # In the whole device
    product: float = 0.223  # 1,024 multiply-adds
    operands: float = 5.63  # 1 KiB that wgmma reads from shared memory
    stored_line: float = 0.348
    last_stored_line: float = 0.71  # One that no products hide
    split: float = 138
    partial_sums: float = 34.5  # 1 KiB
    memory: float = 0.204  # 1 KiB, in the whole device
    memory_run: float = 0.000885  # Each run of adjacent bytes, in the whole device

    # These are factors.
    straddling: float = 2.58  # On a line that does not start at a multiple of 128 bytes
    throttling: float = 0.367  # The share that products slow by when every multiprocessor makes them
    lone_consumer: float = 1.53  # On the products of a block with one warpgroup for them
    # The higher these are, the better the parts of a step, and the steps and the memory, overlap.
    step_power: float = 4.29
    whole_power: float = 2.06


H200 = Rates()


class Sizes(NamedTuple):
    """The `result`'s shape, K, and whether the lines of A and of B all start at multiples of 128 bytes."""

    result: tuple[int, ...]
    k: int
    aligned: tuple[bool, bool] = (True, True)

    def transposed(self) -> Sizes:
        *batch, m, n = self.result
        return Sizes((*batch, n, m), self.k, self.aligned[::-1])


class _Loads(NamedTuple):
    """What an average step loads of one operand, and the bytes in each of its runs through memory."""

    boxes: float
    lines: float
    outside_lines: float
    run: int


def nanoseconds(gemm: Gemm, sizes: Sizes, resident: int, rates: Rates = H200) -> float:
    """The time of a launch, on a device that holds `resident` blocks of the kernel at once."""
    design, (*batch, m, n), k, size = gemm.design, sizes.result, sizes.k, gemm.dtype.size
    rows, columns = design.tile
    blocks = TileSchedule.rectangles(sizes.result, design.tile, design.cluster) * design.cluster_size
    waves = -(-blocks // resident)
    piece = Tile.widest_swizzle(gemm.dtype, columns) // size

    straddling = [1 if aligned else rates.straddling for aligned in sizes.aligned]
    a = _loads(gemm, rows, k, not gemm.a_column_major, _inside(rows, m, _WARP_ROWS, waves), straddling[0])
    b = _loads(gemm, columns, k, gemm.b_column_major, _inside(columns, n, piece, waves), straddling[1])
    steps = -(-k // (design.depth * design.split)) * _step(gemm, a, b, blocks / waves, resident, rates)

    stored = rows * columns / (_WARP_ROWS if gemm.c_column_major else piece) / design.split
    between_tiles, ending = rates.tile + stored * rates.stored_line, stored * rates.last_stored_line
    if design.cluster != (1, 1):
        ending += rates.cluster
    if design.split > 1:
        exchanged = min(rows, m + _WARP_ROWS - 1) * columns * 4 / _KIB * (1 - 1 / design.split)
        ending += rates.split + exchanged * rates.partial_sums
        between_tiles += rates.launch + ending

    runs = (m * k / a.run + k * n / b.run) * size
    memory = math.prod(batch) * (
        (m * k + k * n + m * n) * size / _KIB * rates.memory + runs * rates.memory_run
    )
    return (
        rates.launch + _blend(rates.whole_power, waves * steps + (waves - 1) * between_tiles, memory) + ending
    )


def _step(gemm: Gemm, a: _Loads, b: _Loads, busy: float, resident: int, rates: Rates) -> float:
    """The time of one step while `busy` blocks run."""
    design = gemm.design
    (rows, columns), (down, across) = design.tile, design.cluster
    products = rows * columns * design.depth / 1024 * rates.product * (1 + rates.throttling * busy / resident)
    outside = a.outside_lines / across + b.outside_lines / down
    return (down * across > 1) * rates.shared_step + _blend(
        rates.step_power,
        products * (rates.lone_consumer if design.consumers == 1 else 1),
        rows // 64 * (64 + columns) * design.depth * gemm.dtype.size / _KIB * rates.operands,
        rates.step + (a.boxes + b.boxes) * rates.box,
        (a.lines + b.lines) * rates.line + outside * rates.outside_line,
        (a.lines / across + b.lines / down) * busy * rates.cache_line,
        rates.round_trip / (design.stages - 1),
    )


def _inside(side: int, extent: int, grain: int, waves: int) -> float:
    """How much of a tile's `side` lies within the matrix, on average, for the block that has the edge."""
    overhang = side - extent if extent < side else -extent % grain
    return 1 - overhang / side / min(waves, -(-extent // side))


def _loads(gemm: Gemm, side: int, k: int, along_k: bool, inside: float, straddling: float) -> _Loads:
    depth, size = gemm.design.depth, gemm.dtype.size
    length = depth if along_k else side
    width = Tile.widest_swizzle(gemm.dtype, length) // size
    lines, share = side * depth / width, inside * k / (-(-k // depth) * depth)
    return _Loads(length / width, lines * share * straddling, lines * (1 - share), length * size)


def _blend(power: float, *times: float) -> float:
    """The time of things that overlap, though not perfectly: a little more than the longest."""
    return float(sum([time**power for time in times]) ** (1 / power))
