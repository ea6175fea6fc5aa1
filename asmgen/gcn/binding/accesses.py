"""What an instruction reads and writes, going by its operands, its options and the effects of its form."""

from __future__ import annotations

from collections.abc import Mapping

from asmgen.gcn.binding.bound import Bound, BoundOperand, Pairs
from asmgen.gcn.binding.cells import Cell
from asmgen.gcn.operands import Register, SettingValue
from asmgen.gcn.virtual import Virtual
from asmgen.spec import Mismatch, Variant, alternatives

_EVERY_ROW = 0xF
WHOLE_REGISTER = ("DWORD", 6)
_PRESERVE = ("UNUSED_PRESERVE", 2)


def with_accesses(
    variant: Variant,
    operands: tuple[BoundOperand, ...],
    options: Mapping[str, SettingValue],
    implicit: tuple[frozenset[Cell], frozenset[Cell]],
    doubts: tuple[Mismatch, ...],
) -> Bound:
    """The binding of one operation. `implicit` is what it reads and what it writes besides its operands."""
    results = [operand for operand in operands if operand.is_written]
    sources = [operand for operand in operands if operand.is_read and operand.cells]
    is_masked = bool(options) and _options_mask_the_result(variant, options)
    partial = [result for result in results if _is_partial(result, is_masked)]
    same_or_apart = [source for source in sources if _is_named(variant, "same_or_apart", source)]
    early = [result for result in results if _is_named(variant, "apart", result)]
    return Bound(
        variant,
        operands,
        options,
        reads=implicit[0].union(*[source.cells for source in sources]),
        writes=implicit[1].union(*[result.cells for result in results]),
        partial=frozenset().union(*[result.cells for result in partial]),
        implicit_reads=implicit[0],
        implicit_writes=implicit[1],
        apart=_pairs(early, [source for source in sources if source not in same_or_apart]),
        same_or_apart=_pairs(results, same_or_apart),
        doubts=doubts,
    )


def _is_partial(result: BoundOperand, is_masked: bool) -> bool:
    if not isinstance(result.value, Register | Virtual):
        return result.role == "merge"
    return result.role == "merge" or bool(result.value.half) or (is_masked and result.value.file == "v")


def _options_mask_the_result(variant: Variant, options: Mapping[str, SettingValue]) -> bool:
    classes = variant.subjects("is")
    if "sdwa" in classes:
        is_narrow = options.get("dst_sel", "DWORD") not in WHOLE_REGISTER
        return is_narrow and options.get("dst_unused", "UNUSED_PRESERVE") in _PRESERVE
    if "dpp" in classes and "dpp8" not in options:
        masks = [options.get(name, _EVERY_ROW) for name in ("row_mask", "bank_mask")]
        # For a reason of history, `bound_ctrl:0` means the same as `bound_ctrl:1`.
        return "bound_ctrl" not in options or masks != [_EVERY_ROW, _EVERY_ROW]
    return False


def _is_named(variant: Variant, fact: str, operand: BoundOperand) -> bool:
    return fact in variant.facts and operand.name in alternatives(variant.facts[fact])


def _pairs(results: list[BoundOperand], sources: list[BoundOperand]) -> Pairs:
    return tuple(
        (result, source)
        for result in results
        for source in sources
        if source is not result and _file(source) == _file(result)
    )


def _file(operand: BoundOperand) -> str | None:
    return operand.value.file if isinstance(operand.value, Register | Virtual) else None
