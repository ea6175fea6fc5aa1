"""An instruction as its semantics see it, and the table of semantics by form."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from asmgen.ir import Instruction, Operand
from asmgen.ptx.syntax import evaluate
from asmgen.sim.accesses import Access, Proxy, Reach
from asmgen.sim.ptx.operands import Address, Destination, Operands, Source
from asmgen.sim.ptx.program import Program, Routine, Step
from asmgen.spec import Variant

Semantics = Callable[["Site"], Step]
"""Compiles an instruction, or raises `Unsupported`."""

SEMANTICS: dict[str, Semantics] = {}

REACHES = {
    "cta": Reach.BLOCK,
    "cluster": Reach.CLUSTER,
    "gpu": Reach.DEVICE,
    "gl": Reach.DEVICE,
    "sys": Reach.DEVICE,
}

_SPACES = {"shared::cta": "shared", "param::entry": "param", "param::func": "param"} | {
    space: space for space in ("global", "shared", "shared::cluster", "local", "const", "param")
}


def semantics(*form_names: str) -> Callable[[Semantics], Semantics]:
    """Registers a function as the semantics of the forms with these names."""

    def register(function: Semantics) -> Semantics:
        SEMANTICS.update(dict.fromkeys(form_names, function))
        return function

    return register


@dataclass(frozen=True, slots=True)
class Site:
    """An instruction of `routine`, while it is compiled. Operands are named as in the spec, or numbered."""

    instruction: Instruction
    variant: Variant
    program: Program
    routine: Routine
    operands: Operands

    def __getitem__(self, variable: str) -> Any:
        """The value of one of the form's slots or variables, or None if it has none such."""
        return self.variant.values.get(variable)

    def __contains__(self, modifier: str) -> bool:
        return modifier in self.words

    @property
    def words(self) -> list[str]:
        return self.instruction.opcode.split(".")

    @property
    def spaces(self) -> list[str]:
        """The state spaces among the modifiers, in order, or else "generic"."""
        return [_SPACES[word] for word in self.words if word in _SPACES] or ["generic"]

    @property
    def reach(self) -> Reach | None:
        """The scope among the modifiers."""
        return next((REACHES[word] for word in self.words[1:] if word in REACHES), None)

    def has(self, name: str) -> bool:
        """Whether the operand `name` was given."""
        return any(spec.name == name for spec in self.variant.operands)

    def operand(self, name: str | int) -> Operand:
        return self.instruction.operands[self._index(name)]

    def source(self, name: str | int) -> Source:
        return self.operands.source(self.operand(name), self.variant.operands[self._index(name)].kinds)

    def destination(self, name: str | int) -> Destination:
        return self.operands.destination(self.operand(name), self.variant.operands[self._index(name)].kinds)

    def address(self, name: str | int, space: str | None = None) -> Address:
        """An address operand in `space`, by default the instruction's first."""
        return self.operands.address(self.operand(name), space or self.spaces[0])

    def constant(self, name: str | int) -> int:
        return int(evaluate(self.operand(name)).value)

    def access(
        self,
        *,
        reads: bool = False,
        writes: bool = False,
        reach: Reach = Reach.WEAK,
        proxy: Proxy = Proxy.GENERIC,
    ) -> Access:
        """What to tell the monitor of this instruction."""
        return Access(self.instruction.origin, self.variant.form.name, reads, writes, reach, proxy)

    def _index(self, name: str | int) -> int:
        return name if isinstance(name, int) else [spec.name for spec in self.variant.operands].index(name)
