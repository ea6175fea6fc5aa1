"""The parts of sim_differential.py, which holds the simulator's arithmetic against a GPU's.

A *trial* is a line of PTX whose register names say all that is needed to run it: `%a1_f32` is input 1,
with values that suit an f32; `%d0_b32` is a result; `[%m0_u64]` is memory that is both. `draw` makes
trials from the spec, `run` gives their results on a device, and a `Record` keeps a digest of each.
"""

from tools.differential.drawing import draw
from tools.differential.record import Record, digest
from tools.differential.running import Outcome, run

__all__ = ["Outcome", "Record", "digest", "draw", "run"]
