"""The facts about a GCN module."""

from __future__ import annotations

from collections.abc import Iterator

from asmgen import gcn
from asmgen.cli.page.facts import Card, Facts, Loop, Residency
from asmgen.cli.page.pressure import live_counts
from asmgen.cli.page.rows import Rows
from asmgen.cli.page.subject import Subject
from asmgen.core.markup import Html
from asmgen.gcn.binding import Cell
from asmgen.gcn.matrices import Product
from asmgen.gcn.waits.code import Code, code_of, setups_of
from asmgen.passes import FlowGraph, Step

_FILES = {"v": "VGPRs", "a": "AGPRs", "s": "SGPRs"}
_PRESSURE = "The registers that hold a value yet to be read. A write counts as one to every lane."


def facts(subject: Subject, rows: Rows) -> Facts:
    found, module = Facts(pressure_note=_PRESSURE), subject.module
    for name, report in gcn.report(module, shared=subject.shared).items():
        found.cards.append(_card(report, rows.of(module.functions[name].statements[0]) if name else 0))
        found.loops += [
            Loop(
                name, range(loop.lines[0] - 1, loop.lines[1]), loop.depth, loop.mix, str(loop.estimate or "")
            )
            for loop in report.loops
        ]
    assert module.target
    code = code_of(module, setups_of(module, module.target))
    graph = FlowGraph(list(_steps(code)))
    for node, counts in live_counts(graph, lambda cell: (cell.file, 1), starts_empty=False):
        for file, name in _FILES.items() if code.operations[node].bound else ():
            found.pressure.setdefault(name, {})[rows.of(code.statements[node])] = counts[file]
    found.fragments = _fragments(code)
    tiles = dict.fromkeys(tile for signature in module.signatures.values() for tile in signature.tiles)
    found.swizzles = [tile._repr_html_() for tile in tiles]
    return found


def _fragments(code: Code) -> dict[str, list[Html]]:
    """A picture of the layouts of each matrix instruction, by its name."""
    pictures = {}
    for each in code.operations:
        bound = each.bound
        if bound and each.hardware and "blocks" in bound.variant.facts and bound.name not in pictures:
            pictures[bound.name] = [Html(Product.of(bound.variant, each.hardware.wave)._repr_html_())]
    return pictures


def _card(report: gcn.KernelReport, row: int) -> Card:
    figures = [
        (report.vgprs, "VGPRs"),
        (report.agprs, "AGPRs"),
        (report.sgprs, "SGPRs"),
        (report.lds, "LDS bytes"),
        (report.scratch, "scratch bytes"),
        (report.instructions, "instructions"),
    ]
    waves, allowed = report.occupancy.waves, report.occupancy.allowed
    remark = f"{waves} of {allowed['hardware']} waves of {report.wave} lanes"
    return Card(
        report.name or "fragment",
        row,
        figures,
        Residency("waves on a SIMD", allowed, waves / allowed["hardware"], remark),
    )


def _steps(code: Code) -> Iterator[Step[Cell]]:
    for block in code.blocks:
        onward = tuple(code.blocks[each].steps.start for each in block.successors)
        for node in block.steps:
            operation, is_last = code.operations[node], node == block.steps[-1]
            whole = operation.writes - operation.bound.partial if operation.bound else frozenset()
            yield Step(tuple(operation.reads), tuple(whole), (), onward if is_last else (), not is_last)
