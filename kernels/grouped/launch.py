"""Chooses and starts the kernel, with copies of the arrays that it can't take."""

from __future__ import annotations

import contextlib
from dataclasses import replace

from asmgen import Device
from asmgen.kernels.common import batches
from asmgen.kernels.common.copies.moves import copy_to
from asmgen.kernels.common.copies.padding import padded_lines, padded_rows, zero_factors
from asmgen.kernels.common.loading import load
from asmgen.kernels.common.views import overlaps
from asmgen.kernels.families import Shape
from asmgen.kernels.gemm.designs import fitted
from asmgen.kernels.gemm.engines import tma_takes
from asmgen.kernels.gemm.hopper import Design
from asmgen.kernels.gemm.launch import tiles_of
from asmgen.kernels.grouped.hopper import GroupedGemm
from asmgen.kernels.grouped.windows import windows
from asmgen.runtime import ArrayView, tma_obstacle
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
    in_place = overlaps(c, a, b, counts)
    if not a.shape[-1]:
        a, b = zero_factors(a, b, device)
    if not _has_windows(a, height, device):
        a = _copy(padded_rows(a, device), a, device)
    if not tma_takes(b, "b"):
        b = _copy(padded_lines(b, device), b, device)
    if _has_windows(c, height, device, store=True) and not in_place:
        launch(design, a, b, c, counts, device)
        return
    # The rows that no group has go there and back too, and so keep their values.
    result = _copy(padded_rows(c, device), c, device)
    launch(design, a, b, result, counts, device)
    _copy(c, result, device)


def launch(
    design: Design, a: ArrayView, b: ArrayView, c: ArrayView, counts: ArrayView, device: Device
) -> None:
    """Start `design` on arrays that it can take."""
    grouped = GroupedGemm(design, c.dtype, c.ndim == 2, bool(tma_obstacle(b)), counts.dtype)
    kernel, resident = load(grouped, device)
    (groups, k, n), m = b.shape, c.shape[-2]
    a, c = (windows(batches.broadcast(each, (groups,)), design.tile[0]) for each in (a, c))
    b = replace(b, shape=(groups, m, k, n), strides=(b.strides[0], 0, *b.strides[1:]), readonly=True)
    maps = map(Tile.tensor_map, tiles_of(grouped.gemm), (a, b, c))
    grid = design.blocks((groups, m, n), resident)
    kernel.launch(*maps, *c.shape, k, counts, counts.strides[0], grid=grid, overlap=True)


def _has_windows(view: ArrayView, height: int, device: Device, store: bool = False) -> bool:
    seen = windows(view, height)
    return view.device == device.name and seen.address > 0 and not tma_obstacle(seen, store=store)


def _copy(to: ArrayView, source: ArrayView, device: Device) -> ArrayView:
    """Gives `to`. Rows that no group has may never have been written, which the simulator would object to."""
    with contextlib.ExitStack() as settings:
        if device.is_simulated:
            from asmgen import sim

            settings.enter_context(sim.allow_unwritten())
        copy_to(to, source, device)
    return to
