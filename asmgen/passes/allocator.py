"""The register allocator.

Invariant: each virtual register has one home for the whole function, no instruction is added, and
the checker has accepted the result. What does not fit is an error that says what is live where.
"""

from __future__ import annotations

import functools
from collections import defaultdict

from asmgen.core.diagnostics import Diagnostic
from asmgen.core.errors import AllocationError
from asmgen.core.location import Location
from asmgen.passes.bundles import Bundle, Bundles
from asmgen.passes.checker import check_allocation
from asmgen.passes.lanes import lane_paths, wave_paths
from asmgen.passes.lifetimes import Lifetimes
from asmgen.passes.packing import pack, peak
from asmgen.passes.program import HARDWARE, File, Op, Paths, Program, Span

_MOST_LINES = 12
_MOST_NAMES = 4


class Allocator:
    """Allocates one file at a time, since what one takes may limit the next. `homes` gathers the results."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.homes: dict[tuple[str, str], int] = {}

    def paths(self, file: File) -> Paths:
        return self._lane_paths if file.per_lane else self._wave_paths

    @functools.cached_property
    def _lane_paths(self) -> Paths:
        return lane_paths(self.program)

    @functools.cached_property
    def _wave_paths(self) -> Paths:
        return wave_paths(self.program)

    def allocate(self, file: File) -> int:
        """Find a home for each virtual register of `file`. The result is one more than the highest in use."""
        program = self.program
        if file.name not in program.spans:
            return 0
        lifetimes = Lifetimes(program, file.name, self.paths(file))
        bundles = Bundles(program, file, lifetimes)
        separate = len(bundles.movable())
        bundles.coalesce()
        packing = pack(bundles)
        if packing.homeless:
            error = _overflow(program, bundles, packing.homeless[0])
            if len(bundles.movable()) == separate:
                raise error
            # A copy lets a value change its place, which may be just what makes it fit.
            bundles = Bundles(program, file, lifetimes)
            packing = pack(bundles)
            if packing.homeless:
                raise error
        for name, (bundle, offset) in bundles.places.items():
            if name != HARDWARE:
                self.homes[file.name, name] = packing.bases[bundle] + offset
        if faults := check_allocation(program, file, self.homes, self.paths(file)):
            notice = "the allocator's result failed its check, which is a bug in asmgen; please report it"
            raise AllocationError(Diagnostic("error", "allocation", notice, faults[0].location), *faults)
        return packing.used

    def home(self, span: Span) -> int:
        """The first hardware register of `span`."""
        return span.first + (0 if span.name == HARDWARE else self.homes[span.file, span.name])

    def is_idle(self, op: Op) -> bool:
        """Whether `op` copied a virtual register, and now copies a register to itself."""
        if not op.copy or op.reads[0].name == op.writes[0].name == HARDWARE:
            return False
        return self.home(op.reads[0]) == self.home(op.writes[0])


def _overflow(program: Program, bundles: Bundles, homeless: Bundle) -> AllocationError:
    file, lifetimes = bundles.file, bundles.lifetimes
    usable = file.limit - sum(number < file.limit for number in file.reserved)
    limit = f"{usable} can be used" + (f" {file.reason}" if file.reason else "")
    most, position = peak(bundles)
    name = homeless.names[0]
    if most > usable:
        message = f"{most} {file.name} registers are live here, and only {limit}"
        cure = (
            "nothing is spilled: compute values nearer to their use, keep fewer at once, or raise the limit"
        )
    elif not homeless.allowed and homeless.width <= usable:
        spans = ((op, span) for op in program.ops for span in op.reads + op.writes)
        op = [op for op, span in spans if span.name == name and span.size > 1][-1:] or program.ops[:1]
        message = f"no place for {name} gives each part of it that is used the alignment that it needs"
        cure = "copy the part that is out of step into a register of its own"
        return AllocationError(
            Diagnostic("error", "registers", message, op[0].statement.location, (), (cure,))
        )
    else:
        position = min((start for slot in homeless.slots.values() for start, _ in slot.ranges), default=0)
        wanted = f"run of {homeless.width} {file.name} registers" if homeless.width > 1 else "register"
        message = f"no {wanted} is free for the whole life of {name}; at most {most} are live, and {limit}"
        cure = "tuples, pinned registers and calls leave gaps: copy a long-lived value, or raise the limit"
    sources = _live_at(program, bundles, position)
    notes = [
        f"{len(names)} from {location or 'the start'}: {_listed(names)}"
        for location, names in sources[:_MOST_LINES]
    ]
    if rest := sources[_MOST_LINES:]:
        notes.append(f"{sum(len(names) for _, names in rest)} from {len(rest)} other lines")
    related = tuple(location for location, _ in sources if location)
    where = program.ops[lifetimes.op_at(position)].statement.location
    return AllocationError(Diagnostic("error", "registers", message, where, related, (*notes, cure)))


def _live_at(program: Program, bundles: Bundles, position: int) -> list[tuple[Location | None, list[str]]]:
    """A name for each register that is live there, by the line that wrote it, the busiest line first."""
    lifetimes = bundles.lifetimes
    sources: dict[Location | None, list[str]] = defaultdict(list)
    for bundle in (bundles.hardware, *bundles.movable()):
        for slot in bundle.slots.values():
            live = (c for c in sorted(slot.cells) if any(a <= position < b for a, b in lifetimes.ranges[c]))
            if (cell := next(live, None)) is None:
                continue
            file, name, place = lifetimes.cells[cell]
            writes = [at for at, source in slot.writes if source not in slot.cells]
            at = max((at for at in writes if at <= position), default=writes[0] if writes and name else None)
            location = None if at is None else program.ops[lifetimes.op_at(at)].statement.location
            sources[location and location._replace(column=1)].append(name or f"{file}{place}")
    return sorted(sources.items(), key=lambda source: -len(source[1]))


def _listed(names: list[str]) -> str:
    distinct = list(dict.fromkeys(names))
    return ", ".join(distinct[:_MOST_NAMES]) + (", ..." if len(distinct) > _MOST_NAMES else "")
