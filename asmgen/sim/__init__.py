"""Runs kernels with no GPU, and names the races that a GPU would hide.

`Device("sim:sm_90a")` is the way in. The functions exported here change the launches that a `with`
block makes on it.

The files here know no vendor. A launch is cut into `Batch`es of whole clusters, whose threads run
together as NumPy arrays. A `Scheduler` says which run next, an `Order` what each has synchronised
with, and a `Monitor` checks every access to a `Region` of memory against the accesses before it.
"""

from asmgen.sim.settings import allow_unwritten, sample, step_budget
from asmgen.sim.tracing import Trace, TracedStep, trace
from asmgen.sim.transactions import LineTraffic, Traffic, traffic

__all__ = [
    "LineTraffic",
    "Trace",
    "TracedStep",
    "Traffic",
    "allow_unwritten",
    "sample",
    "step_budget",
    "trace",
    "traffic",
]
