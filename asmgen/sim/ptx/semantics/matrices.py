"""Moving a warp's matrices, with `ldmatrix`, `stmatrix` and `movmatrix`, and what all matrix work shares."""

from __future__ import annotations

import re

import numpy as np

from asmgen.core.dtypes import DType, find_dtype
from asmgen.sim.findings import Unsupported
from asmgen.sim.grid import Array, Threads
from asmgen.sim.ptx import fragments
from asmgen.sim.ptx.program import Step
from asmgen.sim.ptx.semantics.convergence import aligned
from asmgen.sim.ptx.semantics.memory import touches
from asmgen.sim.ptx.site import Site, semantics
from asmgen.sim.ptx.strand import LANES, Strand

_SIDE = 8
_ROW_BYTES = 16


def by_whole_groups(step: Step, width: int = LANES) -> Step:
    """`step`, which needs every thread of each warp or warpgroup, since each holds a part of a matrix."""

    def checked(strand: Strand) -> Threads | None:
        starts = strand.machine.batch.group_start(strand.threads, width)
        first, counts = np.unique(starts, return_index=True, return_counts=True)[1:]
        if counts.min() < width:
            deed = f"runs a matrix instruction with only {counts.min()} of the {width} threads that it takes"
            raise strand.fault("divergence", first[counts.argmin()], deed)
        return step(strand)

    return aligned(checked, width)


def shape_and_types(site: Site) -> tuple[list[int], list[DType]]:
    """The M, N and K in an opcode, and its types in order."""
    shape = next(found for word in site.words if (found := re.fullmatch(r"m(\d+)n(\d+)k(\d+)", word)))
    return [int(side) for side in shape.groups()], [
        dtype for word in site.words if (dtype := find_dtype(word))
    ]


def _row_givers(site: Site, strand: Strand) -> Strand:
    """The lanes whose addresses are used, and whose accesses the rows count as."""
    return strand.only(strand.threads % LANES < (2 if "m16n16" in site else 1) * _SIDE * site["count"])


@semantics("ldmatrix")
def load_matrices(site: Site) -> Step:
    if "s4" in site:
        raise Unsupported(site.instruction.opcode)
    write, address, access = site.destination("d"), site.address("address"), site.access(reads=True)

    def step(strand: Strand) -> None:
        givers = _row_givers(site, strand)
        rows = np.empty((len(givers), _ROW_BYTES), np.uint8)
        for touch, at in touches(givers, access, address, _ROW_BYTES):
            rows[at] = strand.machine.monitor.load(touch, _ROW_BYTES)
        # Each lane gets a part of what the others read, so each knows that those reads are over.
        strand.machine.order.sync_warps(strand.threads)
        if site["source_format"]:
            rows = fragments.unpadded(rows, 6 if "b6x16_p32" in site else 4)
        if "m16n16" in site:
            rows = np.ascontiguousarray(rows.reshape(-1, _ROW_BYTES, _ROW_BYTES).swapaxes(1, 2))
        matrices = rows.view(np.uint16).reshape(len(strand) // LANES, -1, _SIDE, _SIDE)
        write(
            strand,
            [_as_register(each, "trans" in site and "b16" in site) for each in matrices.swapaxes(0, 1)],
        )

    return by_whole_groups(step)


@semantics("stmatrix")
def store_matrices(site: Site) -> Step:
    read, address, access = site.source("fragments"), site.address("address"), site.access(writes=True)

    def step(strand: Strand) -> None:
        matrices = np.stack([_as_matrix(register, "trans" in site) for register in read(strand)], axis=1)
        rows = np.ascontiguousarray(matrices).view(np.uint8).reshape(-1, _ROW_BYTES)
        if "m16n8" in site:
            # A lane has two neighbours in each of two rows, and has so far been moved as two 16-bit halves.
            rows = rows.reshape(-1, 2, _SIDE, 2).transpose(0, 3, 1, 2).reshape(-1, _ROW_BYTES)
        for touch, at in touches(_row_givers(site, strand), access, address, _ROW_BYTES):
            strand.machine.monitor.store(touch, rows[at])
        strand.machine.scheduler.changed()

    return by_whole_groups(step)


@semantics("movmatrix")
def transpose(site: Site) -> Step:
    write, read = site.destination("d"), site.source("a")
    return by_whole_groups(lambda strand: write(strand, _as_register(_as_matrix(read(strand), False), True)))


def _as_matrix(register: Array, transposed: bool) -> Array:
    matrices = np.array(register, np.uint32).view(np.uint16).reshape(-1, _SIDE, _SIDE)
    return matrices.swapaxes(1, 2) if transposed else matrices


def _as_register(matrices: Array, transposed: bool) -> Array:
    return np.ascontiguousarray(matrices.swapaxes(1, 2) if transposed else matrices).view(np.uint32).ravel()
