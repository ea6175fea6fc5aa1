"""Holds threads at an instruction until the others that must run it with them have come."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from asmgen.sim.grid import Array, Threads
from asmgen.sim.ptx.machine import Machine, Unit, Wait
from asmgen.sim.ptx.program import Step
from asmgen.sim.ptx.semantics.bypasses import Bypasses
from asmgen.sim.ptx.strand import LANES, Strand

LANE_BITS = np.uint32(1) << np.arange(LANES, dtype=np.uint32)


class Members(NamedTuple):
    """The `threads` that have met. By `[warp, lane]`: who they are, and the live lanes of their masks."""

    threads: Threads
    is_met: Array
    masks: Array

    @property
    def matrix(self) -> Array:
        """Whether each `[warp, lane]` has each other lane as a member."""
        return self.masks[:, :, None] & LANE_BITS != 0


Collective = Callable[..., list[Array]]
"""Takes `Members` and then each input as `[warp, lane]`, and gives its outputs in that shape."""


def aligned(step: Step, width: int = LANES) -> Step:
    """`step`, run only by whole groups of `width` threads, less those that have exited."""

    def gathered(strand: Strand) -> Threads | None:
        machine = strand.machine
        stride = machine.batch.stride
        starts = machine.batch.group_start(strand.threads, width)
        first, where, present = np.unique(starts, return_inverse=True, return_counts=True)
        if present.min() == width:
            machine.unit(Bypasses).meet(strand.threads)
            return step(strand)
        live = np.concatenate([[0], np.cumsum(machine.is_live)])
        ends = np.minimum(first + width, first - first % stride + math.prod(machine.batch.grid.block))
        waits = (present < live[ends] - live[first])[where]
        machine.unit(Convergence).widths[strand.line] = width
        parked = strand.park(waits)
        machine.unit(Bypasses).meet(strand.threads[(present == ends - first)[where]])
        if len(parked):
            machine.unit(Bypasses).wait(strand.line, parked)
        gone = step(strand.only(~waits)) if len(parked) < len(strand) else None
        return parked if gone is None else np.sort(np.concatenate([parked, gone]))

    return gathered


@dataclass(slots=True)
class _Meeting:
    """The threads that are at instructions with one opcode. Those may be several, in different branches."""

    is_waiting: Array
    is_served: Array
    masks: Array
    inputs: list[Array] = field(default_factory=list)
    outputs: list[Array] = field(default_factory=list)


class Convergence(Unit):
    """`widths` has the aligned lines at which part of a group has had to wait."""

    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        self.widths: dict[int, int] = {}
        self._meetings: dict[str, _Meeting] = {}

    def meet(
        self, strand: Strand, opcode: str, masks: Array, inputs: list[Array], compute: Collective
    ) -> tuple[Array, list[Array]]:
        """Which of `strand` have been met by all the live lanes in their `masks`, and their outputs."""
        threads, size = strand.threads, self.machine.batch.size
        if (strangers := masks & LANE_BITS[threads % LANES] == 0).any():
            first = strangers.argmax()
            raise strand.fault(
                "member-mask", first, f"runs {opcode} with the mask {masks[first]:#010x}, which leaves it out"
            )
        if opcode not in self._meetings:
            self._meetings[opcode] = _Meeting(
                np.zeros(size, bool),
                np.zeros(size, bool),
                np.zeros(size, np.uint32),
                [np.zeros(size, value.dtype) for value in inputs],
            )
        meeting = self._meetings[opcode]
        meeting.is_waiting[strand.select] = ~meeting.is_served[strand.select]
        for kept, value in zip([meeting.masks, *meeting.inputs], [masks, *inputs], strict=True):
            kept[strand.select] = value
        self._serve(meeting, np.unique(threads // LANES), compute, threads)
        is_served = meeting.is_served[threads]
        meeting.is_served[strand.select] = False
        return is_served, [output[threads[is_served]] for output in meeting.outputs]

    def _serve(self, meeting: _Meeting, warps: Array, compute: Collective, here: Threads) -> None:
        def rows(values: Array) -> Array:
            return values.reshape(-1, LANES)[warps]

        is_waiting, masks = rows(meeting.is_waiting), rows(meeting.masks)
        live = (rows(self.machine.is_live) * LANE_BITS).sum(axis=1, dtype=np.uint32)[:, None]
        if (masks == masks[:, :1]).all():
            present = (is_waiting * LANE_BITS).sum(axis=1, dtype=np.uint32)[:, None]
        else:
            agree = is_waiting[:, None, :] & (masks[:, None, :] == masks[:, :, None])
            present = (agree * LANE_BITS).sum(axis=2, dtype=np.uint32)
        is_met = is_waiting & (masks & live & ~present == 0)
        if not is_met.any():
            return
        met = (warps[:, None] * LANES + np.arange(LANES))[is_met]
        outputs = compute(Members(met, is_met, masks & live), *map(rows, meeting.inputs))
        meeting.outputs = meeting.outputs or [np.zeros(len(meeting.masks), each.dtype) for each in outputs]
        for kept, output in zip(meeting.outputs, outputs, strict=True):
            kept[met] = output[is_met]
        meeting.is_waiting[met], meeting.is_served[met] = False, True
        if not np.array_equal(met, here):
            self.machine.scheduler.changed()

    def explain(self, strand: Strand) -> Wait | None:
        machine, first = self.machine, strand.threads[0]
        opcode = machine.program.lines[strand.line].instruction.opcode
        meeting = self._meetings.get(opcode)
        if meeting is not None and meeting.is_waiting[first]:
            reason = f"{opcode} waits for lanes of the mask {meeting.masks[first]:#010x} that never come"
            return Wait(reason, "give a mask of just the lanes that reach it", "divergence")
        if (width := self.widths.get(strand.line)) is None:
            return None
        start = machine.batch.group_start(first, width)
        end = min(start + width, first - first % machine.batch.stride + machine.batch.stride)
        present = np.count_nonzero((strand.threads >= start) & (strand.threads < end))
        if present == np.count_nonzero(machine.is_live[start:end]):
            return None
        group = "warp" if width == LANES else "warpgroup"
        reason = (
            f"{opcode} must be run by a whole {group} together, and only {present} of its threads come to it"
        )
        return Wait(reason, f"move it out of the branch that parts the {group}", "divergence")
