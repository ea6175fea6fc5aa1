"""Holds the hazard rules against LLVM's hazard recognizer, on short runs of drawn instructions."""

from tools.hazards.drawing import RunDrawer, samples_of
from tools.hazards.judging import Outcome, judge

__all__ = ["Outcome", "RunDrawer", "judge", "samples_of"]
