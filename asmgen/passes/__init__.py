"""Analyses that every vendor shares. They see a function only as `Step`s: reads, writes and jumps."""

from asmgen.passes.assignment import unwritten_reads
from asmgen.passes.flow import Block, FlowGraph, Step
from asmgen.passes.liveness import Liveness

__all__ = ["Block", "FlowGraph", "Liveness", "Step", "unwritten_reads"]
