"""An instruction as its semantics see it, and the table of semantics by name.

A semantic is called once for each instruction, with its `Site`. It asks for readers and writers of the
operands, and returns a `Step`, which is run many times, on many waves at once:

    @semantics("s_cselect_b(32|64)")
    def _select(site: Site) -> Step:
        a, b, scc, write = site.bits("src0"), site.bits("src1"), site.bits("scc"), site.set_bits("sdst")
        return lambda waves: write(waves, np.where(scc(waves), a(waves), b(waves)))

Values are raw bits, indexed by wave and lane. An axis along which a value is constant has length 1, so
scalars and constants broadcast, and writers take whatever broadcasts. Modifiers and halves (`-|v1|`, `v1.h`)
are not applied: they are in `site.operand(name).value`, and options in `site.bound.options`.

A step that computes must depend on nothing but the registers in `bound.reads` and `bound.writes`, and change
only the latter. The machine finds undefined values by running it again on other junk, so it need carry none.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Generic, Protocol, TypeVar

import numpy as np

from asmgen.core.targets import Target
from asmgen.gcn.binding import Bound, BoundOperand, Cell
from asmgen.gcn.constants import encode
from asmgen.gcn.kinds import unmodified
from asmgen.gcn.operands import Literal, Relocatable, Special, Symbol
from asmgen.ir import Instruction
from asmgen.sim.findings import Unsupported
from asmgen.sim.gcn.registers import VECTOR_FILES, Waves, lanes_of, row_of, words_of
from asmgen.sim.grid import Array

Step = Callable[[Waves], None]
Reader = Callable[[Waves], Array]
Semantics = Callable[["Site"], Step]
"""Compiles an instruction, or raises `Unsupported`."""

APERTURES = {"shared": 1 << 48, "private": 2 << 48}
"""Where LDS and scratch memory lie among flat addresses. Each takes 4 GiB."""

_ALL_ONES = 0xFFFFFFFF

Entry = TypeVar("Entry")


class Writer(Protocol):
    """Writes a result. A vector register changes only in the lanes `where`: by default, the active ones."""

    def __call__(self, waves: Waves, value: Array, where: Array | None = None, /) -> None: ...


class Table(Generic[Entry]):
    """Functions that compile instructions, by `Bound.name`."""

    def __init__(self) -> None:
        self._by_pattern: dict[re.Pattern[str], Entry] = {}
        self._by_name: dict[str, Entry | None] = {}

    def register(self, *patterns: str) -> Callable[[Entry], Entry]:
        """A decorator, for the names that one of the regular `patterns` matches in full."""

        def add(function: Entry) -> Entry:
            self._by_pattern.update(dict.fromkeys(map(re.compile, patterns), function))
            self._by_name.clear()
            return function

        return add

    def find(self, name: str) -> Entry | None:
        if name not in self._by_name:
            found = (function for pattern, function in self._by_pattern.items() if pattern.fullmatch(name))
            self._by_name[name] = next(found, None)
        return self._by_name[name]


_SEMANTICS: Table[Semantics] = Table()
semantics, semantics_of = _SEMANTICS.register, _SEMANTICS.find


def _unlinked(value: Symbol | Relocatable) -> int:
    raise Unsupported(f"the value of {value}")


@dataclass(frozen=True, slots=True)
class Site:
    """An instruction while it is compiled, for waves of `lanes` lanes. `link` gives the value of a symbol.

    Operands go by their names in the spec. "vcc", "exec", "scc" and "m0" name those registers, as do
    no operands; in wave32 the first two mean their low halves. `has_ecc` is the target's `sramecc`.
    """

    instruction: Instruction
    bound: Bound
    target: Target
    lanes: int
    link: Callable[[Symbol | Relocatable], int] = _unlinked
    has_ecc: bool = False

    @property
    def name(self) -> str:
        return self.bound.name

    @property
    def second(self) -> Site | None:
        """The second half of a dual issue. The first half's semantics must run both."""
        return replace(self, bound=self.bound.second) if self.bound.second else None

    def has(self, name: str) -> bool:
        """Whether the operand `name` is given, and is not `off`."""
        operand = self.bound.operand(name)
        return operand is not None and operand.value != Special("off")

    def operand(self, name: str) -> BoundOperand:
        operand = self.bound.operand(name)
        assert operand is not None, f"{self.name} has no operand {name}"
        return operand

    def cells(self, name: str) -> tuple[Cell, ...]:
        if operand := self.bound.operand(name):
            return operand.cells
        assert name in ("vcc", "exec", "scc", "m0"), f"{self.name} has no operand {name}"
        return tuple(Cell(name, part) for part in range(self.lanes // 32 if name in ("vcc", "exec") else 1))

    def constant(self, name: str) -> int:
        """The bits of an operand that is no register, as its type has them: 1.0 is 0x3C00 to an f16."""
        operand = self.operand(name)
        value, kind = operand.value, operand.kind
        if isinstance(value, Symbol | Relocatable):
            return self.link(value) & _ALL_ONES
        if isinstance(value, Special):
            space, _, end = value.name.removeprefix("src_").partition("_")
            if value.name != "null" and space not in APERTURES:
                raise Unsupported(value.name)
            return APERTURES.get(space, 0) + _ALL_ONES * (end == "limit")
        assert isinstance(value, Literal), f"{name} of {self.name} is no constant"
        if kind.name not in ("inline", "literal", "always_literal", "folded"):
            return int(value.value) & _ALL_ONES
        number, type = unmodified(value), kind.arguments[0]
        encoded = encode(number, type) if isinstance(number, Literal) else None
        assert encoded is not None
        if encoded.is_inline or type not in ("b64", "u64", "i64"):
            return encoded.bits
        low = encoded.bits & _ALL_ONES
        return low | (_ALL_ONES << 32 if type == "i64" and low >> 31 else 0)

    def number(self, option: str) -> int:
        """The value of an option such as `offset`, which is 0 unless it is given."""
        value = self.bound.options.get(option, 0)
        return value if isinstance(value, int) else self.link(Relocatable(str(value), ()))

    # Readers

    def words(self, name: str, count: int = 1) -> Reader:
        """An operand's registers as uint32, by register, wave and lane.

        A constant or a condition gives `count` words, the low one first and then zeros after the second.
        """
        cells, operand = self.cells(name), self.bound.operand(name)
        if not cells:
            bits = self.constant(name)
            words = np.array([bits >> 32 * part & _ALL_ONES for part in range(count)], np.uint32)
            return lambda waves: words[:, None, None]
        row, size = row_of(cells[0]), len(cells)
        if cells[0].file in VECTOR_FILES:
            return lambda waves: waves.vector(row, size)
        special = operand.value.name if operand and isinstance(operand.value, Special) else ""
        low = (np.arange(count) == 0).astype(np.uint32)[:, None, None]
        if special in ("src_vccz", "src_execz"):
            return lambda waves: low * ~waves.scalar(row, size).any(axis=0)
        if special == "src_scc":
            return lambda waves: low * waves.scalar(row)
        return lambda waves: waves.scalar(row, size)

    def bits(self, name: str, count: int | None = None) -> Reader:
        """An operand of `count` registers as uint32 or uint64. By default, it says for itself how many."""
        count = count or self._width(name)
        read = self.words(name, count)
        return (lambda waves: read(waves)[0]) if count == 1 else lambda waves: joined(read(waves))

    def mask(self, name: str) -> Reader:
        """A lane mask, as a truth value for each wave and lane."""
        read = self.words(name, self.lanes // 32)
        return lambda waves: lanes_of(read(waves))

    # Writers

    def set_words(self, name: str) -> Writer:
        """The inverse of `words`."""
        cells = self.cells(name)
        if not cells:
            return lambda waves, value, where=None: None
        row = row_of(cells[0])
        if cells[0].file in VECTOR_FILES:
            return lambda waves, value, where=None: waves.set_vector(row, value, where)
        return lambda waves, value, where=None: waves.set_scalar(row, value)

    def set_bits(self, name: str) -> Writer:
        """The inverse of `bits`. It takes integers of any type, or truth values, and cuts them to fit."""
        write = self.set_words(name)
        if len(self.cells(name)) == 2:
            return lambda waves, value, where=None: write(waves, split(value), where)
        return lambda waves, value, where=None: write(waves, value.astype(np.uint32, copy=False)[None], where)

    def set_mask(self, name: str) -> Writer:
        """The inverse of `mask`. Lanes that are not active, or not `where`, get a zero."""
        write = self.set_words(name)
        return lambda waves, value, where=None: write(
            waves, words_of(value & (waves.active if where is None else where))
        )

    def _width(self, name: str) -> int:
        operand = self.bound.operand(name)
        if operand is None or (operand.cells and not str(operand.value).startswith("src_")):
            return len(self.cells(name))
        if isinstance(operand.value, Special):
            return 2 if "vcc" in operand.kind.arguments[0] else 1
        type = str(operand.kind.arguments[0]) if operand.kind.arguments else ""
        return 2 if type in ("b64", "u64", "i64", "f64", "f32x2") else 1


def joined(words: Array) -> Array:
    """The uint64 that a pair of words makes."""
    return words[1].astype(np.uint64) << np.uint64(32) | words[0]


def split(value: Array) -> Array:
    """The inverse of `joined`."""
    wide = value.astype(np.uint64, copy=False)
    return np.stack([wide, wide >> np.uint64(32)]).astype(np.uint32)
