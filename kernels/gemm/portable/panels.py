"""What the faster f32 products share."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from asmgen import lang
from asmgen.kernels.gemm.portable.kernel import Design, Factor, Sums
from asmgen.lang import f32

RUN = 4
"""The f32 elements of the widest access."""

_SECTOR = 8
PADDING = 4
"""A warp stores to eight lines of a panel at once. With so many more elements, those are in other banks."""


class Runs(NamedTuple):
    """Along one side of a tile, a thread has `RUN` elements from `first` plus each of `steps`."""

    first: Any
    steps: Sequence[int]


Starts = Sequence[Runs]
"""Those of the rows, and those of the columns."""


@dataclass
class Panel:
    """A thread's view of one step's part of a factor, in shared memory with a line of `pitch` for each k.

    The thread loads a pack of `width` elements from each of `sources`, which move on by `stride`, and
    stores them at `to` plus the (row, k) of `places`. K ends after `left` more. It then reads the runs
    at `own` plus each of `runs`. The pointers are carried along, or ptxas would compute them anew.
    """

    along_k: bool
    width: int
    depth: int
    pitch: int
    places: Sequence[tuple[int, int]]
    runs: Sequence[int]
    sources: list[Any]
    stride: Any
    left: Any
    to: Any
    own: Any

    @lang.func
    def fetch(self) -> list[Any]:
        """Start loading the next packs, which are zeros beyond the end of K."""
        pairs = zip(self.sources, self.places, strict=True)
        packs = [lang.load(source, self.width, f32, where=self.left > k) for source, (_, k) in pairs]
        self.sources = [source + self.stride for source in self.sources]
        self.left -= self.depth
        return packs

    @lang.func
    def put(self, packs: Sequence[Any]) -> None:
        for (row, k), pack in zip(self.places, packs, strict=True):
            if self.along_k:
                for step, value in enumerate(pack):
                    self.to[(k + step) * self.pitch + row] = value
            else:
                lang.store(self.to + (k * self.pitch + row), pack)

    @lang.func
    def read(self, k: int) -> list[Any]:
        return [value for run in self.runs for value in lang.load(self.own + (k * self.pitch + run), RUN)]


@lang.func
def allocate(a: Factor, b: Factor, design: Design, starts: Starts, padding: int) -> list[Panel]:
    """The panels of A and B, in the first stage."""
    pitches = [side + padding for side in design.tile]
    memory = lang.shared(f32, (design.stages, design.depth * sum(pitches))).ptr
    return [
        _panel(a, design, 0, memory, pitches[0], starts[0]),
        _panel(b, design, 1, memory + design.depth * pitches[0], pitches[1], starts[1]),
    ]


@lang.func
def _panel(factor: Factor, design: Design, axis: int, memory: Any, pitch: int, own: Runs) -> Panel:
    matrix, along_k, side, depth = factor.matrix, factor.packs.along_k, design.tile[axis], design.depth
    each = side * depth // design.threads
    width = min(factor.packs.width, RUN, each)

    def place(element: Any) -> tuple[Any, Any]:
        if along_k:
            return element // _SECTOR % side, element // (_SECTOR * side) * _SECTOR + element % _SECTOR
        return element % side, element // side

    # All sizes are powers of two, so a thread's places differ by constants.
    row, k = place(lang.thread_id.x * width)
    places = [place(first * design.threads) for first in lang.unroll(0, each, width)]
    # Rows beyond the edge repeat the last ones. Their sums are never stored.
    last = len(matrix) - (1 if along_k else width)
    sources = [matrix.at(min(row + down, last), k + along) for down, along in places]
    moving = sources, depth * matrix.strides[1], matrix.shape[1] - k, memory + (k * pitch + row)
    return Panel(along_k, width, depth, pitch, places, own.steps, *moving, memory + own.first)


@lang.func
def compact(design: Design) -> Starts:
    """Each thread's share is in one piece."""
    corner = zip(divmod(lang.thread_id.x, design.teams[1]), design.share, strict=True)
    return [Runs(place * side, [*lang.unroll(0, side, RUN)]) for place, side in corner]


@lang.func
def spread(design: Design) -> Starts:
    """Neighbouring threads have neighbouring runs.

    Each 32 threads are 4 × 8, and each four of them 2 × 2, whose pairs of equal reads are served together.
    """
    warp, lane = divmod(lang.thread_id.x, 32)
    top, left = divmod(warp, design.teams[1] // 8)
    corner = top * 4 + lane // 16 * 2 + lane % 2, left * 8 + lane // 2 % 8
    sides = zip(corner, design.tile, design.teams, strict=True)
    return [Runs(place * RUN, [*lang.unroll(0, side, teams * RUN)]) for place, side, teams in sides]


@lang.func
def as_sums(starts: Starts, sums: Any) -> Sums:
    down, across = starts
    rows = [down.first + (step + row) for step in down.steps for row in lang.unroll(RUN)]
    return Sums(rows, [across.first + step for step in across.steps], sums)
