"""AMD's GCN: build it from Python, or parse it, with its macros kept as written.

Instructions are in `gcn.ops`, and approximate functions in `gcn.fast`. `gcn.resolve` gives the meaning of
a parsed instruction's operands, as the values in `gcn.operands`.
"""

from asmgen.build import Kernel, Label, Value, break_, continue_, loop, otherwise, sink, when
from asmgen.build.types import (
    b8,
    b16,
    b32,
    b64,
    bf16,
    bf16x2,
    e4m3,
    e5m2,
    f16,
    f16x2,
    f32,
    f64,
    pred,
    s8,
    s16,
    s32,
    s64,
    u8,
    u16,
    u32,
    u64,
)
from asmgen.gcn import fast, operands, ops
from asmgen.gcn.dialect import parse
from asmgen.gcn.dsl.builder import Builder
from asmgen.gcn.dsl.calls import Op, dual
from asmgen.gcn.dsl.conditions import maximum, minimum, select
from asmgen.gcn.dsl.decorator import kernel
from asmgen.gcn.dsl.hoisting import hoisted
from asmgen.gcn.dsl.ids import (
    flat_id,
    global_id,
    group_count,
    group_id,
    group_size,
    lane_id,
    wave_count,
    wave_id,
    wave_size,
    workitem_id,
)
from asmgen.gcn.dsl.lanes import (
    active_count,
    active_mask,
    active_rank,
    all_,
    any_,
    ballot,
    read_lane,
    shuffle,
    shuffle_down,
    shuffle_up,
    shuffle_xor,
    transpose,
    whole_wave,
    write_lane,
)
from asmgen.gcn.dsl.moves import pack, to_agpr, to_sgpr, to_vgpr
from asmgen.gcn.dsl.ordering import barrier, fence, interleave, keep_order, schedule_fence, spread
from asmgen.gcn.dsl.pointers import Ptr, pointer
from asmgen.gcn.dsl.reductions import block_reduce, wave_reduce, wave_scan
from asmgen.gcn.dsl.registers import (
    Register,
    Var,
    a,
    abs_,
    exec_,
    exec_hi,
    exec_lo,
    lit,
    m0,
    neg,
    null,
    off,
    s,
    sext,
    v,
    vcc,
    vcc_hi,
    vcc_lo,
)
from asmgen.gcn.dsl.storage import buffer, param, shared, var
from asmgen.gcn.dsl.text import comment, descriptor, label, raw
from asmgen.gcn.fast import fma
from asmgen.gcn.matrices import find_product
from asmgen.gcn.meaning import resolve
from asmgen.gcn.passes import Limits, Usage, allocate, schedule
from asmgen.gcn.reports import KernelReport, report
from asmgen.gcn.waits import repair

__all__ = [
    "Builder", "Kernel", "KernelReport", "Label", "Limits", "Op", "Ptr", "Register", "Usage", "Value", "Var",
    "a", "abs_", "active_count", "active_mask", "active_rank", "all_", "allocate", "any_", "b8", "b16", "b32",
    "b64", "ballot", "barrier", "bf16", "bf16x2", "block_reduce", "break_", "buffer", "comment", "continue_",
    "descriptor", "dual", "e4m3", "e5m2", "exec_", "exec_hi", "exec_lo", "f16", "f16x2", "f32", "f64", "fast",
    "fence", "find_product", "flat_id", "fma", "global_id", "group_count", "group_id", "group_size",
    "hoisted", "interleave", "keep_order", "kernel", "label", "lane_id", "lit", "loop", "m0", "maximum",
    "minimum", "neg", "null", "off", "operands", "ops", "otherwise", "pack", "param", "parse", "pointer",
    "pred", "raw", "read_lane", "repair", "report", "resolve", "s", "s8", "s16", "s32", "s64", "schedule",
    "schedule_fence", "select", "sext", "shared", "shuffle", "shuffle_down", "shuffle_up", "shuffle_xor",
    "sink", "spread", "to_agpr", "to_sgpr", "to_vgpr", "transpose", "u8", "u16", "u32", "u64", "v", "var",
    "vcc", "vcc_hi", "vcc_lo", "wave_count", "wave_id", "wave_reduce", "wave_scan", "wave_size", "when",
    "whole_wave", "workitem_id", "write_lane",
]  # fmt: skip
