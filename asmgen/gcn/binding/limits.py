"""The rules that span an instruction's operands: alignment, literals, the constant bus, overlap and banks."""

from __future__ import annotations

from collections.abc import Iterator

from asmgen.core.spelling import counted
from asmgen.gcn.binding.bound import Bound, BoundOperand
from asmgen.gcn.kinds import FILES, unmodified
from asmgen.gcn.operands import Register, Special
from asmgen.gcn.virtual import Virtual
from asmgen.spec import Mismatch

_IMPLICIT_ON_THE_BUS = ("vcc", "m0")


def broken_limits(bound: Bound) -> Iterator[Mismatch]:
    """Each rule that `bound` breaks. Those about placement do not apply to virtual registers."""
    operands = bound.all_operands
    for operand in operands:
        if isinstance(operand.value, Register) and operand.value.first % operand.alignment:
            yield _misaligned(operand, operand.value)
    # The assembler can't tell that two symbols will come to the same, even if they are spelt alike.
    literals = {
        operand.literal if isinstance(operand.literal, int) else (place,): operand.value
        for place, operand in enumerate(operands)
        if operand.literal is not None
    }
    if len(literals) > 1:
        listed = " and ".join(map(str, literals.values()))
        message = f"an instruction has room for one literal, and this has {listed}"
        yield Mismatch("literal", message, "move one of them to a register first")
    if "constant_bus" in bound.variant.facts:
        yield from _overloaded_bus(bound)
    if "op_sel" in bound.options:
        yield from _contradicted_halves(bound)
    if not bound.variant.facts.get("unchecked"):
        yield from _partial_overlaps(bound)
    for first, second, modulus in bound.banks:
        one, other = first.cells[0], second.cells[0]
        if not (one.is_virtual or other.is_virtual) and (one.number - other.number) % modulus == 0:
            message = (
                f"{one} and {other} are in the same bank, so the two halves of a dual issue can't use both"
            )
            cure = (
                "one must be even and the other odd" if modulus == 2 else f"they must differ modulo {modulus}"
            )
            yield Mismatch("dual-issue", message, cure)


def clobbered_sources(bound: Bound) -> Iterator[Mismatch]:
    """Each source that the hardware may overwrite before it has read it. llvm-mc does not object."""
    # LLVM lets the other sources overlap a result that is its own accumulator.
    if any(result.cells == source.cells for result, source in bound.same_or_apart):
        return
    for result, source in bound.apart:
        if not set(result.cells).isdisjoint(source.cells):
            message = (
                f"{bound.variant.opcode} may write {result.value} before it has read all of {source.value}"
            )
            yield Mismatch("overlap", message, "give the result registers of its own")
    yield from _partial_overlaps(bound)


def _partial_overlaps(bound: Bound) -> Iterator[Mismatch]:
    for result, source in bound.same_or_apart:
        if result.cells != source.cells and not set(result.cells).isdisjoint(source.cells):
            message = f"{source.name} {source.value} overlaps the result {result.value} in part"
            yield Mismatch("overlap", message, "use the same registers for both, or wholly different ones")


def _misaligned(operand: BoundOperand, register: Register) -> Mismatch:
    below = register.first - register.first % operand.alignment
    nearest = [Register(register.file, first, register.count) for first in (below, below + operand.alignment)]
    start = "an even register" if operand.alignment == 2 else f"a multiple of {operand.alignment}"
    what = counted(register.count, FILES[register.file])
    message = f"{unmodified(register)} is not aligned: {operand.name}, of {what}, must start at {start}"
    return Mismatch("alignment", message, f"the nearest that fit are {nearest[0]} and {nearest[1]}")


def _contradicted_halves(bound: Bound) -> Iterator[Mismatch]:
    """op_sel has a bit for each source and then one for the result. If any is 1, they must match `.h`."""
    bits = bound.options["op_sel"]
    if not isinstance(bits, tuple) or not any(bits):
        return
    sources = [operand for operand in bound.operands if operand.role == "in"]
    tied = [operand for operand in bound.operands if operand.role == "inout"]
    ordered = [*sources, *tied, *[operand for operand in bound.operands if operand.is_written]]
    for operand, bit in zip(ordered, (*bits, 0, 0, 0), strict=False):
        value = operand.value
        if isinstance(value, Register | Virtual) and value.half and bit != (value.half == "h"):
            message = f"op_sel picks the other half of {unmodified(value)}"
            yield Mismatch("modifier", message, "leave op_sel out: .l and .h say it all")


def _overloaded_bus(bound: Bound) -> Iterator[Mismatch]:
    # A pair and its low half are two reads, so scalars are told apart by name and not by cell.
    named = [
        str(unmodified(operand.value))
        for operand in bound.all_operands
        if operand.role == "in"
        and isinstance(operand.value, Register | Virtual | Special)
        and _is_scalar(operand.value)
    ]
    implied = sorted({cell.file for cell in bound.implicit_reads}.intersection(_IMPLICIT_ON_THE_BUS))
    # One literal is two reads too, if it is read at two widths.
    literals = {
        operand.kind.arguments[0].endswith("64"): str(operand.value)
        for operand in bound.all_operands
        if operand.literal is not None
    }
    scalars = [*dict.fromkeys(named + implied), *literals.values()]
    limit = bound.variant.facts["constant_bus"]
    if len(scalars) > limit:
        message = f"{bound.variant.opcode} can read {counted(limit, 'scalar value')}, and this reads"
        cure = "SGPRs, special registers and literals all count; copy one to a VGPR first"
        yield Mismatch("constant-bus", f"{message} {' and '.join(scalars)}", cure)


def _is_scalar(value: Register | Virtual | Special) -> bool:
    return value.name != "null" if isinstance(value, Special) else FILES[value.file] == "SGPR"
