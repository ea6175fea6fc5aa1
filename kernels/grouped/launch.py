"""Chooses and starts the kernel, with copies of the arrays that it can't take."""

from __future__ import annotations

import contextlib
import functools
from dataclasses import replace

from asmgen import Device
from asmgen.kernels.common import batches
from asmgen.kernels.common.checks import overlap
from asmgen.kernels.families import Shape
from asmgen.kernels.gemm.designs import fitted
from asmgen.kernels.gemm.engines import tma_takes
from asmgen.kernels.gemm.hopper import Design
from asmgen.kernels.grouped.hopper import NAME, GroupedGemm
from asmgen.kernels.grouped.windows import windows
from asmgen.kernels.strided import copy_matrix, padded_like, zero_columns
from asmgen.runtime import ArrayView, LoadedKernel, tma_obstacle
from asmgen.tile import Tile

_TILE_TIMES = {(128, 256): 1, (128, 128): 0.54, (64, 256): 0.63, (64, 128): 0.36}
"""The tiles to choose among, and how long one takes beside the largest, as fitted on an H200."""


def choose_design(groups: int, result: Shape, multiprocessors: int) -> Design:
    """The design that should finish first. The counts are not known, so they are taken as ragged."""
    *matrices, room, columns = result
    groups = groups if matrices else min(groups, room)
    rows = room / 2 if matrices else room / groups

    def time(tile: tuple[int, int]) -> float:
        # On average, half of a group's last tile is wasted, and so is half of the last round of tiles.
        tiles = groups * max(rows / tile[0] + 0.5, 1) * -(-columns // tile[1])
        return (tiles / multiprocessors + 0.5) * _TILE_TIMES[tile]

    return fitted(*min(_TILE_TIMES, key=time))


def multiply(a: ArrayView, b: ArrayView, c: ArrayView, counts: ArrayView, device: Device) -> None:
    """Start the product. `a` and `c` are one matrix for all the groups, or else one for each."""
    design = choose_design(counts.size, c.shape, device.multiprocessors)
    height = design.tile[0]
    in_place = any(overlap(c, each) for each in (a, b, counts))
    if not a.shape[-1]:  # A tensor map can't be empty, and a product of zeros one deep is the same.
        a, b = zero_columns(a, device), zero_columns(b.T, device).T
    if not _has_windows(a, height, device):
        a = _copied(a, device, by_rows=True)
    if not tma_takes(b, "b"):
        b = _copied(b, device)
    if _has_windows(c, height, device, store=True) and not in_place:
        launch(design, a, b, c, counts, device)
        return
    # The rows that no group has go there and back too, and so keep their values.
    result = _copied(c, device, by_rows=True)
    launch(design, a, b, result, counts, device)
    _copy(c, result, device)


def launch(
    design: Design, a: ArrayView, b: ArrayView, c: ArrayView, counts: ArrayView, device: Device
) -> None:
    """Start `design` on arrays that it can take."""
    grouped = GroupedGemm(design, c.dtype, c.ndim == 2, bool(tma_obstacle(b)), counts.dtype)
    kernel, resident, tiles = _load(grouped, device)
    (groups, k, n), m = b.shape, c.shape[-2]
    a, c = (windows(batches.broadcast(each, (groups,)), design.tile[0]) for each in (a, c))
    b = replace(b, shape=(groups, m, k, n), strides=(b.strides[0], 0, *b.strides[1:]), readonly=True)
    maps = map(Tile.tensor_map, tiles, (a, b, c))
    grid = design.blocks((groups, m, n), resident)
    kernel.launch(*maps, *c.shape, k, counts, counts.strides[0], grid=grid, overlap=True)


@functools.cache
def _load(grouped: GroupedGemm, device: Device) -> tuple[LoadedKernel, int, tuple[Tile, ...]]:
    """The kernel on `device`, how many of its blocks run there at once, and its tiles."""
    kernel = device.load(grouped.module(device.target))[NAME]
    return kernel, kernel.resident_blocks(), grouped.gemm.tiles()


def _has_windows(view: ArrayView, height: int, device: Device, store: bool = False) -> bool:
    seen = windows(view, height)
    return view.device == device.name and seen.address > 0 and not tma_obstacle(seen, store=store)


def _copied(view: ArrayView, device: Device, by_rows: bool = False) -> ArrayView:
    copy = replace(padded_like(view, device, by_rows), shape=view.shape)
    _copy(copy, view, device)
    return copy


def _copy(to: ArrayView, source: ArrayView, device: Device) -> None:
    """Rows that no group has may never have been written, which the simulator would object to."""
    with contextlib.ExitStack() as settings:
        if device.is_simulated:
            from asmgen import sim

            settings.enter_context(sim.allow_unwritten())
        copy_matrix(to, source, device)
