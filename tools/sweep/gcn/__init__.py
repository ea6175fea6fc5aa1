"""The parts of gcn_sweep.py, which holds the GCN spec and checker against llvm-mc.

A `Plan` draws legal instructions from the spec and near misses of them, and takes others from the
disassembly of random words. `judge` has llvm-mc and the checker each say whether one is legal, and
`uncovered` lists the mnemonics that llvm-mc knows and the spec does not.
"""

from tools.sweep.gcn.census import census, uncovered
from tools.sweep.gcn.judging import Case, judge
from tools.sweep.gcn.plan import Plan, cases_in

__all__ = ["Case", "Plan", "cases_in", "census", "judge", "uncovered"]
