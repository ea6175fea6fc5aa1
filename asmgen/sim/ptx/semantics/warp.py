"""Exchanges between the lanes of a warp."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from asmgen.sim.floats import F32
from asmgen.sim.grid import Array, Threads, groups
from asmgen.sim.ptx.numerics import extreme
from asmgen.sim.ptx.program import Step
from asmgen.sim.ptx.semantics.convergence import LANE_BITS, Collective, Convergence, Members
from asmgen.sim.ptx.site import Site, semantics
from asmgen.sim.ptx.strand import LANES, Strand

_LANE = np.arange(LANES)


def _active_mask(strand: Strand) -> Array:
    warps = strand.threads // LANES
    masks = np.zeros(warps[-1] + 1, np.uint32)
    np.bitwise_or.at(masks, warps, LANE_BITS[strand.threads % LANES])
    return masks[warps]


def _collective(site: Site, inputs: tuple[str, ...], compute: Collective) -> Step:
    """Runs `compute` for the lanes that have met. With no mask, those are the lanes that are here."""
    members = site.source("members") if site.has("members") else _active_mask
    sources, write = [site.source(name) for name in inputs], site.destination("d")

    def step(strand: Strand) -> Threads:
        values = [source(strand) for source in sources]
        is_met, outputs = strand.machine.unit(Convergence).meet(
            strand, site.instruction.opcode, members(strand), values, compute
        )
        if is_met.any():
            write(strand.only(is_met), outputs if len(outputs) > 1 else outputs[0])
        return strand.park(~is_met)

    return step


def _mask_of(flags: Array) -> Array:
    return (flags * LANE_BITS).sum(axis=-1, dtype=np.uint32)


@semantics("activemask")
def active_mask(site: Site) -> Step:
    write = site.destination("d")
    return lambda strand: write(strand, _active_mask(strand))


@semantics("shfl")
def shuffle(site: Site) -> Step:
    direction = site["direction"]

    def compute(members: Members, value: Array, by: Array, clamp: Array) -> list[Array]:
        by, clamp = by.astype(np.int64) % LANES, clamp.astype(np.int64)
        segment = clamp >> 8 & 31
        first = _LANE & segment
        limit = first | clamp & 31 & ~segment
        source = {"up": _LANE - by, "down": _LANE + by, "bfly": _LANE ^ by, "idx": first | by & ~segment}[
            direction
        ]
        is_inside = source >= limit if direction == "up" else source <= limit
        return [np.take_along_axis(value, np.where(is_inside, source, _LANE), axis=1), is_inside]

    return _collective(site, ("a", "lane", "clamp"), compute)


@semantics("vote")
def vote(site: Site) -> Step:
    def compute(members: Members, condition: Array) -> list[Array]:
        ballot = _mask_of(condition)[:, None] & members.masks
        is_all, is_any = ballot == members.masks, ballot != 0
        return [{"ballot": ballot, "all": is_all, "any": is_any, "uni": is_all | ~is_any}[site["poll"]]]

    return _collective(site, ("condition",), compute)


@semantics("match")
def match(site: Site) -> Step:
    def compute(members: Members, value: Array) -> list[Array]:
        alike = _mask_of(value[:, :, None] == value[:, None, :]) & members.masks
        is_all = alike == members.masks
        return [alike * is_all if "all" in site else alike, is_all]

    return _collective(site, ("a",), compute)


@semantics("redux")
def reduce(site: Site) -> Step:
    if "f32" in site:
        return _reduce_floats(site)
    number = np.iinfo(np.int32 if "s32" in site else np.uint32)
    operations: dict[str, tuple[Any, int]] = {
        "add": (np.add, 0),
        "min": (np.minimum, number.max),
        "max": (np.maximum, number.min),
        "and": (np.bitwise_and, -1),
        "or": (np.bitwise_or, 0),
        "xor": (np.bitwise_xor, 0),
    }
    operation, neutral = operations[site["op"]]

    def compute(members: Members, value: Array) -> list[Array]:
        terms = np.where(members.matrix, value.view(number.dtype).astype(np.int64)[:, None, :], neutral)
        return [operation.reduce(terms, axis=2).astype(np.uint32)]

    return _collective(site, ("a",), compute)


def _reduce_floats(site: Site) -> Step:
    choose = functools.partial(extreme, F32, is_least="min" in site, nan_wins="NaN" in site)
    kept = F32.nan if "abs" in site else F32.nan | F32.sign

    def compute(members: Members, value: Array) -> list[Array]:
        # A lane's own value stands in for each that is no member, since it counts anyway.
        rivals = np.where(members.matrix, value[:, None, :], value[:, :, None]) & kept
        return [functools.reduce(choose, np.moveaxis(rivals, 2, 0))]

    return _collective(site, ("a",), compute)


@semantics("elect")
def elect(site: Site) -> Step:
    def compute(members: Members) -> list[Array]:
        leader = np.bitwise_count((members.masks & -members.masks) - 1).astype(np.uint32)
        return [leader, leader == _LANE]

    return _collective(site, (), compute)


@semantics("bar.warp")
def warp_barrier(site: Site) -> Step:
    masks = site.source("members")

    def step(strand: Strand) -> Threads:
        machine = strand.machine

        def synchronize(members: Members) -> list[Array]:
            threads, own = members.threads, members.masks[members.is_met]
            is_whole = np.bitwise_count(own) == machine.live_in_warps(threads // LANES)
            machine.order.sync_warps(threads[is_whole])
            for _, at in groups(threads[~is_whole] // LANES << 32 | own[~is_whole]):
                machine.order.sync(threads[~is_whole][at])
            return []

        is_met, _ = machine.unit(Convergence).meet(strand, "bar.warp.sync", masks(strand), [], synchronize)
        return strand.park(~is_met)

    return step
