"""Binds all the instructions of a module, each for the wave size of the function that it is in."""

from __future__ import annotations

from collections.abc import Mapping

from asmgen.core.errors import SourceError, UsageError
from asmgen.core.targets import Target
from asmgen.gcn import structure
from asmgen.gcn.binding.binder import binder
from asmgen.gcn.binding.bound import Bound
from asmgen.gcn.meaning import resolve
from asmgen.ir import Instruction, Module
from asmgen.spec import Mismatch


def wave_sizes(module: Module, target: Target) -> Mapping[Instruction, int]:
    """The lanes in a wave at each instruction: as its kernel says, or else as the module does."""
    if target.lanes == 64:
        return dict.fromkeys(module.instructions(), 64)
    sizes = dict.fromkeys(module.instructions(), 64 if structure.wave_size(module) == 64 else target.lanes)
    for function in structure.functions(module):
        if function.is_kernel and (lanes := structure.wave_size(module, function.name)):
            sizes |= dict.fromkeys(function.instructions(), lanes)
    return sizes


def bind_module(module: Module, *, strict: bool = True) -> Mapping[Instruction, Bound]:
    """The binding of each of `module.instructions()`, for the module's own target.

    An instruction that does not bind raises `SourceError`, or if not `strict`, is left out.
    """
    if strict and (failures := mismatches(module)):
        raise SourceError(*[failure.at(i.location, str(i)) for i, failure in failures.items()])
    return {i: verdict for i, verdict in module.derived(_verdicts).items() if isinstance(verdict, Bound)}


def mismatches(module: Module) -> Mapping[Instruction, Mismatch]:
    """Each of `module.instructions()` that does not bind, and why."""
    return {i: verdict for i, verdict in module.derived(_verdicts).items() if isinstance(verdict, Mismatch)}


def _verdicts(module: Module) -> dict[Instruction, Bound | Mismatch]:
    if module.target is None:
        raise UsageError("this module names no target; give one to parse or read")
    sizes = wave_sizes(module, module.target)
    return {i: _verdict(module, i, module.target, wave) for i, wave in sizes.items()}


def _verdict(module: Module, instruction: Instruction, target: Target, wave: int) -> Bound | Mismatch:
    try:
        return binder(target, wave).bind(resolve(instruction, module))
    except Mismatch as mismatch:
        return mismatch
