"""Loads and stores."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from asmgen.core.dtypes import as_dtype
from asmgen.sim.accesses import Access, Reach
from asmgen.sim.grid import Array
from asmgen.sim.monitor import Touch
from asmgen.sim.ptx.operands import Address
from asmgen.sim.ptx.program import Step
from asmgen.sim.ptx.semantics.bypasses import Bypasses
from asmgen.sim.ptx.semantics.tenancy import Tenancy
from asmgen.sim.ptx.site import Site, semantics
from asmgen.sim.ptx.strand import Strand, storage_type


def touches(
    strand: Strand, access: Access, address: Address, size: int
) -> Iterator[tuple[Touch, Array | slice]]:
    """Each thread's aligned access at `address`, region by region, with their positions in the strand."""
    machine = strand.machine
    for region, at, offsets in machine.spaces.locate(
        strand, address.space, address.read(strand), size, align=size
    ):
        if access.writes and region.space in ("const", "param"):
            raise strand.fault("read-only", np.arange(len(strand))[at][0], f"writes to {region.space} memory")
        touch = Touch(access, strand.threads[at], region, offsets)
        if region.space != "local" and access.writes:
            machine.unit(Bypasses).wrote(strand)
        yield touch, at
        if region.space == "shared" and address.space != "shared":
            machine.unit(Tenancy).visit(touch)


def _reach(site: Site) -> Reach:
    is_strong = "volatile" in site or site["order"] in ("relaxed", "acquire", "release")
    return (site.reach or Reach.DEVICE) if is_strong else Reach.WEAK


@semantics("ld", "ldu")
def load(site: Site) -> Step:
    write, address = site.destination("d"), site.address("address")
    element, count = storage_type(as_dtype(site["t"]).bits), site["V"] or 1
    access, size = site.access(reads=True, reach=_reach(site)), element.itemsize * count
    # Compilers copy a structure's padding with the rest of it: among a function's parameters, and in a
    # debug build, between locals, which they then reach by generic addresses.
    may_be_padding = {"param": ("param", "local"), "generic": ("local",)}.get(site.spaces[0], ())
    acquires = "acquire" in site

    def step(strand: Strand) -> None:
        machine = strand.machine
        rows = np.empty((len(strand), size), np.uint8)
        for touch, at in touches(strand, access, address, size):
            if touch.region.space not in may_be_padding:
                machine.monitor.check(touch, size)
            rows[at] = touch.region.gather(touch.offsets, size)
            if access.reach:
                machine.publications.exchange(touch, releases=False, acquires=acquires)
                machine.looked(strand, touch)
        values = rows.view(element).T
        write(strand, list(values) if site["V"] else values[0])

    return step


@semantics("st")
def store(site: Site) -> Step:
    address, data = site.address("address"), site.source("data")
    access, releases = site.access(writes=True, reach=_reach(site)), "release" in site

    def step(strand: Strand) -> None:
        machine, parts = strand.machine, data(strand) if site["V"] else [data(strand)]
        # A sink in a vector leaves its part of memory alone.
        pieces = [(0, parts)] if all(part is not None for part in parts) else _given(parts)
        for index, values in pieces:
            rows = np.stack(values, axis=1).view(np.uint8)
            shifted = address._replace(read=lambda s, by=index * rows.shape[1]: address.read(s) + by)  # type: ignore[misc]
            for touch, at in touches(strand, access, shifted if index else address, rows.shape[1]):
                machine.monitor.store(touch, rows[at])
                machine.scheduler.changed()
                if access.reach:
                    machine.publications.exchange(touch, releases=releases, acquires=False)

    return step


def _given(parts: list[Array | None]) -> list[tuple[int, list[Array]]]:
    return [(index, [part]) for index, part in enumerate(parts) if part is not None]
