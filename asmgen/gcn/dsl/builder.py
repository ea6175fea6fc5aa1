"""`gcn.Builder`: collects a kernel, and takes it through the passes to a module."""

from __future__ import annotations

import dataclasses
import math
import re
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from asmgen.build import Label, Value, values
from asmgen.build.context import mistake
from asmgen.build.values import CONVERT_OR_VIEW
from asmgen.core.dtypes import DType, is_alike, pred
from asmgen.core.location import CallSite
from asmgen.core.targets import MOST_THREADS, Target
from asmgen.gcn.dialect import Gcn
from asmgen.gcn.dsl import packaging
from asmgen.gcn.dsl.conditions import choose, is_uniform, mask_of, select
from asmgen.gcn.dsl.control import Masking
from asmgen.gcn.dsl.conversions import convert
from asmgen.gcn.dsl.emission import emit
from asmgen.gcn.dsl.inputs import Inputs
from asmgen.gcn.dsl.moves import fixed, held, move, pack, words
from asmgen.gcn.dsl.operators import applied, operate
from asmgen.gcn.dsl.pointers import parameter_of
from asmgen.gcn.dsl.registers import Modified, Register, Var
from asmgen.gcn.dsl.stream import INDENT, Stream, stream
from asmgen.gcn.passes import Allocated, Limits, allocate_statements, schedule_and_allocate
from asmgen.gcn.syntax.expander import Context
from asmgen.gcn.waits import insert_padding, insert_waits
from asmgen.ir import Instruction, Module, Signature, Statement

_SIMDS = 4
"""How many SIMDs the waves of one work-group are spread over."""


class Builder(Stream):
    """Builds a GCN kernel called `name` from the calls made under `with Builder(target) as b:`.

    `block` is the exact size of a work-group, and `max_threads` the most that a launch may ask for. `wave`
    is 32 or 64, where the target has both. `occupancy` is how many waves must fit on a SIMD, and `vgprs`,
    `agprs` and `sgprs` cap each file. With `schedule=False`, instructions keep their order.

    With `passes=False`, the module is exactly what was written. A `descriptor`, whose fields are named
    without their `.amdhsa_`, then makes a kernel of it, with these `parameters` in its metadata.
    """

    lowering: Masking

    def __init__(
        self,
        target: Target | str,
        name: str = "kernel",
        *,
        block: int | Sequence[int] | None = None,
        max_threads: int | None = None,
        wave: int | None = None,
        occupancy: int | None = None,
        vgprs: int | None = None,
        agprs: int | None = None,
        sgprs: int | None = None,
        schedule: bool = True,
        passes: bool = True,
        descriptor: Mapping[str, int] | None = None,
        parameters: Mapping[str, Any] | None = None,
    ) -> None:
        if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z_][\w$.]*", name, re.ASCII):
            raise mistake("declaration", f"a kernel's name is an ASCII identifier, got {name!r}")
        if (descriptor is not None and passes) or (parameters is not None and descriptor is None):
            cure = "with the passes, the descriptor is derived and gcn.param adds a parameter"
            raise mistake(
                "declaration", "descriptor= goes with passes=False, and parameters= with both", cure
            )
        super().__init__(target, name, wave, passes, CallSite(sys._getframe(1).f_back))
        self.name = name
        self.block = _extent(block)
        self.max_threads = _most_threads(max_threads, self.block)
        self.inputs = Inputs(self)
        self.lowering = Masking(self)
        self._limits = Limits(waves=occupancy, vgprs=vgprs, agprs=agprs, sgprs=sgprs)
        self._schedule = schedule
        self._descriptor = descriptor
        for each, kind in (parameters or {}).items():
            self.inputs.declare(parameter_of(kind, each))

    def module(self) -> Module:
        code = [statement for statement in self.body.statements if statement not in self.body.spare]
        if self.passes:
            return self._finished(code)
        if self._descriptor is None:
            return Module(tuple(code), Gcn(Context(self.target_id)))
        fields = dict(self._descriptor)
        if self.is_rdna:
            fields.setdefault("wavefront_size32", int(self.wave == 32))
        agprs = max(0, fields.get("next_free_vgpr", 0) - fields.get("accum_offset", 0))
        size = fields.get("kernarg_size", self.inputs.argument_bytes)
        return self._packaged(code, fields, self.max_threads or MOST_THREADS, size, agprs)

    def _finished(self, body: list[Statement]) -> Module:
        origin = self.body.scopes[0].origin
        code = [*self.parse("".join(f"{INDENT}{line}\n" for line in self.inputs.prologue()), origin), *body]
        if not (body and isinstance(body[-1], Instruction) and body[-1].opcode == "s_endpgm"):
            code += self.parse(f"{INDENT}s_endpgm\n", origin)
        statements, usage, waves = self._allocated(code)
        waited = insert_waits(statements, self.target, self.wave)
        padded = insert_padding(waited, self.target, self.wave, xnack=self.target_id.xnack is not False)
        usage = usage._replace(sgprs=max(usage.sgprs, self.inputs.initial_sgprs))
        fields = self.inputs.fields() | packaging.register_fields(self, usage)
        threads = self.max_threads or min(MOST_THREADS, waves * _SIMDS * self.wave)
        return self._packaged(padded, fields, threads, self.inputs.argument_bytes, usage.agprs)

    def _allocated(self, code: Sequence[Statement]) -> Allocated:
        run = schedule_and_allocate if self._schedule else allocate_statements
        result = run(code, self.target, self._limits, self.wave)
        # All waves of a work-group must be resident at once, or it can't be launched.
        needed = math.ceil((self.max_threads or 1) / (self.wave * _SIMDS))
        if result.waves < needed:
            return run(code, self.target, dataclasses.replace(self._limits, waves=needed), self.wave)
        return result

    def _packaged(
        self, code: Sequence[Statement], fields: Mapping[str, int], threads: int, size: int, agprs: int
    ) -> Module:
        parameters, hidden = tuple(self.inputs.parameters), tuple(self.inputs.hidden)
        signature = Signature(self.name, parameters, self.block, threads, hidden=hidden, argument_bytes=size)
        signature = dataclasses.replace(signature, tiles=tuple(self.body.tiles))
        origin = self.body.scopes[0].origin
        heading = self.parse(packaging.heading(self, self.name), origin)
        ending = self.parse(packaging.ending(self, signature, fields, agprs), origin)
        return Module((*heading, *code, *ending), Gcn(Context(self.target_id)), {self.name: signature})

    def snapshot(self, variable: values.Var) -> Register:
        return fixed(variable) if self.passes else held(variable)

    def hold(self, value: Value) -> Register:
        if not isinstance(value, Modified):
            raise mistake("scope", f"{value!r} belongs to a kernel of another vendor")
        return applied(value)

    def operate(self, symbol: str, *operands: Value | float, out: values.Var | None = None) -> Value:
        result = operate(symbol, *operands)
        if out is not None:
            self.assign(out, result)
        return result

    def convert(self, value: Value, dtype: DType) -> Value:
        return convert(value, dtype)

    def assign(self, target: values.Var, value: Any, condition: Value | bool | None = None) -> None:
        assert isinstance(target, Var)
        if target.dtype is pred:
            # A lane mask is one scalar, so the bits of the lanes that are not here have to be kept by hand.
            lanes = self.exec.view(pred)
            merged = select(lanes if condition is None else lanes & condition, _as_pred(value), target)
            emit(self.for_masks("s_mov"), merged, out=target)
            return
        if target.file == "s":
            self.lowering.note_scalar_write(target)
        if isinstance(value, list | tuple):
            value = pack([each if isinstance(each, Value) else _constant(each, target) for each in value])
        if isinstance(value, Value):
            value = held(value)
            if not is_alike(value.dtype, target.dtype) or value.place.size != target.place.size:
                raise mistake("operand-type", f"{target!r} can't be set to {value!r}", CONVERT_OR_VIEW)
        if condition is None:
            move(target, [*words(value, target.dtype)] * (1 if isinstance(value, Value) else len(target)))
            return
        parts = fixed(value).view(target.dtype) if isinstance(value, Value) else [value] * len(target)
        for part, new in zip(target, parts, strict=True):
            move(part, choose(condition, new, part, target.dtype).words)

    def jump(self, label: Label, condition: Value | bool | None = None, uniform: bool = False) -> None:
        if condition is not None and not (uniform or is_uniform(condition)):
            raise mistake("divergent", "a wave can't branch on a condition that differs between its lanes")
        self.lowering.branch(label, True if condition is None else condition)

    def forbid_unrolling(self) -> None:
        """Nothing after this builder would unroll a loop."""


def gcn_builder() -> Builder:
    builder = stream()
    assert isinstance(builder, Builder)
    return builder


def _as_pred(value: Value | float) -> Value | bool:
    mask = mask_of(value)
    return mask if isinstance(mask, Register) else bool(mask)


def _constant(number: float, target: Var) -> Register:
    constant = stream().fresh(target.dtype, "s" if target.file == "s" else "v")
    move(constant, words(number, target.dtype))
    return constant.frozen()


def _extent(block: int | Sequence[int] | None) -> tuple[int, int, int] | None:
    if block is None:
        return None
    sides: list[Any] = list(block) if isinstance(block, list | tuple) else [block]
    if not 1 <= len(sides) <= 3 or not all(type(side) is int and side > 0 for side in sides):
        raise mistake("launch-bounds", f"block is one to three positive integers, got {block!r}")
    x, y, z, *_ = *sides, 1, 1
    return x, y, z


def _most_threads(max_threads: int | None, block: tuple[int, int, int] | None) -> int | None:
    threads = math.prod(block) if block else max_threads
    if threads is not None and (type(threads) is not int or not 0 < threads <= MOST_THREADS):
        raise mistake("launch-bounds", f"a work-group has 1 to {MOST_THREADS} work-items, not {threads!r}")
    if block and max_threads is not None:
        raise mistake("launch-bounds", "block gives the exact size, so it does not go with max_threads")
    return threads
