"""Measures an NVIDIA GPU itself: its instructions, memories, barriers and TMA."""

from asmgen.bench.micro.results import Result, report
from asmgen.bench.micro.suite import measure, measure_instructions

__all__ = ["Result", "measure", "measure_instructions", "report"]
