"""NVIDIA's PTX: build it from Python, or parse it.

Instructions are in `ptx.ops`. Special registers are in `ptx.special`, and can be had from here too.
"""

from typing import TYPE_CHECKING

from asmgen.build import Kernel, Label, Value, Var, break_, continue_, label, loop, otherwise, sink, when
from asmgen.core.tensor_map import TensorMap
from asmgen.ptx import ops, special
from asmgen.ptx.dialect import parse
from asmgen.ptx.dsl.builder import Builder, entry, launch_bounds
from asmgen.ptx.dsl.decorator import kernel
from asmgen.ptx.dsl.pointers import Ptr, at, pointer
from asmgen.ptx.dsl.storage import local, param, shared, var
from asmgen.ptx.dsl.text import comment, raw
from asmgen.ptx.dsl.types import (
    b8, b16, b32, b64, b128, bf16, bf16x2, e4m3, e5m2, f16, f16x2, f32, f64,
    pred, s8, s16, s32, s64, tf32, u8, u16, u32, u64,
)  # fmt: skip

if TYPE_CHECKING:
    from asmgen.ptx.special import ctaid, laneid, nctaid, ntid, tid
else:

    def __getattr__(name):
        # Special registers come from the spec, which importing this package leaves unread.
        if name.startswith("__") or name not in dir(special):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(special, name)


__all__ = [
    "Builder", "Kernel", "Label", "Ptr", "TensorMap", "Value", "Var",
    "at", "b8", "b16", "b32", "b64", "b128", "bf16", "bf16x2", "break_", "comment", "continue_", "ctaid",
    "e4m3", "e5m2", "entry", "f16", "f16x2", "f32", "f64", "kernel", "label", "laneid", "launch_bounds",
    "local", "loop", "nctaid", "ntid", "ops", "otherwise", "param", "parse", "pointer", "pred", "raw",
    "s8", "s16", "s32", "s64", "shared", "sink", "special", "tf32", "tid", "u8", "u16", "u32", "u64",
    "var", "when",
]  # fmt: skip
