"""Counts what designs would do for a product: their tiles, steps, loads and stores.

Hundreds of designs are weighed for each new shape, so every quantity is an array, with an element for each.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from asmgen.kernels.gemm.hopper import Design, Gemm

Array = np.ndarray[Any, Any]

_KIB = 1024 / 2
"""The elements in one."""

_LINE = 64
_WARP_ROWS = 16
_SLAB_ROWS = 64
_NEIGHBOURS = 14
"""About so many other blocks of nearby numbers run in one group of SMs, whose equal loads merge."""


class Sizes(NamedTuple):
    """The `result`'s shape, K, and whether the lines of A, B and C all start at multiples of 128 bytes."""

    result: tuple[int, ...]
    k: int
    aligned: tuple[bool, ...] = (True, True, True)

    def transposed(self) -> Sizes:
        (*batch, m, n), (a, b, c) = self.result, self.aligned
        return Sizes((*batch, n, m), self.k, (b, a, c))


class Table(NamedTuple):
    """The fields of some designs, and how many blocks of each a device runs at once."""

    rows: Array
    columns: Array
    down: Array
    across: Array
    consumers: Array
    stages: Array
    band: Array
    split: Array
    deferred: Array
    depth: Array
    buffers: Array
    together: Array
    resident: Array

    @classmethod
    def of(cls, designs: Sequence[Design], resident: Callable[[int], int]) -> Table:
        """`resident` is given the size of a cluster."""
        fields = [
            (
                *each.tile,
                *each.cluster,
                *(getattr(each, name) for name in cls._fields[4:-1]),
                resident(each.cluster_size),
            )
            for each in designs
        ]
        return cls(*np.array(fields, float).T)

    def rectangles(self, sizes: Sizes) -> tuple[Array, Array]:
        """How many clusters' rectangles of tiles cover a matrix, down and across."""
        m, n = sizes.result[-2:]
        return np.ceil(m / (self.rows * self.down)), np.ceil(n / (self.columns * self.across))

    def blocks(self, sizes: Sizes) -> Array:
        """The blocks that it would take for each to have one tile."""
        down, across = self.rectangles(sizes)
        blocks: Array = math.prod(sizes.result[:-2]) * down * across * self.down * self.across * self.split
        return blocks


class Counts(NamedTuple):
    """Sizes are in KiB, and products in units of 1,024 multiply-adds."""

    design: Table
    blocks: Array
    waves: Array
    steps: Array

    # In one step of one block:
    products: Array
    operands: Array  # What wgmma reads from shared memory
    boxes: Array
    loaded: Array
    lines: Array  # Each is up to 128 bytes that TMA loads.
    straddling_lines: Array
    outside_lines: Array
    requested: Array  # What it asks the L2 cache for, when a cluster has shared that out
    requested_lines: Array
    requested_straddling: Array
    unmerged: Array  # The part of that which no neighbour asks for too

    # For one tile:
    stored: Array
    stored_lines: Array
    stored_runs: Array
    exchanged: Array

    # For the whole product:
    read: Array
    reread: Array  # The part that several clusters read, weighted by how many
    written: Array
    bursts: Array  # Runs of adjacent bytes in memory


class _Loads(NamedTuple):
    """What an average step loads of one operand, and the elements in each of its bursts."""

    side: Array
    size: Array
    boxes: Array
    lines: Array
    straddling_lines: Array
    outside_lines: Array
    burst: Array


def count(design: Table, gemm: Gemm, sizes: Sizes) -> Counts:
    """What each design would do in the place of `gemm`'s."""
    (m, n), k, matrices = sizes.result[-2:], sizes.k, math.prod(sizes.result[:-2])
    rows, columns, depth = design.rows, design.columns, design.depth
    (down, across), blocks = design.rectangles(sizes), design.blocks(sizes)
    piece = np.gcd(columns.astype(int), _LINE)

    a_edge, b_edge = -m % _WARP_ROWS / (down * design.down), -n % piece / (across * design.across)
    a = _loads(depth, rows, m, k, a_edge, design.across, not gemm.a_column_major, sizes.aligned[0])
    b = _loads(depth, columns, n, k, b_edge, design.down, gemm.b_column_major, sizes.aligned[1])
    a_distinct, b_distinct = _distinct(design, down, across)
    a_size, b_size = a.size / design.across, b.size / design.down

    stored = a.side * b.side / design.split
    stored_line = np.full_like(piece, _WARP_ROWS) if gemm.c_column_major else piece
    slabs, everywhere = rows / _SLAB_ROWS, np.full_like(rows, matrices)
    return Counts(
        design,
        blocks,
        waves=np.ceil(blocks / design.resident),
        steps=np.ceil(k / (depth * design.split)),
        products=rows * columns * depth / 1024,
        operands=slabs * (_SLAB_ROWS + columns) * depth / _KIB,
        boxes=a.boxes + b.boxes,
        loaded=a.size + b.size,
        lines=a.lines + b.lines,
        straddling_lines=a.straddling_lines + b.straddling_lines,
        outside_lines=a.outside_lines + b.outside_lines,
        requested=a_size + b_size,
        requested_lines=a.lines / design.across + b.lines / design.down,
        requested_straddling=a.straddling_lines / design.across + b.straddling_lines / design.down,
        unmerged=a_size * a_distinct + b_size * b_distinct,
        stored=stored / _KIB,
        stored_lines=stored / stored_line * (1 if sizes.aligned[2] else 2),
        stored_runs=slabs / design.consumers * np.ceil(columns / piece / design.together),
        exchanged=np.minimum(rows, m + _WARP_ROWS - 1) * columns * 2 / _KIB * (1 - 1 / design.split),
        read=everywhere * (m + n) * k / _KIB,
        reread=matrices * (m * (1 - 1 / across) + n * (1 - 1 / down)) * k / _KIB,
        written=everywhere * m * n / _KIB,
        bursts=matrices * (m / a.burst + n / b.burst) * k,
    )


def _loads(
    depth: Array, side: Array, extent: int, k: int, edge: Array, sharers: Array, along_k: bool, aligned: bool
) -> _Loads:
    """For tiles `side` long of an operand that is `extent` long, which they overhang by `edge` on average."""
    length = depth if along_k else side
    width = np.gcd(length.astype(int), _LINE)
    panels, lines_each = length / width, depth / width
    is_cut = panels % sharers != 0
    overhang = np.where(extent < side, (side - extent) * (is_cut | (not along_k)), edge)
    live, within_k = np.minimum(side, extent), k / (np.ceil(k / depth) * depth)
    lines = live * lines_each * within_k
    outside = (overhang + live * (1 - within_k)) * lines_each / sharers
    boxes = np.where(is_cut, panels, panels / sharers)
    return _Loads(live, live * depth / _KIB, boxes, lines, lines * (not aligned), outside, length)


def _distinct(design: Table, down: Array, across: Array) -> tuple[Array, Array]:
    """The share of a group of neighbouring clusters' tiles of A, and of B, that differ."""
    group = 1 + _NEIGHBOURS / (design.down * design.across * design.split)
    height = np.minimum(design.band, down)
    rows = np.minimum(np.maximum(np.minimum(height, group), group / across), down)
    columns = np.clip(group / height, 1, across)
    members = np.minimum(group, down * across)
    return rows / members, columns / members
