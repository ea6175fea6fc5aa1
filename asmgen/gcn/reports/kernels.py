"""`gcn.report`."""

from __future__ import annotations

import bisect
import collections
from collections.abc import Iterator, Mapping
from typing import Any

from asmgen.core.errors import UsageError
from asmgen.gcn import structure
from asmgen.gcn.check.usage import kernel_usage, usage_in
from asmgen.gcn.descriptors import descriptors
from asmgen.gcn.metadata import metadata
from asmgen.gcn.passes.machine import Machine, Usage
from asmgen.gcn.passes.operations import traits
from asmgen.gcn.reports.loops import Loop, loops
from asmgen.gcn.reports.occupancy import SIMDS, occupancy
from asmgen.gcn.reports.results import KernelReport, LoopReport
from asmgen.gcn.reports.timing import estimate
from asmgen.gcn.waits.code import Code, code_of, setups_of
from asmgen.gcn.waits.operations import Operation
from asmgen.ir import Label, Module, Statement

_APART = {"wait": "wait", "dependency_wait": "wait", "nop": "padding", "barrier": "barrier"}


def report(module: Module, *, shared: int = 0, shortest: bool = False) -> dict[str, KernelReport]:
    """The resources and the loops of each kernel, by its name. A fragment has the name "".

    `shared` is the LDS that a launch adds, in bytes. Of the ways through a loop that have the most products,
    a pass takes the longest, or else the `shortest`, which suits a loop whose branches are seldom entered.
    """
    if not isinstance(module, Module) or module.dialect.name != "gcn":
        raise UsageError("report takes a GCN module, as from gcn.parse or kernel.module(target)")
    if module.target is None:
        raise UsageError("this module names no target; give one to parse or read, or with --target")
    if type(shared) is not int or shared < 0:
        raise UsageError(f"shared is a number of bytes, not {shared!r}")
    setups = setups_of(module, module.target)
    code = code_of(module, setups)
    starts = {statement: node for node, statement in reversed(list(enumerate(code.statements)))}
    kernels = {
        name: starts[function.statements[0]]
        for name, function in module.functions.items()
        if not setups[name].is_called
    }
    if not module.functions and module.instructions():
        kernels[""] = 0
    lines = _lines(module)
    return {name: _kernel(code, name, start, shared, lines, shortest) for name, start in kernels.items()}


def _lines(module: Module) -> Mapping[Statement, int]:
    """The line of each statement in the module's text. One that a macro or another file made is left out."""
    lines, line = {}, 1
    for statement in module.statements:
        text = statement.text
        lines[statement] = line + text[: len(text) - len(text.lstrip())].count("\n")
        line += text.count("\n")
    return lines


def _kernel(
    code: Code, name: str, start: int, shared: int, lines: Mapping[Statement, int], shortest: bool
) -> KernelReport:
    module = code.module
    assert module.target
    machine = Machine(module.target, max(structure.wave_size(module, name) or 0, module.target.lanes))
    instructions = module.functions[name].instructions() if name else module.instructions()
    named = kernel_usage(module).get(name) or usage_in(module, instructions)
    usage = Usage(*map(named.count, "vas"))

    fields, entry = _declarations(module, name)
    if negative := next((field for field, value in fields.items() if value < 0), None):
        raise UsageError(f"{name} has a negative {negative}; asmgen check shows where")
    lds = shared + fields.get("group_segment_fixed_size", 0)
    threads: int | None
    match entry.get(".reqd_workgroup_size"), entry.get(".max_flat_workgroup_size"):
        case [int(x), int(y), int(z)], _ if min(x, y, z) > 0:
            threads, is_exact = x * y * z, True
        case _, most:
            threads, is_exact = most if isinstance(most, int) and most > 0 else None, False
    # The hardware sets aside what the descriptor asks for, which may be more than the code names.
    vector, scalar = fields.get("next_free_vgpr", usage.vector), fields.get("next_free_sgpr", usage.sgprs)
    resident = occupancy(machine, Usage(vector, 0, scalar), lds, threads, is_exact)

    together = -(-(threads or 1) // (machine.wave * SIMDS))
    first = bisect.bisect(code.blocks, start, key=lambda block: block.steps.start) - 1
    return KernelReport(
        name,
        machine.target.name,
        machine.wave,
        threads,
        *usage,
        lds,
        fields.get("private_segment_fixed_size", 0),
        len(instructions),
        resident,
        tuple(
            _loop(code, loop, machine, resident.waves, together, lines)
            for loop in loops(code, first, shortest)
        ),
    )


def _declarations(module: Module, name: str) -> tuple[Mapping[str, int], Mapping[str, Any]]:
    """The descriptor's fields, or the metadata's for those that come to no number; and the metadata."""
    descriptor, document = descriptors(module).get(name), metadata(module)
    entry: Mapping[str, Any] = (document and document.kernels.get(name)) or {}
    sizes = ("group_segment_fixed_size", "private_segment_fixed_size")
    fields = {size: entry[f".{size}"] for size in sizes if isinstance(entry.get(f".{size}"), int)}
    return {**fields, **(descriptor.values if descriptor else {})}, entry


def _loop(
    code: Code, loop: Loop, machine: Machine, waves: int, together: int, lines: Mapping[Statement, int]
) -> LoopReport:
    path = [each for node in loop.path if (each := code.operations[node]).states]
    is_timed = waves and loop.is_innermost and all(each.bound and "calls" not in each.traits for each in path)
    statements = [code.statements[node] for node in loop.nodes if code.operations[node].states]
    numbers = [lines.get(statement) or statement.line for statement in statements]
    return LoopReport(
        next(_labels_before(code, loop.path[0]), f"at line {numbers[0]}"),
        (min(numbers), max(numbers)),
        loop.depth,
        dict(collections.Counter(map(_kind, path)).most_common()),
        estimate(path, machine, waves, together, loop.staggered) if is_timed else None,
    )


def _labels_before(code: Code, node: int) -> Iterator[str]:
    statements = code.module.expanded
    for place in range(statements.index(code.statements[node]), 0, -1):
        if isinstance(statement := statements[place - 1], Label):
            yield statement.name
        elif statement is code.statements[max(node - 1, 0)]:
            return


def _kind(operation: Operation) -> str:
    if operation.bound is None:
        return "unknown"
    apart = (kind for trait, kind in _APART.items() if trait in operation.traits)
    return next(apart, None) or traits(operation.bound.variant).unit
