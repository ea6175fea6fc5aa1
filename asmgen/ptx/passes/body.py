"""Each function of a module, bound to the spec and described as a `Program`."""

from __future__ import annotations

import dataclasses
import functools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from asmgen.core.diagnostics import Diagnostic
from asmgen.core.errors import SourceError, UsageError
from asmgen.ir import Directive, Function, Instruction, Label, Module, Operand, Statement
from asmgen.passes import Op, Program, Span
from asmgen.ptx.passes.timing import timing
from asmgen.ptx.resolve import Accesses, Binder, Names, Symbol, accesses
from asmgen.spec import Mismatch, Variant, instruction_set

_ALIASES = {"generic": ("global", "shared", "local", "param"), "texture": ("global",)}
_CLOCKS = ("%clock", "%globaltimer", "%pm")


class Bound(NamedTuple):
    """An instruction, what it is, its registers, and the symbol behind each name in it."""

    instruction: Instruction
    variant: Variant
    accesses: Accesses
    symbols: Mapping[str, Symbol]


@dataclasses.dataclass(slots=True)
class Body:
    """The instructions of `function`. `labels` has where each label is, and `lists` each list of them."""

    function: Function
    bounds: list[Bound] = dataclasses.field(default_factory=list)
    labels: dict[Statement | None, int] = dataclasses.field(default_factory=dict)
    lists: dict[Statement | None, list[Symbol]] = dataclasses.field(default_factory=dict)

    def program(self, span_of: Callable[[Symbol], Span]) -> Program:
        """The function, with its registers as `span_of` sees them."""
        span_of = functools.cache(span_of)
        held = self._held()
        ops = []
        for bound in self.bounds:
            reads, writes, updates = bound.accesses
            reads += (*updates, *held.get(bound.variant.form.name, ()))
            op = _effects(bound.variant)._replace(
                statement=bound.instruction,
                reads=tuple(map(span_of, reads)),
                writes=tuple(map(span_of, writes + updates)),
            )
            if bound.instruction.guard is not None:
                op = op._replace(continues=True)
            elif _is_copy(bound, op):
                op = op._replace(copy=True)
            if "branch" in bound.variant.subjects("flow"):
                op = op._replace(jumps=self._destinations(bound))
            elif any(symbol.special and symbol.name.startswith(_CLOCKS) for symbol in reads):
                op = op._replace(fixed=True)
            ops.append(op)
        return Program(ops)

    def _held(self) -> dict[str, dict[Symbol, None]]:
        """The registers that asynchronous instructions may still be using, by the form that waits."""
        held: dict[str, dict[Symbol, None]] = defaultdict(dict)
        for instruction, variant, _, symbols in self.bounds:
            for verb, subjects, until in variant.effects:
                for spec, operand in zip(variant.operands, instruction.operands, strict=True):
                    if verb == "hold" and until and spec.name in subjects:
                        named = (symbols[name.text] for name in operand.names() if name.text in symbols)
                        held[until] |= dict.fromkeys(each for each in named if each.sort == "register")
        return held

    def _destinations(self, bound: Bound) -> tuple[int, ...]:
        labels = (
            each for named in bound.symbols.values() for each in self.lists.get(named.statement, [named])
        )
        if jumps := tuple(self.labels[each.statement] for each in labels if each.statement in self.labels):
            return jumps
        message = "this branch leads to no label of its function"
        raise SourceError(Diagnostic("error", "label", message, bound.instruction.location))


def bodies(module: Module) -> Iterator[Body]:
    """Each function of `module`. An instruction that the spec does not know is refused."""
    if not isinstance(module, Module) or module.dialect.name != "ptx":
        raise UsageError(f"this takes a PTX module, as from ptx.parse or kernel.module, not {module!r:.80}")
    isa = instruction_set("ptx")
    names, binder = Names(isa), Binder(isa)
    starts = {function.start: function for function in module.functions.values()}
    body = None
    for index, statement in enumerate(names.walk(module.statements)):
        body = Body(starts[index]) if index in starts else body
        if body is None:
            continue
        if isinstance(statement, Instruction):
            try:
                variant = binder.variant(statement, names)
            except Mismatch as mismatch:
                raise SourceError(mismatch.at(statement.location, str(statement))) from None
            symbols = _symbols(filter(None, (statement.guard, *statement.operands)), names)
            body.bounds.append(Bound(statement, variant, accesses(statement, variant, names), symbols))
        elif isinstance(statement, Label):
            body.labels[statement] = len(body.bounds)
        elif isinstance(statement, Directive) and statement.name == ".branchtargets":
            body.lists[statement] = list(_symbols(statement.operands, names).values())
        if index == body.function.stop - 1:
            yield body
            body = None


def _symbols(operands: Iterable[Operand], names: Names) -> dict[str, Symbol]:
    texts = (name.text for operand in operands for name in operand.names())
    return {text: symbol for text in texts if (symbol := names.find(text))}


@functools.cache
def _effects(variant: Variant) -> Op:
    """An operation with all that follows from `variant` alone."""
    reads, writes = (
        tuple(space for subject in variant.subjects(verb) for space in _ALIASES.get(subject, (subject,)))
        for verb in ("reads", "writes")
    )
    is_async = any(effect.detail == "async" for effect in variant.effects)
    unit = next(iter(variant.subjects("unit")), "control")
    busy, latency = timing().units[unit]
    flow = variant.subjects("flow")
    return Op(
        Statement((), variant.form.location),
        continues=flow in ((), ("call",)),
        observes=reads,
        changes=writes + ("async",) * is_async,
        unit=unit,
        busy=busy,
        latency=timing().global_latency if "global" in reads else latency,
        # The stores of a call's arguments must stay next to it.
        fixed=bool(flow or variant.subjects("orders")) or unit == "control" or writes == ("param",),
    )


def _is_copy(bound: Bound, op: Op) -> bool:
    operands = bound.instruction.operands
    return (
        "copy" in bound.variant.subjects("is")
        and len(op.reads) == len(op.writes) == 1
        and all(operand.text in bound.symbols and "." not in operand.text for operand in operands)
        and (op.reads[0].file, op.reads[0].size) == (op.writes[0].file, op.writes[0].size)
    )
