"""GPU assembly from Python: build it, read and edit it, check it, and launch it.

`asmgen.ptx` is NVIDIA's dialect, `asmgen.gcn` AMD's, and `asmgen.kernels` the kernel library. The names
here are imported when first used, so that each job pays only for what it needs.
"""

import importlib
from typing import TYPE_CHECKING

from asmgen.core.diagnostics import Diagnostic
from asmgen.core.dtypes import DType, as_dtype
from asmgen.core.errors import (
    AllocationError,
    AsmgenError,
    AssemblyError,
    BuildError,
    DeviceError,
    KernelFault,
    KernelWarning,
    LaunchError,
    ParseError,
    SourceError,
    SpecError,
    ToolError,
    UsageError,
)
from asmgen.core.location import Location
from asmgen.core.targets import Target, as_target
from asmgen.core.tensor_map import TensorMap
from asmgen.ir import Module

if TYPE_CHECKING:
    from asmgen import bench, frameworks, gcn, ir, kernels, lang, ptx, runtime, sim, tile
    from asmgen.files import read
    from asmgen.runtime import Device
else:
    _HOMES = {"Device": "runtime", "read": "files"}

    def __getattr__(name):
        if name in _HOMES:
            return getattr(importlib.import_module(f"asmgen.{_HOMES[name]}"), name)
        if name in __all__:
            return importlib.import_module(f"asmgen.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return sorted({*globals(), *__all__})


__version__ = "0.1.0"

__all__ = [
    "AllocationError",
    "AsmgenError",
    "AssemblyError",
    "BuildError",
    "DType",
    "Device",
    "DeviceError",
    "Diagnostic",
    "KernelFault",
    "KernelWarning",
    "LaunchError",
    "Location",
    "Module",
    "ParseError",
    "SourceError",
    "SpecError",
    "Target",
    "TensorMap",
    "ToolError",
    "UsageError",
    "as_dtype",
    "as_target",
    "bench",
    "check",
    "frameworks",
    "gcn",
    "ir",
    "kernels",
    "lang",
    "lift",
    "ptx",
    "read",
    "runtime",
    "sim",
    "tile",
]


def check(module: Module, target: Target | str | None = None) -> list[Diagnostic]:
    """All that is wrong with `module` and not silenced, for `target` or else the one that it names."""
    from asmgen.ir.silencing import unsilenced

    dialect = _require_module(module, "check").dialect
    return unsilenced(
        module, dialect.check(module, None if target is None else as_target(target, dialect.name))
    )


def lift(module: Module) -> str:
    """Python source, with one builder call for each instruction, that leaves an equal program in `module`."""
    return _require_module(module, "lift").dialect.lift(module)


def _require_module(module: object, job: str) -> Module:
    if not isinstance(module, Module):
        sources = "ptx.parse(text), asmgen.read(path) or kernel.module(target)"
        raise UsageError(f"{job} takes a Module, not {type(module).__name__}; get one from {sources}")
    return module
