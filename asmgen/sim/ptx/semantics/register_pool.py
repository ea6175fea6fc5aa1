"""`setmaxnreg`: warpgroups give registers to their block's pool, and wait to take them from it."""

from __future__ import annotations

import numpy as np

from asmgen.ptx.register_counts import count_at_entry
from asmgen.sim.grid import Threads, runs
from asmgen.sim.ptx.machine import Machine, Unit, Wait
from asmgen.sim.ptx.program import Step
from asmgen.sim.ptx.semantics.accumulators import WARPGROUP
from asmgen.sim.ptx.semantics.convergence import aligned
from asmgen.sim.ptx.site import Site, semantics
from asmgen.sim.ptx.strand import LANES, Strand


class RegisterPool(Unit):
    """`at_entry` is each thread's count when the kernel starts, or 0 if the kernel does not fix one.

    `wanted` is the count that each thread waits for, or 0. The warps of a warpgroup must all want the same,
    but may ask at different lines, as those of Triton's partitions do.
    """

    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        instructions = (line.instruction for line in machine.program.lines)
        self.at_entry = count_at_entry(machine.kernel.header, instructions)
        self.counts = np.full(machine.batch.size, self.at_entry)
        self.wanted = np.zeros(machine.batch.size, int)
        self.is_served = np.zeros(machine.batch.size, bool)

    def spare(self, thread: int) -> int:
        """What the thread's block has in its pool."""
        stride = self.machine.batch.stride
        return int((self.at_entry - self.counts[thread - thread % stride :][:stride]).sum())

    def warpgroup(self, thread: int) -> Threads:
        """The threads of the thread's warpgroup that have not exited."""
        stride = self.machine.batch.stride
        first = self.machine.batch.group_start(thread, WARPGROUP)
        end = min(first + WARPGROUP, first - first % stride + stride)
        return first + np.flatnonzero(self.machine.is_live[first:end])

    def serve(self, thread: int) -> None:
        """Give the thread's warpgroup what it wants, if all of it has asked and the pool has enough."""
        group, count = self.warpgroup(thread), self.wanted[thread]
        if (self.wanted[group] == count).all() and (count - self.counts[group]).sum() <= self.spare(thread):
            self.counts[group], self.wanted[group], self.is_served[group] = count, 0, True
            self.machine.scheduler.changed()

    def explain(self, strand: Strand) -> Wait | None:
        first = strand.threads[0]
        if not (count := self.wanted[first]):
            return None
        group = self.warpgroup(first)
        if (present := np.count_nonzero(self.wanted[group] == count)) < len(group):
            reason = f"a whole warpgroup must ask for {count} registers, and only {present} of its threads do"
            return Wait(reason, "move setmaxnreg out of the branch that parts the warpgroup", "divergence")
        reason = f"setmaxnreg needs {(count - self.counts[first]) * WARPGROUP} more registers"
        cure = f"the warpgroups' counts can average no more than the {self.at_entry} that each starts with"
        return Wait(f"{reason}, and the pool has {self.spare(first)}", cure, "register-pool")


@semantics("setmaxnreg.inc", "setmaxnreg.dec")
def set_registers(site: Site) -> Step:
    count, rises = site.constant("count"), "inc" in site

    def step(strand: Strand) -> Threads | None:
        pool = strand.machine.unit(RegisterPool)
        if not pool.at_entry:
            deed = "finds that setmaxnreg is ignored, since the kernel fixes no register count at its entry"
            raise strand.fault("setmaxnreg", 0, deed, "give it .maxnreg, or a block size and .minnctapersm")
        for run in runs(strand.threads // LANES):
            threads = strand.threads[run]
            if pool.is_served[threads[0]]:
                continue
            change = count - pool.counts[threads[0]]
            if change and (change > 0) != rises:
                deed = f"has {count - change} registers, which {site.variant.form.name} can't make {count}"
                raise strand.fault("register-pool", run.start, deed)
            pool.wanted[threads] = count
            pool.serve(threads[0])
        waits = ~pool.is_served[strand.threads]
        pool.is_served[strand.select] = False
        return strand.park(waits)

    return aligned(step)
