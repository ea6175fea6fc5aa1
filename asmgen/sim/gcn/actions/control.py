"""Branches, calls, waits, barriers, cache control and the end of a wave."""

from __future__ import annotations

import numpy as np

from asmgen.gcn.operands import Literal, Relocatable, Symbol
from asmgen.sim.accesses import Reach
from asmgen.sim.findings import Unsupported
from asmgen.sim.gcn.coherence import scope_of
from asmgen.sim.gcn.machine import Machine
from asmgen.sim.gcn.program import Action, action
from asmgen.sim.gcn.registers import Waves
from asmgen.sim.gcn.site import Site
from asmgen.sim.grid import Array, groups

_DEBUG_TRAP = 3
_DEALLOCATIONS = ("sendmsg(MSG_DEALLOC_VGPRS)", "sendmsg(3)", "3")


@action(
    "s_(nop|setprio|wakeup|icache_inv|(inc|dec)perflevel|version|ttracedata(_imm)?|atc_probe(_buffer)?)",
    "s_(clause|delay_alu|waitcnt_depctr|set_inst_prefetch_distance|cbranch_cdbg.*|gl1_inv|dcache_(inv|wb).*)",
    "ds_nop",
)
def _nothing(site: Site) -> Action:
    """These bear on time, on caches that are not modelled, or on a debugger that is not there."""
    return lambda machine, waves: None


@action("s_sleep")
def _sleep(site: Site) -> Action:
    return lambda machine, waves: machine.stalls.polled(waves)


@action("s_waitcnt(_(vm|vs|lgkm|exp)cnt)?", "s_wait_idle")
def _wait(site: Site) -> Action:
    def run(machine: Machine, waves: Waves) -> None:
        if machine.counters is not None:
            machine.counters.wait(machine.line.operation.limits, waves.bits)

    return run


@action("s_barrier")
def _barrier(site: Site) -> Action:
    def run(machine: Machine, waves: Waves) -> bool:
        if machine.counters is not None:
            machine.counters.pass_barrier(waves.bits)
        machine.barriers.arrive(waves, machine.number)
        return True

    return run


@action("buffer_wbl2")
def _write_back(site: Site) -> Action:
    if scope_of(site.bound) < Reach.DEVICE:
        return _nothing(site)
    return lambda machine, waves: machine.coherence.write_back(waves)


@action("buffer_(inv|invl2|wbinvl1(_vol)?|gl[01]_inv)")
def _invalidate(site: Site) -> Action:
    reach = {"buffer_inv": scope_of(site.bound), "buffer_gl0_inv": Reach.BLOCK}.get(site.name, Reach.DEVICE)
    return lambda machine, waves: machine.coherence.acquire(waves, reach)


@action("s_endpgm(_saved|_ordered_ps_done)?")
def _end(site: Site) -> Action:
    def run(machine: Machine, waves: Waves) -> bool:
        if machine.counters is not None:
            machine.counters.drain(waves.bits)
        machine.barriers.leave(waves)
        machine.scheduler.changed()
        return True

    return run


@action("s_trap", "s_code_end")
def _trap(site: Site) -> Action:
    if site.has("simm16") and site.constant("simm16") == _DEBUG_TRAP:
        return _nothing(site)

    def run(machine: Machine, waves: Waves) -> None:
        raise machine.wave_fault("trap", waves.numbers[0], f"runs {site.name}")

    return run


@action("s_sendmsg")
def _send(site: Site) -> Action:
    message = str(site.operand("message").value)
    if site.target.name != "gfx1100" or message not in _DEALLOCATIONS:
        raise Unsupported(f"s_sendmsg {message}")
    return _nothing(site)


@action("s_branch", "s_cbranch_(scc[01]|(vcc|exec)n?z)", "s_call_b64")
def _branch(site: Site) -> Action:
    tested, destination = site.bound.variant.values.get("tested"), site.operand("destination").value
    read, if_set = tested and site.words(tested), site.name.endswith(("1", "nz"))
    link = _note_return(site) if site.has("sdst") else None
    assert isinstance(destination, Literal | Symbol | Relocatable)
    words = (
        np.uint16(int(destination.value) & 0xFFFF).view(np.int16) if isinstance(destination, Literal) else 0
    )
    label = None if isinstance(destination, Literal) else site.link(destination)

    def run(machine: Machine, waves: Waves) -> bool | None:
        taken = None
        if read:
            if machine.undefined is not None:
                machine.undefined.require(site.bound.reads, waves, "decides a branch")
            taken = read(waves)[..., 0].any(axis=0) == if_set
            if not taken.any():
                return None
            machine.go(machine.number + 1, waves.numbers[~taken])
        if link:
            link(machine, waves)
        line = machine.program.line_from(label or machine.line.address + 4 + 4 * int(words))
        machine.jump(line, waves.numbers if taken is None else waves.numbers[taken])
        return True

    return run


@action("s_getpc_b64")
def _note_return(site: Site) -> Action:
    write, cells, size = site.set_bits("sdst"), site.cells("sdst"), 4 * site.bound.words

    def run(machine: Machine, waves: Waves) -> None:
        write(waves, np.full((1, 1), machine.line.address + size, np.uint64))
        if machine.undefined is not None:
            machine.undefined.define(cells, waves)

    return run


@action("s_setpc_b64", "s_swappc_b64")
def _jump(site: Site) -> Action:
    read, link = site.bits("src0", 2), _note_return(site) if site.has("sdst") else None

    def run(machine: Machine, waves: Waves) -> bool:
        if machine.undefined is not None:
            machine.undefined.require(site.bound.reads, waves, "is jumped to")
        addresses: Array = np.broadcast_to(read(waves), (len(waves), 1))[:, 0]
        if link:
            link(machine, waves)
        for address, at in groups(addresses):
            line = machine.program.line_at(address)
            if line is None:
                deed = f"jumps to {address:#x}, where no instruction starts"
                raise machine.wave_fault("bad-call", waves.numbers[at[0]], deed)
            machine.jump(line, waves.numbers[at])
        return True

    return run
