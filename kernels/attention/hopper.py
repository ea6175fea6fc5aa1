"""Attention on Hopper, after FlashAttention-3.

A resident block takes a tile of queries at a time, and its loading warps stream the keys and values
past it. Each other warpgroup has 64 of the queries. In a step, it multiplies twice: for the scores of
one block of keys, and for the weighted values of the block before. Then it takes the softmax of those
scores. The warpgroups take turns at multiplying, so one's softmax is hidden by the others' products.
The steps run on from one tile into the next.

Where there are too few tiles to fill the GPU, a *split* kernel makes each of them several times, over
different keys, and `hopper_merge` joins the results.
"""

from __future__ import annotations

import contextlib
import math
import operator
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from asmgen import DType, Module, Target, ptx
from asmgen.kernels.attention.schedule import in_order, longest_first
from asmgen.kernels.common.loading import build
from asmgen.ptx import Ptr, Value, f32, laneid, ops, u32, u64
from asmgen.tile import (
    Accumulator,
    OnlineSoftmax,
    RegisterOperand,
    Ring,
    Role,
    SharedTile,
    Tile,
    TileStore,
    Turns,
    cache_policy,
    elect_one,
    fill,
    map_elements,
    mask_columns,
    row_indices,
    run_roles,
    warp_index,
)

NAME = "attention"
ROWS = 64
"""The queries of one warpgroup."""

Queries = SharedTile | RegisterOperand


@dataclass(frozen=True, slots=True)
class Design:
    """`consumers` warpgroups meet so many `keys` in a step, and store so many `columns` at a time.

    `registers` are those of a loading and of a computing thread, if they differ. A warp stores through so
    many `buffers`, and so many blocks are `resident` on a multiprocessor.
    """

    consumers: int
    keys: int
    stages: int
    registers: tuple[int, int] | None = None
    queries_in_registers: bool = False
    query_stages: int = 1
    columns: int = 64
    buffers: int = 2
    resident: int = 1

    @property
    def queries(self) -> int:
        """The queries of one tile."""
        return ROWS * self.consumers


class Sizes(NamedTuple):
    """The kernel's integer arguments.

    Of the `heads` of a batch, each `group` shares its keys and values. `paired` is for `longest_first`.
    """

    batches: Any
    heads: Any
    group: Any
    queries: Any
    keys: Any
    paired: Any

    def seen_by(self, query: Value, causal: bool) -> Value:
        """How many keys a query attends to."""
        seen: Value = ops.min.u32(query + 1, self.keys) if causal else self.keys
        return seen


class Work(NamedTuple):
    """A block's tile of queries, from `row` on, and the `steps` that it takes from `key` on.

    `slot` is the batch of its results, which in a split kernel depends on the part.
    """

    batch: Value
    head: Value
    row: Value
    steps: Value
    key: Value | int
    slot: Value


@dataclass(frozen=True, slots=True)
class Attention:
    """A design, for one type and head size, and a `value_size` if v has another.

    It takes maps of Q, K's transpose, V and the output; a pointer for the log-sum-exp, which may be
    null; a positive scale, times log2(e); and the `Sizes`. `negated` changes the sign of the scores.

    A `split` kernel is not causal. Before the `Sizes` it takes each part's share of the keys, in whole
    steps. Its output is f32, and both results have all the batches of one part before those of the next.
    """

    design: Design
    dtype: DType
    head_size: int
    causal: bool = False
    negated: bool = False
    split: bool = False
    value_size: int | None = None

    @property
    def result_type(self) -> DType:
        return f32 if self.split else self.dtype

    @property
    def columns(self) -> int:
        """Those of one store, which has as many bytes in either type."""
        columns = math.gcd(self.design.columns, self.value_size or self.head_size)
        return columns * self.dtype.size // self.result_type.size

    def tiles(self) -> tuple[Tile, Tile, Tile, Tile]:
        """The tiles in which the four arrays are copied."""
        design, dtype, size = self.design, self.dtype, self.head_size
        value_size = self.value_size or size
        swizzle = Tile.widest_swizzle(dtype, size)
        q = Tile(dtype, (design.queries, size), swizzle, batched=2)
        k = Tile(dtype, (size, design.keys), swizzle, column_major=True, batched=2)
        v = Tile(dtype, (design.keys, value_size), Tile.widest_swizzle(dtype, value_size), batched=2)
        return q, k, v, TileStore.piece(self.result_type, columns=self.columns, batched=2)

    def module(self, target: Target | str) -> Module:
        return build(target, NAME, self._emit)

    def _emit(self) -> None:
        block = _Block(self)
        few, many = self.design.registers or (None, None)
        run_roles(
            Role(lambda _: block.load(), registers=few),
            Role(lambda warpgroup: _Consumer(block, warpgroup).run(), self.design.consumers, many),
            resident=self.design.resident,
        )


class _Block:
    """What the warps of a block have in common: the arguments, the shared memory and the order of work."""

    def __init__(self, kernel: Attention) -> None:
        self.kernel, design, tiles = kernel, kernel.design, kernel.tiles()
        self.q, self.k, self.v, out = (
            ptx.param(tile, name) for tile, name in zip(tiles, "qkvo", strict=True)
        )
        self.lse, self.scale = ptx.param(Ptr[f32], "lse"), ptx.param(f32, "scale")
        self.share = ptx.param(u32, "share") if kernel.split else None
        self.sizes = Sizes(*(ptx.param(u32, name) for name in Sizes._fields))
        for tensor_map in (self.q, self.k, self.v, out):
            ops.prefetch.tensormap(tensor_map)

        warps = 4 * design.consumers
        self.queries = Ring(design.query_stages, warps, q=tiles[0])
        self.keys = Ring(design.stages, warps, k=tiles[1])
        self.values = Ring(design.stages, warps, v=tiles[2])
        self.store = TileStore(
            out, kernel.result_type, warps, buffers=design.buffers, columns=kernel.columns, batched=2
        )

    def schedule(self) -> Iterator[Work]:
        """This block's work."""
        return self._whole_tiles() if self.share is None else self._parts(self.share)

    def _parts(self, share: Value) -> Iterator[Work]:
        design, sizes = self.kernel.design, self.sizes
        parts, tiles = (sizes.keys - 1) // share + 1, (sizes.queries - 1) // design.queries + 1
        for place in in_order(parts * sizes.batches * sizes.heads, tiles):
            slot = place.head // sizes.heads
            part = slot // sizes.batches
            batch, head, key = slot - part * sizes.batches, place.head - slot * sizes.heads, part * share
            steps = (ops.min.u32(sizes.keys - key, share) - 1) // design.keys + 1
            yield Work(batch, head, place.tile * design.queries, steps, key, slot)

    def _whole_tiles(self) -> Iterator[Work]:
        design, sizes, causal = self.kernel.design, self.sizes, self.kernel.causal
        extent = sizes.batches * sizes.heads, (sizes.queries - 1) // design.queries + 1
        for place in longest_first(*extent, sizes.paired) if causal else in_order(*extent):
            batch, row = place.head // sizes.heads, place.tile * design.queries
            seen = self.seen_by(ops.min.u32(row + design.queries, sizes.queries) - 1)
            yield Work(batch, place.head - batch * sizes.heads, row, (seen - 1) // design.keys + 1, 0, batch)

    def seen_by(self, query: Value) -> Value:
        return self.sizes.seen_by(query, self.kernel.causal)

    def load(self) -> None:
        """Fill the rings, each from a warp of its own, so that none waits for room in another."""
        warp, design, sizes = warp_index(), self.kernel.design, self.sizes
        policy = None
        # Only the designs of one warpgroup serve where memory sets the pace, and the policy gains a little.
        if design.consumers == 1:
            policy = cache_policy(read_once=(sizes.group == 1) & (sizes.queries <= design.queries))

        def awaited() -> Iterator[tuple[Work, Value]]:
            """Each tile and its head of keys, after the previous kernel, which stores thus follow too."""
            for work in self.schedule():
                head = work.head // sizes.group
                ops.griddepcontrol.wait()
                yield work, head

        with ptx.when(warp == 0, uniform=True), ptx.when(elect_one()):
            for work, _ in awaited():
                for stage in self.queries.fill(1):
                    stage.q.load(self.q, (work.batch, work.head, work.row, 0), stage.full)
        with ptx.when(warp == 1, uniform=True), ptx.when(elect_one()):
            for work, head in awaited():
                for stage in self.keys.fill(work.steps):
                    key = work.key + stage.step * design.keys
                    stage.k.load(self.k, (work.batch, head, 0, key), stage.full, policy=policy)
        with ptx.when(warp == 2, uniform=True), ptx.when(elect_one()):
            for work, head in awaited():
                for stage in self.values.fill(work.steps):
                    key = work.key + stage.step * design.keys
                    stage.v.load(self.v, (work.batch, head, key, 0), stage.full, policy=policy)
            # If they started sooner, the next kernel's blocks would crowd into the few places that are free.
            ops.griddepcontrol.launch_dependents()


class _Consumer:
    """A warpgroup that computes."""

    def __init__(self, block: _Block, warpgroup: Value) -> None:
        kernel, design = block.kernel, block.kernel.design
        self.block, self.kernel, self.warpgroup = block, kernel, warpgroup
        self.turns = Turns(warpgroup, design.consumers) if design.consumers > 1 else None
        self.scores = Accumulator(f32, ROWS, design.keys, cleared=False)
        self.weights = RegisterOperand(kernel.dtype, ROWS, design.keys)
        self.output = Accumulator(f32, ROWS, kernel.value_size or kernel.head_size)
        self.softmax = OnlineSoftmax(self.scores, self.weights, block.scale)
        # A tile's last product runs in the next tile's first step, so its place and its sums outlive it.
        self.corner = [ptx.var(u32, 0, name=name) for name in ("batch", "head", "row")]
        self.inverses = [ptx.var(f32, 0, name="inverse") for _ in row_indices(self.output)]

    def run(self) -> None:
        """Work through the block's tiles, of which there must be at least one."""
        is_first = ptx.var(ptx.pred, True)
        for work in self.block.schedule():
            row = work.row + self.warpgroup * ROWS
            queries = self._fetch_queries()
            with ptx.when(is_first, uniform=True):
                self._multiply_first(queries, row, work.key)
            with ptx.otherwise():
                self._multiply(queries, row, work.key)
                self._store()
                fill(self.output, 0)
            self.softmax.start()
            for step in ptx.loop(1, work.steps, unroll=False):
                self._multiply(queries, row, work.key + step * self.kernel.design.keys)
                self.softmax.update(self.output)
            if isinstance(queries, SharedTile):
                self.block.queries.release()
            self._close(work, row)
            is_first.set(False)
        self._start_output()
        self._finish_output()
        self._store()
        if self.turns:
            self.turns.finish()
        self.block.store.finish()

    def _fetch_queries(self) -> Queries:
        (tile,) = self.block.queries.acquire()
        own = tile.part(self.warpgroup, rows=ROWS)
        if not self.kernel.design.queries_in_registers:
            return own
        queries = RegisterOperand(self.kernel.dtype, *own.shape)
        queries.load(own)
        fence_proxy()  # TMA writes the next tile over these.
        self.block.queries.release()
        return queries

    def _turn(self) -> contextlib.AbstractContextManager[None]:
        return self.turns.take() if self.turns else contextlib.nullcontext()

    def _multiply_first(self, queries: Queries, row: Value, key: Value | int) -> None:
        """Make the block's very first scores, before there are any weights."""
        (keys,) = self.block.keys.acquire()
        with self._turn():
            self._start_scores(queries, keys)
        self._finish_scores(row, key, pending=0)

    def _multiply(self, queries: Queries, row: Value, key: Value | int) -> None:
        """Make the scores of the keys from `key`, and add the values that the last step weighed."""
        (keys,) = self.block.keys.acquire()
        with self._turn():
            self._start_scores(queries, keys)
            self._start_output()
        self._finish_scores(row, key, pending=1)
        self._finish_output()

    def _start_scores(self, queries: Queries, keys: SharedTile) -> None:
        self.scores.mma(queries, keys, accumulate=False, negate=self.kernel.negated)

    def _start_output(self) -> None:
        (values,) = self.block.values.acquire()
        self.output.mma(self.weights, values)

    def _finish_scores(self, row: Value, key: Value | int, pending: int) -> None:
        """Wait for the scores of the queries from `row` and the keys from `key`, and hide those not seen."""
        self.scores.wait(pending)
        self.block.keys.release()
        with ptx.when(self.block.seen_by(row) < key + self.kernel.design.keys, uniform=True):
            kept = [self.block.seen_by(row + each) - key for each in row_indices(self.scores)]
            mask_columns(self.scores, kept, float("-inf"))

    def _finish_output(self) -> None:
        self.output.wait()
        self.block.values.release()

    def _close(self, work: Work, row: Value) -> None:
        """Write the log-sum-exp of a tile whose weights are all known, and note what `_store` will need."""
        inverses, logarithms = self.softmax.finish()
        for kept, value in zip(
            self.corner + self.inverses, [work.slot, work.head, row, *inverses], strict=True
        ):
            kept.set(value)
        lse, sizes = self.block.lse, self.block.sizes
        with ptx.when((lse.address != 0) & (laneid % 4 == 0)):
            of_head = lse + (work.slot * sizes.heads + work.head).to(u64) * sizes.queries.to(u64)
            for index, logarithm in zip(row_indices(self.scores), logarithms, strict=True):
                query = row + index
                ops.st.global_.f32(of_head + query, logarithm, pred=query < sizes.queries)

    def _store(self) -> None:
        map_elements(self.output, operator.mul, self.inverses)
        batch, head, row = self.corner
        self.block.store(self.output, row, 0, warp_index() - 4, batch=(batch, head))


def fence_proxy() -> None:
    """Order a warp's use of shared memory before the async proxy's, which a barrier alone does not."""
    ops.fence.proxy.async_.shared__cta()
    ops.bar.warp.sync(-1)
