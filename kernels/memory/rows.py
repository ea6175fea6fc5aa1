"""How softmax and the norms deal rows to threads, which hold them in registers and so read them once.

A row goes to a team: a part of a warp, or a block. One that is too long for a block is cut into segments, and
takes three launches. The first makes notes on each segment, such as its maximum, the second merges the notes
of each row, and the third reads the segments again and writes the result.

So a kernel of rows takes `out`, `x` and `notes`. With no `notes` it does all; with no `out` it makes them.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Generator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from asmgen import Device, lang
from asmgen.kernels.common import batches
from asmgen.kernels.common.copies.moves import move
from asmgen.kernels.common.parts import follow_previous, load_pack, row_of, team_reduce
from asmgen.kernels.common.plans import Launch, Plan, ceil_div, power_of_two, resident_threads, scratch
from asmgen.kernels.common.views import extended, pack_width
from asmgen.lang import Tensor, f32
from asmgen.runtime import ArrayView

_SECTOR_BYTES = 32
_SMALLEST_BLOCK = 128
_LARGEST_TEAMS = {"ptx": 1024, "gcn": 512}
"""GCN code is never spilled, and strided rows need more registers than a thread of a larger block has."""

_SEGMENT_TEAM = 256
_USUAL_PACKS = 4
_USUAL_ELEMENTS = 16
_MOST_ELEMENTS = 32
"""What a thread can hold, with the registers that each has in the largest team."""


class Deal(NamedTuple):
    """Each of `team` threads holds so many `packs` of `width` elements, and a block has `teams` teams."""

    width: int
    packs: int
    team: int
    teams: int
    is_segmented: bool

    @property
    def block(self) -> int:
        return self.team * self.teams

    @property
    def span(self) -> int:
        """The most elements that a team holds."""
        return self.width * self.packs * self.team

    @property
    def steps(self) -> list[int]:
        """How far each of a thread's packs is from its first."""
        return list(range(0, self.span, self.width * self.team))


class Merger(NamedTuple):
    """`merge` makes one note of two, and leaves one as it is if the other is `neutral`."""

    merge: Callable[[Any, Any], Any]
    neutral: tuple[float, ...]


class Hand(NamedTuple):
    """One thread's part of a `segment` of a `row`, which has `length` elements.

    Its packs start at the deal's `steps` after the column `first`, and `held` says which of them exist.
    """

    deal: Deal
    row: Any
    segment: Any
    length: Any
    first: Any
    held: list[Any]

    def load(self, x: Tensor, fill: float = 0) -> list[list[Any]]:
        """This thread's packs as f32, from an array of rows or from the one row that serves all."""
        # The hint is not for reuse: on an H200, a stream of loads and stores is up to 4% faster with it.
        load = partial(load_pack, x, width=self.deal.width, dtype=f32, fill=fill, cache="lasting")
        return [load(at, where=held) for at, held in self._places(x)]

    def store(self, out: Tensor, packs: Sequence[Sequence[Any]]) -> None:
        for (at, held), pack in zip(self._places(out), packs, strict=True):
            if held:
                lang.store(at, pack)

    def _places(self, x: Tensor) -> list[tuple[Any, Any]]:
        start = (x if x.ndim == 1 else row_of(x, self.row)).at(self.first)
        return list(zip([start + step * x.strides[-1] for step in self.deal.steps], self.held, strict=True))

    def reduce(self, value: Any, op: str = "add") -> Any:
        return team_reduce(value, self.deal.team, op)

    def write_note(self, notes: Any, *note: Any) -> None:
        if lang.thread_id.x == 0:
            for place, number in enumerate(note):
                notes[self.row, self.segment, place] = number


@lang.func
def hand_of(x: Tensor, deal: Deal) -> Hand:
    """What this thread holds of `x`."""
    *stack, columns = x.shape
    row, segment, length = lang.global_id.x // deal.team, 0, columns
    if deal.is_segmented:
        row, segment = divmod(lang.block_id.x, ceil_div(columns, deal.span))
        length = min(columns - segment * deal.span, deal.span)
    # The last block may have teams to spare.
    end = lang.select(row < math.prod(stack), length, 0) if deal.teams > 1 else length
    first = lang.thread_id.x % deal.team * deal.width
    left = end - first
    return Hand(deal, row, segment, length, segment * deal.span + first, [step < left for step in deal.steps])


@lang.kernel(block=_SEGMENT_TEAM)
def merge_notes(merged: Tensor[f32], notes: Tensor[f32], *, merger: Merger) -> None:
    follow_previous()
    row, note = lang.block_id.x, merger.neutral
    for segment in range(lang.thread_id.x, notes.shape[1], _SEGMENT_TEAM):
        note = merger.merge(note, tuple(notes[row, segment, place] for place in lang.unroll(len(note))))
    note = lang.block_reduce(note, merger.merge)
    if lang.thread_id.x == 0:
        for place, number in enumerate(note):
            merged[row, place] = number


def arranged(
    device: Device, out: ArrayView, *operands: ArrayView | None
) -> Generator[Launch, None, list[Any]]:
    """The arrays with as few leading axes as can be, in row-major order, and at least one.

    An operand that is stored by columns is first turned, which costs less than reading it across its lines.
    """
    views = [out if out.ndim else extended(out)]
    for view in filter(None, operands):
        view = view if view.ndim else extended(view)
        if view.size > view.shape[-1] > 1 and abs(view.strides[-1]) * view.dtype.size >= _SECTOR_BYTES:
            views.append(scratch(device, view, view.shape, view.dtype))
            yield from move(device, views[-1], view)
        else:
            views.append(view)
    merged = iter(batches.merged(*views, kept=1))
    found = [view and next(merged) for view in (out, *operands)]
    return [batches.broadcast(view, (1,), kept=1) if view and view.ndim == 1 else view for view in found]


def plan(
    device: Device,
    kernel: lang.Kernel,
    merger: Merger,
    out: ArrayView,
    x: ArrayView,
    others: Sequence[Any] = (),
    constants: Mapping[str, Any] = {},
) -> Plan:
    """Launch a `kernel` of rows, which takes the `others` after its notes."""
    rows, columns = math.prod(x.shape[:-1]), x.shape[-1]
    arrays = [each for each in (out, x, *others) if isinstance(each, ArrayView)]
    deal = _deal(device, rows, columns, math.gcd(pack_width(*arrays), columns))
    constants = {**constants, "deal": deal}
    if not deal.is_segmented:
        yield Launch(kernel, (out, x, None, *others), ceil_div(rows, deal.teams), constants)
        return
    segments, numbers = ceil_div(columns, deal.span), len(merger.neutral)
    notes, merged = (scratch(device, x, (*shape, numbers), f32) for shape in ((rows, segments), (rows,)))
    yield Launch(kernel, (None, x, notes, *others), rows * segments, constants)
    yield Launch(merge_notes, (merged, notes), rows, {"merger": merger})
    yield Launch(kernel, (out, x, merged, *others), rows * segments, constants)


def _deal(device: Device, rows: int, columns: int, width: int) -> Deal:
    packs, count = columns // width, max(_USUAL_PACKS, _USUAL_ELEMENTS // width)
    largest = _LARGEST_TEAMS[device.target.dialect]
    if columns > largest * _MOST_ELEMENTS:
        return Deal(width, count, _SEGMENT_TEAM, 1, is_segmented=True)
    # A thread has from the usual count to twice that, as fewer would not hide the reductions' latency.
    team = min(power_of_two(packs // (2 * count) + 1), largest)
    if team < device.target.lanes:  # Shuffles alone have little of that.
        team = power_of_two(ceil_div(packs, count))
    # A team reads whole lines of the cache if it can, and few rows are spread over more threads.
    while team < min(packs, largest) and (team < 8 or 4 * rows * team < resident_threads(device)):
        team *= 2
    teams = _SMALLEST_BLOCK // team if team <= device.target.lanes else 1
    return Deal(width, ceil_div(packs, team), team, teams, is_segmented=False)
