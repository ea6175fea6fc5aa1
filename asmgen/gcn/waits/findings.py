"""Missing waits and hazards, as diagnostics."""

from __future__ import annotations

import bisect
import dataclasses
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from asmgen.core.diagnostics import Diagnostic, Severity
from asmgen.core.spelling import counted
from asmgen.core.targets import Target
from asmgen.gcn.binding import Cell
from asmgen.gcn.waits import cures
from asmgen.gcn.waits.code import Code, code_of, setups_of
from asmgen.gcn.waits.counters import Wait, missing_waits
from asmgen.gcn.waits.hazards import CLAUSE, Hazard, hazards
from asmgen.gcn.waits.pacing import with_pacing
from asmgen.gcn.waits.rules import Level
from asmgen.ir import Module

Need = TypeVar("Need", Wait, Hazard)

_UNKNOWN = "asmgen does not know what line {} does, and it may see to this"


def check_waits(module: Module, target: Target) -> Iterator[Diagnostic]:
    """Each instruction that may start too soon. One of a macro is reported for each call."""
    code = with_pacing(code_of(module, setups_of(module, target)))
    unknown = code.having("unknown")
    found = [(waits[0].node, _of_waits(code, waits)) for waits in _by_node(code, missing_waits)]
    found += [(own[0].node, _of_hazards(code, own)) for own in _by_node(code, hazards)]
    seen = set()
    for node, (finding, producer) in sorted(found, key=lambda entry: entry[0]):
        if (finding.code, finding.location) not in seen:
            seen.add((finding.code, finding.location))
            yield _doubted(code, finding, unknown, producer, node)


def _by_node(code: Code, find: Callable[[Code, Level], list[Need]]) -> list[list[Need]]:
    """The errors are sought on their own, as the cure for a mere warning could hide one."""
    everything = find(code, Level.CAUTION)
    doubts = [need for need in everything if need.level > Level.ERROR]
    groups: dict[int, list[Need]] = {}
    for need in find(code, Level.ERROR) + doubts if doubts else everything:
        groups.setdefault(need.node, []).append(need)
    return [sorted(group, key=lambda need: need.level) for group in groups.values()]


def _of_waits(code: Code, waits: Sequence[Wait]) -> tuple[Diagnostic, int]:
    wait = waits[0]
    producer, notes = _described(code, wait.producer), []
    if isinstance(wait.held, Cell):
        verb = "reads" if wait.held in code.operations[wait.node].reads else "overwrites"
        state = "loaded" if wait.held in code.operations[wait.producer].writes else "read"
        message = f"this {verb} {wait.held}, which {producer} may not have {state} yet"
        if "via:any_order" in code.operations[wait.producer].traits:
            notes.append("it may complete in any order, so only a count of 0 waits for it")
    elif "caller" in code.operations[wait.producer].traits:
        message = f"this does not wait for what the caller started: {wait.held.why}"
    else:
        message = f"{producer} may not be complete: {wait.held.why}"
    notes.append(_advice(cures.waiting(waits)))
    return _finding(code, "missing-wait", message, waits, notes), wait.producer


def _of_hazards(code: Code, own: Sequence[Hazard]) -> tuple[Diagnostic, int]:
    hazard = own[0]
    producer = _described(code, hazard.producer)
    if hazard.cell and hazard.cell.file not in ("", "state"):
        producer += f", with which it shares {hazard.cell},"
    if hazard.cure:
        message = f"this comes too soon after {producer.removesuffix(',')}"
    else:
        message = f"this needs {counted(hazard.needs, 'wait state')} after {producer} and has {hazard.has}"
    notes = [hazard.why] if hazard.why else []
    notes.append(f"{_advice(cures.padding(own))} (the rule is {hazard.rule})")
    if hazard.rule == CLAUSE:
        notes.append("or end the target in :xnack-, if the code will never run with XNACK on")
    return _finding(code, "hazard", message, own, notes), hazard.producer


def _finding(code: Code, name: str, message: str, needs: Sequence[Need], notes: Sequence[str]) -> Diagnostic:
    statement = code.statements[needs[0].node]
    related = tuple(dict.fromkeys(code.statements[need.producer].location for need in needs))
    severity: Severity = "error" if needs[0].level == Level.ERROR else "warning"
    return Diagnostic(severity, name, message, statement.location, related, tuple(notes), str(statement))


def _doubted(code: Code, finding: Diagnostic, unknown: Sequence[int], producer: int, node: int) -> Diagnostic:
    """`finding`, as no more than a warning if a raw word or an unknown instruction has a part in it."""
    place = bisect.bisect(unknown, min(producer, node))
    if place == len(unknown) or unknown[place] > max(producer, node):
        return finding
    note = _UNKNOWN.format(code.statements[unknown[place]].line)
    return dataclasses.replace(finding, severity="warning", notes=(*finding.notes, note))


def _described(code: Code, node: int) -> str:
    statement = code.statements[node]
    return f"the {statement.parts()[0]} of line {statement.line}"


def _advice(lines: Sequence[str]) -> str:
    return f"put {' and '.join(f'`{line}`' for line in lines)} before it"
