"""Divides the warpgroups of a block between jobs, and the registers between warpgroups."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from asmgen import ptx
from asmgen.build.context import mistake
from asmgen.ptx import Value, ops, tid, u32

WARPGROUP_THREADS = 128

_REGISTER_FILE = 65536
_REGISTER_GRAIN = 8
_MOST_REGISTERS = 248


class Role(NamedTuple):
    """So many `warpgroups` run `work`, which is told which of them it is. A thread may have `registers`."""

    work: Callable[[Value], None]
    warpgroups: int = 1
    registers: int | None = None


def warp_index() -> Value:
    """The warp's number in a one-dimensional block."""
    # Coming from a shuffle, it is known to be the same in every lane, so it can live in a uniform register.
    warp: Value = ops.shfl.sync.idx.b32(tid.x // 32, 0, 31, -1, out=u32)
    return warp


def elect_one() -> Value:
    """True in one lane of the warp, always the same one. Every lane must make the call."""
    _, elected = ops.elect.sync(-1, out=(ptx.sink, ptx.pred))
    return elected  # type: ignore[no-any-return]


def run_roles(*roles: Role, resident: int = 1) -> None:
    """Give each role its warpgroups, in order, and set the kernel's block size to their total.

    So many `resident` blocks share the registers of a multiprocessor.
    """
    threads = WARPGROUP_THREADS * sum(role.warpgroups for role in roles)
    ptx.launch_bounds(block=threads)
    share = _REGISTER_FILE // (resident * threads)
    at_entry = min(share // _REGISTER_GRAIN * _REGISTER_GRAIN, _MOST_REGISTERS)
    if any(role.registers for role in roles):
        wanted = WARPGROUP_THREADS * sum(role.warpgroups * (role.registers or at_entry) for role in roles)
        if wanted > at_entry * threads:
            message = f"the roles ask for {wanted} registers, and the block has {at_entry * threads}"
            raise mistake("registers", message, "a warpgroup would wait for the rest for ever")
        ptx.launch_bounds(max_registers=at_entry)
    warpgroup = warp_index() // 4
    _branch(roles, warpgroup, 0, at_entry)


def _branch(roles: tuple[Role, ...], warpgroup: Value, first: int, at_entry: int) -> None:
    """One chain of if and else, without which ptxas ignores `setmaxnreg`."""
    role, rest = roles[0], roles[1:]
    with ptx.when(warpgroup < first + role.warpgroups if rest else True, uniform=True):
        if role.registers not in (None, at_entry):
            change = ops.setmaxnreg.inc if (role.registers or 0) > at_entry else ops.setmaxnreg.dec
            change.sync.aligned.u32(role.registers)
        role.work(warpgroup - first if first else warpgroup)
    if rest:
        with ptx.otherwise():
            _branch(rest, warpgroup, first + role.warpgroups, at_entry)
