"""Compiles operands into functions that read or write them for a strand.

A value is an array with an entry for each thread, holding the raw bits of the operand's type as
unsigned integers; a predicate is truth values, and 128 bits are opaque. A vector or pair is a list of
values. What a source returns may be the register itself, and must not be changed.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from asmgen import ir
from asmgen.core.dtypes import DType, b32, b64, find_dtype
from asmgen.ptx.kinds import fits
from asmgen.ptx.resolve import Names, Symbol, shape_of
from asmgen.ptx.syntax import evaluate, literal_bits, parse_operand
from asmgen.ptx.syntax.directives import names_in
from asmgen.sim.findings import Unsupported
from asmgen.sim.grid import Array
from asmgen.sim.ptx.program import Home, Program, Routine, Slot
from asmgen.sim.ptx.spaces import RANK_SHIFT
from asmgen.sim.ptx.special import special_register
from asmgen.sim.ptx.strand import Strand, storage_type
from asmgen.spec import Kind, alternatives

Source = Callable[[Strand], Any]
Destination = Callable[[Strand, Any], None]

_COMPONENTS = {letter: index % 4 for index, letter in enumerate("xyzwrgba")}


class Address(NamedTuple):
    """An address in `space`, its variable's if it names one. `read` gives signed 64-bit integers."""

    space: str
    read: Source


class Operands:
    """Compiles the operands of one instruction of `routine`, and lists what is `read` and `written`."""

    def __init__(self, program: Program, routine: Routine, names: Names) -> None:
        self._program = program
        self._routine = routine
        self._names = names
        self.read: list[Slot] = []
        self.written: list[tuple[Slot, DType | None]] = []

    def symbol(self, operand: ir.Operand) -> Symbol | None:
        """What the first name in `operand` means."""
        name = next(operand.names(), None)
        return self._names.find(name.text) if name else None

    def length(self, operand: ir.Operand) -> int:
        """How many parts a vector has, whether it is in braces or is one register."""
        symbol = self.symbol(operand)
        if isinstance(operand, ir.Vector):
            return len(operand.items)
        return len(self.slots(operand, symbol)) if symbol else 1

    def labels(self, operand: ir.Operand) -> list[Symbol]:
        """The labels that `name`, or the run `name<count>`, stands for."""
        return [symbol for name in names_in(operand) if (symbol := self._names.find(name))]

    def source(self, operand: ir.Operand, kinds: Sequence[Kind] = ()) -> Source:
        """Reads `operand` as the type that `kinds` give it, or else as its own."""
        kinds = self._fitting(operand, kinds)
        if isinstance(operand, ir.Vector) and _are_scalar(kinds):
            return self._packed_source(operand.items, kinds)
        if isinstance(operand, ir.Vector | ir.Pair):
            parts = [self.source(item, _inner(kinds, index)) for index, item in enumerate(operand.items)]
            return lambda strand: [part(strand) for part in parts]
        if isinstance(operand, ir.Modified):
            inner = self.source(operand.items[0], _inner(kinds, 0))
            # A video instruction's minus sign is its own to apply, from the operand's text.
            return (lambda strand: ~inner(strand)) if operand.gaps[0].startswith("!") else inner
        dtype, symbol = _type_of(kinds), self.symbol(operand)
        if operand.text == "_":
            return lambda _: None
        if symbol is None:
            return _constant(evaluate(operand).value, dtype or b32, operand.text)
        read = self._named(operand, symbol)
        if dtype is None:
            return read
        wanted = storage_type(dtype.bits)
        return lambda strand: _as_type(read(strand), wanted)

    def destination(self, operand: ir.Operand, kinds: Sequence[Kind] = ()) -> Destination:
        """Writes `operand`. A register that is wider than the type is filled out as the type's sign says.

        Where the instruction allows a pair `d|p`, both may be given even though only `d` was written.
        """
        allows_pair = any(kind.name == "pair" for kind in kinds)
        kinds = self._fitting(operand, kinds)
        if isinstance(operand, ir.Vector) and _are_scalar(kinds):
            return self._packed_destination(operand.items, kinds)
        if isinstance(operand, ir.Vector | ir.Pair):
            return _several(
                [self.destination(item, _inner(kinds, at)) for at, item in enumerate(operand.items)]
            )
        if (symbol := self.symbol(operand)) is None:
            return lambda strand, value: None
        slots, dtype = self.slots(operand, symbol), _type_of(kinds)
        writers = [_writer(slot, dtype) for slot in slots]
        self.written += [(slot, dtype) for slot in slots]
        if len(writers) > 1:
            return _several(writers)
        if allows_pair:
            return lambda strand, value: writers[0](strand, value[0] if isinstance(value, list) else value)
        return writers[0]

    def address(self, operand: ir.Operand, space: str) -> Address:
        """The address in `[base+offset]` or `array[index]`, for an instruction that names `space`."""
        base = operand.items[0] if isinstance(operand, ir.Address) else operand
        symbol = self.symbol(base)
        if symbol is not None and symbol.sort == "variable":
            home = self.home(symbol)
            space = space if space.startswith(home.space) else home.space
        read = self.source(base, [Kind("imm", ("b64",))] if symbol is None else ())
        return Address(space, lambda strand: read(strand).astype(np.int64))

    def slots(self, operand: ir.Operand, symbol: Symbol) -> list[Slot]:
        """The storage of a register, or of the component that `operand` picks."""
        slots = self._program.slots.get(symbol)
        if slots is None:
            slots = self._program.slots[symbol] = make_slots(symbol)
            self._routine.register_bytes += sum(slot.bits // 8 or 1 for slot in slots)
        component = _COMPONENTS.get(operand.text.partition(".")[2].strip())
        return slots if component is None or len(slots) == 1 else [slots[component]]

    def home(self, symbol: Symbol) -> Home:
        if symbol not in self._program.homes:
            raise Unsupported(f"the variable {symbol.name}")
        self._routine.uses.add(self._program.homes[symbol])
        return self._program.homes[symbol]

    def routine(self, symbol: Symbol) -> Routine:
        self._routine.uses.add(self._program.routines[symbol.name])
        return self._program.routines[symbol.name]

    def _packed_source(self, items: Sequence[ir.Operand], kinds: Sequence[Kind]) -> Source:
        """Braces where one value is wanted hold that value, or its parts with the lowest first."""
        if len(items) == 1:
            return self.source(items[0], kinds)
        bits = (_type_of(kinds) or b32).bits
        parts = [self.source(item, [Kind("imm", (f"b{bits // len(items)}",))]) for item in items]
        return lambda strand: np.stack([part(strand) for part in parts], axis=1).view(storage_type(bits))[
            :, 0
        ]

    def _packed_destination(self, items: Sequence[ir.Operand], kinds: Sequence[Kind]) -> Destination:
        if len(items) == 1:
            return self.destination(items[0], kinds)
        bits, write = (_type_of(kinds) or b32).bits, _several([self.destination(item) for item in items])
        whole, piece = storage_type(bits), storage_type(bits // len(items))
        return lambda strand, value: write(strand, value.astype(whole).view(piece).reshape(len(value), -1).T)

    def _named(self, operand: ir.Operand, symbol: Symbol) -> Source:
        if symbol.special is not None:
            self._routine.uses_reserved_shared |= symbol.special.name.startswith("reserved_smem_offset")
            if isinstance(operand, ir.Expression) and len(operand.items) > 1:
                raise Unsupported(f"an offset from {symbol.name}")
            return special_register(symbol.special, _COMPONENTS.get(operand.text.partition(".")[2].strip()))
        if symbol.sort == "function":
            return _constant(self.routine(symbol).address, b64)
        if symbol.sort == "variable":
            return self._variable_address(operand, self.home(symbol))
        if symbol.sort != "register":
            raise Unsupported(f"the {symbol.sort} {symbol.name} as a value")
        slots = self.slots(operand, symbol)
        self.read += slots
        if len(slots) > 1:
            return lambda strand: [strand.registers[slot][strand.select] for slot in slots]
        (slot,), offset = slots, 0 if isinstance(operand, ir.Name) else int(evaluate(operand).value)
        if not offset:
            return lambda strand: strand.registers[slot][strand.select]
        addend = storage_type(slot.bits).type(offset % (1 << slot.bits))
        return lambda strand: strand.registers[slot][strand.select] + addend

    def _variable_address(self, operand: ir.Operand, home: Home) -> Source:
        index_names = list(operand.names())[1:]
        index = self.source(index_names[0]) if index_names and self.symbol(index_names[0]) else None
        if index is not None:
            array, _, subscript = operand.text.partition("[")
            operand = parse_operand(f"{array}[{subscript.replace(index_names[0].text, '0', 1)}")
        term = evaluate(operand)
        offset = int(term.value) * (home.element_size if term.indexed else 1)

        def read(strand: Strand) -> Array:
            start = address_of(home, strand) + offset
            if index is not None:
                values = index(strand)
                start = start + values.view(f"i{values.itemsize}").astype(np.int64) * home.element_size
            return np.broadcast_to(np.asarray(start, np.int64).view(np.uint64), len(strand))

        return read

    def _fitting(self, operand: ir.Operand, kinds: Sequence[Kind]) -> list[Kind]:
        """`kinds`, with those that `operand` is of first."""
        shape = shape_of(operand, self._names)
        return sorted(kinds, key=lambda kind: not fits(kind, shape))


def address_of(home: Home, strand: Strand) -> Any:
    """The address of a variable in its own space, for each thread or for all."""
    if home.space == "shared":
        spaces = strand.machine.spaces
        return spaces.image.shared_addresses[home] + (spaces.ranks(strand.blocks) << RANK_SHIFT)
    return home.address + (strand.frame.base if home.space == "local" else 0)


def make_slots(symbol: Symbol) -> list[Slot]:
    """New storage for a register."""
    variable = symbol.variable
    dtype = find_dtype(variable.type) if variable else None
    if variable is None or dtype is None:
        raise Unsupported(f"the register {symbol.name}")
    return [Slot(symbol.name, dtype.bits) for _ in range(variable.vector)]


def _constant(value: float, dtype: DType, text: str = "") -> Source:
    wanted = storage_type(dtype.bits)
    bits = np.frombuffer(literal_bits(value, dtype, text).to_bytes(wanted.itemsize, "little"), wanted)
    return lambda strand: bits.repeat(len(strand.threads))


def _as_type(value: Any, wanted: np.dtype[Any]) -> Any:
    if isinstance(value, list):
        return [_as_type(part, wanted) for part in value]
    if value.dtype.kind == "V" and wanted.kind != "V":
        value = np.ascontiguousarray(value).view(np.uint64)[::2]
    return value.astype(wanted, copy=False)


def _writer(slot: Slot, dtype: DType | None) -> Destination:
    is_extended = dtype is not None and dtype.family == "signed" and dtype.bits < slot.bits

    def write(strand: Strand, value: Array) -> None:
        if is_extended:
            value = value.view(f"i{value.itemsize}")
        if slot.bits == 128 and value.dtype.kind != "V":
            low = value.astype(np.int64)
            value = np.stack([low, (low >> 63) * is_extended], axis=1).view("V16")[:, 0]
        strand.registers[slot][strand.select] = value

    return write


def _several(writers: Sequence[Destination]) -> Destination:
    def write(strand: Strand, values: Sequence[Array]) -> None:
        # A value may be a register that an earlier part is about to overwrite.
        for writer, value in zip(writers, [np.array(value) for value in values], strict=False):
            writer(strand, value)

    return write


def _are_scalar(kinds: Sequence[Kind]) -> bool:
    return bool(kinds) and not any(kind.name in ("vec", "couple", "quadruple") for kind in kinds)


def _inner(kinds: Sequence[Kind], index: int) -> list[Kind]:
    """The kinds of part number `index` of a composite operand."""
    parts = [kind.arguments[0 if kind.name == "vec" else index :][:1] for kind in kinds[:1]]
    return [
        each for part in parts for choice in part for each in alternatives(choice) if isinstance(each, Kind)
    ]


def _type_of(kinds: Sequence[Kind]) -> DType | None:
    for kind in kinds:
        first = kind.arguments[0] if kind.arguments else None
        found = find_dtype(first) if isinstance(first, str) else _type_of(_inner([kind], 0))
        if found is not None:
            return found
    return None
