"""Schedules PTX, counting all registers but predicates against one budget, as the hardware does."""

from __future__ import annotations

import itertools

from asmgen import passes
from asmgen.core.dtypes import find_dtype
from asmgen.core.errors import UsageError
from asmgen.ir import Module, Statement
from asmgen.ir.splice import spliced
from asmgen.ptx.passes.body import Body, bodies
from asmgen.ptx.passes.timing import timing
from asmgen.ptx.resolve import Symbol

_COUNTED = "general"
_STEP = 32


def schedule(module: Module, *, registers: int | None = None) -> Module:
    """`module` with loads hoisted and independent work interleaved. ptxas takes the order as a hint.

    No more than `registers` 32-bit registers come to be live at once. By default that is what each
    function has live as it is written, rounded up to a multiple of 32.
    """
    if registers is not None and (type(registers) is not int or registers < 1):
        raise UsageError(f"registers is a whole number from 1 up, or None, not {registers!r}")
    return spliced(module, [(body.function, _scheduled(body, registers)) for body in bodies(module)])


def _scheduled(body: Body, registers: int | None) -> list[Statement]:
    serial = itertools.count()

    def span_of(symbol: Symbol) -> passes.Span:
        variable = symbol.variable
        dtype = find_dtype(variable.type) if variable else None
        if variable is None or dtype is None or dtype.family == "predicate":
            return passes.Span("other", str(next(serial)))
        return passes.Span(_COUNTED, str(next(serial)), size=-(-dtype.bits * variable.vector // 32))

    program = body.program(span_of)
    lifetimes = passes.Lifetimes(program, _COUNTED, passes.wave_paths(program))
    budget = passes.Budget(_COUNTED, registers or (lifetimes.most_live() // _STEP + 1) * _STEP, lifetimes)
    return passes.schedule(body.function.statements, program, [budget], list(timing().units))
