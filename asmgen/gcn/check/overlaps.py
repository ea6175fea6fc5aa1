"""Tells which overlaps of a result with a source spoil nothing that is used.

For a multiply-add of 32 bits, LLVM takes the one of 64 and leaves the high half of the addend undefined. It
may then put the result there. That can spoil only the result's high half and the carry, which nothing reads.
"""

from __future__ import annotations

from collections.abc import Mapping

from asmgen.core.targets import Target
from asmgen.gcn.binding import Bound, Cell
from asmgen.gcn.waits.code import code_of, setups_of
from asmgen.gcn.waits.dataflow import solve
from asmgen.ir import Instruction, Module, Statement

_Spoilt = dict[Cell, frozenset[int]]
"""The registers that may be wrong, each with the nodes whose overlap is to blame."""


def harmless_overlaps(
    module: Module, target: Target, bindings: Mapping[Instruction, Bound]
) -> set[Statement]:
    """The instructions that overwrite only an addend's high half, where nothing uses what that bears on."""
    doubted = {each for each, bound in bindings.items() if bound.doubts and _overlaps_only_high_half(bound)}
    if not doubted:
        return set()
    code = code_of(module, setups_of(module, target))

    def run(nodes: range, entry: _Spoilt) -> tuple[_Spoilt, list[int]]:
        spoilt, used = dict(entry), set[int]()
        for node in nodes:
            operation = code.operations[node]
            bound = operation.bound
            high = _high_half(bound) if bound else None
            is_opaque = not operation.traits.isdisjoint(("unknown", "calls", "flow:return"))
            for cell in spoilt if is_opaque else spoilt.keys() & operation.reads - {high}:
                used |= spoilt[cell]
            blamed = spoilt.get(high, frozenset()) if high else frozenset()
            blamed |= {node} if code.statements[node] in doubted else set()
            for cell in bound.writes - bound.partial if bound else ():
                spoilt.pop(cell, None)
            if bound and blamed:
                spoilt |= dict.fromkeys(bound.writes - {bound.operands[0].cells[0]}, blamed)
        return spoilt, list(used)

    harmful = {code.statements[node] for node in solve(code.blocks, _Spoilt(), _merged, run)}
    return {each for each in doubted if each not in harmful}


def _high_half(bound: Bound) -> Cell | None:
    """The register that `bound` reads only as the high half of its addend."""
    addend = bound.operand(str(bound.variant.facts.get("addend")))
    if addend is None or not addend.cells or bound.options.get("clamp"):
        return None
    others = [cell for each in bound.operands if each.is_read and each is not addend for cell in each.cells]
    return None if addend.cells[-1] in others else addend.cells[-1]


def _overlaps_only_high_half(bound: Bound) -> bool:
    shared = {cell for result, source in bound.apart for cell in source.cells if cell in result.cells}
    return shared == {_high_half(bound)}


def _merged(one: _Spoilt, other: _Spoilt) -> _Spoilt:
    return one | other | {cell: one[cell] | other[cell] for cell in one.keys() & other.keys()}
