"""The passes for whole modules. Macros are expanded first, and a fragment counts as one kernel."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator

from asmgen.core.errors import UsageError
from asmgen.gcn import structure
from asmgen.gcn.descriptors import descriptors
from asmgen.gcn.edit import GcnEditor
from asmgen.gcn.meaning import program
from asmgen.gcn.passes.allocation import allocated, is_virtual
from asmgen.gcn.passes.body import Body
from asmgen.gcn.passes.machine import NO_LIMITS, Limits, Machine
from asmgen.gcn.passes.scheduling import scheduled, with_last_line_ended
from asmgen.ir import Function, Module
from asmgen.ir.splice import spliced


def schedule(module: Module, limits: Limits = NO_LIMITS) -> Module:
    """`module` with its instructions in a better order. Follow it with `repair`, for the new padding."""
    module = _expanded(module)
    return spliced(module, [(place, scheduled(body, limits)) for place, body in _bodies(module)])


def allocate(module: Module, limits: Limits = NO_LIMITS) -> Module:
    """`module` with hardware registers for its virtual ones, and descriptors that cover them.

    Raises `AllocationError` if they don't fit. Follow it with `repair`, for the waits and padding.
    """
    module = _expanded(module)
    results = [
        (function, allocated(body, limits))
        for function, body in _bodies(module)
        if any(map(is_virtual, body.statements))
    ]
    module = spliced(module, [(function, result.statements) for function, result in results])
    editor = GcnEditor(module)
    for function, result in results:
        if function.name in descriptors(module):
            editor.cover(module.functions[function.name], **result.usage._asdict())
    return editor.apply()


def _expanded(module: Module) -> Module:
    if not isinstance(module, Module):
        raise UsageError(f"this takes a GCN module, as from gcn.parse, not {type(module).__name__}")
    program(module)
    module = module.expand()
    return dataclasses.replace(module, statements=with_last_line_ended(module.statements))


def _bodies(module: Module) -> Iterator[tuple[Function, Body]]:
    if module.target is None:
        raise UsageError("this module names no target; give one to parse or read, or with --target")
    fragment = Function(module, "", True, 0, len(module.expanded))
    for function in module.functions.values() or [fragment]:
        machine = Machine(module.target, structure.wave_size(module, function.name) or module.target.lanes)
        yield function, Body(module, function.statements, machine, function.is_kernel)
