"""Waits and hazards: what must be complete, or far enough behind, before each instruction starts.

One analysis, driven by isa/gcn/waits.toml and isa/gcn/hazards.toml, serves the checker, `gcn.repair` and
builders. A builder calls `insert_waits` and then `insert_padding`, once its registers are allocated, and
a scheduler asks `wait_states` and `hazard_reach`. docs/waits.md has the rules.
"""

from asmgen.gcn.waits.findings import check_waits
from asmgen.gcn.waits.insertion import hazard_reach, insert_padding, insert_waits, wait_states
from asmgen.gcn.waits.repairing import repair

__all__ = ["check_waits", "hazard_reach", "insert_padding", "insert_waits", "repair", "wait_states"]
