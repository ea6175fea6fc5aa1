"""The parts of fuzz.py, which looks for text that asmgen answers with neither a result nor a clear error.

A *sample* is a text in one dialect: a real file after a few slips, one drawn from a loose grammar, or a
*shape* grown to some size. It is parsed, and then put through every *job* that takes a module. A *fault* is
an exception that is not ours, an error at a line that the text lacks, a broken promise of a job, or a
job that outruns its time or memory.
"""

from tools.fuzzing.excesses import excesses
from tools.fuzzing.jobs import Fault, Sample, shrunk, tried
from tools.fuzzing.samples import draw, originals
from tools.fuzzing.shapes import NESTS, QUADRATIC, SHAPES, grown

__all__ = [
    "NESTS",
    "QUADRATIC",
    "SHAPES",
    "Fault",
    "Sample",
    "draw",
    "excesses",
    "grown",
    "originals",
    "shrunk",
    "tried",
]
