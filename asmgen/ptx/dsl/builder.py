"""The PTX builder: a module of kernels, one of which is receiving instructions."""

from __future__ import annotations

import functools
import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from asmgen import build, ir
from asmgen.build import Label, Value, Var
from asmgen.build.context import here, mistake
from asmgen.build.values import Register
from asmgen.core.dtypes import DType, pred
from asmgen.core.errors import UsageError
from asmgen.core.location import CallSite, Origin
from asmgen.core.spelling import one_of
from asmgen.core.targets import Target, Version
from asmgen.ir.operands import Gaps
from asmgen.ptx import ops
from asmgen.ptx.dialect import PTX
from asmgen.ptx.dsl import arguments, operators
from asmgen.ptx.dsl.contents import Contents
from asmgen.ptx.dsl.declared import Declared
from asmgen.ptx.dsl.function import FunctionBody, as_extent
from asmgen.ptx.dsl.source_lines import with_source_lines
from asmgen.ptx.dsl.values import Negation, Special, require_visible
from asmgen.spec import Gate

CLUSTERS = Gate(Version(7, 8), ("sm_90",))
_ADDRESS_SIZE = Version(2, 3)
_TARGET_OPTIONS = ("debug", "texmode_unified", "texmode_independent", "map_f64_to_f32")


class Builder(build.Builder):
    """Builds a PTX module for `target` from the calls made under `with Builder(target) as b:`.

    They go into a kernel called `name`, or into the kernel of an `entry` block. The module gets the
    lowest `.version` that serves, unless `version` fixes one. With `line_info`, it says which Python
    line made each instruction, for profilers and debuggers. `bounds` are as for `launch_bounds`.

    `target_options` follow the target in `.target`, as `debug` does. `address_size=None` leaves that out.
    With `passes`, the module goes through `ptx.schedule` and `ptx.allocate`.
    """

    dialect = "ptx"
    body: FunctionBody

    def __init__(
        self,
        target: Target | str,
        name: str = "kernel",
        *,
        version: str | None = None,
        line_info: bool = False,
        passes: bool = False,
        target_options: Sequence[str] = (),
        address_size: int | None = 64,
        **bounds: Any,
    ) -> None:
        origin = CallSite(sys._getframe(1).f_back)
        super().__init__(
            target, FunctionBody.start(name, origin), Version.parse(version) if version else None
        )
        if self.version < self.target.since:
            raise UsageError(f"{self.target} needs PTX {self.target.since} or later, not {version}")
        if address_size not in (None, 32, 64):
            raise UsageError(f"address_size is 32, 64 or None, not {address_size!r}")
        if isinstance(target_options, str) or not set(target_options) <= set(_TARGET_OPTIONS):
            raise UsageError(f"target_options is a list of {one_of(_TARGET_OPTIONS)}, not {target_options!r}")
        self.line_info = line_info
        self.passes = passes
        self.target_options = tuple(target_options)
        self.address_size = address_size
        self.contents = Contents()
        self.body.module_names = self.contents.names
        self._main = self.body
        self._origin = origin
        self.set_bounds(**bounds)

    fits = staticmethod(arguments.admits)
    adapt = staticmethod(arguments.adapt)
    default_result = staticmethod(arguments.default_result)
    operate = staticmethod(operators.operate)
    convert = staticmethod(operators.convert)
    hold = staticmethod(operators.hold)

    def module(self) -> ir.Module:
        main, contents = self._main, Contents(list(self.contents.items), dict(self.contents.names))
        if main.statements or main.parameters or not contents.items:
            contents.claim(main.name)
            contents.items.append(main)
        version = max(self.version, _ADDRESS_SIZE) if self.address_size else self.version
        header = f".version {version}\n.target {', '.join([self.target.name, *self.target_options])}\n"
        header += f".address_size {self.address_size}\n" if self.address_size else ""
        statements = [*PTX.parse_fragment(header, self._origin), *contents.statements()]
        if self.line_info:
            statements = with_source_lines(statements)
        functions = [item for item in contents.items if isinstance(item, FunctionBody) and item.has_body]
        signatures = {each.name: each.signature() for each in functions if each.kind == "entry"}
        module = ir.Module(tuple(statements), PTX, signatures)
        if not self.passes:
            return module
        from asmgen.ptx.passes import allocate, schedule

        return allocate(schedule(module))

    def set_bounds(self, **bounds: Any) -> None:
        """Change the launch bounds of the kernel being built."""
        for name in bounds.keys() - self.body.bounds.__dataclass_fields__.keys():
            known = ", ".join(self.body.bounds.__dataclass_fields__)
            raise mistake("launch-bounds", f"{name}= is not a launch bound; they are {known}")
        given = {name: value for name, value in bounds.items() if value is not None}
        given |= {name: as_extent(given[name]) for name in ("block", "cluster") if name in given}
        self.body.bounds = replace(self.body.bounds, **given)
        if "cluster" in given:
            self.require("a cluster", CLUSTERS)

    def parse(self, text: str, origin: Origin | None = None) -> Sequence[ir.Statement]:
        """The statements in `text`, as having come from the user's line that is running now."""
        return PTX.parse_fragment(text, origin or here())

    def read(self, register: Register) -> ir.Operand:
        operand = super().read(register)
        if isinstance(register, Declared):
            require_visible(operand.text.partition(".")[0], register.block, self)
        return operand

    def is_taken(self, name: str) -> bool:
        """Whether a new function or variable of the module could not be used here, if it had this name."""
        body = self.body
        is_local = name in body.names or body.exact.has_had(name) or body.registers.covers(name)
        return is_local or name in self.contents.names or name == self._main.name

    def allocate(self, dtype: DType, name: str | None) -> ir.Operand:
        return self.body.registers.allocate(dtype, name)

    def punctuation(self, operands: int, options: int, guarded: bool) -> Gaps:
        return _punctuation(operands, guarded)

    def guard(self, condition: Any) -> ir.Operand | None:
        if isinstance(condition, Negation):
            return condition.use(self)
        if isinstance(condition, Special) and condition.dtype is pred:
            return condition.use(self)
        if isinstance(condition, Value) and condition.dtype is pred:
            return self.read(condition.held())
        if condition is True:
            return None
        if condition is False:
            never: Register = ops.mov.pred(False)
            return never.operand
        cure = "compare it, as in `value != 0`"
        raise mistake("operand-type", f"a condition is a predicate or a bool, got {condition!r}", cure)

    def assign(self, target: Var, value: Value | float, condition: Value | bool | None = None) -> None:
        operators.assign(target, value, condition)

    def jump(self, label: Label, condition: Value | bool | None = None, uniform: bool = False) -> None:
        if condition is not False:
            (ops.bra.uni if uniform else ops.bra)(label, pred=condition)

    def forbid_unrolling(self) -> None:
        self.body.statements += self.parse('    .pragma "nounroll";\n')


def ptx_builder() -> Builder:
    """The builder in use, which must be a PTX one."""
    builder = build.current()
    if not isinstance(builder, Builder):
        raise mistake("target", f"this is for PTX, but the target is {builder.target}")
    return builder


def launch_bounds(
    *,
    block: int | Sequence[int] | None = None,
    max_threads: int | None = None,
    min_blocks: int | None = None,
    max_registers: int | None = None,
    cluster: int | Sequence[int] | None = None,
) -> None:
    """Set the bounds of the kernel being built, for when they depend on its compile-time parameters.

    `block` and `cluster` are exact sizes, which launches then default to. `min_blocks` asks that so
    many blocks fit on one multiprocessor, and `max_registers` caps the registers of a thread.
    """
    ptx_builder().set_bounds(
        block=block,
        max_threads=max_threads,
        min_blocks=min_blocks,
        max_registers=max_registers,
        cluster=cluster,
    )


@functools.cache
def _punctuation(operands: int, guarded: bool) -> Gaps:
    before = ("    @", " ") if guarded else ("    ",)
    return (*before, *[" ", *[", "] * (operands - 1)][:operands], ";\n")
