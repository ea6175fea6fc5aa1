"""Runs PTX.

`linker.py` lays a module out and compiles each instruction to a `Step`, by the function that
semantics/ registers for its form. A `Machine` runs those steps on a `Strand` of threads at a time.
"""

from asmgen.sim.ptx.linker import load
from asmgen.sim.ptx.tensor_maps import encode_tensor_map

__all__ = ["encode_tensor_map", "load"]
