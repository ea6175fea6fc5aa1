"""Wraps a program's steps so that they record what one warp does."""

from __future__ import annotations

from typing import Any

import numpy as np

from asmgen.core.dtypes import DType
from asmgen.sim.grid import Array, Threads
from asmgen.sim.ptx.program import Line
from asmgen.sim.ptx.strand import Strand
from asmgen.sim.tracing import Trace, TracedStep


def traced(line: Line, trace: Trace, warp: range) -> Line:
    """`line`, adding to `trace` whenever threads of `warp` get through it."""

    def step(strand: Strand) -> Threads | None:
        gone = line.step(strand)
        threads = strand.threads[slice(*np.searchsorted(strand.threads, [warp.start, warp.stop]))]
        parked = (
            strand.machine.scheduler.stuck().get(strand.place) if len(threads) and gone is not None else None
        )
        threads = threads if parked is None else np.setdiff1d(threads, parked)
        if len(threads):
            results = {
                slot.name: _numbers(strand.registers[slot][threads], kind) for slot, kind in line.results
            }
            trace.steps.append(TracedStep(line.instruction, tuple((threads - warp.start).tolist()), results))
        return gone

    return line._replace(step=step)


def _numbers(bits: Array, dtype: DType | None) -> list[Any]:
    """A register's values, as the type that was written to it where NumPy has that."""
    if dtype is not None and dtype.numpy_name and dtype.size == bits.itemsize:
        values = bits.view(dtype.numpy)
        return (values.astype(float) if dtype.is_float else values).tolist()
    return [value.hex() for value in bits.tolist()] if bits.dtype.kind == "V" else bits.tolist()
