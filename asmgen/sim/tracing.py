"""A record of what one warp runs."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from asmgen.core.errors import UsageError
from asmgen.ir import Instruction
from asmgen.sim.grid import Batch, unravel
from asmgen.sim.settings import changed

_MOST_VALUES_SHOWN = 4


@dataclass(frozen=True, slots=True)
class TracedStep:
    """One instruction, the `lanes` that ran it, and for each register that it wrote, those lanes' values."""

    instruction: Instruction
    lanes: tuple[int, ...]
    results: Mapping[str, list[Any]]

    def __str__(self) -> str:
        mask = sum(1 << lane for lane in self.lanes)
        shown = list(self.results.items())[:_MOST_VALUES_SHOWN]
        results = "".join(f"  {name} = {_brief(values)}" for name, values in shown)
        return f"{self.instruction.location}  {mask:08x}  {' '.join(str(self.instruction).split())}{results}"


@dataclass(eq=False)
class Trace:
    """The `steps` of warp number `warp` in block number `block`. Printed, it has a line for each."""

    block: int
    warp: int
    steps: list[TracedStep] = field(default_factory=list)

    def threads_in(self, batch: Batch) -> range:
        """The warp's threads, or none if it is not in `batch`."""
        grid, wanted = batch.grid, unravel(self.block, batch.grid.size)
        for index in range(batch.blocks) if self.warp * grid.lanes < grid.stride else ():
            if grid.block_position(batch.first_block + index) == wanted:
                first = index * grid.stride + self.warp * grid.lanes
                return range(first, first + grid.lanes)
        return range(0)

    def __str__(self) -> str:
        return "\n".join(map(str, self.steps)) or f"warp {self.warp} of block {self.block} ran nothing"


@contextlib.contextmanager
def trace(*, block: int = 0, warp: int = 0) -> Iterator[Trace]:
    """Record what one warp runs. Blocks are numbered with x running fastest."""
    if not all(isinstance(number, int) and number >= 0 for number in (block, warp)):
        raise UsageError(f"trace takes the numbers of a block and a warp, not {block!r} and {warp!r}")
    record = Trace(block, warp)
    with changed(trace=record):
        yield record


def _brief(values: list[Any]) -> str:
    words = [f"{value:.6g}" if isinstance(value, float) else str(value) for value in values]
    if len(set(words)) == 1:
        return words[0]
    is_long = len(words) > _MOST_VALUES_SHOWN + 1
    return " ".join([*words[:_MOST_VALUES_SHOWN], "...", words[-1]] if is_long else words)
