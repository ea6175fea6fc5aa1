"""Branches, the end of a thread, and the instructions that only give hints."""

from __future__ import annotations

from asmgen.ir import Directive
from asmgen.sim.findings import Unsupported
from asmgen.sim.grid import Threads, groups
from asmgen.sim.ptx.program import Step
from asmgen.sim.ptx.site import Site, semantics
from asmgen.sim.ptx.strand import Strand


@semantics("bra")
def branch(site: Site) -> Step:
    label, labels = site.operands.symbol(site.operand("target")), site.program.labels
    assert label is not None
    return lambda strand: strand.jump(labels[label])


@semantics("brx.idx")
def indexed_branch(site: Site) -> Step:
    table, index = site.operands.symbol(site.operand("targets")), site.source("index")
    if table is None or not isinstance(table.statement, Directive):
        raise Unsupported("a branch with no list of targets")
    targets = [label for operand in table.statement.operands for label in site.operands.labels(operand)]

    def step(strand: Strand) -> Threads:
        for chosen, at in groups(index(strand)):
            if chosen >= len(targets):
                raise strand.fault("out-of-bounds", at[0], f"branches to target {chosen} of {len(targets)}")
            strand.only(at).jump(site.program.labels[targets[chosen]])
        return strand.threads

    return step


@semantics("exit")
def exit_(site: Site) -> Step:
    return lambda strand: strand.machine.exit(strand)


@semantics("trap", "brkpt")
def trap(site: Site) -> Step:
    def step(strand: Strand) -> None:
        raise strand.fault("trap", 0, f"runs {site.instruction.opcode}")

    return step


@semantics("nanosleep")
def sleep(site: Site) -> Step:
    return lambda strand: strand.machine.polled(strand.threads)


@semantics("griddepcontrol", "pmevent", "pmevent.mask", "prefetch", "prefetchu", "applypriority", "discard")
@semantics("cp.async.bulk.prefetch", "cp.async.bulk.prefetch.tensor")
def hint(site: Site) -> Step:
    """There is no cache or profiler here, and each kernel ends before the next starts."""
    return lambda strand: None
