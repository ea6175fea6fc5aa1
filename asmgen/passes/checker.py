"""Checks an allocation, with none of the allocator's reasoning: no liveness, ranges or interference.

Why it is sound. Run the virtual program and the allocated one side by side, and watch one lane. Call
an element of a virtual register *written* once this lane has written it, and *lost* while its home
holds something else. A write makes its own elements written and not lost, and makes lost every other
written element with the same home. Nothing else changes a register. If no instruction reads a lost
element in any lane, then by induction each one gets the same inputs in both programs, and so gives
the same results and takes the same branch. (What is read before it is written has no value to keep.)
An instruction that reads across lanes is a read in every lane, active or not. A copy whose two ends
have one home changes nothing, so it loses nothing, and may be dropped.

The two sets are carried forwards and joined by union until they stop growing, so they cover every run.
They are carried along `Paths`, which the allocator supplies and which are not trusted: `_check_paths`
proves that they hold at the start, and that each way out of a stretch leads to another that allows it.
What is trusted is the adapter's description of each instruction.
"""

from __future__ import annotations

import heapq
import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from asmgen.core.diagnostics import Diagnostic
from asmgen.passes.program import HARDWARE, Cell, File, Homes, Logic, Op, Paths, Program, Span, Stretch

_Bits = dict[Cell, bool]


def check_allocation(program: Program, file: File, homes: Homes, paths: Paths) -> list[Diagnostic]:
    """All that is wrong with keeping the virtual registers of `file` in `homes`."""
    faults = list(_check_places(program, file, homes)) or list(_check_paths(program, file, paths))
    faults = faults or list(_check_values(program, file, homes, paths))
    return [
        Diagnostic("error", "allocation", message, op.statement.location)
        for op, message in {(id(op), message): (op, message) for op, message in faults}.values()
    ]


def _home(span: Span, homes: Homes) -> int:
    return span.first + (0 if span.name == HARDWARE else homes[span.file, span.name])


def _check_places(program: Program, file: File, homes: Homes) -> Iterator[tuple[Op, str]]:
    misplaced = {
        span: fault
        for span in program.spans.get(file.name, ())
        if span.name != HARDWARE and (fault := _misplacement(span, file, homes))
    }
    for op in program.ops:
        if misplaced:
            yield from ((op, f"{s.name} {misplaced[s]}") for s in op.reads + op.writes if s in misplaced)
            continue
        for kind, one, other, banks in op.rules:
            if one.file != file.name or one.name == other.name:
                continue
            here, there = _home(one, homes), _home(other, homes)
            if kind == "banks":
                if here % banks == there % banks:
                    yield op, f"{one.name or here} and {other.name or there} are in one bank"
            elif here < there + other.size and there < here + one.size and (kind == "apart" or here != there):
                yield op, f"{one.name or here} and {other.name or there} overlap"


def _misplacement(span: Span, file: File, homes: Homes) -> str | None:
    if (span.file, span.name) not in homes:
        return "has no register"
    first = _home(span, homes)
    if first < 0 or first + span.size > min(file.limit, span.below or file.limit):
        return f"is at {first}, out of bounds"
    if first % span.align:
        return f"is at {first}, which is no multiple of {span.align}"
    if not file.reserved.isdisjoint(range(first, first + span.size)):
        return "is in a reserved register"
    return None


def _check_paths(program: Program, file: File, paths: Paths) -> Iterator[tuple[Op, str]]:
    """Show that no lane can leave `paths`."""
    ops, mask = program.ops, program.mask if file.per_lane else None
    switch = mask.cells[0] if mask else None

    def is_covered(start: int, bits: _Bits, among: Iterable[int]) -> bool:
        active = bits[switch] if switch else True
        return start >= len(ops) or any(
            stretch.ops.start == start and stretch.active == active and stretch.known <= bits.items()
            for stretch in map(paths.stretches.__getitem__, among)
        )

    at_start = [{switch: on} for on in {True, program.starts_full}] if switch else [{}]
    if not all(is_covered(0, bits, paths.starts) for bits in at_start):
        yield ops[0], "a lane can start in a way that the allocator did not follow"
    for stretch in paths.stretches:
        last = ops[stretch.ops[-1]]
        if any(_ends_stretch(ops[index], mask) for index in stretch.ops[:-1]):
            yield last, "the allocator overlooked a branch, or a change of the active lanes, before this"
        for bits in _outcomes(ops, stretch, mask) if mask else [{}]:
            is_on = switch is not None and bits[switch]
            ways = [] if is_on and last.idle == "jumps" else list(last.jumps)
            if last.continues and not (is_on and last.idle == "continues"):
                ways.append(stretch.ops.stop)
            if not all(is_covered(start, bits, stretch.successors) for start in ways):
                yield last, "a lane can go on from here in a way that the allocator did not follow"


def _ends_stretch(op: Op, mask: Span | None) -> bool:
    if op.jumps or not op.continues:
        return True
    return mask is not None and any(
        mask.cells[0] in _spoilt(s, mask) for s in op.writes if s.file == mask.file
    )


def _spoilt(written: Span, mask: Span) -> list[Cell]:
    """The first cell of each mask that shares a register with `written`."""
    places = range(written.first - mask.size + 1, written.first + written.size)
    return [(written.file, written.name, place) for place in places]


def _outcomes(ops: Sequence[Op], stretch: Stretch, mask: Span) -> Iterator[_Bits]:
    """What may be known of a lane's bits after `stretch`. Each says whether the lane is active."""
    switch = mask.cells[0]
    bits = {**dict(stretch.known), switch: stretch.active}
    *body, last = (ops[index] for index in stretch.ops)
    for op in body:
        _advance(bits, op, mask)
    deciding = [each for logic in last.logic if logic.result == switch for each in logic.inputs]
    open_ = list({each for each in deciding if isinstance(each, tuple) and each not in bits})
    for guess in itertools.product((False, True), repeat=len(open_)):
        _advance(after := bits | dict(zip(open_, guess, strict=True)), last, mask)
        yield from [after] if switch in after else [after | {switch: False}, after | {switch: True}]


def _advance(bits: _Bits, op: Op, mask: Span) -> None:
    possible = [(logic.result, _results(logic, bits)) for logic in op.logic]
    for span in op.writes:
        for cell in _spoilt(span, mask):
            bits.pop(cell, None)
    bits.update((cell, results.pop()) for cell, results in possible if len(results) == 1)


def _results(logic: Logic, bits: _Bits) -> set[bool]:
    given = [bits.get(each) if isinstance(each, tuple) else each for each in logic.inputs]
    return {
        bool(logic.table >> row & 1)
        for row in range(1 << len(given))
        if all(bit is None or bit == bool(row >> place & 1) for place, bit in enumerate(given))
    }


class _Elements:
    """The elements of one file's registers. A set of them is an integer, with a bit for each.

    `given` are the hardware's own, which count as written from the start. `faults` are by operation.
    """

    def __init__(self, program: Program, file: File, homes: Homes) -> None:
        self._ops, self._file, self._homes = program.ops, file.name, homes
        self._tenants: dict[int, int] = defaultdict(int)
        self._members: dict[Span, list[tuple[int, int]]] = {}
        self.given = 0
        self.faults: set[tuple[int, str]] = set()
        elements: dict[Cell, tuple[int, int]] = {}
        for span in program.spans.get(file.name, ()):
            for home, cell in enumerate(span.cells, _home(span, homes)):
                if cell not in elements:
                    self._tenants[home] |= 1 << len(elements)
                    self.given |= (span.name == HARDWARE) << len(elements)
                    elements[cell] = len(elements), home
            self._members[span] = [elements[cell] for cell in span.cells]

    def run(self, stretch: Stretch, written: int, lost: int) -> tuple[int, int]:
        """The elements that are written and those that are lost, after `stretch`."""
        file, members, homes = self._file, self._members, self._homes
        for index in stretch.ops:
            op = self._ops[index]
            for span in op.reads:
                if span.file == file and (stretch.active or span.all_lanes):
                    for element, home in members[span]:
                        if lost & 1 << element:
                            what = span.name or "its own value"
                            self.faults.add((index, f"{file}{home} may no longer hold {what} here"))
            for span in op.writes:
                if span.file == file and (stretch.active or span.all_lanes):
                    is_idle = op.copy and _home(op.reads[0], homes) == _home(span, homes)
                    for element, home in members[span]:
                        bit = 1 << element
                        written |= bit
                        lost = (lost | (bit if is_idle else written & self._tenants[home])) ^ bit
            if len(op.writes) > 1:
                results = {each for span in op.writes if span.file == file for each in members[span]}
                if len({home for _, home in results}) < len(results):
                    self.faults.add((index, "two results share a register"))
        return written, lost


def _check_values(program: Program, file: File, homes: Homes, paths: Paths) -> Iterator[tuple[Op, str]]:
    """Find the reads of lost elements."""
    elements = _Elements(program, file, homes)
    entering = dict.fromkeys(paths.starts, (elements.given, 0))
    pending = sorted((0, paths.stretches[number].ops.start, number) for number in paths.starts)
    queued = set(paths.starts)
    while pending:
        sweep, start, number = heapq.heappop(pending)
        queued.remove(number)
        stretch = paths.stretches[number]
        written, lost = elements.run(stretch, *entering[number])
        for successor in stretch.successors:
            before = entering.get(successor)
            joined = (written | before[0], lost | before[1]) if before else (written, lost)
            if joined != before:
                entering[successor] = joined
                if successor not in queued:
                    queued.add(successor)
                    onward = paths.stretches[successor].ops.start
                    heapq.heappush(pending, (sweep + (onward <= start), onward, successor))
    return ((program.ops[index], message) for index, message in sorted(elements.faults))
