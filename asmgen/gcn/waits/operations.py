"""An instruction as the rules see it: its traits, the registers behind each access, and what it waits for."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from asmgen.core.targets import Target
from asmgen.gcn.binding import Bound, BoundOperand, Cell
from asmgen.gcn.binding.accesses import WHOLE_REGISTER
from asmgen.gcn.operands import Call, Literal, Register, Resolved, Special
from asmgen.gcn.virtual import Virtual
from asmgen.gcn.waits.rules import Side, Traits, classified, rules
from asmgen.spec import Variant

Cells = frozenset[Cell]

ANY_ORDER = "any_order"
HIGH_HALF = ".h"
NO_REGISTER: Cells = frozenset({Cell("", 0)})
"""What two instructions share when a rule names no register."""

MOST_STATES = 16
"""Of one `s_nop`, which looks only at the low bits of its operand."""

_REMEMBERED = 1 << 16
_STATE_NUMBER = 0x3F
_WIDEST_PROMPT_STORE = 2
_MASK_OPERANDS = ("carry", "selector")


class Hardware(NamedTuple):
    """What code runs on. With `xnack`, a page fault may replay an access. See `.amdhsa_tg_split` too."""

    target: Target
    wave: int
    xnack: bool = True
    tg_split: bool = False

    @property
    def traits(self) -> Traits:
        flags = {"xnack": self.xnack, "tg_split": self.tg_split}
        names = [self.target.name, f"wave{self.wave}", *[name for name, is_on in flags.items() if is_on]]
        return classified(frozenset(names))


class Queue(NamedTuple):
    """The operations in one counter that leave it in the order of issue, unless `name` is `ANY_ORDER`."""

    counter: str
    name: str


@dataclass(frozen=True, slots=True, eq=False)
class Operation:
    """It joins `queues`, waits until counters are within `limits`, and takes `states` wait states."""

    traits: Traits
    bound: Bound | None = None
    reads: Cells = frozenset()
    writes: Cells = frozenset()
    queues: tuple[Queue, ...] = ()
    limits: Mapping[str, int] = field(default_factory=dict)
    states: int = 1
    hardware: Hardware | None = None

    def cells(self, side: Side) -> Cells:
        """The registers by which it can be that party to a hazard."""
        if not side.accesses:
            return NO_REGISTER
        if self.bound is None:
            return frozenset()
        cells: list[Cell] = []
        has_halves = "halves" in self.traits
        for access in side.accesses:
            operands, others = _accessed(self.bound, access)
            cells += [cell for cell in others if cell.file in side.files]
            for operand in operands:
                if operand.cells and _file(operand.cells[0]) in side.files:
                    cells += _halves(operand) if has_halves else operand.cells
        return frozenset(cells)


@functools.lru_cache(_REMEMBERED)
def operation(bound: Bound, hardware: Hardware) -> Operation:
    """What `bound` is on `hardware`."""
    traits = _of_form(bound.variant, hardware)
    if bound.second:
        traits |= _of_form(bound.second.variant, hardware)
    # A work-group that is split has no LDS, so a flat access is a global one.
    is_global = hardware.tg_split and bound.format == "flat"
    queues = (Queue("vmcnt", "vector_memory"),) if is_global else _queues(bound.variant)
    limits = dict(_limits(bound, traits))
    more = [*_of_operands(bound), *[f"drains:{counter}" for counter, most in limits.items() if most == 0]]
    if queues and bound.writes:
        more.append("result")
    states = (_number(bound.operands[0]) or 0) % MOST_STATES + 1 if "nop" in traits else 1
    traits = classified(traits.union(more))
    return Operation(traits, bound, bound.reads, bound.writes, queues, limits, states, hardware)


def unknown(resolved: Resolved | None, hardware: Hardware) -> Operation:
    """An instruction that the spec lacks, or a raw word. It may read or write any register that it names."""
    registers = [item for item in resolved.items if isinstance(item, Register)] if resolved else []
    # No file has more than 256 registers, however many a wrong operand names.
    cells = frozenset(Cell(each.file, number) for each in registers for number in each.numbers[:256])
    return Operation(classified(hardware.traits | {"instruction", "unknown"}), None, cells, cells)


@functools.lru_cache(_REMEMBERED)
def marked(operation: Operation, trait: str) -> Operation:
    """`operation` with a trait that it owes to its place in the program."""
    return dataclasses.replace(operation, traits=classified(operation.traits | {trait}))


@functools.cache
def capacities(traits: Traits) -> Mapping[str, int]:
    """The most that each counter of the target holds."""
    sizes = {counter: size.pick(traits) for counter, size in rules().counters.items()}
    return {counter: size for counter, size in sizes.items() if size}


@functools.lru_cache(_REMEMBERED)
def _of_form(variant: Variant, hardware: Hardware) -> Traits:
    words = ["instruction", *variant.subjects("is")]
    words += [f"{fact}:{variant.facts[fact]}" for fact in ("format", "passes") if fact in variant.facts]
    for effect in variant.effects:
        if effect.verb != "is":
            words += [f"{effect.verb}:{subject}" for subject in effect.subjects]
        if effect.detail:
            words.append(f"via:{effect.detail}")
    return hardware.traits.union(words)


def _queues(variant: Variant) -> tuple[Queue, ...]:
    counted = [effect for effect in variant.effects if effect.verb == "counts"]
    return tuple(Queue(name, effect.detail or ANY_ORDER) for effect in counted for name in effect.subjects)


def _of_operands(bound: Bound) -> Iterator[str]:
    yield from [f"writes:{cell.file}" for cell in bound.writes if cell.file in ("exec", "vcc", "m0")]
    for operand in bound.operands:
        yield "operands"
        match operand.name, operand.value:
            case _, Special("src_vccz" | "src_execz"):
                yield "tests_a_mask"
            case "vdata", _ if len(operand.cells) > _WIDEST_PROMPT_STORE:
                yield "wide"
            case "soffset", _ if operand.cells:
                yield "scalar_offset"
            case "message", Call(_, (message, *_)) | Literal(message):
                yield f"message:{message}"
            case "src0" | "src1" | "src2", _ if operand.literal is not None or _is_scalar(operand):
                yield "scalar_source"
            case "field", _:
                yield f"state:{_state_number(bound)}"
    yield from _of_selections(bound)


def _of_selections(bound: Bound) -> Iterator[str]:
    if bound.options.get("dst_sel", "DWORD") not in WHOLE_REGISTER:
        yield "shifted"
    if bound.format == "vop3p":
        has_pairs = any(option.name == "op_sel" for option in bound.variant.options)
        halves = bound.options.get("op_sel_hi", (has_pairs and (bound.is_a("packed") or bound.is_a("dot")),))
        if isinstance(halves, tuple) and halves[0]:
            yield "op_sel_hi:0"
    elif isinstance(bits := bound.options.get("op_sel"), tuple):
        yield from [f"op_sel:{place}" for place, bit in enumerate(bits) if bit]
        # The result's bit comes after one for each source.
        place = sum(operand.role == "in" for operand in bound.operands)
        if place < len(bits) and bits[place]:
            yield "shifted"


def _limits(bound: Bound, traits: Traits) -> Iterator[tuple[str, int]]:
    """The threshold that `bound` sets for each counter that it names."""
    group = next((group for group in rules().packing if group in traits), None)
    if group is None:
        if "orders:counters" in traits:
            yield from dict.fromkeys(capacities(traits), 0).items()
    elif "counter" in bound.variant.facts:
        if (threshold := _number(bound.operands[-1])) is not None:
            yield bound.variant.facts["counter"], threshold & 0xFFFF
    elif bound.operands:
        packed = _number(bound.operands[0])
        for counter, layout in rules().packing[group].items():
            runs = layout.pick(traits) or []
            if packed is not None and _unpacked(packed, runs) != _unpacked(-1, runs):
                yield counter, _unpacked(packed, runs)
    else:
        for name, value in bound.options.items():
            counter = name.removesuffix("_sat")
            if isinstance(value, int):
                yield counter, min(value, capacities(traits).get(counter, value))


def _unpacked(packed: int, runs: list[list[int]]) -> int:
    value = 0
    for first, bits in reversed(runs):
        value = value << bits | (packed >> first) & ((1 << bits) - 1)
    return value


def _number(operand: BoundOperand) -> int | None:
    value = operand.value
    return value.value if isinstance(value, Literal) and isinstance(value.value, int) else None


def _state_number(bound: Bound) -> int | None:
    """Which hardware register `bound` names. None for one that no program writes."""
    operand = bound.operand("field")
    match operand and operand.value:
        case Call(_, (str(name), *_)):
            return rules().state.get(name)
        case Call(_, (int(number), *_)) | Literal(int(number)):
            return number & _STATE_NUMBER
    return None


def _is_scalar(operand: BoundOperand) -> bool:
    return any(cell.file in ("s", "ttmp", "vcc", "m0") for cell in operand.cells)


def _accessed(bound: Bound, access: str) -> tuple[Iterable[BoundOperand], Iterable[Cell]]:
    """The operands behind `access`, and the registers that are no operand."""
    sources = [operand for operand in bound.all_operands if operand.is_read]
    results = [operand for operand in bound.all_operands if operand.is_written]
    masks = [source for source in sources if source.name in _MASK_OPERANDS]
    addend = next((source for source in sources if source.role == "inout"), bound.operand("src2"))
    match access:
        case "reads":
            return sources, bound.implicit_reads
        case "writes":
            return results, bound.implicit_writes
        case "sources":
            return sources, ()
        case "values":
            return [source for source in sources if source not in masks], ()
        case "mask":
            return masks, [cell for cell in bound.implicit_reads if cell.file == "vcc"]
        case "addend":
            return [source for source in sources if source is addend], ()
        case "factors":
            return [source for source in sources if source is not addend], ()
        case "kept":
            # SDWA, and a write to half of a register, leave the rest alone without reading it.
            merged = [] if bound.is_a("sdwa") else [result for result in results if not _half(result)]
            return [result for result in merged if not bound.partial.isdisjoint(result.cells)], ()
        case "field":
            number = _state_number(bound)
            return (), [] if number is None else [Cell("state", number)]
    return [operand for operand in bound.operands if operand.name == access], ()


def _file(cell: Cell) -> str:
    return cell.file[1] if cell.is_virtual else cell.file


def _half(operand: BoundOperand) -> str | None:
    return operand.value.half if isinstance(operand.value, Register | Virtual) else None


def _halves(operand: BoundOperand) -> list[Cell]:
    """The cells of `operand`, with the high half of a VGPR as a cell of its own."""
    high = [Cell(cell.file + HIGH_HALF, cell.number) for cell in operand.cells if _file(cell) == "v"]
    return {"l": [*operand.cells], "h": high, None: [*operand.cells, *high]}[_half(operand)]
