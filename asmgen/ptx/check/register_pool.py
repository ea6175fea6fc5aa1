"""`setmaxnreg`: the count that a kernel starts with, the direction of each change, and the block's pool."""

from __future__ import annotations

from typing import NamedTuple

from asmgen.ptx.check.findings import Findings
from asmgen.ptx.check.paths import Code
from asmgen.ptx.check.threads import Threads
from asmgen.ptx.register_counts import REGISTER_FILE, count_at_entry
from asmgen.ptx.syntax import evaluate

_WARPGROUP = 128


class _Course(NamedTuple):
    """The counts that a warpgroup may have `before` each change, and at the `end`. 0 is any count."""

    before: dict[int, set[int]]
    end: set[int]


def changes_registers(form_name: str) -> bool:
    return form_name.startswith("setmaxnreg.")


def check_register_pool(code: Code, threads: Threads, findings: Findings) -> None:
    changes = {
        index: int(evaluate(code.lines[index].instruction.operands[0]).value)
        for index in code.reachable
        if changes_registers(code.lines[index].name)
    }
    if not changes:
        return
    at_entry = count_at_entry(code.header, (line.instruction for line in code.lines)) if code.is_kernel else 0
    if code.is_kernel and not at_entry:
        message = f"setmaxnreg is ignored, since {code.header.name} fixes no register count at its entry"
        cure = "give the kernel .maxnreg, or a block size together with .minnctapersm"
        findings.error(
            "setmaxnreg", code.lines[min(changes)].instruction, message, cure, related=[code.header]
        )
        return
    firsts = range(
        0, min(threads.count, REGISTER_FILE // max(at_entry, 1) // _WARPGROUP * _WARPGROUP), _WARPGROUP
    )
    courses = [_follow(code, threads, first, changes, at_entry) for first in firsts]
    if _check_directions(code, changes, courses, findings) and at_entry:
        _check_pool(code, threads, changes, courses, at_entry, findings)


def _follow(code: Code, threads: Threads, thread: int, changes: dict[int, int], at_entry: int) -> _Course:
    course = _Course({}, set())
    pending = [(0, at_entry)]
    seen = set(pending)
    while pending:
        index, count = pending.pop()
        if index == len(code.lines):
            course.end.add(count)
            continue
        for target, runs, those in threads.exits(index):
            if not those >> thread & 1:
                continue
            if runs and index in changes:
                course.before.setdefault(index, set()).add(count)
            after = 0 if code.lines[index].is_call else changes.get(index, count)
            if (state := (target, after if runs else count)) not in seen:
                seen.add(state)
                pending.append(state)
    return course


def _check_directions(
    code: Code, changes: dict[int, int], courses: list[_Course], findings: Findings
) -> bool:
    """Whether each change can go the way that it says."""
    are_right = True
    for index, count in changes.items():
        line = code.lines[index]
        before = {each for course in courses for each in course.before.get(index, ())}
        rises = line.name.endswith(".inc")
        if before and all(each and (each > count if rises else each < count) for each in before):
            had = min(before) if rises else max(before)
            message = f"{line.name} can't {'lower' if rises else 'raise'} the count from {had} to {count}"
            findings.error("register-pool", line.instruction, message, f"write .{'dec' if rises else 'inc'}")
            are_right = False
    return are_right


def _check_pool(
    code: Code,
    threads: Threads,
    changes: dict[int, int],
    courses: list[_Course],
    at_entry: int,
    findings: Findings,
) -> None:
    """An error if every allowed size of block overdraws its pool, and a warning if the largest does."""
    rises = {index for index, count in changes.items() if count > at_entry}
    blocks = [courses[:size] for size in range(len(courses) if threads.is_fixed else 1, len(courses) + 1)]
    demands = [
        _overdraft(block, changes, at_entry)
        for block in blocks
        if any(rises.intersection(course.before) for course in block)
    ]
    if not demands or (largest := demands[-1]) is None or not (all(demands) or code.setting("maxntid")):
        return
    index, counts = largest
    message = (
        f"a block of {_WARPGROUP * len(counts)} threads waits here for ever: its warpgroups need"
        f" {' + '.join(map(str, counts))} registers a thread, and the pool has {len(counts)} × {at_entry}"
    )
    cure = f"the counts can average no more than the {at_entry} that each warpgroup starts with"
    report = findings.error if all(demands) else findings.warning
    others = [code.lines[other].instruction for other in changes if other != index]
    report("register-pool", code.lines[index].instruction, message, cure, related=others)


def _overdraft(block: list[_Course], changes: dict[int, int], at_entry: int) -> tuple[int, list[int]] | None:
    """A change that can't be granted, and the least that each warpgroup then has."""
    if any(0 in counts for course in block for counts in (course.end, *course.before.values())):
        return None
    pool = at_entry * len(block)
    lowest = [min([at_entry, *(changes[index] for index in course.before)]) for course in block]
    final = [min(course.end, default=least) for course, least in zip(block, lowest, strict=True)]
    for index in sorted(changes, key=changes.__getitem__, reverse=True):
        takers = [at for at, course in enumerate(block) if index in course.before]
        peaks = [[*lowest[:at], changes[index], *lowest[at + 1 :]] for at in takers]
        if peaks and sum(least := min(peaks, key=sum)) > pool:
            return index, least
        if sum(final) > pool and any(final[at] == changes[index] for at in takers):
            return index, final
    return None
