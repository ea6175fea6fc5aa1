"""The shared register allocator and scheduler, for GCN.

A builder hands over one kernel's statements, with virtual registers (see `asmgen.gcn.virtual`), with
hardware registers where it wants them pinned, and with `str(Marker(...))` as comments:

    statements, usage, waves = schedule_and_allocate(statements, "gfx942", Limits(waves=2))
    usage.vgprs, usage.agprs, usage.sgprs, usage.accum_offset, usage.vector

Copies between registers of one file vanish where they can, so tuples may be built by moves.
"""

from asmgen.gcn.passes.allocation import Allocated
from asmgen.gcn.passes.machine import Limits, Usage
from asmgen.gcn.passes.modules import allocate, schedule
from asmgen.gcn.passes.statements import allocate_statements, schedule_and_allocate, schedule_statements
from asmgen.passes import Marker

__all__ = [
    "Allocated",
    "Limits",
    "Marker",
    "Usage",
    "allocate",
    "allocate_statements",
    "schedule",
    "schedule_and_allocate",
    "schedule_statements",
]
