"""The registers of one target, and the storage behind each name."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from asmgen import spec
from asmgen.core.targets import Target
from asmgen.gcn.kinds import FILES
from asmgen.gcn.operands import Register, Special, Value
from asmgen.gcn.virtual import Virtual
from asmgen.spec import Mismatch

_LANE_MASKS = ("vcc", "exec")
_TESTS_OF_MASKS = ("src_vccz", "src_execz")


class Cell(NamedTuple):
    """One 32-bit register. `file` is v, a, s or ttmp, the name of a special register, or a virtual one's."""

    file: str
    number: int

    @property
    def is_virtual(self) -> bool:
        return self.file[0] == "%"

    def __str__(self) -> str:
        if self.file in FILES:
            return f"{self.file}{self.number}"
        if self.is_virtual:
            return f"{self.file}[{self.number}]"
        return self.file if self.file in ("m0", "scc", "mode") else f"{self.file}_{('lo', 'hi')[self.number]}"


class RegisterFiles:
    """The spec's `registers`, as `target` has them in waves of `wave` lanes."""

    def __init__(self, registers: Mapping[str, spec.Register], target: Target, wave: int) -> None:
        self._registers = registers
        self._target = target
        self._wave = wave

    def cells(self, value: Value) -> tuple[Cell, ...]:
        """The storage that `value` names. Raises `Mismatch` for a register that the target lacks."""
        match value:
            case Virtual():
                self._require_file(value.file)
                if not self._has(f"{value.file}{value.count - 1}"):
                    raise Mismatch("register", f"{value} has more registers than {self._target} does")
                return tuple([Cell(value.name, number) for number in value.numbers])
            case Register():
                self._require_file(value.file)
                if not self._has(f"{value.file}{value.numbers[-1]}"):
                    last = f"{value.file}{self.count(value.file) - 1}"
                    raise Mismatch(
                        "register", f"{value} is out of range: the last on {self._target} is {last}"
                    )
                return tuple([Cell(value.file, number) for number in value.numbers])
            case Special(name) if name != "off":
                if not self._has(name):
                    raise Mismatch("register", f"{self._target} has no register {name}")
                return self.implied(name) if name in _TESTS_OF_MASKS else self._storage(name)
        return ()

    def implied(self, name: str) -> tuple[Cell, ...]:
        """The storage behind the subject of an effect, which is none if that is memory."""
        storage = self._storage(name) if name in self._registers else ()
        return storage[: self._wave // 32] if storage and storage[0].file in _LANE_MASKS else storage

    def count(self, file: str) -> int:
        """How many registers `file` has."""
        return next(number for number in range(len(self._registers)) if not self._has(f"{file}{number}"))

    def _storage(self, name: str) -> tuple[Cell, ...]:
        parts = self._registers[name].components
        return tuple(
            Cell(part.removesuffix("_lo").removesuffix("_hi"), int(part.endswith("_hi"))) for part in parts
        )

    def _has(self, name: str) -> bool:
        register = self._registers.get(name)
        return register is not None and register.gate.refusal(name, self._target, None) is None

    def _require_file(self, file: str) -> None:
        if not self._has(f"{file}0"):
            raise Mismatch("register", f"{self._target} has no {FILES[file]}s")
