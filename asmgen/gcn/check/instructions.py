"""Each instruction on its own: whether the target has it, with these operands and modifiers."""

from __future__ import annotations

from collections.abc import Iterator

from asmgen.core.diagnostics import Diagnostic
from asmgen.core.targets import Target
from asmgen.gcn.binding import OPAQUE, bind_module, binder, mismatches, wave_sizes
from asmgen.gcn.check.findings import error, finding
from asmgen.gcn.check.overlaps import harmless_overlaps
from asmgen.gcn.meaning import resolve
from asmgen.gcn.operands import Resolved
from asmgen.ir import Module
from asmgen.spec import Mismatch


def check_instructions(module: Module, target: Target) -> Iterator[Diagnostic]:
    failures = mismatches(module, target)
    waves = wave_sizes(module, target) if failures else {}
    for instruction, mismatch in failures.items():
        if mismatch.code != OPAQUE:
            hints = _wave_hints(resolve(instruction, module), target, waves[instruction])
            yield error(mismatch.code, instruction, mismatch.message, *mismatch.notes, *hints)
    bindings = bind_module(module, target, strict=False)
    harmless = harmless_overlaps(module, target, bindings)
    for instruction, bound in bindings.items():
        for doubt in bound.doubts:
            if doubt.code != "overlap" or instruction not in harmless:
                yield finding("warning", doubt.code, instruction, doubt.message, *doubt.notes)


def _wave_hints(resolved: Resolved, target: Target, wave: int) -> list[str]:
    """A note, if the instruction would be legal in waves of the other size."""
    other = target.lanes if wave == 64 else 64
    try:
        binder(target, other).bind(resolved)
    except Mismatch:
        return []
    return [f"this is right for wave{other}, but the code is for wave{wave}; see .amdhsa_wavefront_size32"]
