"""Each instruction on its own: whether it is one that the target has, with these operands and modifiers."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator

from asmgen.core.diagnostics import Diagnostic
from asmgen.core.targets import Target
from asmgen.gcn.binding import OPAQUE, bind_module, mismatches
from asmgen.ir import Module


def check_instructions(module: Module, target: Target) -> Iterator[Diagnostic]:
    for instruction, mismatch in mismatches(module).items():
        if mismatch.code != OPAQUE:
            yield mismatch.at(instruction.location, str(instruction))
    for instruction, bound in bind_module(module, strict=False).items():
        for doubt in bound.doubts:
            yield dataclasses.replace(doubt.at(instruction.location, str(instruction)), severity="warning")
