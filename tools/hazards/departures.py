"""Where asmgen means to differ from LLVM 22, and why. docs/waits.md has the same list."""

from __future__ import annotations

from collections.abc import Sequence

from asmgen.gcn.binding import Cell
from asmgen.gcn.waits.operations import Operation
from tools.hazards.oracle import Padding

_BEYOND_LLVM = {
    "wide-buffer-store-to-overwrite": "more: a wide buffer store with a scalar offset, as later LLVMs pad it",
    "vgpr-release": "more: the s_nop before the release of VGPRs, which another pass of LLVM adds",
}


def departure(run: Sequence[Operation], ours: Padding, theirs: Padding, rules: frozenset[str]) -> str | None:
    """The reason for the first difference between two paddings, if it is a known one."""
    place = next(place for place, cures in enumerate(ours) if cures != theirs[place])
    if "s_waitcnt_depctr" in theirs[place] and place and _rewrites_a_mask(run[: place - 1], run[place - 1]):
        return "later: the wait for a rewritten lane mask, which goes before its next use and not at once"
    if place == len(run):
        return None
    earlier, then = run[:place], run[place]
    if len(ours[place]) > len(theirs[place]):
        if any(_is_mixed_chain(first, then) for first in earlier):
            return "more: different MFMAs on one accumulator, which LLVM 22 takes for a chain"
        products = [first for first in earlier if "mfma" in first.traits]
        if len(products) > 1 and any(rule.startswith(("xdl-", "sgemm-", "dgemm-")) for rule in rules):
            return "more: an MFMA that LLVM overlooks, as it looks only at the nearest"
        if any(first.writes & _updated(then) for first in earlier):
            return "more: a result that keeps part of its old value, which LLVM does not take for a source"
        return next((reason for rule, reason in _BEYOND_LLVM.items() if rule in rules), None)
    if "dpp" in then.traits and any(
        first.queues and first.writes & (then.reads | then.writes) for first in earlier
    ):
        return "less: DPP after a load of its register, where the wait for the load stands between"
    if "direct" in then.traits:
        return "less: a load straight to LDS, which LLVM also takes for a vector ALU instruction"
    return None


def _updated(operation: Operation) -> set[Cell]:
    """The 16-bit and packed results that LLVM ties to no source."""
    bound = operation.bound
    if bound is None or "valu" not in operation.traits:
        return set()
    roles = ("merge", "inout") if bound.is_a("packed") else ("merge",)
    return {cell for operand in bound.operands if operand.role in roles for cell in operand.cells}


def _rewrites_a_mask(earlier: Sequence[Operation], writer: Operation) -> bool:
    scalars = {cell for cell in writer.writes if cell.file in ("s", "vcc")}
    return "wave64" in writer.traits and any(
        "valu" in each.traits and each.reads & scalars for each in earlier
    )


def _is_mixed_chain(first: Operation, then: Operation) -> bool:
    if not (first.bound and then.bound and "mfma" in first.traits and "mfma" in then.traits):
        return False
    addend = then.bound.operand("vdst" if "sparse" in then.traits else "src2")
    is_alike = (first.bound.name, first.bound.variant.facts["passes"]) == (
        then.bound.name,
        then.bound.variant.facts["passes"],
    )
    return addend is not None and first.writes == set(addend.cells) and not is_alike
