"""Binds an instruction to its `Variant` in the spec, and works out exactly which registers it touches.

    bound = bind(instruction, "gfx942")               # or a `Resolved`; raises `Mismatch` if it is illegal
    bound.name, bound.format, bound.is_a("dpp")       # "v_add_f32" for any suffix or alias, "vop2", True
    bound.variant.subjects("counts"), bound.variant.facts
    for operand in bound.operands: operand.name, operand.role, operand.value, operand.cells
    bound.options                                     # {"row_shr": 1, "bound_ctrl": 1}: as they are written
    bound.reads, bound.writes, bound.partial          # sets of `Cell`s, the implicit ones included

`bind_module(module)` does so for all of a module's instructions, with its symbols, target and wave sizes.

A `Cell` is one 32-bit register: `Cell("v", 3)`, `Cell("vcc", 0)` for vcc_lo, `Cell("scc", 0)`. A write is
*partial* if some of the old bits may outlive it in an active lane: a 16-bit result, SDWA that preserves,
DPP with masks or without `bound_ctrl`, `v_writelane`. A vector register that is written under exec also
spares the inactive lanes, and that is not counted. A tied operand has the role `inout`, and is both read
and written. So a step of liveness reads `reads`, updates `partial`, and kills the rest of `writes`.

Virtual registers (see `asmgen.gcn.virtual`) bind as physical ones do, and `%a7[4:5]` has the cells
`Cell("%a7", 4)` and `Cell("%a7", 5)`. What would be judged of a physical register is left to the allocator:
each operand's `alignment` and `limit`, and the instruction's `apart`, `same_or_apart` and `banks`.
Two virtual SGPRs count as two on the constant bus.
"""

from asmgen.gcn.binding.bound import Bound, BoundOperand
from asmgen.gcn.binding.cells import Cell
from asmgen.gcn.binding.modules import bind_module, mismatches, wave_sizes
from asmgen.gcn.binding.selection import OPAQUE, Binder, bind, binder, split_suffix

__all__ = [
    "OPAQUE",
    "Binder",
    "Bound",
    "BoundOperand",
    "Cell",
    "bind",
    "bind_module",
    "binder",
    "mismatches",
    "split_suffix",
    "wave_sizes",
]
