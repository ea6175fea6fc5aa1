"""Building instruction streams from Python, for any vendor.

An `Op` checks each call against the spec and appends an instruction to the `Builder` in use.
A vendor subclasses `Builder` to say how its operands are spelt and how sugar is lowered.
"""

from asmgen.build.builder import Adapter, Builder, current
from asmgen.build.control import Label, break_, continue_, loop, otherwise, when
from asmgen.build.kernel import Kernel
from asmgen.build.ops import Op
from asmgen.build.values import Value, Var, sink

__all__ = [
    "Adapter",
    "Builder",
    "Kernel",
    "Label",
    "Op",
    "Value",
    "Var",
    "break_",
    "continue_",
    "current",
    "loop",
    "otherwise",
    "sink",
    "when",
]
