"""Turns GCN into Python that builds the same program, with one call for each instruction.

The Python is run as it is written. An instruction that it would not give back unchanged stays as text.
"""

from asmgen.gcn.lift.lifter import lift

__all__ = ["lift"]
