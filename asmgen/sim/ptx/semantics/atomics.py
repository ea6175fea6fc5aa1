"""`atom` and `red`. Threads that share an address take their turns in the order of their numbers."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from asmgen.core.dtypes import DType, as_dtype, f32
from asmgen.sim.accesses import Reach
from asmgen.sim.grid import Array, groups, runs
from asmgen.sim.memory import Region
from asmgen.sim.ptx.program import Step
from asmgen.sim.ptx.semantics.memory import touches
from asmgen.sim.ptx.site import Site, semantics
from asmgen.sim.ptx.strand import Strand, storage_type

_OPERATIONS: dict[str, Callable[..., Any]] = {
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
    "add": np.add,
    "min": np.fmin,
    "max": np.fmax,
    "inc": lambda old, limit: np.where(old >= limit, 0, old + 1),
    "dec": lambda old, limit: np.where((old == 0) | (old > limit), limit, old - 1),
    "exch": lambda old, new: new,
    "cas": lambda old, expected, new: np.where(old == expected, new, old),
}


def update(region: Region, offsets: Array, op: str, dtype: DType, *operands: Array) -> Array:
    """Apply `op` at each offset, one after another, and return what each found. Operands are rows of bytes."""
    number = _number_type(dtype)
    combine, size = _OPERATIONS[op], operands[0].shape[1]
    values = [np.ascontiguousarray(rows).view(number) for rows in operands]
    if dtype is f32 and region.space == "global":
        combine = _flushing(combine)
    order = np.argsort(offsets, kind="stable")
    is_first = np.concatenate([[True], offsets[order][1:] != offsets[order][:-1]])
    turns = np.arange(len(order)) - np.maximum.accumulate(np.where(is_first, np.arange(len(order)), 0))
    found = np.empty_like(values[0])

    if isinstance(combine, np.ufunc) and is_first.sum() < turns.max():
        # Few addresses, each with a long queue: a running total serves the whole queue at once.
        for run in runs(offsets[order]):
            at = order[run]
            start = region.gather(offsets[at[:1]], size).view(number)
            totals = combine.accumulate(np.concatenate([start, values[0][at]]), dtype=number)
            found[at] = totals[:-1]
            region.scatter(offsets[at[:1]], totals[-1:].view(np.uint8))
    else:
        for _, turn in groups(turns):
            at = order[turn]
            found[at] = region.gather(offsets[at], size).view(number)
            result = combine(found[at], *[value[at] for value in values])
            region.scatter(offsets[at], result.astype(number, copy=False).view(np.uint8))
    return found.view(np.uint8)


@semantics("atom", "red")
def atomic(site: Site) -> Step:
    dtype, op, address = as_dtype(site["t"]), site["op"], site.address("address")
    sources = [site.source(name) for name in ("b", "c") if site.has(name)]
    write = site.destination("d") if site.has("d") else None
    access = site.access(reads=True, writes=True, reach=site.reach or Reach.DEVICE)
    releases, acquires = site["order"] in ("release", "acq_rel"), site["order"] in ("acquire", "acq_rel")

    def step(strand: Strand) -> None:
        machine = strand.machine
        operands = [
            np.stack(read(strand) if site["V"] else [read(strand)], axis=1).view(np.uint8) for read in sources
        ]
        found, size = np.empty_like(operands[0]), operands[0].shape[1]
        for touch, at in touches(strand, access, address, size):
            machine.monitor.check(touch, size)
            found[at] = update(touch.region, touch.offsets, op, dtype, *[rows[at] for rows in operands])
            if not np.array_equal(touch.region.gather(touch.offsets, size), found[at]):
                machine.scheduler.changed()
            machine.publications.exchange(touch, releases=releases, acquires=acquires)
        if write is not None:
            machine.polled(strand.threads)
            values = found.view(storage_type(dtype.bits)).T
            write(strand, list(values) if site["V"] else values[0])

    return step


def _number_type(dtype: DType) -> np.dtype[Any]:
    """The type of one lane of `dtype`, to compute in."""
    return storage_type(128) if dtype.bits == 128 else as_dtype(dtype.name.partition("x")[0]).numpy


def _flushing(combine: Callable[..., Array]) -> Callable[..., Array]:
    """Atomics on f32 in global memory take and give zero for a subnormal."""

    def flush(values: Array) -> Array:
        return np.where(np.abs(values) < np.finfo(np.float32).tiny, values * 0, values)

    return lambda *values: flush(combine(*map(flush, values)))
