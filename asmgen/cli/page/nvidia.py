"""The facts about a PTX module."""

from __future__ import annotations

import itertools
import math
from collections import Counter

from asmgen.cli.page import nvidia_layouts
from asmgen.cli.page.facts import Card, Facts, Loop, Residency
from asmgen.cli.page.pressure import live_counts
from asmgen.cli.page.rows import Rows
from asmgen.cli.page.subject import Subject
from asmgen.core.dtypes import find_dtype
from asmgen.core.errors import AssemblyError, SourceError, ToolError
from asmgen.core.spelling import counted
from asmgen.ir import Binary, Function
from asmgen.passes import FlowGraph, Span, Step
from asmgen.passes.loops import find_loops, reverse_postorder
from asmgen.ptx import sass
from asmgen.ptx.occupancy import occupancy
from asmgen.ptx.passes.body import Body, bodies
from asmgen.ptx.resolve import Symbol

_USUAL_BLOCK = 256
_PRESSURE = (
    "The 32-bit words of PTX's registers that hold a value yet to be read, in the order written. "
    "ptxas schedules and allocates again, so its count differs."
)


def facts(subject: Subject, rows: Rows) -> Facts:
    found, module, binary = Facts(pressure_note=_PRESSURE), subject.module, None
    try:
        binary = module.assemble(subject.target, options=subject.options)
        found.findings += binary.diagnostics
        found.sass = sass.disassemble(module, subject.target, subject.options)
    except AssemblyError as error:
        found.findings += error.diagnostics
        found.absent["machine"] = "ptxas refuses this module, so it has no machine code or occupancy."
    except ToolError as error:
        found.absent["machine"] = f"There is no {'SASS' if binary else 'machine code or occupancy'}: {error}."
    kernels = [function for function in module.functions.values() if function.is_kernel]
    found.cards = [_card(kernel, subject, binary, rows) for kernel in kernels]
    try:
        for body in bodies(module):
            _follow(body, rows, found)
    except SourceError as error:
        first = error.diagnostics[0]
        found.absent["flow"] = f"The code can't be followed from {first.location} on: {first.message}."
    found.fragments = nvidia_layouts.fragments(module)
    found.swizzles = nvidia_layouts.swizzles(subject)
    return found


def _card(kernel: Function, subject: Subject, binary: Binary | None, rows: Rows) -> Card:
    row, count = rows.of(kernel.statements[0]), (len(kernel.instructions()), "instructions")
    if binary is None or kernel.name not in binary.resources:
        return Card(kernel.name, row, [count], None)
    used, signature = binary.resources[kernel.name], subject.module.signatures[kernel.name]
    dynamic = max(subject.shared, signature.dynamic_shared)
    figures = [
        (used.registers, "registers"),
        (used.shared, "static shared bytes"),
        (dynamic, "dynamic shared bytes"),
        (used.stack, "stack bytes"),
        (used.spill_stores + used.spill_loads, "spilt bytes moved"),
        count,
    ]
    known = math.prod(signature.block or subject.block or [signature.max_threads or 0])
    threads = known or _USUAL_BLOCK
    resident = occupancy(binary.target, threads, used.registers, used.shared + dynamic)
    warps = resident.blocks * resident.warps
    remark = (
        f"{warps} of {resident.most_warps} warps, in {counted(resident.blocks, 'block')} of {threads} threads"
    )
    remark += "" if known else " (assumed; give --block)"
    return Card(
        kernel.name,
        row,
        figures,
        Residency("blocks on a multiprocessor", resident.allowed, warps / resident.most_warps, remark),
    )


def _follow(body: Body, rows: Rows, found: Facts) -> None:
    """Add the pressure and the loops of one function."""
    numbers = itertools.count()
    ops = body.program(lambda symbol: _span(symbol, next(numbers))).ops
    steps = [Step(op.reads, op.writes, (), op.jumps, op.continues) for op in ops]
    graph, at = FlowGraph(steps), [rows.of(op.statement) for op in ops]
    starts_empty = body.function.is_kernel
    for index, counts in live_counts(graph, lambda span: (span.file, span.size), starts_empty=starts_empty):
        for file in ("registers", "predicates"):
            series = found.pressure.setdefault(file, {})
            series[at[index]] = max(counts[file], series.get(at[index], 0))
    for loop in find_loops(graph.blocks, reverse_postorder(graph.blocks, 0) if ops else {}):
        inside = sorted(index for block in loop.body for index in graph.blocks[block].steps)
        mix = dict(Counter(ops[index].unit for index in inside).most_common())
        span = range(at[inside[0]], rows.spans[ops[inside[-1]].statement].stop)
        found.loops.append(Loop(body.function.name, span, loop.depth, mix))


def _span(symbol: Symbol, number: int) -> Span:
    """A register, which `number` tells from others of its name. The special ones take no room."""
    variable = symbol.variable
    dtype = find_dtype(variable.type) if variable else None
    if variable is None or dtype is None:
        return Span("special", str(number))
    if dtype.family == "predicate":
        return Span("predicates", str(number))
    return Span("registers", str(number), size=-(-dtype.bits * variable.vector // 32))
