"""Turns a call into an instruction.

What an instruction takes depends on its operands' values and on how they combine, and not on their types
alone. So each call is written out, and judged by the same binding as a parsed file.
"""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from typing import Any

from asmgen.build.context import mistake
from asmgen.build.sites import Site
from asmgen.build.values import assignable, sink
from asmgen.core.dtypes import DType, pred
from asmgen.core.errors import BuildError, ParseError
from asmgen.core.location import Origin
from asmgen.core.spelling import counted, one_of
from asmgen.gcn.binding import Bound
from asmgen.gcn.dsl.layouts import Layout, Result, arguments_of, layouts
from asmgen.gcn.dsl.registers import Register, Var, words_in
from asmgen.gcn.dsl.spelling import operand_text, settings_text
from asmgen.gcn.dsl.stream import INDENT, Stream, stream
from asmgen.gcn.meaning import resolve
from asmgen.ir import Instruction
from asmgen.spec import Mismatch
from asmgen.spec.binding import wrong_count


def emit(opcode: str, *arguments: Any, out: Any = None, **options: Any) -> Any:
    """Append one instruction, and return its results."""
    try:
        return attempt(opcode, arguments, out, options)
    except Mismatch as mismatch:
        raise blame(mismatch) from None


def blame(mismatch: Mismatch) -> BuildError:
    notes = list(mismatch.notes)
    if mismatch.code == "constant-bus" or (mismatch.code == "operand-type" and "VGPR" in mismatch.message):
        notes.append("gcn.to_vgpr(x) copies a scalar or a number to VGPRs")
    return mistake(mismatch.code, mismatch.message, *notes)


def attempt(opcode: str, arguments: Sequence[Any], out: Any, options: Mapping[str, Any]) -> Any:
    """As `emit`, but raises `Mismatch`."""
    builder = stream()
    site = builder.sites.at(sys._getframe(1))
    given = None if out is None else out if isinstance(out, tuple) else (out,)
    candidates = _candidates(builder, opcode, arguments, given)
    sources = [operand_text(builder, argument) for argument in arguments]
    early, late = settings_text(builder.binder, opcode, options)
    failures = []
    for layout in candidates:
        for index in layout.updated:
            _writable(arguments[index])
        wishes = given or (None,) * len(layout.results)
        names = site.names if len(site.names) == len(wishes) else (None,) * len(wishes)
        results = [_place(builder, *each, site) for each in zip(layout.results, wishes, names, strict=True)]
        operands = sources.copy()
        for result, register in zip(layout.results, results, strict=True):
            operands.insert(result.index, operand_text(builder, register))
        operands[-1:] = [early + last for last in operands[-1:]]
        text = f"{opcode} {', '.join(operands)}".rstrip() + late
        if builder.halves is not None:
            builder.halves.append(text)
        else:
            try:
                append(builder, text, site, len(operands))
            except Mismatch as mismatch:
                failures.append(mismatch)
                continue
        return tuple(results) if len(results) > 1 else results[0] if results else None
    raise failures[0]


def append(builder: Stream, text: str, origin: Origin, operands: int | None = None) -> Bound:
    """Add the instruction `text`, which must have so many `operands`. Raises `Mismatch`."""
    instruction, *others = builder.parse(f"{INDENT}{text}\n", origin)
    if others or not isinstance(instruction, Instruction):
        raise Mismatch("syntax", f"{text!r} can't be read as one instruction")
    try:
        resolved = resolve(instruction)
    except ParseError as error:
        raise Mismatch("syntax", error.diagnostics[0].message) from None
    if operands not in (None, len(resolved.operands)):
        raise Mismatch("operand-count", f"a string stands for one operand, and in `{text}` one does not")
    bound = builder.binder.bind(resolved)
    # What the assembler lets pass with a changed meaning is a mistake, unless exactness was asked for.
    if bound.doubts and builder.passes:
        raise bound.doubts[0].with_traceback(None)
    builder.body.statements.append(instruction)
    return bound


def _candidates(
    builder: Stream, opcode: str, arguments: Sequence[Any], out: tuple[Any, ...] | None
) -> list[Layout]:
    callable_ = [each for each in layouts(builder.binder, opcode) if each.arguments == len(arguments)]
    if not callable_:
        variants = builder.binder.variants(opcode)
        mismatch = wrong_count(opcode, [arguments_of(variant) for variant in variants], len(arguments))
        if any(len(variant.operands) == len(arguments) for variant in variants):
            note = "the result is returned, or written to out=; it is not an argument"
            mismatch = Mismatch(mismatch.code, mismatch.message, *mismatch.notes, note)
        raise mismatch
    fitting = [each for each in callable_ if out is None or len(each.results) == len(out)]
    if not fitting:
        *fewer, most = sorted({len(each.results) for each in callable_})
        has = one_of([*fewer, counted(most, "result")])
        raise Mismatch("operand-count", f"{opcode} has {has}, and out= gives {len(out or ())}")
    # A product goes to the file that its addend is in.
    last = arguments[2] if len(arguments) > 2 else None
    if isinstance(last, Register) and last.file == "a":
        fitting.sort(key=lambda layout: all(result.file != "a" for result in layout.results))
    return fitting


def _place(builder: Stream, result: Result, wish: Any, name: str | None, site: Site) -> Any:
    if not (wish is None or wish is sink or isinstance(wish, DType)):
        return _writable(wish)
    if result.file is None:
        return builder.vcc.view(pred)
    dtype = wish if isinstance(wish, DType) else result.dtype
    if result.size % words_in(dtype) or (
        dtype is pred and (result.file, result.size * 32) != ("s", builder.wave)
    ):
        raise Mismatch("operand-type", f"a result of {counted(result.size, 'register')} can't be a {dtype}")
    return builder.fresh(dtype, result.file, result.size, name, site).frozen()


def _writable(target: Any) -> Any:
    return target if isinstance(target, str | Var) else assignable(target)
