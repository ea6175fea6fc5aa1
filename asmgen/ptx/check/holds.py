"""The registers of asynchronous matrix products: nothing touches them in flight, and a fence comes first.

A mistake is an error if every path between the two lines has it, and a warning if only some do.
"""

from __future__ import annotations

import contextlib
import functools
from typing import NamedTuple

from asmgen.ir import Name
from asmgen.ptx.check.findings import Findings
from asmgen.ptx.check.paths import Code, Line, TooManyPaths
from asmgen.ptx.resolve import Symbol
from asmgen.ptx.syntax import evaluate

_WAIT, _COMMIT, _FENCE = "wgmma.wait_group", "wgmma.commit_group", "wgmma.fence"
_DONE = -1

_Trail = tuple[frozenset[Symbol], bool]
"""On the way back from a product: the registers whose writes are sought, and whether a fence was met."""


class _Hold(NamedTuple):
    """The registers that an operation `writes`, and those that it only `reads`."""

    writes: frozenset[Symbol]
    reads: frozenset[Symbol]


class _Flight(NamedTuple):
    """How many `commits` have followed an operation, or `_DONE`, and the `copies` made of its results."""

    commits: int = 0
    copies: frozenset[Symbol] = frozenset()


def check_holds(code: Code, findings: Findings) -> None:
    holds = {index: hold for index in code.reachable if (hold := _hold_of(code.lines[index]))}
    waits = {index: _pending(line) for index, line in enumerate(code.lines) if line.name == _WAIT}
    blamed: set[int] = set()
    with contextlib.suppress(TooManyPaths):
        for index in holds:
            _check_flight(code, index, holds, waits, blamed, findings)
            _check_fence(code, index, holds, findings)


def _pending(wait: Line) -> int:
    return int(evaluate(wait.instruction.operands[0]).value)


def _hold_of(line: Line) -> _Hold | None:
    effects = (effect for effect in line.variant.effects if effect.verb == "hold" and effect.detail == _WAIT)
    operands = [line.operand(name) for effect in effects for name in effect.subjects]
    held = frozenset(register for operand in operands for register in line.registers(operand))
    return _Hold(held.intersection(line.written), held.difference(line.written)) if held else None


def _copied(line: Line) -> tuple[Symbol, Symbol] | None:
    """The destination and source of a plain move, which the assembler turns into a change of name."""
    operands = line.instruction.operands
    if "copy" not in line.variant.subjects("is") or not all(isinstance(each, Name) for each in operands):
        return None
    registers = [register for operand in operands for register in line.registers(operand)]
    return (registers[0], registers[1]) if len(registers) == 2 else None


def _check_flight(
    code: Code,
    start: int,
    holds: dict[int, _Hold],
    waits: dict[int, int],
    blamed: set[int],
    findings: Findings,
) -> None:
    """Report the first line on each path that touches what line `start` holds."""
    hold, oldest = holds[start], min(max(waits.values(), default=0), len(code.lines)) + 1
    early: dict[int, tuple[Symbol, int]] = {}
    in_time: set[int] = set()

    def visit(index: int, flight: _Flight, follows_finished: bool = False) -> _Flight | None:
        line, (commits, copies) = code.lines[index], flight
        if line.is_call or index == start:
            return None
        if line.name == _COMMIT and commits != _DONE:
            return _Flight(min(commits + 1, oldest), copies)
        if index in waits and commits > waits[index]:
            return _Flight(_DONE, copies) if follows_finished else None
        if (copy := _copied(line)) and (copy[1] in hold.writes or copy[1] in copies):
            return _Flight(commits, copies | {copy[0]})
        other = holds.get(index)
        if (register := _clash(line, other, hold, copies)) is None:
            if other and hold.writes <= other.writes and hold.reads <= other.reads:
                return None
            return _Flight(commits, copies.difference(line.step.writes)) if copies and not other else flight
        if commits == _DONE:
            in_time.add(index)
        else:
            early.setdefault(index, (register, commits))
        return None

    code.walk(start, _Flight(), visit)
    if early:  # Only a finding makes it worth following the paths on which the wait has come.
        code.walk(start, _Flight(), functools.partial(visit, follows_finished=True))
    for index in sorted(early.keys() - blamed):
        blamed.add(index)
        _report_touch(code.lines[index], code.lines[start], *early[index], index not in in_time, findings)


def _clash(line: Line, other: _Hold | None, hold: _Hold, copies: frozenset[Symbol]) -> Symbol | None:
    """A register of `hold` that `line` may not touch. Products may follow each other into one accumulator."""
    chained = other.writes if other else ()
    for register in line.step.reads:
        if (register in hold.writes or register in copies) and register not in chained:
            return register
    for register in line.written:
        if register in hold.reads or (register in hold.writes and register not in chained):
            return register
    return None


def _report_touch(
    line: Line, holder: Line, register: Symbol, commits: int, is_certain: bool, findings: Findings
) -> None:
    verb = "written" if register in line.written else "read"
    message = f"{register.name} is {verb} while the wgmma on line {holder.instruction.line} holds it"
    cure = f"put {_WAIT} {commits - 1} before this" if commits else f"put {_COMMIT} and {_WAIT} 0 before this"
    report = findings.error if is_certain else findings.warning
    message += "" if is_certain else ", on a path that goes round the wait"
    report("wgmma-hold", line.instruction, message, cure, part=register.name, related=[holder.instruction])


def _check_fence(code: Code, start: int, holds: dict[int, _Hold], findings: Findings) -> None:
    """Report line `start` if it can be reached with no fence from the entry, or from a write that it uses."""
    unfenced: dict[int, Symbol | None] = {}
    fenced: set[int] = set()

    def visit(index: int, state: _Trail, follows_fenced: bool = False) -> _Trail | None:
        (registers, has_fence), register = state, None
        if index >= 0:
            line = code.lines[index]
            if line.is_call or index == start:
                return None
            if line.name == _FENCE:
                return (registers, True) if follows_fenced else None
            if other := holds.get(index):
                # That product answers for what comes before it.
                return (rest, has_fence) if (rest := registers - other.writes - other.reads) else None
            register = next((each for each in line.written if each in registers), None)
            if register is None:
                return state
            if copy := _copied(line):
                return registers - {copy[0]} | {copy[1]}, has_fence
        elif not code.is_kernel:
            return None
        if has_fence:
            fenced.add(index)
        else:
            unfenced.setdefault(index, register)
        return None

    trail = holds[start].writes | holds[start].reads, False
    code.walk(start, trail, visit, backward=True)
    if not unfenced:
        return
    code.walk(start, trail, functools.partial(visit, follows_fenced=True), backward=True)
    index = max(unfenced.keys() - fenced or unfenced)
    register = unfenced[index]
    writer = code.lines[index].instruction if register else None
    since = f"line {writer.line} wrote {register.name}" if writer and register else "the kernel began"
    message = f"this wgmma has had no {_FENCE} since {since}" + ", on some paths" * (index in fenced)
    report = findings.warning if index in fenced else findings.error
    report("wgmma-fence", code.lines[start].instruction, message, f"put {_FENCE} before it", related=[writer])
