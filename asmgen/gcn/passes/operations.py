"""What the passes see of one bound instruction: its registers, what it does to masks, and its effects."""

from __future__ import annotations

import functools
from collections.abc import Container, Iterator
from typing import NamedTuple

from asmgen.gcn.binding import Bound, BoundOperand, Cell
from asmgen.gcn.operands import Literal, Register, Relocatable, Source, Symbol
from asmgen.gcn.passes.machine import facts
from asmgen.gcn.virtual import Virtual
from asmgen.ir import Instruction
from asmgen.passes import HARDWARE, Logic, Op, Rule, Span
from asmgen.spec import Variant

EXEC = ("exec", HARDWARE, 0)
COUNTERS = "counters"
"""The state that a wait changes, and that all which it may be there for observes."""

_COPY, _AND = 0b10, 0b1000
_CROSSING = frozenset({"lane_read", "permlane", "permute", "transposing"})
_CLAUSE = 3
"""For so many instructions after a memory access, overwriting one of its sources may need padding."""


class Traits(NamedTuple):
    """What follows from a variant alone. `crossing` operands are read from other lanes; None is all."""

    unit: str
    busy: int
    latency: int
    flow: str | None
    counters: tuple[str, ...]
    observes: tuple[str, ...]
    changes: tuple[str, ...]
    crossing: tuple[str, ...] | None
    ignores_exec: bool
    waits: bool
    fixed: bool


@functools.cache
def traits(variant: Variant) -> Traits:
    unit = next(iter(variant.subjects("unit")), "vector")
    classes, orders, counters = (variant.subjects(verb) for verb in ("is", "orders", "counts"))
    unit = "transcendental" if "transcendental" in classes else unit
    timing, passes = facts()["timing"][unit], variant.facts.get("passes")
    reads, writes = variant.subjects("reads"), variant.subjects("writes")
    ignores_exec = unit == "matrix" or "exec" not in reads
    is_crossing = ignores_exec or not _CROSSING.isdisjoint(classes)
    waits = orders == (COUNTERS,)
    return Traits(
        unit,
        passes or timing["busy"],
        passes or timing["latency"],
        next(iter(variant.subjects("flow")), None),
        counters,
        observes=reads + (COUNTERS,) * bool(counters),
        changes=writes + (COUNTERS,) * waits,
        crossing=None if is_crossing else ("src0",) if "dpp" in classes else (),
        ignores_exec=ignores_exec,
        waits=waits,
        fixed=not waits and (bool(orders) or unit == "control"),
    )


def operation(instruction: Instruction, bound: Bound, wave: int, written_once: Container[Cell]) -> Op:
    """`instruction`, but for its jumps. No other instruction writes the cells in `written_once`."""
    about = traits(bound.variant)
    reads, writes = list(_implicit(bound.implicit_reads)), list(_implicit(bound.implicit_writes))
    is_copy = bound.name in facts()["copies"] and _is_plain_move(bound)
    if is_copy:
        reads.insert(0, _span(bound.operands[1]))
        writes.insert(0, _span(bound.operands[0]))
    for operand in () if is_copy else bound.all_operands:
        if not operand.cells:
            continue
        lingers = _lingering(about, operand)
        is_crossing = about.crossing is None or operand.name in about.crossing
        everywhere = about.ignores_exec or (is_crossing and operand.is_read)
        if operand.is_read:
            reads.append(_span(operand, is_crossing, lingers))
        elif _keeps_old_bits(bound, about, operand, written_once):
            reads.append(_span(operand, everywhere))
        if operand.is_written:
            writes.append(_span(operand, everywhere, lingers))
    # A source that lies within the accumulator may be overwritten along with it, as in LLVM's tied forms.
    tied = {cell for _, source in bound.same_or_apart for cell in source.cells}
    rules = [Rule("apart", _span(a), _span(b)) for a, b in bound.apart if not tied.issuperset(b.cells)]
    rules += [Rule("same or apart", _span(one), _span(other)) for one, other in bound.same_or_apart]
    rules += [Rule("banks", _span(one), _span(other), banks) for one, other, banks in bound.banks]
    is_coherent = any(bound.options.get(name) for name in facts()["coherent"]) if bound.options else False
    return Op(
        instruction,
        tuple(reads),
        tuple(writes),
        is_copy,
        tuple(rule for rule in rules if rule.one.file == rule.other.file),
        tuple(_logic(bound, wave // 32)),
        continues=about.flow in (None, "branch", "call"),
        idle=facts()["idle"].get(bound.name),
        observes=about.observes,
        changes=about.changes + ("coherent",) * is_coherent,
        unit=about.unit,
        busy=about.busy,
        latency=0 if is_copy else about.latency,
        waits=about.waits,
        fixed=about.fixed or about.flow is not None,
    )


def depends_on_its_address(bound: Bound) -> bool:
    """Whether an operand is an offset from the instruction itself, or may be."""
    values = [operand.value for operand in bound.all_operands]
    return traits(bound.variant).flow is None and any(
        isinstance(value, Relocatable) or (isinstance(value, Symbol) and "rel" in value.relocation)
        for value in values
    )


def _span(operand: BoundOperand, all_lanes: bool = False, lingers: int = 0) -> Span:
    value, (file, first), size = operand.value, operand.cells[0], len(operand.cells)
    file, name = (value.file, value.name) if isinstance(value, Virtual) else (file, HARDWARE)
    return Span(file, name, first, size, operand.alignment, all_lanes, lingers, operand.limit)


@functools.cache
def _implicit(cells: frozenset[Cell]) -> tuple[Span, ...]:
    return tuple(Span(file, HARDWARE, number) for file, number in sorted(cells))


def _lingering(about: Traits, operand: BoundOperand) -> int:
    if about.counters:
        return about.latency if operand.is_written else _CLAUSE
    return about.latency if about.unit == "matrix" and len(operand.cells) > 2 else 0


def _is_plain_move(bound: Bound) -> bool:
    result, source = (operand.value for operand in bound.operands)
    return (
        isinstance(result, Register | Virtual)
        and isinstance(source, Register | Virtual)
        and result.file == source.file
        and not (bound.options or _is_modified(source) or bound.is_a("sdwa"))
    )


def _is_modified(value: Source) -> bool:
    return value.neg or value.abs or value.sext


def _keeps_old_bits(bound: Bound, about: Traits, result: BoundOperand, written_once: Container[Cell]) -> bool:
    if result.cells[0] not in bound.partial:
        return False
    # If it is always the same bits that stay, and nothing else ever sets them, there is nothing to keep.
    return about.crossing != () or not all(cell in written_once for cell in result.cells)


def _logic(bound: Bound, width: int) -> Iterator[Logic]:
    """What is known of the lane masks, `width` registers wide, that `bound` writes."""
    if bound.is_a("compare"):
        results = [_mask(operand, width) for operand in bound.operands if operand.is_written]
        results += [(file, HARDWARE, 0) for file, number in sorted(bound.implicit_writes) if number == 0]
        yield from (Logic(result, (EXEC, None), _AND) for result in results if isinstance(result, tuple))
        return
    stem = bound.name.removesuffix(f"_b{32 * width}")
    if stem in facts()["bitwise"] or stem in facts()["saveexec"]:
        result, *sources = (_mask(operand, width) for operand in bound.operands)
        if stem in facts()["saveexec"] and result != EXEC:
            yield Logic(EXEC, (*sources, EXEC), facts()["saveexec"][stem])
            yield from [Logic(result, (EXEC,), _COPY)] if isinstance(result, tuple) else []
        elif stem in facts()["bitwise"] and isinstance(result, tuple):
            yield Logic(result, tuple(sources), facts()["bitwise"][stem])


def _mask(operand: BoundOperand, width: int) -> tuple[str, str, int] | bool | None:
    """The first cell of the mask that `operand` is, or the bit that it has for every lane, or else None."""
    if isinstance(operand.value, Literal):
        ones = (-1, 0xFFFFFFFF) if width == 1 else (-1,)
        is_uniform = isinstance(operand.value.value, int) and operand.value.value in (0, *ones)
        return bool(operand.value.value) if is_uniform else None
    is_mask = len(operand.cells) == width and not str(operand.value).startswith("src_")
    return _span(operand).cells[0] if is_mask else None
