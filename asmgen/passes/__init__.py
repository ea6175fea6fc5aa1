"""The analyses and passes that every vendor shares.

Flow and liveness see a function as `Step`s: reads, writes and jumps. The allocator, its checker and
the scheduler see it as a `Program`, which adds register files, lanes and effects.
"""

from asmgen.passes.allocator import Allocator
from asmgen.passes.assignment import unwritten_reads
from asmgen.passes.checker import check_allocation
from asmgen.passes.flow import Block, FlowGraph, Step
from asmgen.passes.lanes import lane_paths, wave_paths
from asmgen.passes.lifetimes import Lifetimes
from asmgen.passes.liveness import Liveness
from asmgen.passes.markers import Marker
from asmgen.passes.program import HARDWARE, File, Logic, Op, Program, Rule, Span
from asmgen.passes.regions import Budget, schedule

__all__ = [
    "HARDWARE", "Allocator", "Block", "Budget", "File", "FlowGraph", "Lifetimes",
    "Liveness", "Logic", "Marker", "Op", "Program", "Rule", "Span", "Step",
    "check_allocation", "lane_paths", "schedule", "unwritten_reads", "wave_paths",
]  # fmt: skip
