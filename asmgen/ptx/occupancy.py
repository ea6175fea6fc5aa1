"""How many blocks of a kernel one multiprocessor holds."""

from __future__ import annotations

from typing import NamedTuple

from asmgen.core.numbers import rounded_up
from asmgen.core.targets import Target, isa_table
from asmgen.ptx.register_counts import resident_warps


class Occupancy(NamedTuple):
    """The blocks that each resource has `allowed`. A block has `warps`, and `most_warps` fit."""

    allowed: dict[str, int]
    warps: int
    most_warps: int

    @property
    def blocks(self) -> int:
        return min(self.allowed.values())


def occupancy(target: Target, threads: int, registers: int, shared: int) -> Occupancy:
    """For blocks of `threads` with so many `registers` each. `shared` is static and dynamic together."""
    table = isa_table("ptx", "occupancy.toml")
    unit = table["default"] | table[target.name.rstrip("af")]
    warps, most_warps = -(-threads // target.lanes), unit["threads"] // target.lanes
    allowed = {
        "threads": most_warps // warps,
        "blocks": unit["blocks"],
        "registers": resident_warps(registers) // warps,
    }
    if shared:
        taken = rounded_up(shared + unit["reserved"], unit["granule"])
        allowed["shared memory"] = (target.shared_bytes + unit["reserved"]) // taken
    return Occupancy(allowed, warps, most_warps)
