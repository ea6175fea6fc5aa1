"""Arithmetic on addresses."""

from __future__ import annotations

import numpy as np

from asmgen.sim.grid import Array
from asmgen.sim.ptx.program import Step
from asmgen.sim.ptx.site import Site, semantics
from asmgen.sim.ptx.spaces import RANK_SHIFT, WINDOW_SHIFT, WINDOWS
from asmgen.sim.ptx.strand import Strand

_RANK_MASK = 0xFF << RANK_SHIFT


def _window(site: Site) -> int:
    return WINDOWS.get(site.spaces[0].partition(":")[0], 0) << WINDOW_SHIFT


@semantics("cvta", "cvta.to")
def convert(site: Site) -> Step:
    write, read = site.destination("d"), site.source("a")
    shift = -_window(site) if "to" in site else _window(site)
    return lambda strand: write(strand, read(strand).astype(np.int64) + shift)


@semantics("isspacep")
def is_in_space(site: Site) -> Step:
    write, read, space = site.destination("p"), site.source("a"), site.spaces[0]

    def step(strand: Strand) -> None:
        address = read(strand).astype(np.int64)
        high = address >> WINDOW_SHIFT
        if space == "global":
            # As on a GPU, kernel parameters and constants lie within the global window.
            inside = (high != WINDOWS["shared"]) & (high != WINDOWS["local"])
        else:
            inside = high == _window(site) >> WINDOW_SHIFT
        if space == "shared":
            inside &= _rank_of(address) == strand.machine.spaces.ranks(strand.blocks)
        write(strand, inside)

    return step


@semantics("mapa")
def map_to_block(site: Site) -> Step:
    write, read, rank = site.destination("d"), site.source("a"), site.source("rank")

    def step(strand: Strand) -> None:
        write(
            strand, read(strand).astype(np.int64) & ~_RANK_MASK | rank(strand).astype(np.int64) << RANK_SHIFT
        )

    return step


@semantics("getctarank")
def block_of(site: Site) -> Step:
    write, read = site.destination("rank"), site.source("a")
    return lambda strand: write(strand, _rank_of(read(strand).astype(np.int64)))


@semantics("createpolicy.range", "createpolicy.fractional", "createpolicy.cvt")
def cache_policy(site: Site) -> Step:
    """A policy is opaque, and there is no cache to follow it."""
    write = site.destination(0)
    return lambda strand: write(strand, np.zeros(len(strand), np.uint64))


def _rank_of(addresses: Array) -> Array:
    return (addresses & _RANK_MASK) >> RANK_SHIFT
