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
from asmgen.sim.ptx.strand import Strand


class RegisterPool(Unit):
    """`at_entry` is each thread's count when the kernel starts, or 0 if the kernel does not fix one."""

    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        instructions = (line.instruction for line in machine.program.lines)
        self.at_entry = count_at_entry(machine.kernel.header, instructions)
        self.counts = np.full(machine.batch.size, self.at_entry)
        self.wanted: dict[int, int] = {}

    def spare(self, thread: int) -> int:
        """What the thread's block has in its pool."""
        stride = self.machine.batch.stride
        return int((self.at_entry - self.counts[thread - thread % stride :][:stride]).sum())

    def explain(self, strand: Strand) -> Wait | None:
        if strand.line not in self.wanted:
            return None
        first = strand.threads[0]
        reason = (
            f"setmaxnreg needs {(self.wanted[strand.line] - self.counts[first]) * WARPGROUP} more registers"
        )
        cure = f"the warpgroups' counts can average no more than the {self.at_entry} that each starts with"
        return Wait(f"{reason}, and the pool has {self.spare(first)}", cure, "register-pool")


@semantics("setmaxnreg.inc", "setmaxnreg.dec")
def set_registers(site: Site) -> Step:
    count, rises = site.constant("count"), "inc" in site

    def step(strand: Strand) -> Threads | None:
        machine, pool = strand.machine, strand.machine.unit(RegisterPool)
        if not pool.at_entry:
            deed = "finds that setmaxnreg is ignored, since the kernel fixes no register count at its entry"
            raise strand.fault("setmaxnreg", 0, deed, "give it .maxnreg, or a block size and .minnctapersm")
        waits = np.zeros(len(strand), bool)
        for run in runs(strand.threads - strand.threads % machine.batch.stride % WARPGROUP):
            threads = strand.threads[run]
            change = count - pool.counts[threads[0]]
            if change and (change > 0) != rises:
                deed = f"has {count - change} registers, which {site.variant.form.name} can't make {count}"
                raise strand.fault("register-pool", run.start, deed)
            waits[run] = change * len(threads) > pool.spare(threads[0])
            if waits[run.start]:
                pool.wanted[strand.line] = count
            else:
                pool.counts[threads] = count
                machine.scheduler.changed()
        return strand.park(waits)

    return aligned(step, WARPGROUP)
