"""The barriers of a block, as far as their numbers, counts and threads are known without a run."""

from __future__ import annotations

import re
from typing import NamedTuple

from asmgen.core.numbers import rounded_up
from asmgen.ptx.check.findings import Findings
from asmgen.ptx.check.paths import Code, Line
from asmgen.ptx.check.threads import LANES, Threads, members, value_for

_BARRIERS = 16
_FORM = re.compile(r"bar(rier)?(\.cta)?(\.arrive|\.red)?")
_WARP = (1 << LANES) - 1


class _Use(NamedTuple):
    """What some threads give a barrier instruction. None is not known, and a `size` of 0 is the block."""

    number: int | None
    size: int | None


def is_barrier(form_name: str) -> bool:
    return _FORM.fullmatch(form_name) is not None


def check_barriers(code: Code, threads: Threads, findings: Findings) -> None:
    uses = {i: _uses(code.lines[i], i, threads) for i in code.reachable if is_barrier(code.lines[i].name)}
    verdicts = [_check_operands(code.lines[index], uses[index], threads, findings) for index in uses]
    if all(verdicts) and code.is_kernel and not any(line.is_call for line in code.lines):
        _check_partners(code, uses, threads, findings)
    if any(_parted(running, threads.arriving(0)) for running in set(map(threads.running, uses))):
        _check_divergence(code, set(uses), threads, findings)


def _only_arrives(line: Line) -> bool:
    return line.name.endswith(".arrive")


def _uses(line: Line, index: int, threads: Threads) -> dict[_Use, int]:
    """Each way in which the line is run, and by which threads."""
    operands = line.operand("number"), line.operand("threads")
    numbers, counts = (threads.values(index, operand) if operand else (0,) for operand in operands)
    running, uses = threads.running(index), dict[_Use, int]()
    is_uniform = len(numbers or ()) < 2 and len(counts or ()) < 2
    for thread, those in [(0, running)] if is_uniform else ((each, 1 << each) for each in members(running)):
        use = _Use(*(value_for(each, thread) % (1 << 32) if each else None for each in (numbers, counts)))
        uses[use] = uses.get(use, 0) | those
    return uses if running else {}


def _check_operands(line: Line, uses: dict[_Use, int], threads: Threads, findings: Findings) -> bool:
    """Whether its numbers and counts can be met. Threads that may not exist get the benefit of the doubt."""
    faults = [fault for use in uses if (fault := _fault(use, threads))]
    if not faults or (len(faults) < len(uses) and not threads.is_fixed):
        return True
    findings.error("barrier-count", line.instruction, *faults[0])
    return False


def _fault(use: _Use, threads: Threads) -> tuple[str, str] | None:
    number, count = use.number or 0, use.size or 0
    if number >= _BARRIERS:
        return f"there is no barrier {number}", f"a block's barriers go from 0 to {_BARRIERS - 1}"
    if count % LANES:
        return (
            f"this barrier counts {count} threads",
            f"barriers count whole warps: give a multiple of {LANES}",
        )
    if count > _whole_warps(threads.count):
        limit = threads.count if threads.is_fixed else f"at most {threads.count}"
        return f"this barrier counts {count} threads, and the block has {limit}", "count only those that come"
    return None


def _whole_warps(count: int) -> int:
    return rounded_up(count, LANES)


class _Party(NamedTuple):
    """All the `threads` that use a barrier in one way, and the `first` line at which some do."""

    use: _Use
    only_arrives: bool
    first: Line
    threads: int


def _parties(code: Code, uses: dict[int, dict[_Use, int]], whole: int | None) -> list[_Party]:
    """The uses of all lines, merged. One with no count is given that of the `whole` block."""
    found: dict[tuple[_Use, bool], _Party] = {}
    for index in uses:
        line = code.lines[index]
        for use, those in uses[index].items():
            key = use._replace(size=whole) if use.size == 0 else use, _only_arrives(line)
            party = found.get(key, _Party(*key, line, 0))
            found[key] = party._replace(threads=party.threads | those)
    return list(found.values())


def _check_partners(
    code: Code, uses: dict[int, dict[_Use, int]], threads: Threads, findings: Findings
) -> None:
    """A barrier may be used with several counts in turn, so only a use that nothing can match is wrong."""
    whole = _whole_warps(threads.count) if threads.is_fixed else None
    parties = _parties(code, uses, whole)
    for (number, size), only_arrives, line, _ in parties:
        if number is None or size is None:
            continue
        here = [each for each in parties if each.use.number in (number, None)]
        alike = [each for each in here if each.use.size in (size, None)]
        waiting = [each for each in here if not each.only_arrives]
        if only_arrives and waiting and all(each.only_arrives for each in alike):
            count, other = waiting[0].use.size, waiting[0].first.instruction
            message = f"this counts {size} threads at barrier {number}, but line {other.line} {count}"
            cure = "give both the number of threads that arrive and that wait, together"
            findings.error("barrier-count", line.instruction, message, cure, related=[other])
        elif whole and len(waiting) == len(here) and _is_counted(line):
            warps = {thread // LANES for each in alike for thread in members(each.threads)}
            if (coming := LANES * len(warps)) < size < whole:
                message = f"barrier {number} waits for {size} threads, and only {coming} can come"
                findings.error("barrier-count", line.instruction, message, "count only those that come")


def _is_counted(line: Line) -> bool:
    return line.operand("threads") is not None


def _parted(some: int, among: int) -> tuple[int, int] | None:
    """A thread of `some`, and one of the same warp that is only `among` the others."""
    for first in range(0, among.bit_length(), LANES):
        inside, outside = (some & among) >> first & _WARP, (among & ~some) >> first & _WARP
        if inside and outside:
            return first + next(members(inside)), first + next(members(outside))
    return None


def _check_divergence(code: Code, barriers: set[int], threads: Threads, findings: Findings) -> None:
    """Report the first guard that sends lanes of one warp to different barriers, one of them aligned."""
    for index in code.reachable:
        if not (code.lines[index].step.jumps or index in barriers):
            continue
        running = threads.satisfying(index)
        if running is None or (lanes := _parted(running, threads.arriving(index))) is None:
            continue
        one, other = (_next_barriers(code, barriers, threads, index, thread) for thread in lanes)
        aligned = [
            at for ends in (one, other) if all(_is_aligned(code.lines[at]) for at in ends) for at in ends
        ]
        if one and other and one.isdisjoint(other) and aligned:
            message = (
                f"threads {min(lanes)} and {max(lanes)} of one warp come to different barrier instructions"
            )
            cure = (
                "a warp must run an aligned barrier together: move it out of the branch, or use barrier.sync"
            )
            report = findings.error if threads.is_fixed or max(lanes) == 1 else findings.warning
            related = [code.lines[at].instruction for at in sorted({index, *one, *other} - {min(aligned)})]
            report("divergence", code.lines[min(aligned)].instruction, message, cure, related=related)
            return


def _is_aligned(line: Line) -> bool:
    words = line.instruction.opcode.split(".")
    return "bar" in words or "aligned" in words


def _next_barriers(code: Code, barriers: set[int], threads: Threads, start: int, thread: int) -> set[int]:
    """The barriers that `thread` may run first from line `start` on, or none if it need not run any."""
    found, pending, seen = set(), [start], {start}
    while pending:
        index = pending.pop()
        if index == len(code.lines) or code.lines[index].is_call:
            return set()
        for target, runs, those in threads.exits(index):
            if those >> thread & 1 and runs and index in barriers:
                found.add(index)
            elif those >> thread & 1 and target not in seen:
                seen.add(target)
                pending.append(target)
    return found
