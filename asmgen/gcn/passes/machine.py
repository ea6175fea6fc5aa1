"""How many registers a wave can have, and what isa/gcn/passes.toml says."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple

from asmgen.core.errors import UsageError
from asmgen.core.numbers import rounded_up
from asmgen.core.spelling import counted
from asmgen.core.targets import Target, isa_table
from asmgen.gcn.binding import binder
from asmgen.gcn.descriptors import ACCUMULATOR_STEP
from asmgen.gcn.operands import Register
from asmgen.gcn.syntax.values import plain_register
from asmgen.passes import File

FILES = ("a", "v", "s")
"""In the order of allocation: the VGPRs get what the AGPRs leave."""


@functools.cache
def facts() -> Mapping[str, Any]:
    return isa_table("gcn", "passes.toml")


class Usage(NamedTuple):
    """How many registers of each file: one more than the highest. vcc and its like are not counted."""

    vgprs: int = 0
    agprs: int = 0
    sgprs: int = 0

    def of(self, file: str) -> int:
        return {"v": self.vgprs, "a": self.agprs, "s": self.sgprs}[file]

    @property
    def accum_offset(self) -> int:
        """Where the AGPRs start in the pool that they share with the VGPRs."""
        return rounded_up(max(self.vgprs, 1), ACCUMULATOR_STEP)

    @property
    def vector(self) -> int:
        """What the VGPRs and AGPRs take of that pool, which is the descriptor's `next_free_vgpr`."""
        return self.accum_offset + self.agprs if self.agprs else self.vgprs


@dataclass(frozen=True, slots=True)
class Limits:
    """What a function may use.

    `waves` is the occupancy target: so many waves must fit on each SIMD, and registers that don't
    endanger that are spent on avoiding waits and hazards. Without it the fewest are used. `vgprs`,
    `agprs` and `sgprs` cap each file. `reserved` registers, as in `"s[32:33]"`, are left alone.
    `callee` is what a call may overwrite, which is all registers unless it is given.
    """

    _: KW_ONLY
    waves: int | None = None
    vgprs: int | None = None
    agprs: int | None = None
    sgprs: int | None = None
    reserved: Iterable[str] = ()
    callee: Usage | None = None

    def __post_init__(self) -> None:
        for name, least in (("waves", 1), ("vgprs", 0), ("agprs", 0), ("sgprs", 0)):
            value = getattr(self, name)
            if value is not None and (type(value) is not int or value < least):
                raise UsageError(f"{name} is a whole number from {least} up, or None, not {value!r}")
        reserved = [self.reserved] if isinstance(self.reserved, str) else self.reserved
        object.__setattr__(self, "reserved", tuple(str(_register(each)) for each in reserved))


NO_LIMITS = Limits()


def _register(text: object) -> Register:
    register = plain_register(str(text))
    if not isinstance(register, Register) or register.file not in FILES:
        raise UsageError(f"a reserved register is written as v7, s[4:7] or a0, not {text!r}")
    return register


class Machine:
    """The registers of `target`, in waves of `wave` lanes."""

    def __init__(self, target: Target, wave: int) -> None:
        self.target = target
        self.wave = wave
        self.sizes = {file: binder(target, wave).files.count(file) for file in FILES}
        simd = facts()["simd"][target.name]
        self._most_waves: int = simd["waves"]
        self._most_scalars: int = simd["scalar"]
        self._pool: int = simd["vector"] * 64 // wave
        self._granule: int = simd["granule"] * 64 // wave

    def occupancy(self, usage: Usage) -> int:
        """How many waves fit on a SIMD, as far as their registers go."""
        by_vector = self._pool // rounded_up(max(usage.vector, 1), self._granule)
        return min(by_vector, self._most_waves - (usage.sgprs > self._most_scalars))

    def file(self, name: str, limits: Limits, others: Usage, is_kernel: bool = True) -> File:
        """The file `name` under `limits`, when the `others` take so many registers."""
        bounds = [(self.sizes[name], f"on {self.target}")]
        if (cap := {"v": limits.vgprs, "a": limits.agprs, "s": limits.sgprs}[name]) is not None:
            bounds.append((cap, f"with {name}gprs={cap}"))
        if not is_kernel:
            bounds.append((facts()["volatile"][name], "by a function without saving its caller's"))
        if limits.waves:
            beside = f", beside {others.agprs} AGPRs" if name == "v" and others.agprs else ""
            reason = f"with {counted(limits.waves, 'wave')} on each SIMD{beside}"
            bounds.append((max(0, self._share(name, limits.waves, others)), reason))
        limit, reason = min(bounds, key=lambda bound: bound[0])
        reserved = [register for register in map(_register, limits.reserved) if register.file == name]
        numbers = frozenset(number for register in reserved for number in register.numbers)
        # AGPRs that were only nice to have would be taken from the VGPRs.
        room = limit if limits.waves and name != "a" else 0
        return File(name, limit, name != "s", numbers, room, reason)

    def _share(self, name: str, waves: int, others: Usage) -> int:
        if waves > self._most_waves:
            raise UsageError(f"a SIMD of {self.target} runs at most {self._most_waves} waves, not {waves}")
        if name == "s":
            return self._most_scalars if waves == self._most_waves else self.sizes[name]
        share = self._pool // waves // self._granule * self._granule
        return share - (others.accum_offset if name == "a" else rounded_up(others.agprs, ACCUMULATOR_STEP))
