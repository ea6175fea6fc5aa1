"""The things that a name or a literal can't be used for, though its shape is one that the operand wants."""

from __future__ import annotations

from asmgen.ir import Address, Instruction, Operand
from asmgen.ptx.kinds import is_fraction
from asmgen.ptx.nodes import FunctionHeader
from asmgen.ptx.resolve import Symbol
from asmgen.ptx.syntax import evaluate
from asmgen.spec import Mismatch, OperandSpec, Variant

_WORDS = ("b32", "u32", "s32")
_SELECTIONS = frozenset({"selected", "shuffled"})


def misuse(instruction: Instruction, variant: Variant, index: int, symbol: Symbol) -> Mismatch | None:
    """What is wrong with naming `symbol` in the operand at `index`, if anything is."""
    if symbol.variable is None or "call" in variant.subjects("flow"):
        return None
    operand, spec = instruction.operands[index], variant.operands[index]
    is_accessed = isinstance(operand, Address) or any(kind.name == "addr" for kind in spec.kinds)
    if symbol.variable.space == "param":
        judge = _header_misuse if symbol.is_parameter else _argument_misuse
        fault = judge(instruction, variant, symbol, is_accessed)
        return fault and Mismatch("parameter", f"{symbol.name} {fault[0]}", fault[1])
    # With an offset, ptxas lets an address be cut short.
    if symbol.variable.space == "global" and _takes_short_address(spec) and "+" not in operand.text:
        return Mismatch("operand-type", f"the address of {symbol.name} has 64 bits", "take it as a .u64")
    return None


def _takes_short_address(spec: OperandSpec) -> bool:
    is_short = any(kind.name == "reg" and kind.arguments[0] in _WORDS for kind in spec.kinds)
    return is_short and any(kind.name == "variable" for kind in spec.kinds)


def _argument_misuse(
    instruction: Instruction, variant: Variant, symbol: Symbol, is_accessed: bool
) -> tuple[str, str] | None:
    """A .param in a function's body exists only to be passed to a call, or returned from one."""
    if not is_accessed:
        return "belongs to a call, so it has no address", "use ld.param or st.param"
    if instruction.guard is not None:
        return "belongs to a call, so its access can't have a guard", "branch around the whole call"
    if "param::entry" in variant.opcode:
        return "is not a kernel's parameter", "use .param or .param::func"
    return None


def _header_misuse(
    instruction: Instruction, variant: Variant, symbol: Symbol, is_accessed: bool
) -> tuple[str, str] | None:
    is_written = "param" in variant.subjects("writes")
    if is_accessed and is_written != symbol.is_result:
        fault = "is an input, so it can't be written" if is_written else "is a result, so it can't be read"
        return fault, "keep the value in a register"
    header = symbol.statement
    if "param::func" in variant.opcode and isinstance(header, FunctionHeader) and header.kind == "entry":
        return "is a kernel's parameter", "use .param or .param::entry"
    return None


def unified_misuse(variant: Variant, base: Symbol | None) -> Mismatch | None:
    """What is wrong with `[base].unified` in this instruction, if anything is."""
    is_load = not variant.subjects("writes") and not {"generic", "global"}.isdisjoint(
        variant.subjects("reads")
    )
    variable = base.variable if base and base.sort == "variable" else None
    if is_load and (variable is None or "unified" in variable.attributes):
        return None
    message = ".unified is only for loads from a global variable that has that attribute"
    return Mismatch("operand-type", message, "remove it")


def literal_misuse(variant: Variant, index: int, literal: Operand) -> Mismatch | None:
    """What is wrong with the value of the float `literal` in the operand at `index`, if anything is."""
    spec = variant.operands[index]
    if all(kind.name != "fraction" for kind in spec.kinds) or is_fraction(value := evaluate(literal).value):
        return None
    message = f"operand {spec.name} of {variant.opcode} must be above 0 and at most 1, got {value}"
    return Mismatch("immediate", message)


def component_misuse(variant: Variant, operand: Operand, symbol: Symbol | None) -> Mismatch | None:
    """An instruction that picks bytes with a suffix, as in `r.b0`, takes every suffix for such a choice."""
    kinds = (kind.name for spec in variant.operands for kind in spec.kinds)
    if symbol and symbol.variable and symbol.variable.vector > 1 and not _SELECTIONS.isdisjoint(kinds):
        message = f"{variant.form.name} can't use {operand}, which is a component of a vector"
        return Mismatch("operand-type", message, "go through a scalar register, with mov")
    return None


def sampler_misuse(variant: Variant, place: Address) -> Mismatch | None:
    """What is wrong with `[texture, sampler, coordinates]` where each texture is its own sampler."""
    if len(place.items) < 3 or not variant.facts.get("needs_independent"):
        return None
    message = f"{variant.opcode} can't take a sampler in a module whose textures are their own samplers"
    return Mismatch("operand-type", message, "remove it, or add texmode_independent to the .target")
