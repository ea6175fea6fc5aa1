"""Works out, once for each pattern of arguments, how a call becomes an instruction."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat
from operator import call
from typing import Any

from asmgen.build.builder import Builder, Converter
from asmgen.build.context import mistake
from asmgen.build.sites import Site
from asmgen.build.values import CONVERT_OR_VIEW, Argument, Register, Var, writable
from asmgen.core.dtypes import DType
from asmgen.core.errors import BuildError
from asmgen.core.targets import Version
from asmgen.ir import Instruction
from asmgen.ir.operands import Gaps
from asmgen.spec import Mismatch, OperandSpec, Variant, bind_best
from asmgen.spec.binding import wrong_count


@dataclass(frozen=True, slots=True)
class Plan:
    """How to make an instruction from a call.

    `inputs` convert the call's arguments. Each of `outputs` is a result's place among the operands,
    what it is made from when `out=` is not given, and its converter. `updated` indexes the arguments
    that the instruction also writes.
    """

    variant: Variant
    inputs: tuple[Converter, ...]
    outputs: tuple[tuple[int, Any, Converter], ...]
    updated: tuple[int, ...]
    gaps: Gaps
    since: Version

    def emit(
        self,
        builder: Builder,
        site: Site,
        arguments: Sequence[Any],
        out: Any,
        pred: Any,
        options: dict[str, Any],
    ) -> Any:
        """Append the instruction, and return its results. This is the hot path of every build."""
        for index in self.updated:
            for leaf in leaves(arguments[index]):
                writable(leaf)
        operands = list(map(call, self.inputs, arguments, repeat(builder)))
        gaps, guard = self.gaps, None if pred is None else builder.guard(pred)

        result = None
        if len(self.outputs) == 1:
            place, result, convert = self.outputs[0]
            if type(result) is DType:
                name = builder.allocate(result, site.name)
                result = Register(result, name, builder.body.scopes[-1], site)
                operands.insert(place, name)
            else:
                result = out if type(out) is Var else _results(builder, result if out is None else out, site)
                operands.insert(place, convert(result, builder))
        elif self.outputs:
            templates = tuple(template for _, template, _ in self.outputs)
            result = _results(builder, templates if out is None else out, site)
            for (place, _, convert), each in zip(self.outputs, result, strict=True):
                operands.insert(place, convert(each, builder))

        if guard is not None or options:
            keywords = builder.options(self.variant.options, options) if options else []
            gaps = builder.punctuation(len(operands), len(keywords), guard is not None)
            operands += keywords
        if self.since > builder.version:
            builder.version = self.since
        builder.body.statements.append(Instruction(gaps, site, self.variant.opcode, tuple(operands), guard))
        return result


def key_of(argument: Any) -> object:
    """All that a plan may assume of `argument`. A number's value is left out, for its converter to check."""
    kind = type(argument)
    if kind is int or kind is float:
        return kind
    if isinstance(argument, Argument):
        return argument.key
    if isinstance(argument, list | tuple):
        return (kind, *map(key_of, argument))
    return (DType, argument) if kind is DType else kind


def make_plan(builder: Builder, variants: Sequence[Variant], arguments: Sequence[Any], out: Any) -> Plan:
    """The plan for the first of `variants` that takes these arguments. Raises `BuildError`."""
    callable_ = [variant for variant in variants if len(_inputs(variant)) == len(arguments)]
    if not callable_:
        raise _wrong_count(variants, len(arguments))
    given = {variant: _operands(builder, variant, arguments, out) for variant in callable_}
    adapted = {
        variant: [
            builder.adapt(spec.kinds, each) for spec, each in zip(variant.operands, operands, strict=True)
        ]
        for variant, operands in given.items()
        if operands is not None
    }
    if not adapted:
        count = len(callable_[0].operands) - len(arguments)
        wanted = f"has {count} results, so out= is a tuple of {count}" if count else "has no result for out="
        raise mistake("operand-count", f"{variants[0].opcode} {wanted}")
    attempts = [(variant, [adapter.shape for adapter in adapters]) for variant, adapters in adapted.items()]
    try:
        variant = bind_best(attempts, builder.fits, builder.target, builder.fixed_version)
    except Mismatch as mismatch:
        raise blame(mismatch, given[next(iter(adapted))] or ()) from None

    parts = list(zip(variant.operands, given[variant] or (), adapted[variant], strict=True))
    return Plan(
        variant,
        inputs=tuple(adapter.convert for spec, _, adapter in parts if spec.role != "out"),
        outputs=tuple(
            (place, template if out is None else None, adapter.convert)
            for place, (spec, template, adapter) in enumerate(parts)
            if spec.role == "out"
        ),
        updated=tuple(index for index, spec in enumerate(_inputs(variant)) if spec.is_written),
        gaps=builder.punctuation(len(parts), 0, guarded=False),
        since=variant.since,
    )


def blame(mismatch: Mismatch, operands: Sequence[Any] = ()) -> BuildError:
    """`mismatch` as an error at the user's line, saying where the operand at fault was made."""
    at_fault = operands[mismatch.operand :][:1] if mismatch.operand is not None else ()
    register = next((leaf for leaf in leaves(list(at_fault)) if isinstance(leaf, Register)), None)
    if register is None:
        return mistake(mismatch.code, mismatch.message, *mismatch.notes)
    notes = [*mismatch.notes, f"{register!r} was made at {register.origin.resolve()}"]
    if mismatch.code == "operand-type" and isinstance(at_fault[0], Register):
        notes.append(CONVERT_OR_VIEW)
    return mistake(mismatch.code, mismatch.message, *notes, related=register.origin)


def leaves(argument: Any) -> Iterator[Any]:
    """All that is in `argument`, through any lists and tuples."""
    if isinstance(argument, list | tuple):
        for part in argument:
            yield from leaves(part)
    else:
        yield argument


def _inputs(variant: Variant) -> list[OperandSpec]:
    return [spec for spec in variant.operands if spec.role != "out"]


def _operands(builder: Builder, variant: Variant, arguments: Sequence[Any], out: Any) -> list[Any] | None:
    """The arguments with the results put in their places, or None if `out` is wrong for `variant`."""
    outputs = [spec for spec in variant.operands if spec.role == "out"]
    if out is None:
        results = [builder.default_result(spec.kinds[0]) for spec in outputs]
    else:
        results = list(out) if len(outputs) > 1 and isinstance(out, tuple) else [out]
    if len(results) != len(outputs):
        return None
    sources = {True: iter(results), False: iter(arguments)}
    return [next(sources[spec.role == "out"]) for spec in variant.operands]


def _wrong_count(variants: Sequence[Variant], given: int) -> BuildError:
    mismatch = wrong_count(variants[0].opcode, [_inputs(variant) for variant in variants], given)
    notes = list(mismatch.notes)
    if any(len(variant.operands) == given for variant in variants):
        notes.append("the result is returned, or written to out=; it is not an argument")
    return mistake(mismatch.code, mismatch.message, *notes)


def _results(builder: Builder, template: Any, site: Site) -> Any:
    """`template` with a new register in the place of each data type."""
    count = sum(1 for _ in leaves(template))
    names = iter(site.names if len(site.names) == count else [site.name] * count)

    def make(part: Any) -> Any:
        if isinstance(part, list | tuple):
            return [*map(make, part)] if isinstance(part, list) else (*map(make, part),)
        name = next(names)
        if isinstance(part, DType):
            return Register(part, builder.allocate(part, name), builder.body.scopes[-1], site)
        return writable(part)

    return make(template)
