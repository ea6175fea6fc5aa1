"""Runs PTX.

`linker.py` lays a module out and compiles each instruction to a `Step`, by the function that
semantics/ registers for its form. A `Machine` runs those steps on a `Strand` of threads at a time.
"""

from asmgen.sim.ptx.linker import load

__all__ = ["load"]
