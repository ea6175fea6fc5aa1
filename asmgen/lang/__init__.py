"""Kernels in plain Python, with one source for NVIDIA and AMD. docs/lang.md is the manual.

A function's syntax tree is run by `compiler`, which computes what Python can, and emits the rest through the
vendor's builder. Maths, atomics and collectives are imported when first used.
"""

import importlib
from typing import TYPE_CHECKING

from asmgen.build.types import (
    b8,
    b16,
    b32,
    b64,
    bf16,
    f16,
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
)  # fmt: skip
from asmgen.core.spelling import did_you_mean
from asmgen.lang.compiler.functions import func
from asmgen.lang.decorator import Kernel, kernel
from asmgen.lang.memory import load, store
from asmgen.lang.ranges import loop, unroll
from asmgen.lang.scalars import bitcast, select
from asmgen.lang.storage import local, shared
from asmgen.lang.tensors import Constant, Ptr, Tensor, tensor
from asmgen.lang.threads import (
    block_id,
    block_size,
    global_id,
    global_size,
    grid_size,
    lane_id,
    target,
    thread_id,
    warp_count,
    warp_id,
    warp_size,
)  # fmt: skip

if TYPE_CHECKING:
    from asmgen.lang import fast
    from asmgen.lang.atomics import (
        atomic_add,
        atomic_and,
        atomic_cas,
        atomic_exchange,
        atomic_max,
        atomic_min,
        atomic_or,
        atomic_xor,
    )  # fmt: skip
    from asmgen.lang.collectives import (
        ballot,
        barrier,
        fence,
        grid_barrier,
        release_next,
        shuffle,
        shuffle_down,
        shuffle_up,
        shuffle_xor,
        wait_for_previous,
        warp_all,
        warp_any,
        warp_barrier,
    )  # fmt: skip
    from asmgen.lang.elementary import cos, erf, exp, exp2, log, log2, sin, tanh
    from asmgen.lang.maths import (
        ceil,
        floor,
        fma,
        fmax,
        fmin,
        leading_zeros,
        maximum,
        minimum,
        mulhi,
        popcount,
        rint,
        rsqrt,
        sqrt,
        trunc,
    )  # fmt: skip
    from asmgen.lang.randomness import philox
    from asmgen.lang.reductions import block_reduce, grid_reduce, warp_reduce, warp_scan
else:
    _LAZY_MODULES = ("atomics", "collectives", "reductions", "maths", "elementary", "randomness")
    _FROM_CUDA = {
        "threadIdx": "thread_id", "blockIdx": "block_id", "blockDim": "block_size", "gridDim": "grid_size",
        "grid": "global_id", "gridsize": "global_size", "syncthreads": "barrier", "syncwarp": "warp_barrier",
        "threadfence": "fence", "popc": "popcount", "clz": "leading_zeros", "jit": "kernel",
        "i8": "s8", "i16": "s16", "i32": "s32", "i64": "s64", "int32": "s32", "int64": "s64",
    }  # fmt: skip

    def __getattr__(name):
        if name == "fast":
            return importlib.import_module("asmgen.lang.fast")
        for home in _LAZY_MODULES if name in __all__ else ():
            if found := getattr(importlib.import_module(f"asmgen.lang.{home}"), name, None):
                return globals().setdefault(name, found)
        ours = _FROM_CUDA.get(name.lstrip("_"))
        hint = f"; here it is {ours}" if ours else did_you_mean(name, __all__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}{hint}")

    def __dir__():
        return sorted({*globals(), *__all__})


__all__ = [
    "Constant", "Kernel", "Ptr", "Tensor", "atomic_add", "atomic_and", "atomic_cas", "atomic_exchange",
    "atomic_max", "atomic_min", "atomic_or", "atomic_xor", "b8", "b16", "b32", "b64", "ballot", "barrier",
    "bf16", "bitcast", "block_id", "block_reduce", "block_size", "ceil", "cos", "erf", "exp", "exp2", "f16",
    "f32", "f64", "fast", "fence", "floor", "fma", "fmax", "fmin", "func", "global_id", "global_size",
    "grid_barrier", "grid_reduce", "grid_size", "kernel", "lane_id", "leading_zeros", "load", "local", "log",
    "log2", "loop", "maximum", "minimum", "mulhi", "philox", "popcount", "pred", "release_next", "rint",
    "rsqrt", "s8", "s16", "s32", "s64", "select", "shared", "shuffle", "shuffle_down", "shuffle_up",
    "shuffle_xor", "sin", "sqrt", "store", "tanh", "target", "tensor", "thread_id", "trunc", "u8", "u16",
    "u32", "u64", "unroll", "wait_for_previous", "warp_all", "warp_any", "warp_barrier", "warp_count",
    "warp_id", "warp_reduce", "warp_scan", "warp_size",
]  # fmt: skip
