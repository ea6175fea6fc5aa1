"""Estimates how long designs take over a product, so that one can be chosen without running any.

A block takes steps along K, each as slow as the slowest of the tensor cores, shared memory, TMA
and the L2 cache. Blocks run in waves. The clock falls as the power rises, so all work adds time wherever it
is done. The whole is no faster than the GPU's memory. `python -m tools.matmul` fits the rates.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from asmgen.kernels.gemm.counts import Array, Counts


class Rates(NamedTuple):
    """What each of the `Counts` costs, in nanoseconds, and some factors.

    They are fitted to put designs in the right order, so an estimate is no forecast of a time.
    """

    launch: float = 1050
    cluster: float = 268

    # One step:
    product: float = 0.275
    lone_consumer: float = 1.14  # A factor, for a block with one warpgroup for its products
    operands: float = 4.85
    step: float = 39.3
    shared_step: float = 14.1
    box: float = 35.5
    loaded: float = 4.22
    line: float = 0.34
    straddling_line: float = 0.751
    round_trip: float = 1090  # From a stage's release until it is full again

    # One step, for each block that runs:
    unmerged: float = 0.0633
    requested_line: float = 0.00448
    requested_straddling: float = 0.0116
    outside_line: float = 0.0424

    # The ending of a tile, and the part of that which delays the next one:
    stored: float = 32.1
    stored_line: float = 0.825
    stored_run: float = 38
    split: float = 329
    exchanged: float = 46.5
    tile: float = 355
    undeferred: float = 0.717  # A share
    held: float = 1.9
    deferred_line: float = 0.515

    # The clock's fall, for the work of the whole device:
    product_power: float = 5.09e-05
    operands_power: float = 0.0126
    requested_power: float = 0.000108

    # The GPU's memory:
    read: float = 0.213
    reread: float = 0.251
    written: float = 0.0172
    burst: float = 0.00275

    # These are exponents. The higher the first two are, the better things overlap.
    step_overlap: float = 10.5
    whole_overlap: float = 3.76
    crowding: float = 0.322  # How far the load on the L2 cache follows the number of blocks that run
    unevenness: float = 0.637  # How far memory's speed does, in a lone wave
    tail: float = 0.612  # And in the last of several


H200 = Rates()


def nanoseconds(counts: Counts, multiprocessors: int, rates: Rates = H200) -> Array:
    """The time of each design's launch, in a chain of launches that overlap."""
    design, waves, ending = counts.design, counts.waves, _ending(counts, rates)
    power, memory = _power(counts, rates), _memory(counts, rates)
    # A launch finds room beside the last one if each takes half of the GPU. A larger one takes the SMs in
    # the order in which they come free, so some groups of SMs are full however few blocks it has.
    is_spread = 2 * counts.blocks <= design.resident

    def wave(blocks: Array, pause: Array | float) -> Array:
        filled = blocks / multiprocessors
        crowd = multiprocessors * np.where(is_spread, filled, filled**rates.crowding)
        evenness = np.where(is_spread, 1, filled ** np.where(waves > 1, rates.tail, rates.unevenness))
        steps = counts.steps * _step(counts, crowd, rates)
        return _blend(rates.whole_overlap, steps + pause + power * blocks, memory * blocks / evenness)

    holding = counts.stored / design.consumers * rates.held + counts.stored_lines * rates.deferred_line
    pause = rates.tile + np.where(design.deferred, holding, ending * rates.undeferred)
    pause += (design.split > 1) * rates.launch  # Such a block makes only one tile.
    last = counts.blocks - (waves - 1) * design.resident
    total: Array = rates.launch + (waves - 1) * wave(design.resident, pause) + wave(last, 0) + ending
    return total


def _step(counts: Counts, crowd: Array, rates: Rates) -> Array:
    design = counts.design
    copying = counts.loaded * rates.loaded + counts.lines * rates.line
    cache = (
        counts.unmerged * rates.unmerged
        + counts.requested_lines * rates.requested_line
        + counts.requested_straddling * rates.requested_straddling
        + counts.outside_lines * rates.outside_line
    )
    step: Array = (design.down * design.across > 1) * rates.shared_step + _blend(
        rates.step_overlap,
        counts.products * rates.product * np.where(design.consumers == 1, rates.lone_consumer, 1),
        counts.operands * rates.operands,
        rates.step + counts.boxes * rates.box,
        copying + counts.straddling_lines * rates.straddling_line,
        cache * crowd,
        rates.round_trip / (design.stages - 1),
    )
    return step


def _ending(counts: Counts, rates: Rates) -> Array:
    design = counts.design
    ending: Array = (
        counts.stored * rates.stored
        + counts.stored_lines * rates.stored_line
        + counts.stored_runs * rates.stored_run / np.minimum(design.buffers, 2)
        + (design.down * design.across > 1) * rates.cluster
        + (design.split > 1) * rates.split
        + counts.exchanged * rates.exchanged
    )
    return ending


def _power(counts: Counts, rates: Rates) -> Array:
    """What one block's work on a tile delays all blocks by."""
    step = counts.products * rates.product_power + counts.operands * rates.operands_power
    power: Array = counts.steps * (step + counts.requested * rates.requested_power)
    return power


def _memory(counts: Counts, rates: Rates) -> Array:
    """One block's share of the memory's time for a tile. The last wave's stores stay in the cache."""
    reading = counts.read * rates.read + counts.reread * rates.reread + counts.bursts * rates.burst
    share: Array = (reading + counts.written * rates.written * (1 - 1 / counts.waves)) / counts.blocks
    return share


def _blend(exponent: float, *times: Array) -> Array:
    """The time of things that overlap, though not perfectly: a little more than the longest."""
    longest = np.maximum.reduce(times)
    blended: Array = longest * sum((time / longest) ** exponent for time in times) ** (1 / exponent)
    return blended
