"""The frame of every product here: a block finds its tile, a design sums it, and the frame stores it."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from asmgen import lang, tile
from asmgen.kernels.common.parts import follow_previous, unravel
from asmgen.kernels.common.plans import ceil_div
from asmgen.lang import Tensor, f32

_BAND = 8
"""Tiles are made in bands so many high, so that the blocks that run together share their loads in L2."""

TOTAL_THREADS = 128


class Packs(NamedTuple):
    """How a matrix can be read: `width` elements at a time, along K or else across it."""

    along_k: bool
    width: int


class Factor(NamedTuple):
    """A, or the transpose of B, from the block's first row of it on. So K is the last axis of both."""

    matrix: Tensor
    packs: Packs


class Sums(NamedTuple):
    """A thread's part of the tile: a list of `values` for each of `rows`, in runs that start at `columns`."""

    rows: Sequence[Any]
    columns: Sequence[Any]
    values: Any


@dataclass(frozen=True, slots=True)
class Design:
    """`multiply(a, b, design)` sums a `tile` of the result, `depth` of K at a time.

    Each `team` of threads has a `share` of the tile. Shared memory holds so many `stages`, and registers
    are rationed so that `resident` blocks fit a multiprocessor. The `options` are for ptxas.
    """

    multiply: Callable[[Factor, Factor, Design], Sums]
    tile: tuple[int, int]
    depth: int = 1
    share: tuple[int, int] = (1, 1)
    team: int = 1
    stages: int = 1
    resident: int = 1
    options: tuple[str, ...] = ()

    @property
    def teams(self) -> tuple[int, int]:
        """How many there are down the tile, and across it."""
        return self.tile[0] // self.share[0], self.tile[1] // self.share[1]

    @property
    def threads(self) -> int:
        return self.teams[0] * self.teams[1] * self.team


class Ending(NamedTuple):
    """What follows the scaling: an `activation` or None, and stores of up to `width` elements.

    The addend is loaded `addend_width` at a time, which is no more.
    """

    activation: str | None
    width: int
    addend_width: int


@functools.cache
def kernel_for(design: Design) -> lang.Kernel:
    return lang.kernel(block=design.threads, min_blocks=design.resident, options=design.options)(product)


def product(
    a: Tensor,
    b: Tensor,
    c: Tensor,
    addend: Tensor | None,
    alpha: f32,
    beta: f32,
    *,
    design: Design,
    packs: tuple[Packs, Packs],
    ending: Ending,
) -> None:
    """`c = activation(alpha · a bᵀ + beta · addend)`, for matrices with the same leading axes.

    If `c` has one more, each matrix along it gets the product of one part of K.
    """
    lang.release_next()
    height, width = design.tile
    down, across = ceil_div(c.shape[-2], height), ceil_div(c.shape[-1], width)
    *batch, place = unravel(lang.block_id.x, [*c.shape[:-2], down * across])
    band, place = divmod(place, _BAND * across)
    column, row = divmod(place, min(down - band * _BAND, _BAND))
    top, left, part = (band * _BAND + row) * height, column * width, slice(None)
    mine = batch
    if c.ndim > a.ndim:
        span = ceil_div(a.shape[-1], c.shape[0] * design.depth) * design.depth
        mine, part = batch[1:], slice(batch[0] * span, (batch[0] + 1) * span)
    factors = Factor(a[*mine, top:, part], packs[0]), Factor(b[*mine, left:, part], packs[1])
    sums = design.multiply(*factors, design)
    addend = None if addend is None else addend[*batch, top:, left:]
    _finish(sums, c[*batch, top:, left:], addend, alpha, beta, ending)


@lang.kernel(block=TOTAL_THREADS)
def total(
    parts: Tensor[f32], c: Tensor, addend: Tensor | None, alpha: f32, beta: f32, *, ending: Ending
) -> None:
    """Ends a product whose K was divided. The `parts` are added in order, so the result is repeatable."""
    follow_previous()
    runs = [*c.shape[:-1], c.shape[-1] // ending.width]
    if lang.global_id.x < c.size // ending.width:
        *batch, row, run = unravel(lang.global_id.x, runs)
        column, values = run * ending.width, [0.0] * ending.width
        for part in parts:
            more = lang.load(part.at(*batch, row, column), ending.width)
            values = [one + other for one, other in zip(values, more, strict=True)]
        addend = None if addend is None else addend[*batch]
        _finish(Sums([row], [column], [values]), c[*batch], addend, alpha, beta, ending)


@lang.func
def _finish(sums: Sums, c: Tensor, addend: Tensor | None, alpha: Any, beta: Any, ending: Ending) -> None:
    run = len(sums.values[0]) // len(sums.columns)
    width, activate = min(run, ending.width), _activation(ending.activation)
    columns = [start + step for start in sums.columns for step in lang.unroll(0, run, width)]
    inside = [column < c.shape[1] for column in columns]
    for at, row in enumerate(sums.rows):
        if row < len(c):
            values = [alpha * value for value in sums.values[at]]
            # The addend may be c itself, so no load could be moved above a store. All of a row's come first.
            if addend is not None:
                old, count = [], min(width, ending.addend_width)
                for column, is_inside in zip(columns, inside, strict=True):
                    for step in lang.unroll(0, width, count):
                        old += lang.load(addend.at(row, column + step), count, f32, where=is_inside)
                values = [lang.fma(beta, *pair) for pair in zip(old, values, strict=True)]
            for index, column in enumerate(columns):
                if inside[index]:
                    lang.store(c.at(row, column), [activate(x) for x in values[index * width :][:width]])


def _activation(name: str | None) -> Callable[[Any], Any]:
    if name is None:
        return lambda value: value
    if lang.target().dialect == "ptx":
        return tile.ACTIVATIONS[name]
    from asmgen.tile import amd

    return amd.ACTIVATIONS[name]
