"""Draws short runs of instructions from every class, over so few registers that they often share one."""

from __future__ import annotations

import dataclasses
import random
from collections.abc import Iterable, Iterator

from asmgen.gcn.binding import Binder
from asmgen.gcn.operands import Call, Literal, Register, Resolved, Setting, Special, Symbol, Value
from asmgen.gcn.waits.operations import Hardware, operation
from asmgen.spec import Mismatch, instruction_set
from tools.sweep.gcn.drawing import Drawer

_PLAIN_SPECIALS = ("vcc", "vcc_lo", "exec", "exec_lo", "m0", "off")
_STATE = (Call("hwreg", (1, 0, 4)), Call("hwreg", (3, 0, 4)))
# The vector ALU has a part in nearly every hazard.
_WEIGHTS = {"vector": 6, "matrix": 3, "vector_memory": 2}
_DRAWS_OF_A_MNEMONIC = 4
_ATTEMPTS = 30


class RunDrawer:
    """Instructions with the same traits form a group. Each group is as likely as any other of its unit."""

    def __init__(self, rng: random.Random, binder: Binder, samples: Iterable[Resolved], variety: int) -> None:
        self._rng = rng
        self._binder = binder
        groups: dict[str, dict[frozenset[str], list[Resolved]]] = {}
        for instruction in samples:
            bound = binder.bind(instruction)
            traits = operation(bound, Hardware(binder.target, binder.wave)).traits
            if not bound.variant.subjects("flow") and traits.isdisjoint(("nop", "wait", "dependency_wait")):
                unit = bound.variant.subjects("unit")[-1]
                groups.setdefault(unit, {}).setdefault(traits, []).append(instruction)
        self._units = {
            unit: [rng.sample(members, min(variety, len(members))) for members in own.values()]
            for unit, own in groups.items()
        }

    def run(self, length: int) -> list[Resolved]:
        units = [unit for unit in self._units for _ in range(_WEIGHTS.get(unit, 1))]
        groups = [self._rng.choice(self._units[self._rng.choice(units)]) for _ in range(length)]
        drawn = [self._rng.choice(group) for group in groups]
        if self._rng.random() < 0.1:
            drawn[-1] = drawn[0]
        return [self._crowded(instruction) for instruction in drawn]

    def _crowded(self, instruction: Resolved) -> Resolved:
        for _ in range(_ATTEMPTS):
            if _binds(self._binder, moved := self._moved(instruction)):
                return moved
        return instruction

    def _moved(self, instruction: Resolved) -> Resolved:
        second = instruction.second and self._moved(instruction.second)
        return Resolved(instruction.opcode, tuple(map(self._item, instruction.items)), second)

    def _item(self, item: Value | Setting) -> Value | Setting:
        if isinstance(item, Call) and item.name == "hwreg":
            return self._rng.choice(_STATE)
        if not isinstance(item, Register):
            return item
        first = self._rng.choice((0, 0, 0, 32, 32, 64, 1, 2, 4))
        return dataclasses.replace(item, file="s" if item.file == "ttmp" else item.file, first=first)


def samples_of(rng: random.Random, binder: Binder) -> Iterator[Resolved]:
    """A few instructions of each mnemonic that the target has."""
    isa = instruction_set("gcn")
    drawer = Drawer(rng, binder, isa)
    # Nothing runs after v_illegal.
    for mnemonic in [name for name in isa.mnemonics if name != "v_illegal"]:
        for _ in range(_DRAWS_OF_A_MNEMONIC):
            drawn = drawer.draw(mnemonic)
            if drawn and _is_plain(drawn) and _binds(binder, drawn):
                yield drawn


def _binds(binder: Binder, instruction: Resolved) -> bool:
    try:
        return not binder.bind(instruction).doubts
    except Mismatch:
        return False


def _is_plain(instruction: Resolved) -> bool:
    """Whether it has none of the odd operands that an assembler takes and a compiler never makes."""
    for value in instruction.operands:
        is_odd_constant = isinstance(value, Literal) and (value.neg or value.abs or value.sext)
        if (
            isinstance(value, Symbol)
            or is_odd_constant
            or (isinstance(value, Special) and value.name not in _PLAIN_SPECIALS)
        ):
            return False
    return instruction.second is None or _is_plain(instruction.second)
