"""Joins the two halves of a dual issue."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator

from asmgen.gcn.binding.bound import Bound, BoundOperand
from asmgen.gcn.operands import Register
from asmgen.gcn.virtual import Virtual
from asmgen.spec import Mismatch, alternatives

_BANKS = {"port0": 4, "port1": 4, "port2": 2}
_RESULT_BANKS = 2


def places(half: Bound) -> tuple[str, ...]:
    """Which halves of a dual issue `half` can be."""
    return alternatives(half.variant.facts.get("issues", ()))


def joined(first: Bound, second: Bound) -> Bound:
    """`first :: second`. Raises `Mismatch` if either can't stand there."""
    for half, place in ((first, "first"), (second, "second")):
        if place not in places(half):
            cure = "swap the two halves" if places(half) else "only the v_dual_ instructions can be paired"
            raise Mismatch(
                "dual-issue", f"{half.variant.opcode} can't be the {place} half of a dual issue", cure
            )
    return dataclasses.replace(
        first,
        reads=first.reads | second.reads,
        writes=first.writes | second.writes,
        implicit_reads=first.implicit_reads | second.implicit_reads,
        banks=tuple(_banks(first, second)),
        doubts=first.doubts + second.doubts,
        second=second,
    )


def _banks(first: Bound, second: Bound) -> Iterator[tuple[BoundOperand, BoundOperand, int]]:
    yield first.operands[0], second.operands[0], _RESULT_BANKS
    for port, banks in _BANKS.items():
        one, other = _vgpr_at(first, port), _vgpr_at(second, port)
        if one and other:
            yield one, other, banks


def _vgpr_at(half: Bound, port: str) -> BoundOperand | None:
    operand = half.operand(half.variant.facts.get(port) or "")
    is_vgpr = operand and isinstance(operand.value, Register | Virtual) and operand.value.file == "v"
    return operand if is_vgpr else None
