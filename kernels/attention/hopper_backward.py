"""Attention's gradients on Hopper.

With P the weights, dS = P ∘ (grad Vᵀ − δ), where δ is each row's sum of grad ∘ output. A resident block
*keeps* 128 keys and their values, 64 for each of two warpgroups, while the queries and their grad *pass* by.
A step makes the scores and grad Vᵀ, both transposed, so that P and dS come out in registers as the left sides
of dV = Pᵀ grad and dK = dSᵀ Q. That leaves dQ = dS K, which also sums over other blocks' keys.

- A *fused* kernel makes it as a fifth product, as FlashAttention-3 does, from dS in shared memory. Each
  warp adds its part to sums in global memory, in whatever order the blocks come.
- Otherwise a second kernel keeps the queries, and the keys pass. That is seven products, in a fixed order.

The warpgroups take turns at the tensor cores, so that one's arithmetic is hidden by the other's products.
"""

from __future__ import annotations

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from asmgen import DType, Module, Target, ptx
from asmgen.kernels.attention.hopper import NAME, ROWS, Sizes, fence_proxy
from asmgen.kernels.attention.hopper_scratch import BAND, PANEL, add_piece
from asmgen.kernels.attention.schedule import in_order, longest_first
from asmgen.kernels.common.loading import build
from asmgen.ptx import Ptr, Value, f32, ops, s32, u32, u64
from asmgen.tile import (
    Accumulator,
    ColumnVector,
    RegisterOperand,
    Ring,
    Role,
    SharedTile,
    Tile,
    TileStore,
    Turns,
    elect_one,
    map_elements,
    mask_columns,
    row_indices,
    run_roles,
    warp_index,
)

_WARPGROUPS = 2
_WARPS = 4 * _WARPGROUPS
KEPT = ROWS * _WARPGROUPS
"""The keys, or the queries, that a block keeps."""

_FIRST_BARRIER = 1 + _WARPGROUPS
"""The named barriers before it are the block's and the turns'."""


class Corner(NamedTuple):
    """Where a tile starts."""

    batch: Value
    head: Value
    row: Value


@dataclass(frozen=True, slots=True)
class Design:
    """So many rows pass in a `step`. Of its two runs of products, the first so many are made in `turns`.

    A second turn suits only a `fused` kernel. With no store of dS before it, ptxas moves arithmetic into it.
    """

    step: int
    stages: int
    fused: bool = False
    turns: int = 1


@dataclass(frozen=True, slots=True)
class Gradients:
    """The kernel that `keeps` keys or queries, for one type and a head size of 64 or 128.

    It takes a map for each of its `tiles`; the sums of dQ, which are null unless it is fused; the scale times
    log2(e), and the scale; and the `Sizes`. `hopper_scratch` describes the notes and the sums.
    """

    keeps: Literal["keys", "queries"]
    design: Design
    dtype: DType
    head_size: int
    causal: bool = False

    def tiles(self) -> dict[str, Tile]:
        """The tiles in which the arrays are copied."""
        by_keys = self.keeps == "keys"
        queries, keys = (self.design.step, KEPT) if by_keys else (KEPT, self.design.step)
        q, k = (Tile(self.dtype, (rows, self.head_size), batched=2) for rows in (queries, keys))
        read = {"q": q, "grad": q, "notes": Tile(f32, (2, queries), 0, batched=2), "k": k, "v": k}
        written = ["dk", "dv"] if by_keys else ["dq"]
        return read | dict.fromkeys(written, TileStore.piece(self.dtype, batched=2))

    def module(self, target: Target | str) -> Module:
        return build(target, f"{NAME}_{self.keeps}", self._emit)

    def _emit(self) -> None:
        block = (_KeyBlock if self.keeps == "keys" else _QueryBlock)(self)
        # Setting up may overlap the end of the previous kernel, as it touches no array.
        ops.griddepcontrol.wait()
        ops.griddepcontrol.launch_dependents()
        run_roles(Role(lambda _: block.load(), registers=24), Role(block.compute, _WARPGROUPS, 240))


class _Block(ABC):
    """What the two kernels have in common: the arguments, the rings, and the warps that load."""

    kept_names: Sequence[str]
    passing_names: Sequence[str]

    def __init__(self, kernel: Gradients) -> None:
        self.kernel, tiles = kernel, kernel.tiles()
        self.maps = {name: ptx.param(tile, name) for name, tile in tiles.items()}
        self.sums = ptx.param(Ptr[f32], "sums")
        self.exponent, self.scale = ptx.param(f32, "exponent"), ptx.param(f32, "scale")
        self.sizes = Sizes(*(ptx.param(u32, name) for name in Sizes._fields))
        for tensor_map in self.maps.values():
            ops.prefetch.tensormap(tensor_map)

        self.kept = Ring(1, _WARPS, None, helpers=0, **{name: tiles[name] for name in self.kept_names})
        stages = kernel.design.stages
        self.passing = Ring(
            stages, _WARPS, None, helpers=0, **{name: tiles[name] for name in self.passing_names}
        )
        self.store = TileStore([*self.maps.values()][-1], kernel.dtype, _WARPS, buffers=1, batched=2)

    @abstractmethod
    def tiles(self) -> Iterator[Corner]:
        """The tiles that this block keeps, one after another."""

    @abstractmethod
    def steps(self, kept: Corner) -> Iterator[Corner]:
        """The tiles that pass by one that is kept. There is at least one."""

    @abstractmethod
    def differentiate(self, warpgroup: _Warpgroup) -> None:
        """Work through the block's tiles."""

    def load(self) -> None:
        """Fill the rings, each from a warp of its own, so that neither waits for room in the other."""
        warp = warp_index()
        with ptx.when(warp == 0, uniform=True), ptx.when(elect_one()):
            for kept in self.tiles():
                self._fetch(self.kept, kept)
        with ptx.when(warp == 1, uniform=True), ptx.when(elect_one()):
            for kept in self.tiles():
                for passing in self.steps(kept):
                    self._fetch(self.passing, passing)

    def compute(self, index: Value) -> None:
        warpgroup = _Warpgroup(self, index)
        self.differentiate(warpgroup)
        if warpgroup.turns:
            warpgroup.turns.finish()
        self.store.finish()

    def dealt(self, heads: Value, rows: Value, *, earliest_longest: bool) -> Iterator[Corner]:
        """This block's share of the tiles of an array that has so many `heads` and `rows`."""
        sizes, causal, count = self.sizes, self.kernel.causal, (rows - 1) // KEPT + 1
        extent = sizes.batches * heads, count
        for head, tile in longest_first(*extent, sizes.paired) if causal else in_order(*extent):
            batch, place = head // heads, count - 1 - tile if causal and earliest_longest else tile
            yield Corner(batch, head - batch * heads, place * KEPT)

    def _fetch(self, ring: Ring, corner: Corner) -> None:
        batch, head, row = corner
        for stage in ring.fill(1):
            for name, tile in stage.tiles.items():
                place = (0, row) if name == "notes" else (row, 0)
                tile.load(self.maps[name], (batch, head, *place), stage.full)


class _Warpgroup:
    """The `index`th that computes, with its 64 rows of P, the `weights`, and of dS, the `slopes`."""

    def __init__(self, block: _Block, index: Value) -> None:
        self.block, self.index, design = block, index, block.kernel.design
        self.turns = Turns(index, _WARPGROUPS) if design.turns else None
        self.weights, self.slopes = (Accumulator(f32, ROWS, design.step, cleared=False) for _ in "ps")

    def turn(self, number: int) -> contextlib.AbstractContextManager[None]:
        is_taken = number < self.block.kernel.design.turns
        return self.turns.take() if self.turns and is_taken else contextlib.nullcontext()

    def start(self, kept: Sequence[SharedTile], passing: Sequence[SharedTile]) -> None:
        """Start the scores and grad Vᵀ, from Q and grad on one side, and K and V on the other."""
        with self.turn(0):
            for sums, own, other in zip((self.weights, self.slopes), kept, passing, strict=True):
                sums.mma(own.part(self.index, rows=ROWS), other.T, accumulate=False)

    def weigh(self, offsets: ColumnVector | Sequence[Value]) -> None:
        """Turn the scores into P, while the other product runs."""

        def weight(score: Value, offset: Value) -> Any:
            return ops.ex2.approx.ftz.f32(ops.fma.rn.f32(score, self.block.exponent, offset))

        self.weights.wait(1)
        map_elements(self.weights, weight, offsets)

    def slope(self, deltas: ColumnVector | Sequence[Value]) -> RegisterOperand:
        """Turn grad Vᵀ into dS."""
        self.slopes.wait()
        map_elements(self.slopes, lambda x, weight, delta: (x - delta) * weight, self.weights, deltas)
        return self.rounded(self.slopes)

    def rounded(self, sums: Accumulator) -> RegisterOperand:
        operand = RegisterOperand(self.block.kernel.dtype, *sums.shape)
        operand.convert(sums)
        return operand

    def store(self, name: str, sums: Accumulator, kept: Corner, *, scaled: bool) -> None:
        block, (batch, head, row) = self.block, kept
        if scaled:
            map_elements(sums, lambda x: x * block.scale)
        block.store.to(block.maps[name])(sums, row + self.index * ROWS, 0, warp_index() - 4, (batch, head))


class _KeyBlock(_Block):
    """Makes dK and dV, over all the heads of queries that share them. A row of its scores is a key."""

    kept_names, passing_names = ("k", "v"), ("q", "grad", "notes")

    def __init__(self, kernel: Gradients) -> None:
        super().__init__(kernel)
        self.fifth = _FifthProduct(kernel, self.sizes, self.sums) if kernel.design.fused else None

    def tiles(self) -> Iterator[Corner]:
        return self.dealt(self.sizes.heads // self.sizes.group, self.sizes.keys, earliest_longest=True)

    def steps(self, kept: Corner) -> Iterator[Corner]:
        (batch, shared_head, key), sizes, step = kept, self.sizes, self.kernel.design.step
        first = ops.min.u32(key, (sizes.queries - 1) // step * step) if self.kernel.causal else 0
        for head in ptx.loop(shared_head * sizes.group, (shared_head + 1) * sizes.group, unroll=False):
            for query in ptx.loop(first, sizes.queries, step, unroll=False):
                yield Corner(batch, head, query)

    def differentiate(self, warpgroup: _Warpgroup) -> None:
        fifth = self.fifth
        for kept in self.tiles():
            dk, dv = (Accumulator(f32, ROWS, self.kernel.head_size) for _ in "kv")
            k, v = self.kept.acquire()
            for passing in self.steps(kept):
                q, grad, notes = self.passing.acquire()
                warpgroup.start((k, v), (q, grad))
                warpgroup.weigh(ColumnVector(warpgroup.weights, notes.element(0, 0)))
                self._hide(warpgroup.weights, kept.row + warpgroup.index * ROWS, passing.row)
                slopes = warpgroup.slope(ColumnVector(warpgroup.slopes, notes.element(1, 0)))
                weights = warpgroup.rounded(warpgroup.weights)
                if fifth:
                    fifth.offer(warpgroup.index, slopes)
                with warpgroup.turn(1):
                    dv.mma(weights, grad)
                    dk.mma(slopes, q)
                    if fifth:
                        fifth.start(warpgroup.index, k)
                    else:
                        fence_proxy()  # For the reads of the notes, which `offer` has otherwise covered.
                dk.wait(1 if fifth else 0)
                self.passing.release()
                if fifth:
                    fifth.finish(warpgroup.index, passing)
            self.kept.release()
            warpgroup.store("dv", dv, kept, scaled=False)
            warpgroup.store("dk", dk, kept, scaled=True)

    def _hide(self, weights: Accumulator, key: Value, query: Value) -> None:
        """Clear what a query does not see. A key beyond the last is zero, but its weight may overflow."""
        keys, causal = self.sizes.keys, self.kernel.causal
        overhangs = key + ROWS > keys
        with ptx.when(overhangs | (key + ROWS > query + 1) if causal else overhangs, uniform=True):
            hidden = [
                ops.selp.s32((own - query).view(s32) if causal else 0, weights.shape[1], own < keys)
                for own in (key + row for row in row_indices(weights))
            ]
            mask_columns(weights, hidden, 0.0, leading=True)


class _FifthProduct:
    """A step's dS K. Each warpgroup makes 64 × 64 of it, from the keys of both.

    dS has two buffers, used in turn, and each warpgroup has a named barrier for its half of each. Whoever has
    met the other at one knows that it has finished the step before, so the other buffer is free.
    """

    def __init__(self, kernel: Gradients, sizes: Sizes, sums: Ptr[f32]) -> None:
        self._sizes, self._size, self._sums = sizes, kernel.head_size, sums
        self._slopes = SharedTile.allocate(Tile(kernel.dtype, (KEPT, kernel.design.step)), 2, name="slopes")
        self._buffer = ptx.var(u32, 0, name="buffer")
        self._dq = Accumulator(f32, ROWS, PANEL, cleared=False)

    def offer(self, warpgroup: Value, slopes: RegisterOperand) -> None:
        slopes.store(self._slopes[self._buffer].part(warpgroup, rows=ROWS))
        fence_proxy()
        ops.bar.arrive(self._barrier(warpgroup), 32 * _WARPS)

    def start(self, warpgroup: Value, k: SharedTile) -> None:
        ops.bar.sync(self._barrier(warpgroup ^ 1), 32 * _WARPS)
        slopes, (down, across) = self._slopes[self._buffer].T, self._share(warpgroup)
        self._dq.mma(slopes.part(down, rows=ROWS), k.part(across, columns=PANEL), accumulate=False)

    def finish(self, warpgroup: Value, queries: Corner) -> None:
        (batch, head, row), (down, across), sizes = queries, self._share(warpgroup), self._sizes
        bands = ((sizes.queries - 1) // KEPT + 1) * (KEPT // BAND)
        band, panels = (row + down * ROWS) // BAND + warp_index() % 4, self._size // PANEL
        piece = ops.mad.wide.u32(batch * sizes.heads + head, bands * panels, (band * panels + across).to(u64))
        self._buffer.set(self._buffer ^ 1)
        self._dq.wait()
        add_piece(self._sums, self._dq, piece)

    def _share(self, warpgroup: Value) -> tuple[Value | int, Value | int]:
        """Which 64 of the step's queries a warpgroup makes, and which panel of their columns."""
        return (warpgroup, 0) if self._size == PANEL else (0, warpgroup)

    def _barrier(self, warpgroup: Value) -> Value:
        barrier: Value = self._buffer * _WARPGROUPS + warpgroup + _FIRST_BARRIER
        return barrier


class _QueryBlock(_Block):
    """Makes dQ."""

    kept_names, passing_names = ("q", "grad", "notes"), ("k", "v")

    def tiles(self) -> Iterator[Corner]:
        return self.dealt(self.sizes.heads, self.sizes.queries, earliest_longest=False)

    def steps(self, kept: Corner) -> Iterator[Corner]:
        batch, head, query = kept
        shared_head, keys = head // self.sizes.group, self._seen_by(query + (KEPT - 1))
        for key in ptx.loop(0, keys, self.kernel.design.step, unroll=False):
            yield Corner(batch, shared_head, key)

    def differentiate(self, warpgroup: _Warpgroup) -> None:
        weights, top = warpgroup.weights, warpgroup.index * ROWS
        for kept in self.tiles():
            dq, query = Accumulator(f32, ROWS, self.kernel.head_size), kept.row + top
            q, grad, notes = self.kept.acquire()
            offsets, deltas = ([notes.element(n, top + row)[0] for row in row_indices(dq)] for n in range(2))
            fence_proxy()
            for _, _, key in self.steps(kept):
                k, v = self.passing.acquire()
                warpgroup.start((q, grad), (k, v))
                warpgroup.weigh(offsets)
                with ptx.when(self._seen_by(query) < key + weights.shape[1], uniform=True):
                    mask_columns(weights, [self._seen_by(query + row) - key for row in row_indices(dq)], 0.0)
                dq.mma(warpgroup.slope(deltas), k)
                dq.wait()
                self.passing.release()
            self.kept.release()
            warpgroup.store("dq", dq, kept, scaled=True)

    def _seen_by(self, query: Value) -> Value:
        return self.sizes.seen_by(query, self.kernel.causal)
