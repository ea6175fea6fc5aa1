"""How many waves of a kernel a SIMD holds at once."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from typing import Any

from asmgen.core.numbers import rounded_up
from asmgen.core.targets import Target, isa_table
from asmgen.gcn.passes.machine import Machine, Usage
from asmgen.gcn.reports.results import Occupancy

SIMDS = 4


@functools.cache
def rates(target: Target) -> Mapping[str, Any]:
    """What isa/gcn/rates.toml says of `target`."""
    table = isa_table("gcn", "rates.toml")
    return {**table, **table["compute_unit"][target.name]}


def occupancy(machine: Machine, usage: Usage, lds: int, threads: int | None, is_exact: bool) -> Occupancy:
    """For work-groups of `threads` work-items, or unless that `is_exact`, of at most so many."""
    unit, most = rates(machine.target), machine.occupancy(Usage())
    group = -(-(threads or SIMDS * machine.wave) // machine.wave)

    def on_the_fullest_simd(groups: int) -> int:
        return min(most, -(-groups * group // SIMDS))

    # Of equal limits the first is named, and LLVM asks for as many VGPRs as its use of LDS leaves free.
    allowed = {"hardware": most}
    if lds:
        fitting = unit["lds_kib"] * 1024 // rounded_up(lds, unit["lds_granule"])
        allowed["lds"] = on_the_fullest_simd(fitting if lds <= machine.target.shared_bytes else 0)
    allowed["vgprs"] = machine.occupancy(usage._replace(sgprs=0))
    allowed["sgprs"] = machine.occupancy(Usage(sgprs=usage.sgprs))
    if is_exact and group > 1:
        # A work-group's waves are all resident, or none is.
        whole = min(allowed["vgprs"], allowed["sgprs"]) * SIMDS // group
        allowed["work-groups"] = on_the_fullest_simd(min(whole, unit["barriers"]))
    limit = min(allowed, key=allowed.__getitem__)
    return Occupancy(allowed[limit], limit, allowed)
