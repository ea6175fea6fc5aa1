"""Finds the aligned instruction that part of a warp goes round.

Lanes that have exited are not waited for, so `if (...) return;` before a barrier is right. A barrier
inside `if (...) { }` then gets by too, as the other lanes run on to their exit. What tells it apart is
that those lanes do work which, for the rest of their warp, comes after the barrier.
"""

from __future__ import annotations

import numpy as np

from asmgen.sim.grid import Array, Threads
from asmgen.sim.ptx.machine import Machine, Unit
from asmgen.sim.ptx.strand import LANES, Strand


class Bypasses(Unit):
    """Watches the writes of warps that have had to wait for some of their own lanes."""

    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        self._waited_at: Array | None = None
        self._bypassers: dict[int, Array] = {}

    def wait(self, line: int, threads: Threads) -> None:
        """`threads` wait at the aligned instruction at `line` for others of their group."""
        if self._waited_at is None:
            self._waited_at = np.full(self.machine.batch.size, -1, np.int32)
        self._waited_at[threads] = line

    def meet(self, threads: Threads) -> None:
        """`threads` are whole groups at an aligned instruction, so none has gone round an earlier one."""
        if self._waited_at is not None:
            self._waited_at[threads] = -1
            for lanes in self._bypassers.values():
                lanes[threads] = False

    def wrote(self, strand: Strand) -> None:
        """`strand` is writing to memory that others see."""
        machine, waited_at = self.machine, self._waited_at
        if waited_at is None or not machine.launch.is_checked:
            return
        threads, warps = strand.threads, strand.threads // LANES
        has_waited = waited_at[threads] >= 0
        is_ahead = ~has_waited & (waited_at.reshape(-1, LANES)[warps].max(axis=1) >= 0)
        if is_ahead.any():
            lanes = self._bypassers.setdefault(strand.line, np.zeros(len(waited_at), bool))
            lanes[threads[is_ahead]] = True
        if strand.line not in self._bypassers or not has_waited.any():
            return
        gone = (self._bypassers[strand.line] & ~machine.is_live).reshape(-1, LANES)[warps]
        if (follows := has_waited & gone.any(axis=1)).any():
            first = follows.argmax()
            barrier = machine.program.lines[waited_at[threads[first]]].instruction
            message = (
                f"{machine.batch.name(threads[first])} runs {barrier.opcode}, which a whole warp must, but "
                f"lane {gone[first].argmax()} goes round it to {strand.origin.resolve()}"
            )
            cure = "move it out of the branch that parts the warp, unless that is an early return"
            machine.findings.note(
                "warning", "divergence", message, barrier.origin, cure, related=(strand.origin,)
            )
