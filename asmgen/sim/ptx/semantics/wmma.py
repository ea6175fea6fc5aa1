"""`wmma`, whose fragments the manual leaves open. They are laid out here as ptxas lays them out for sm_90."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from asmgen.core.dtypes import DType, f16
from asmgen.sim.accesses import Access
from asmgen.sim.findings import Unsupported
from asmgen.sim.grid import Array
from asmgen.sim.monitor import Touch
from asmgen.sim.ptx import fragments
from asmgen.sim.ptx.program import Step
from asmgen.sim.ptx.semantics.matrices import by_whole_groups, shape_and_types
from asmgen.sim.ptx.semantics.mma import multiply_add
from asmgen.sim.ptx.site import Site, semantics
from asmgen.sim.ptx.strand import LANES, Strand

_LINE_ALIGNMENT = 16
_F16_ELEMENTS = 16


class Layout(NamedTuple):
    """A matrix of `shape`, and the row and the column of each `[lane, element]` of its fragment."""

    shape: tuple[int, int]
    places: tuple[Array, Array]

    @property
    def transposed(self) -> Layout:
        return Layout(self.shape[::-1], self.places[::-1])


def layout_of(matrix: str, sides: list[int], dtype: DType) -> Layout:
    """The layout is that of the mma instructions that do the work. For m8n32 they find D transposed."""
    m, n, k = sides
    if matrix in "cd":
        return tiled(m, n, 2, 2) if m >= n else tiled(n, m, 2, 2).transposed
    is_left = (matrix == "a") == (m >= n)
    layout = tiled(m if matrix == "a" else n, k, max(32 // dtype.bits, 1), 2 if is_left else 1)
    if dtype.name == "f16":
        rows, columns = (np.tile(each, _F16_ELEMENTS // each.shape[1]) for each in layout.places)
        layout = layout._replace(places=(rows, columns))
    return layout if matrix == "a" else layout.transposed


def tiled(rows: int, columns: int, run: int, bands: int) -> Layout:
    """A lane has a `run` of each block of eight rows. Blocks go down so many `bands`, across, then on."""
    bands = min(bands, rows // 8)
    counts = (8, 4, rows // 8 // bands, columns // 4 // run, bands, run)
    group, member, tile, across, band, within = np.indices(counts).reshape(len(counts), LANES, -1)
    return Layout((rows, columns), (8 * (bands * tile + band) + group, run * (4 * across + member) + within))


class _Pieces(NamedTuple):
    """A lane's fragment moves as pieces of `size` bytes. `touches` gives the accesses, in order."""

    size: int
    per_lane: int
    touches: Callable[[Strand], Iterator[tuple[Touch, Array | slice]]]


def _pieces(site: Site, access: Access) -> _Pieces:
    sides, (dtype,) = shape_and_types(site)
    layout = layout_of(site.words[2], sides, dtype)
    (_, length), (lines, positions) = layout if "row" in site else layout.transposed
    # Elements below a byte always run along their line, a register at a time.
    packing = 32 // dtype.bits if dtype.bits < 8 else 1
    size = packing * dtype.bits // 8
    lines, within = lines[:, ::packing], positions[:, ::packing] * dtype.bits // 8
    address, stride = site.address("address"), site.source("stride") if site.has("stride") else None
    alignment = min(_LINE_ALIGNMENT, length * dtype.bits // 8)

    def touches(strand: Strand) -> Iterator[tuple[Touch, Array | slice]]:
        starts = address.read(strand).reshape(-1, LANES, 1)
        strides = (
            stride(strand).astype(np.int64).reshape(starts.shape) if stride else np.full_like(starts, length)
        )
        if (differs := (starts != starts[:, :1]) | (strides != strides[:, :1])).any():
            deed = f"gives {site.variant.form.name} another address or stride than its warp's first lane"
            raise strand.fault("divergence", differs.argmax(), deed)
        if (is_astray := (8 * starts | strides * dtype.bits) % (8 * alignment) != 0).any():
            deed = f"has a matrix whose address or stride is not a multiple of {alignment} bytes"
            raise strand.fault("misaligned", is_astray.argmax(), deed)
        addresses = (starts + lines * strides * dtype.bits // 8 + within).ravel()
        owners = np.arange(len(strand)).repeat(lines.shape[1])
        for region, at, offsets in strand.machine.spaces.locate(
            strand, address.space, addresses, size, align=size, owners=owners
        ):
            yield Touch(access, strand.threads[owners[at]], region, offsets), at

    return _Pieces(size, lines.shape[1], touches)


@semantics("wmma.load.a", "wmma.load.b", "wmma.load.c")
def load(site: Site) -> Step:
    write, (size, count, touches) = site.destination("d"), _pieces(site, site.access(reads=True))

    def step(strand: Strand) -> None:
        order = strand.machine.order
        pieces = np.empty((len(strand) * count, size), np.uint8)
        # A program can't know which lane has which element, so the warp acts as one.
        order.sync_warps(strand.threads)
        for touch, at in touches(strand):
            pieces[at] = strand.machine.monitor.load(touch, size)
        order.sync_warps(strand.threads)
        write(strand, list(pieces.reshape(len(strand), -1).view(f"u{max(size, 4)}").T))

    return by_whole_groups(step)


@semantics("wmma.store.d")
def store(site: Site) -> Step:
    read, (size, _, touches) = site.source("d"), _pieces(site, site.access(writes=True))

    def step(strand: Strand) -> None:
        machine = strand.machine
        pieces = np.stack(read(strand), axis=1).view(np.uint8).reshape(-1, size)
        machine.order.sync_warps(strand.threads)
        for touch, at in touches(strand):
            machine.monitor.store(touch, pieces[at])
        machine.order.sync_warps(strand.threads)
        machine.scheduler.changed()

    return by_whole_groups(step)


@semantics("wmma.mma")
def multiply(site: Site) -> Step:
    sides, (d_type, *factors, c_type) = shape_and_types(site)
    if "f64" in site and "m8n8k4" not in site:
        # The manual has no such shape, and nothing can load its fragments.
        raise Unsupported(site.instruction.opcode)
    types = dict(zip("abc", [*(factors or [f16] * 2), c_type], strict=True))
    inputs = [(site.source(name), dtype, layout_of(name, sides, dtype)) for name, dtype in types.items()]
    write, compute, places = site.destination("d"), multiply_add(site), layout_of("d", sides, d_type).places

    def step(strand: Strand) -> None:
        matrices = [
            fragments.placed(read(strand), dtype, each.places, each.shape) for read, dtype, each in inputs
        ]
        write(strand, fragments.picked(compute(*matrices), d_type, places, "satfinite" in site))

    return by_whole_groups(step)
