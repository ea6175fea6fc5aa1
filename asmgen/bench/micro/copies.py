"""TMA: its latency and bandwidth by the tile's size, and how well it hides behind work."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from asmgen import ptx
from asmgen.bench.micro.machine_code import Claim
from asmgen.bench.micro.numbered import numbered, power_of_two_within, words_at
from asmgen.bench.micro.probe import Derived, Entry, Inputs, Machine, Probe, Words, Work
from asmgen.bench.micro.timer import Timer
from asmgen.ptx import Value, ctaid, nctaid, ops, tid, u32
from asmgen.runtime import Device
from asmgen.tile import Barrier, SharedTile, Tile
from asmgen.tile.barriers import Cursor

_COPY = "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
_LINE_WORDS = 32
_RING_BYTES, _MOST_STAGES = 96 << 10, 32
_MULTIPLIER = 5
_OVERLAP_LINES, _OVERLAP_STAGES, _OVERLAP_THREADS, _OVERLAP_WORK = 128, 4, 128, 160


def tma(machine: Machine) -> list[Entry]:
    tiles = [Tile(u32, (lines, _LINE_WORDS)) for lines in (8, 32, 64, 128, 256)]
    cached = [_Pipeline(tile).probe(f"{tile.nbytes >> 10} KiB latency from L2") for tile in tiles]
    streamed = []
    for tile in tiles:
        stages = min(_RING_BYTES // tile.nbytes, _MOST_STAGES)
        pipeline = _Pipeline(tile, stages, machine.multiprocessors, 16 * machine.l2_bytes)
        name = f"{tile.nbytes >> 10} KiB throughput from device memory"
        streamed.append(pipeline.probe(name, Work(tile.nbytes, "B")))
    return [*cached, *streamed]


def overlap(machine: Machine) -> list[Entry]:
    """The cycles for a tile from device memory and for some arithmetic on it, apart and together."""

    def pipeline(name: str, stages: int, products: int, copying: bool = True) -> Probe:
        tile, size = Tile(u32, (_OVERLAP_LINES, _LINE_WORDS)), 16 * machine.l2_bytes if copying else 0
        return _Pipeline(tile, stages, machine.multiprocessors, size, products, copying).probe(name)

    apart = [
        pipeline("copy alone", _OVERLAP_STAGES, 1),
        pipeline("compute alone", 1, _OVERLAP_WORK, copying=False),
    ]
    together = [pipeline(f"both, {stages}-stage ring", stages, _OVERLAP_WORK) for stages in (1, 2, 4)]
    hidden = Derived(
        "overlap",
        "%",
        tuple(each.name for each in (*apart, together[-1])),
        lambda copy, compute, both: 100 * (copy + compute - both) / min(copy, compute),
        "how much of the shorter of the two the deepest ring hides",
    )
    return [*apart, *together, hidden]


class _Stream:
    """A ring of `stages` that thread 0 keeps filling. The array is rounds of one tile for each block."""

    def __init__(self, tile: Tile, stages: int) -> None:
        self._source, self._mask = ptx.param(tile, "source"), ptx.param(u32, "mask")
        self._stages, self._tiles = stages, SharedTile.allocate(tile, stages)
        self._full, self._cursor, self._count = Barrier.allocate(1, stages), Cursor(stages), ptx.var(u32, 0)
        ops.bar.sync(0)
        for _ in ptx.loop(stages, unroll=False):
            self.refill()
        self._cursor.parity.set(0)

    def refill(self) -> None:
        """Start the next tile's copy into the stage at the cursor, and move on."""
        tile, slot = self._tiles.tile, self._cursor.slot
        line = ((self._count & self._mask) * nctaid.x + ctaid.x) * tile.lines
        with ptx.when(tid.x == 0):
            self._full[slot].arrive(expect_bytes=tile.nbytes)
            self._tiles[slot].load(self._source, (line, 0), self._full[slot])
        self._count += 1
        self._cursor.advance()

    def wait(self) -> None:
        self._cursor.wait_until_full(self._full)

    def last_word(self) -> Value:
        tile = self._tiles.tile
        return self._tiles[self._cursor.slot].element(tile.lines - 1, _LINE_WORDS - 1)[0]

    def drain(self) -> Value:
        """Wait for every stage. Gives the sum of their last words."""
        total = ptx.var(u32, 0)
        for _ in ptx.loop(self._stages, unroll=False):
            self.wait()
            total += self.last_word()
            self._cursor.advance()
        return total


@dataclass(frozen=True, slots=True)
class _Pipeline:
    """A step waits for a tile, chains so many `products` on a word of it, and refills its stage if `copying`.

    The array has at most `size` bytes, or one tile for each block.
    """

    tile: Tile
    stages: int = 1
    blocks: int = 1
    size: int = 0
    products: int = 0
    copying: bool = True

    @property
    def rounds(self) -> int:
        """How many tiles the array has for each block."""
        return power_of_two_within(self.size // (self.blocks * self.tile.nbytes))

    def probe(self, name: str, work: Work | None = None) -> Probe:
        computes = self.products > 1
        return Probe(
            name,
            self._emit,
            Claim("IMAD R|UTMALDG", self.products + self.copying) if computes else Claim("UTMALDG"),
            self._prepare,
            steps=2 if computes else 4,
            work=work,
            threads=_OVERLAP_THREADS if self.products else 1,
            blocks=self.blocks,
            needs=_COPY,
        )

    def _emit(self, timer: Timer) -> None:
        stream = _Stream(self.tile, self.stages)
        multiplier, total = ptx.param(u32, "multiplier"), ptx.var(u32, tid.x)

        def step() -> None:
            stream.wait()
            if self.products:
                word = stream.last_word()
                for _ in range(self.products):
                    ops.mad.lo.u32(total, multiplier, word, out=total)
                # TMA must not write the stage until every thread has read it.
                ops.fence.proxy.async_.shared__cta()
                ops.bar.sync(0)
            if self.copying:
                stream.refill()

        timer.repeat(step)
        timer.keep([total, stream.drain()])

    def _prepare(self, device: Device) -> Inputs:
        source = numbered(device, self.rounds * self.blocks * self.tile.lines, _LINE_WORDS)
        return Inputs([self.tile.tensor_map(source), self.rounds - 1, _MULTIPLIER], self._is_right)

    def _is_right(self, kept: Words, steps: int) -> bool:
        total = np.arange(len(kept) // self.blocks, dtype=np.uint32)
        for step in range(steps):
            word = self._last_words(step)
            for _ in range(self.products):
                total = total * np.uint32(_MULTIPLIER) + word
        drained = sum(self._last_words(steps + stage) for stage in range(self.stages))
        return np.array_equal(kept.reshape(self.blocks, -1), total + drained)

    def _last_words(self, step: int) -> Words:
        """The last word of the tile that each block has in `step`."""
        round_ = step % self.rounds if self.copying else 0
        tiles = round_ * self.blocks + np.arange(self.blocks)[:, None]
        return words_at((tiles + 1) * (self.tile.nbytes // u32.size) - 1)
