"""Binds all the instructions of a module, each for the wave size of the function that it is in."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from asmgen.core.errors import SourceError, UsageError
from asmgen.core.targets import Target
from asmgen.gcn import structure
from asmgen.gcn.binding.bound import Bound
from asmgen.gcn.binding.selection import binder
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


def bind_module(
    module: Module, target: Target | None = None, *, strict: bool = True
) -> Mapping[Instruction, Bound]:
    """The binding of each of `module.instructions()`, for `target` or else the module's own.

    An instruction that does not bind raises `SourceError`, or if not `strict`, is left out.
    """
    verdicts = _verdicts(module, target)
    if strict and verdicts.failures:
        raise SourceError(*[failure.at(i.location, str(i)) for i, failure in verdicts.failures.items()])
    return verdicts.bindings


def mismatches(module: Module, target: Target | None = None) -> Mapping[Instruction, Mismatch]:
    """Each of `module.instructions()` that does not bind, and why."""
    return _verdicts(module, target).failures


class _Verdicts(NamedTuple):
    bindings: dict[Instruction, Bound]
    failures: dict[Instruction, Mismatch]


def _verdicts(module: Module, target: Target | None) -> _Verdicts:
    target = target or module.target
    if target is None:
        raise UsageError("this module names no target; give one to parse or read, or with --target")
    known = module.derived(_verdicts_by_target)
    if target not in known:
        verdicts = _Verdicts({}, {})
        for instruction, wave in wave_sizes(module, target).items():
            try:
                verdicts.bindings[instruction] = binder(target, wave).bind(resolve(instruction, module))
            except Mismatch as mismatch:
                verdicts.failures[instruction] = mismatch
        known[target] = verdicts
    return known[target]


def _verdicts_by_target(module: Module) -> dict[Target, _Verdicts]:
    return {}
