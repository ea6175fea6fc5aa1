"""The kernel library. Each function takes NumPy, PyTorch, CuPy or DLPack arrays, and gives the same kind.

`out=` is an array to write the result to, `variant=` names one kernel of the `catalogue`, and
`device=` says where to run when the arrays don't. Each name is imported when it is first used.

Only the names here and in `nn` are public. The folders are:

- `gemm`: `matmul` and `sgemm`. `grouped` and `scaled` build on it, for `grouped_matmul` and `scaled_matmul`.
- `attention`: both passes.
- `memory`: `add`, `copy`, `transpose`, `sum`, `softmax` and the norms.
- `layers`: the convolutions, `rope` and `qkv_projection`.
- `common`: what they share.

In each but the last, `family.py` describes the kernels to the catalogue, which `listing.py` puts together.
"""

import importlib
import sys
from types import ModuleType
from typing import TYPE_CHECKING

_HOMES = {
    "Family": "families",
    "Variant": "families",
    "add": "memory.arrays",
    "attention": "attention.attention",
    "attention_backward": "attention.attention",
    "catalogue": "listing",
    "conv1d": "layers.convolutions",
    "conv2d": "layers.convolutions",
    "copy": "memory.arrays",
    "grouped_matmul": "grouped.matmul",
    "layer_norm": "memory.norms",
    "matmul": "gemm.matmul",
    "qkv_projection": "layers.projection",
    "rms_norm": "memory.norms",
    "rope": "layers.rope",
    "scaled_matmul": "scaled.matmul",
    "sgemm": "gemm.sgemm",
    "softmax": "memory.softmax",
    "sum": "memory.sums",
    "transpose": "memory.arrays",
}

if TYPE_CHECKING:
    from asmgen.kernels.attention.attention import attention, attention_backward
    from asmgen.kernels.families import Family, Variant
    from asmgen.kernels.gemm.matmul import matmul
    from asmgen.kernels.gemm.sgemm import sgemm
    from asmgen.kernels.grouped.matmul import grouped_matmul
    from asmgen.kernels.layers.convolutions import conv1d, conv2d
    from asmgen.kernels.layers.projection import qkv_projection
    from asmgen.kernels.layers.rope import rope
    from asmgen.kernels.listing import catalogue
    from asmgen.kernels.memory.arrays import add, copy, transpose
    from asmgen.kernels.memory.norms import layer_norm, rms_norm
    from asmgen.kernels.memory.softmax import softmax
    from asmgen.kernels.memory.sums import sum
    from asmgen.kernels.scaled.matmul import scaled_matmul
else:

    class _Library(ModuleType):
        def __getattr__(self, name):
            if name == "nn":  # It needs PyTorch, so it is not among the names that `*` imports.
                return importlib.import_module(f"{__name__}.nn")
            if name not in _HOMES:
                raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
            home = importlib.import_module(f"{__name__}.{_HOMES[name]}")
            return vars(self).setdefault(name, getattr(home, name))

        def __setattr__(self, name, value):
            # An import binds a folder's name here, which would hide the function that has the same one.
            if not (name in _HOMES and isinstance(value, ModuleType)):
                super().__setattr__(name, value)

        def __dir__(self):
            return sorted({*_HOMES, *(name for name in vars(self) if name.startswith("__"))})

    sys.modules[__name__].__class__ = _Library

__all__ = [
    "Family",
    "Variant",
    "add",
    "attention",
    "attention_backward",
    "catalogue",
    "conv1d",
    "conv2d",
    "copy",
    "grouped_matmul",
    "layer_norm",
    "matmul",
    "qkv_projection",
    "rms_norm",
    "rope",
    "scaled_matmul",
    "sgemm",
    "softmax",
    "sum",
    "transpose",
]
