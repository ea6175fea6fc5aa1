"""NVIDIA's PTX: build it from Python, or parse it.

Instructions are in `ptx.ops`. Special registers are in `ptx.special`, and can be had from here too.
"""

import importlib
from typing import TYPE_CHECKING

from asmgen.build import Kernel, Label, Op, Value, Var, break_, continue_, loop, otherwise, sink, when
from asmgen.build.types import (
    b8,
    b16,
    b32,
    b64,
    b128,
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
    tf32,
    u8,
    u16,
    u32,
    u64,
)
from asmgen.core.tensor_map import TensorMap
from asmgen.ptx import ops, special
from asmgen.ptx.dialect import parse

if TYPE_CHECKING:
    from asmgen.ptx.dsl.blocks import branch_targets, call_targets, label, scope
    from asmgen.ptx.dsl.builder import Builder, launch_bounds
    from asmgen.ptx.dsl.decorator import kernel
    from asmgen.ptx.dsl.device_function import func
    from asmgen.ptx.dsl.fragment import Fragment
    from asmgen.ptx.dsl.headers import alias, directive, entry, function, parameter, prototype, result
    from asmgen.ptx.dsl.initializers import byte_of, generic
    from asmgen.ptx.dsl.inlining import inline
    from asmgen.ptx.dsl.operands import element, lenient, literal, minus, offset, selection, unified
    from asmgen.ptx.dsl.pointers import Ptr, at, pointer
    from asmgen.ptx.dsl.printing import printf
    from asmgen.ptx.dsl.storage import local, param, shared, var
    from asmgen.ptx.dsl.text import comment, pragma, raw
    from asmgen.ptx.dsl.variables import module_variable, reg, regs, variable
    from asmgen.ptx.export import to_cuda
    from asmgen.ptx.passes import allocate, schedule
    from asmgen.ptx.special import *  # noqa: F403
    from asmgen.ptx.special import ctaid, laneid, nctaid, ntid, tid
else:
    _LATER = {
        "blocks": ["branch_targets", "call_targets", "label", "scope"],
        "builder": ["Builder", "launch_bounds"],
        "decorator": ["kernel"],
        "device_function": ["func"],
        "fragment": ["Fragment"],
        "headers": ["alias", "directive", "entry", "function", "parameter", "prototype", "result"],
        "initializers": ["byte_of", "generic"],
        "inlining": ["inline"],
        "operands": ["element", "lenient", "literal", "minus", "offset", "selection", "unified"],
        "pointers": ["Ptr", "at", "pointer"],
        "printing": ["printf"],
        "storage": ["local", "param", "shared", "var"],
        "text": ["comment", "pragma", "raw"],
        "variables": ["module_variable", "reg", "regs", "variable"],
    }
    _HOMES = {name: f"dsl.{home}" for home, names in _LATER.items() for name in names}
    _HOMES |= {"allocate": "passes", "schedule": "passes", "to_cuda": "export"}

    def __getattr__(name):
        # Reading a file needs none of these, and most kernels only a few, so they are imported on demand.
        if name in _HOMES:
            home = importlib.import_module(f"asmgen.ptx.{_HOMES[name]}")
            return globals().setdefault(name, getattr(home, name))
        if name.startswith("__") or name not in dir(special):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(special, name)

    def __dir__():
        return sorted({*globals(), *__all__})


__all__ = [
    "Builder", "Fragment", "Kernel", "Label", "Op", "Ptr", "TensorMap", "Value", "Var", "alias", "allocate",
    "at", "b8", "b16", "b32", "b64", "b128", "bf16", "bf16x2", "branch_targets", "break_", "byte_of",
    "call_targets", "comment", "continue_", "ctaid", "directive", "e4m3", "e5m2", "element", "entry", "f16",
    "f16x2", "f32", "f64", "func", "function", "generic", "inline", "kernel", "label", "laneid",
    "launch_bounds", "lenient", "literal", "local", "loop", "minus", "module_variable", "nctaid", "ntid",
    "offset", "ops", "otherwise", "param", "parameter", "parse", "pointer", "pragma", "pred", "printf",
    "prototype", "raw", "reg", "regs", "result", "s8", "s16", "s32", "s64", "schedule", "scope", "selection",
    "shared", "sink", "special", "tf32", "tid", "to_cuda", "u8", "u16", "u32", "u64", "unified", "var",
    "variable", "when",
]  # fmt: skip
