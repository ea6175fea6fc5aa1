"""What AMD's three attention kernels share: their parameters, their order of work and their operands.

In each, a wave keeps some rows of the scores' left operands in registers, and the columns stream past it.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from asmgen import Target, as_target, gcn
from asmgen.gcn import Ptr, Value, f32, s64, u32, u64
from asmgen.kernels.attention.amd_designs import Kernel
from asmgen.tile.amd import (
    Accumulator,
    GlobalMatrix,
    Link,
    RegisterOperand,
    Tile,
    TileSchedule,
    Transfer,
    load,
    mask_columns,
    row_indices,
)

_WAVES_ON_A_SIMD = 2


class Sizes(NamedTuple):
    """The first parameters. Of the `heads` of a batch, each `group` shares its keys and values."""

    batches: Any
    heads: Any
    group: Any
    queries: Any
    keys: Any
    key_size: Any
    value_size: Any


def builder(kernel: Kernel, target: Target | str) -> gcn.Builder:
    block = kernel.design.waves * as_target(target).lanes
    return gcn.Builder(target, f"attention_{kernel.result}", block=block, occupancy=_WAVES_ON_A_SIMD)


class Wave:
    """A wave, whose rows start at `row`, and its work-group's at `top`, of one `head` of one `batch`.

    Making it declares the `Sizes`, and then `exponent`, which is the scale times log2(e).
    """

    def __init__(self, kernel: Kernel) -> None:
        self.kernel, design = kernel, kernel.design
        self.sizes = sizes = Sizes(*(gcn.param(u32, name) for name in Sizes._fields))
        self.exponent = gcn.param(f32, "exponent")
        has_keys = kernel.result == "dkv"
        heads, length = (sizes.heads // sizes.group, sizes.keys) if has_keys else (sizes.heads, sizes.queries)
        if kernel.causal:
            # All the heads' longest tiles go first, so that the short ones even out the finish.
            schedule = TileSchedule((length, sizes.batches * heads), (design.height, 1), band=1, chiplets=1)
            work = schedule.work()
            last = (length - 1) // design.height * design.height
            self.top, index = work.row if has_keys else last - work.row, work.column
        else:
            schedule = TileSchedule((sizes.batches * heads, length), (1, design.height), band=1)
            index, self.top, *_ = schedule.work()
        self.batch = index // heads
        self.head = index - self.batch * heads
        self.row = self.top + gcn.wave_id() * design.rows

    def array(self, name: str, length: Value, size: Value) -> Callable[[Value], GlobalMatrix]:
        """Declare an array's address and its strides, from the batch's on. The result picks a head."""
        pointer = gcn.param(Ptr[self.kernel.dtype], name)  # type: ignore[name-defined]
        of_batch, of_head = (gcn.param(s64, f"{name}_{axis}") for axis in ("batch", "head"))
        stride, first = gcn.param(u32, f"{name}_row"), pointer + self.batch.to(s64) * of_batch
        return lambda head: GlobalMatrix(first + head.to(s64) * of_head, (length, size), stride)

    def head_number(self, head: Value) -> Value:
        """The place of a head of queries among those of all the batches."""
        number: Value = self.batch * self.sizes.heads + head
        return number.to(u64)

    def own(self, matrix: GlobalMatrix) -> RegisterOperand:
        """This wave's rows of a head."""
        operand = RegisterOperand(self.kernel.dtype, self.kernel.design.rows, self.kernel.head_size)
        load(operand, matrix, (self.row, 0))
        return operand

    def sums(self) -> Accumulator:
        """This wave's rows of a result."""
        return Accumulator(f32, self.kernel.design.rows, self.kernel.head_size)

    def scoring(self, own: RegisterOperand, matrix: GlobalMatrix, first: Value | int = 0) -> Link:
        """The products of `own` rows with each step's rows of `matrix`, from number `first` on."""
        kernel, design = self.kernel, self.kernel.design
        tile = Tile(kernel.dtype, (kernel.head_size, design.columns), column_major=True)
        scores = Accumulator(f32, design.rows, design.columns, cleared=False)
        return Link(scores, own, Transfer(tile, matrix.T, (0, first), axis=1))

    def weighing(self, sums: Accumulator, matrix: GlobalMatrix, first: Value | int = 0) -> Link:
        """The `sums` of each step's rows of `matrix`, by weights that the step is to set."""
        kernel, design = self.kernel, self.kernel.design
        tile = Tile(kernel.dtype, (design.columns, kernel.head_size), column_major=True)
        weights = RegisterOperand(kernel.dtype, design.rows, design.columns)
        return Link(sums, weights, Transfer(tile, matrix, (first, 0), axis=0))

    def steps_over_keys(self) -> Value:
        """How many steps a work-group of queries takes."""
        design = self.kernel.design
        last = gcn.minimum(self.top + design.height, self.sizes.queries) - 1
        return (self._seen_by(last) - 1) // design.columns + 1

    def hide_keys(self, scores: Accumulator, step: Value, value: float) -> None:
        """Set what belongs to the keys of `step` that a query does not see, or that there aren't."""
        key = step * self.kernel.design.columns
        with gcn.when(self._seen_by(self.row) < key + self.kernel.design.columns):
            kept = [gcn.to_vgpr(self._seen_by(self.row + each) - key) for each in row_indices(scores)]
            mask_columns(scores, kept, value)

    def _seen_by(self, query: Value) -> Value:
        seen: Value = gcn.minimum(query + 1, self.sizes.keys) if self.kernel.causal else self.sizes.keys
        return seen
