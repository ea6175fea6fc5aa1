"""A module's instructions as one flow graph of operations.

Besides instructions and raw words, two kinds of node take no time: the start of a function that is called,
and the way into a label from above, where a wait can stand outside the loop that the label begins.
"""

from __future__ import annotations

import dataclasses
import functools
import itertools
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from asmgen.core.targets import Target
from asmgen.gcn import structure
from asmgen.gcn.binding import binder
from asmgen.gcn.descriptors import descriptors
from asmgen.gcn.meaning import resolve
from asmgen.gcn.waits import jumps
from asmgen.gcn.waits.operations import (
    ANY_ORDER,
    Hardware,
    Operation,
    Queue,
    capacities,
    marked,
    operation,
    unknown,
)
from asmgen.gcn.waits.rules import classified
from asmgen.ir import Directive, Function, Instruction, Label, Module, Statement
from asmgen.passes.flow import Block, FlowGraph
from asmgen.spec import Mismatch

UNATTENDED = "unattended"
"""The trait of code whose author has left all waiting to asmgen, so that cautions apply to it."""

GAP = Operation(frozenset(), states=0)

_LEFT_RUNNING = "vscnt"
_ALIGNMENTS = (".p2align", ".align", ".balign", ".p2alignl", ".balignl")


class Setup(NamedTuple):
    """What is known of one function, or of the code outside them all."""

    hardware: Hardware
    is_called: bool = False
    is_unattended: bool = False


@dataclass(frozen=True)
class Code:
    """Node by node, the `operations`, and the `statements` that a cure would go before.

    `counted` and `relative` are as in `Jumps`.
    """

    module: Module
    statements: Sequence[Statement]
    operations: Sequence[Operation]
    blocks: Sequence[Block]
    counted: Collection[int]
    relative: Sequence[range]

    def marking(self, nodes: Collection[int], trait: str) -> Code:
        """The same code, in which `nodes` also have `trait`."""
        operations = list(self.operations)
        for node in nodes:
            operations[node] = marked(operations[node], trait)
        return dataclasses.replace(self, operations=operations)

    def having(self, trait: str) -> list[int]:
        return [node for node, each in enumerate(self.operations) if trait in each.traits]


def setups_of(module: Module, target: Target) -> Mapping[str | None, Setup]:
    """What `module` says of each function, and under None, of the code outside them."""
    target_id = structure.target_id(module)
    usual = Hardware(target, target.lanes, xnack=not target_id or target_id.xnack is not False)
    splits = {name: bool(each.values.get("tg_split")) for name, each in descriptors(module).items()}
    all_split = bool(splits) and all(splits.values())
    found: dict[str | None, Setup] = {}
    for function, statements in _parts(module):
        name = function.name if function else None
        hardware = usual._replace(
            wave=max(usual.wave, structure.wave_size(module, name) or 0),
            tg_split=splits.get(name or "", all_split),
        )
        traits = set().union(
            *{_operation(module, s, hardware).traits for s in statements if isinstance(s, Instruction)}
        )
        # Old files have kernels with no descriptor, and there only the way that one ends tells.
        is_kernel = (
            function is None or function.is_kernel or ("flow:exit" in traits and not descriptors(module))
        )
        is_called = not is_kernel and ("flow:return" in traits or "flow:exit" not in traits)
        is_unattended = traits.isdisjoint(("wait", "unknown"))
        earlier = found.get(name)
        found[name] = Setup(hardware, is_called, is_unattended and (not earlier or earlier.is_unattended))
    return found


def code_of(module: Module, setups: Mapping[str | None, Setup]) -> Code:
    """The flow graph of `module`."""
    statements: list[Statement] = []
    operations: list[Operation] = []
    labels: dict[Label, int] = {}
    starts: dict[int, Setup] = {}
    sections = dict(zip(module.expanded, structure.sections(module), strict=True))
    code_sections = {sections[instruction] for instruction in module.instructions()}
    for function, run in _parts(module):
        setup = setups[function.name if function else None]
        if function:
            starts[len(statements)] = setup
            statements.append(run[0])
            operations.append(_caller(setup.hardware) if setup.is_called else GAP)
        for statement in run:
            if sections[statement] in code_sections:
                for each in _nodes(module, statement, setup, operations[-1] if operations else GAP):
                    statements.append(statement)
                    operations.append(each)
                if isinstance(statement, Label):
                    labels[statement] = len(statements)
    flow = jumps.Jumps(module, statements, operations, labels)
    steps = flow.steps(starts)
    _apply_convention(operations, flow, starts)
    code = Code(module, statements, operations, FlowGraph(steps).blocks, flow.counted, flow.relative)
    return _with_fences(code)


def _parts(module: Module) -> Iterator[tuple[Function | None, Sequence[Statement]]]:
    done = 0
    for function in sorted(module.functions.values(), key=lambda function: function.start):
        yield None, module.expanded[done : function.start]
        yield function, function.statements
        done = function.stop
    yield None, module.expanded[done:]


def _nodes(module: Module, statement: Statement, setup: Setup, previous: Operation) -> list[Operation]:
    if isinstance(statement, Instruction):
        found = _operation(module, statement, setup.hardware)
        return [marked(found, UNATTENDED) if setup.is_unattended else found]
    name = statement.name if isinstance(statement, Directive) else None
    if isinstance(statement, Directive) and name in structure.DATA_SIZES:
        return [unknown(None, setup.hardware)] * len(statement.operands)
    return [GAP] if (isinstance(statement, Label) or name in _ALIGNMENTS) and previous.states else []


def _operation(module: Module, instruction: Instruction, hardware: Hardware) -> Operation:
    resolved = resolve(instruction, module)
    try:
        return operation(binder(hardware.target, hardware.wave).bind(resolved), hardware)
    except Mismatch:
        return unknown(resolved, hardware)


@functools.cache
def _caller(hardware: Hardware) -> Operation:
    """All that a caller may have left in flight."""
    traits = classified(hardware.traits | {"caller", "unit:vector_memory", "writes:global"})
    return Operation(traits, queues=tuple(Queue(name, ANY_ORDER) for name in capacities(traits)), states=0)


def _apply_convention(operations: list[Operation], flow: jumps.Jumps, starts: Mapping[int, Setup]) -> None:
    """Mark the returns of called functions, and make each call come back with only stores in flight."""
    is_called = False
    for node, each in enumerate(operations):
        is_called = starts[node].is_called if node in starts else is_called
        if node in flow.calls:
            counters = capacities(each.traits)
            operations[node] = dataclasses.replace(
                marked(each, "calls"),
                limits={name: 0 for name in counters if name != _LEFT_RUNNING},
            )
        elif is_called and node in flow.returns:
            operations[node] = marked(each, "returns")


def _with_fences(code: Code) -> Code:
    """Mark what an invalidation follows as `acquires`, and what follows a write-back as `releases`."""
    events = [
        n for n, each in enumerate(code.operations) if not each.traits.isdisjoint(("memory", "barrier"))
    ]
    pairs = list(itertools.pairwise(events))
    acquiring = [one for one, other in pairs if "invalidate" in code.operations[other].traits]
    releasing = [other for one, other in pairs if "write_back" in code.operations[one].traits]
    return code.marking(acquiring, "acquires").marking(releasing, "releases")
