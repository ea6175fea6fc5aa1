"""Finds the action of an instruction, or makes one of its semantics."""

from __future__ import annotations

from asmgen.gcn.binding import Bound
from asmgen.sim.findings import Unsupported
from asmgen.sim.gcn.machine import Machine
from asmgen.sim.gcn.program import Action, action_of
from asmgen.sim.gcn.registers import Waves, cell_bits
from asmgen.sim.gcn.site import Site, Step, semantics_of


def compiled(site: Site) -> Action:
    """What runs `site`. If nothing can, it is refused only when a wave comes to it."""
    try:
        if site.bound.options.get("gds"):
            raise Unsupported(f"{site.name} on GDS")
        if make_action := action_of(site.name):
            return make_action(site)
        if make_step := semantics_of(site.name):
            return computing(make_step(site), site.bound)
    except Unsupported as lacking:
        return refusal(str(lacking))
    return refusal(site.name)


def computing(step: Step, bound: Bound) -> Action:
    """The action of a `step` that touches only the registers of `bound`."""
    cells = cell_bits(bound.reads | bound.writes)

    def run(machine: Machine, waves: Waves) -> None:
        undefined = machine.undefined
        if undefined is not None and cells & undefined.cells:
            undefined.compute(step, bound, waves)
        else:
            step(waves)

    return run


def refusal(what: str) -> Action:
    def run(machine: Machine, waves: Waves) -> None:
        raise Unsupported(what)

    return run
