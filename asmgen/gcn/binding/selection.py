"""Finds the variant that an instruction is: the first whose operands and options fit, as llvm-mc does."""

from __future__ import annotations

import dataclasses
import functools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from asmgen.core.errors import UsageError
from asmgen.core.spelling import did_you_mean, one_of
from asmgen.core.targets import Target, as_target
from asmgen.gcn.binding import dual
from asmgen.gcn.binding.accesses import with_accesses
from asmgen.gcn.binding.bound import Bound, BoundOperand
from asmgen.gcn.binding.cells import Cell, RegisterFiles
from asmgen.gcn.binding.limits import broken_limits, clobbered_sources
from asmgen.gcn.binding.misfits import nearest_failure
from asmgen.gcn.binding.options import Options, truncation
from asmgen.gcn.constants import encode
from asmgen.gcn.kinds import LOW_VGPRS, matching
from asmgen.gcn.meaning import resolve
from asmgen.gcn.operands import Literal, Resolved, Setting, Value
from asmgen.gcn.virtual import Virtual, recognised
from asmgen.ir import Instruction
from asmgen.spec import InstructionSet, Kind, Mismatch, OperandSpec, Variant, alternatives, instruction_set

OPAQUE = "opaque-instruction"
"""The code of the `Mismatch` for an instruction that may be legal, but that the spec does not describe."""

_SUFFIX = re.compile(r"(.+?)(?:_(e32|e64_dpp|e64|dpp|sdwa))?", re.DOTALL)
_REMEMBERED = 1 << 16


class _Candidate(NamedTuple):
    """A variant, with all that does not depend on the operands worked out."""

    variant: Variant
    options: Options
    implicit: tuple[frozenset[Cell], frozenset[Cell]]


def split_suffix(opcode: str) -> tuple[str, str | None]:
    """The mnemonic in `opcode`, and the suffix that asks for an encoding: `v_add_f32` and `e64`."""
    found = _SUFFIX.fullmatch(opcode)
    return (found[1], found[2]) if found else (opcode, None)


class Binder:
    """Binds instructions for one target and wave size, and remembers its recent answers."""

    def __init__(self, target: Target, wave: int, isa: InstructionSet | None = None) -> None:
        if wave not in (target.lanes, 64):
            raise UsageError(f"a wave of {target} has {one_of((target.lanes, 64))} lanes, not {wave}")
        self.target = target
        self.wave = wave
        self._isa = isa or instruction_set("gcn")
        self.files = RegisterFiles(self._isa.registers, target, wave)
        self._candidates = functools.lru_cache(_REMEMBERED)(self._find_candidates)
        self._verdicts = functools.lru_cache(_REMEMBERED)(self._judge)
        self._cells = functools.lru_cache(_REMEMBERED)(self.files.cells)

    def bind(self, resolved: Resolved) -> Bound:
        """What `resolved` is. Raises `Mismatch` if llvm-mc would refuse it."""
        verdict = self._verdicts(resolved)
        if isinstance(verdict, Mismatch):
            raise verdict.with_traceback(None)
        return verdict

    def variants(self, opcode: str) -> list[Variant]:
        """All that `opcode`, with any suffix, can be here. Raises `Mismatch` if it is nothing."""
        return [candidate.variant for candidate in self._known(opcode)]

    def _judge(self, resolved: Resolved) -> Bound | Mismatch:
        try:
            bound = self._operation(resolved)
            if resolved.second:
                if resolved.second.second:
                    raise Mismatch("dual-issue", "a dual issue has two halves, and this has more")
                bound = dual.joined(bound, self._operation(resolved.second))
            elif dual.places(bound):
                cure = "write it as `x :: y`, with another v_dual_ instruction"
                raise Mismatch("dual-issue", f"{resolved.opcode} is only half of an instruction", cure)
        except Mismatch as mismatch:
            return mismatch
        if broken := next(broken_limits(bound), None):
            return broken
        clobbered = tuple(clobbered_sources(bound))
        return dataclasses.replace(bound, doubts=bound.doubts + clobbered) if clobbered else bound

    def _operation(self, resolved: Resolved) -> Bound:
        candidates = self._known(resolved.opcode)
        values = [recognised(value) for value in resolved.operands]
        settings = [item for item in resolved.items if isinstance(item, Setting)]
        # Where an option stands is the same for all the variants of an opcode.
        order = candidates[0].options
        if order.has_early or any(isinstance(item, Setting) for item in resolved.items[: len(values)]):
            for mismatch in order.misplaced(resolved.items, resolved.opcode):
                raise mismatch
        cells = [self._cells(value) for value in values]
        fallback = None
        for variant, options, implicit in candidates:
            kinds = _kinds(variant.operands, values)
            if kinds is None or next(options.faults(settings, resolved.opcode), None):
                continue
            operands = tuple(map(_operand, variant.operands, values, kinds, cells))
            doubts = (*_doubts(operands), *options.doubts(settings))
            bound = with_accesses(variant, operands, resolved.settings, implicit, doubts)
            # llvm-mc turns to a long encoding where a register is too high, so the allocator need not care.
            if not any(operand.limit and isinstance(operand.value, Virtual) for operand in operands):
                return bound
            fallback = fallback or bound
        if fallback is None:
            attempts = [(candidate.variant, candidate.options) for candidate in candidates]
            raise nearest_failure(resolved.opcode, attempts, values, settings, self.target)
        return fallback

    def _known(self, opcode: str) -> Sequence[_Candidate]:
        found = self._candidates(opcode)
        if isinstance(found, Mismatch):
            raise found.with_traceback(None)
        return found

    def _find_candidates(self, opcode: str) -> Sequence[_Candidate] | Mismatch:
        mnemonic, suffix = split_suffix(opcode)
        if self._isa.is_opaque(mnemonic):
            return Mismatch(
                OPAQUE, f"{opcode} is for images or graphics, and asmgen does not know its effects"
            )
        if not self._isa.forms(mnemonic):
            hint = did_you_mean(mnemonic, self._isa.mnemonics)
            return Mismatch("unknown-instruction", f"there is no instruction {opcode}{hint}")
        variants = self._available(mnemonic, self.wave)
        if not variants:
            return self._absence(mnemonic)
        chosen = [variant for variant in variants if suffix is None or suffix in _suffixes(variant)]
        if not chosen:
            offered = one_of(f"_{other}" for variant in variants for other in _suffixes(variant))
            message = f"{mnemonic} has no _{suffix} encoding on {self.target}"
            return Mismatch(
                "modifier", message, f"it has {offered}; without a suffix the assembler picks one"
            )
        return [
            _Candidate(
                variant, Options(variant), (self._implied(variant, "reads"), self._implied(variant, "writes"))
            )
            for variant in chosen
        ]

    def _available(self, mnemonic: str, wave: int, target: Target | None = None) -> list[Variant]:
        target = target or self.target
        variants = self._isa.variants(mnemonic, target=target.name, wave=wave)
        return [variant for variant in variants if variant.refusal(target) is None]

    def _absence(self, mnemonic: str) -> Mismatch:
        if self.wave != self.target.lanes and self._available(mnemonic, self.target.lanes):
            return Mismatch(
                "target", f"{mnemonic} needs waves of {self.target.lanes} lanes, and these have 64"
            )
        targets = map(as_target, self._isa.settings["target"])
        others = [target for target in targets if self._available(mnemonic, target.lanes, target)]
        original = self._isa.forms(mnemonic)[0].alias_of
        notes = [f"here it is called {original}"] if original and self._available(original, self.wave) else []
        return Mismatch(
            "target", f"{mnemonic} needs {one_of(others)}, but the target is {self.target}", *notes
        )

    def _implied(self, variant: Variant, verb: str) -> frozenset[Cell]:
        return frozenset(cell for name in variant.subjects(verb) for cell in self.files.implied(name))


@functools.cache
def _shared_binder(target: Target, wave: int) -> Binder:
    return Binder(target, wave)


def binder(target: Target | str, wave: int | None = None) -> Binder:
    """The binder that everyone shares for `target`, with waves of `wave` lanes or else of its usual size."""
    target = as_target(target, "gcn")
    return _shared_binder(target, wave or target.lanes)


def bind(instruction: Instruction | Resolved, target: Target | str, wave: int | None = None) -> Bound:
    """What `instruction` is on `target`. Raises `Mismatch`. One that uses symbols must be resolved first."""
    return binder(target, wave).bind(
        instruction if isinstance(instruction, Resolved) else resolve(instruction)
    )


def _suffixes(variant: Variant) -> tuple[str, ...]:
    return alternatives(variant.facts.get("suffix", "e32"))


def _kinds(specs: Sequence[OperandSpec], values: Sequence[Value]) -> list[Kind] | None:
    """The kind that each value is of, if all fit."""
    if len(specs) != len(values):
        return None
    kinds = []
    for spec, value in zip(specs, values, strict=True):
        kind = matching(spec.kinds, value)
        if kind is None:
            return None
        kinds.append(kind)
    return kinds


def _operand(spec: OperandSpec, value: Value, kind: Kind, cells: tuple[Cell, ...]) -> BoundOperand:
    operand = BoundOperand(spec.name, spec.role, value, kind, cells)
    match (kind.name, *kind.arguments):
        case ("tuple", _, _, int(alignment)):
            return operand._replace(alignment=alignment)
        case ("low_vgpr",) | ("half", 128):
            return operand._replace(limit=LOW_VGPRS)
        case ("literal" | "always_literal" | "folded", *_):
            return operand._replace(literal=_literal_word(kind, value))
    return operand


def _literal_word(kind: Kind, value: Value) -> int | str | None:
    if not isinstance(value, Literal):
        return str(value)
    type = kind.arguments[0]
    encoded = encode(
        value if kind.name == "folded" else dataclasses.replace(value, neg=False, abs=False), type
    )
    if encoded is None or (encoded.is_inline and kind.name == "folded"):
        return None
    return encoded.bits >> 32 if type == "f64" else encoded.bits & 0xFFFFFFFF


def _doubts(operands: Sequence[BoundOperand]) -> Iterator[Mismatch]:
    for operand in operands:
        if isinstance(operand.value, Literal):
            encoded = (
                encode(operand.value, operand.kind.arguments[0]) if operand.literal is not None else None
            )
            if encoded and not encoded.is_exact:
                message = (
                    f"a literal holds only the high half of a double, so {operand.value} will lose digits"
                )
                yield Mismatch("truncated", message, "build the number in a pair of registers")
            elif doubt := truncation(operand.kind, operand.value.value, operand.name):
                yield doubt
