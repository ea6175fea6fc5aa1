"""Hardware registers and clocks."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from asmgen.gcn.operands import Call
from asmgen.sim.findings import Unsupported
from asmgen.sim.gcn.machine import Machine
from asmgen.sim.gcn.program import Action, action
from asmgen.sim.gcn.registers import MODE, Waves
from asmgen.sim.gcn.site import APERTURES, Reader, Site
from asmgen.sim.grid import Array

State = Callable[[Machine, Waves], Array | int]

_CHIPLETS = 8
_NAMES = {1: "MODE", 4: "HW_ID", 15: "SH_MEM_BASES", 20: "XCC_ID", 23: "HW_ID1", 29: "SHADER_CYCLES"}
_SKIP_BIT = 1 << 28


def _clock(machine: Machine, waves: Waves) -> int:
    return machine.launch.timer.tick() + machine.stalls.steps


def _block(machine: Machine, waves: Waves) -> Array:
    return machine.batch.first_block + waves.numbers[:, None] * waves.lanes // machine.batch.stride


def _wave(machine: Machine, waves: Waves) -> Array:
    return waves.numbers[:, None] % (machine.batch.stride // waves.lanes)


_STATES: dict[str, State] = {
    "MODE": lambda machine, waves: waves.scalar(MODE)[0],
    "HW_ID": lambda machine, waves: _wave(machine, waves) // 4 | _wave(machine, waves) % 4 << 4,
    "HW_ID1": lambda machine, waves: _wave(machine, waves) // 4 | _wave(machine, waves) % 4 << 8,
    "XCC_ID": lambda machine, waves: _block(machine, waves) % _CHIPLETS,
    "SH_MEM_BASES": lambda machine, waves: APERTURES["shared"] >> 32 | APERTURES["private"] >> 48,
    "SHADER_CYCLES": lambda machine, waves: _clock(machine, waves) % (1 << 20),
}


@action("s_getreg_b32")
def _get(site: Site) -> Action:
    name, first, count = _field(site)
    if name not in _STATES:
        raise Unsupported(f"a read of the hardware register {name}")
    return _giving(site, lambda machine, waves: _STATES[name](machine, waves) >> first & (1 << count) - 1)


@action("s_mem(real)?time", "s_sendmsg_rtn_b(32|64)")
def _time(site: Site) -> Action:
    if site.has("message") and "GET_REALTIME" not in (message := str(site.operand("message").value)):
        raise Unsupported(f"{site.name} {message}")
    return _giving(site, _clock)


@action("s_setreg(_imm32)?_b32")
def _set(site: Site) -> Action:
    name, first, count = _field(site)
    if name != "MODE":
        raise Unsupported(f"a write to the hardware register {name}")
    return setting_mode(site, site.bits("src0", 1), first, count)


@action("s_(round|denorm)_mode")
def _set_float_mode(site: Site) -> Action:
    return setting_mode(site, site.bits("simm16", 1), 0 if "round" in site.name else 4, 4)


def setting_mode(site: Site, read: Reader, first: int, count: int) -> Action:
    """Put what is `read` into `count` bits of the MODE register, from bit `first`."""
    mask = np.uint32(((1 << count) - 1 << first) & 0xFFFFFFFF)

    def run(machine: Machine, waves: Waves) -> bool:
        if machine.undefined is not None and site.has("src0"):
            machine.undefined.require(site.cells("src0"), waves, "becomes the mode")
        waves.set_scalar(MODE, waves.scalar(MODE) & ~mask | read(waves) << first & mask)
        if (waves.scalar(MODE) & _SKIP_BIT).any():
            raise Unsupported("a mode that skips vector instructions")
        machine.go(machine.number + 1, waves.numbers)
        return True

    return run


def _giving(site: Site, state: State) -> Action:
    write, cells = site.set_bits("sdst"), site.cells("sdst")

    def run(machine: Machine, waves: Waves) -> None:
        write(waves, np.atleast_2d(state(machine, waves)))
        if machine.undefined is not None:
            machine.undefined.define(cells, waves)

    return run


def _field(site: Site) -> tuple[str, int, int]:
    """The hardware register that `site` names, and the first bit and the length of its field."""
    value = site.operand("field").value
    if isinstance(value, Call):
        register, first, count = (*value.arguments, 0, 32)[:3]
    else:
        packed = site.constant("field")
        register, first, count = packed & 63, packed >> 6 & 31, (packed >> 11 & 31) + 1
    name = register if isinstance(register, str) else _NAMES.get(register, str(register))
    return name.removeprefix("HW_REG_"), int(first), int(count)
