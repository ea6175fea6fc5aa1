"""The parts of ptx_sweep.py, which holds the PTX spec and checker against ptxas.

`Drawer` draws legal instructions from forms, `near_miss` changes one thing in an instruction, a `Plan`
does both for many forms, and `judge` has ptxas and the checker each say whether it is legal.
"""

from tools.sweep.cases import Case
from tools.sweep.drawing import Drawer, Drawn
from tools.sweep.judging import Outcome, judge
from tools.sweep.mutations import near_miss
from tools.sweep.plan import Plan

__all__ = ["Case", "Drawer", "Drawn", "Outcome", "Plan", "judge", "near_miss"]
