"""The shared scheduler and register allocator, for PTX. ptxas does both again, so they run on request."""

from asmgen.ptx.passes.allocation import allocate
from asmgen.ptx.passes.scheduling import schedule

__all__ = ["allocate", "schedule"]
