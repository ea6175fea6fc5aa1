"""What a PTX module says about itself: its version, its target, and its functions."""

from __future__ import annotations

import math

from asmgen.core.diagnostics import Diagnostic
from asmgen.core.dtypes import find_dtype
from asmgen.core.errors import SourceError
from asmgen.core.targets import Target, Version, all_targets
from asmgen.ir import Directive, Function, Module, Parameter, ScopeClose, ScopeOpen, Signature
from asmgen.ir.signature import Extent
from asmgen.ptx.nodes import HANDLES, FunctionHeader, Variable


def version(module: Module) -> Version | None:
    """The version of PTX that `module` is written in, if it says."""
    directive = _first(module, ".version")
    return Version.parse(directive.operands[0].text) if directive else None


def target(module: Module) -> Target | None:
    """The architecture in the module's `.target`, if that names one that is known."""
    directive = _first(module, ".target")
    for operand in directive.operands if directive else ():
        found = all_targets().get(operand.text.replace("compute_", "sm_"))
        if found is not None and found.dialect == "ptx":
            return found
    return None


def _first(module: Module, name: str) -> Directive | None:
    return next((s for s in module.statements if isinstance(s, Directive) and s.name == name), None)


def functions(module: Module) -> list[Function]:
    """The kernels and functions that have a body. Each runs from its header to its closing brace."""
    found = []
    opened: FunctionHeader | None = None
    start = depth = 0
    for index, statement in enumerate(module.statements):
        if isinstance(statement, ScopeOpen):
            depth += 1
        elif isinstance(statement, ScopeClose):
            depth -= 1
            if opened and not depth:
                found.append(Function(module, opened.name, opened.kind == "entry", start, index + 1))
                opened = None
        elif not depth and isinstance(statement, FunctionHeader) and statement.has_body:
            opened, start = statement, index
    return found


def header(function: Function) -> FunctionHeader:
    """The statement that names `function` and lists its parameters."""
    statement = function.module.statements[function.start]
    assert isinstance(statement, FunctionHeader)
    return statement


def signature(function: Function) -> Signature:
    """How the kernel `function` is launched."""
    heading = header(function)
    extents = {setting.name: _extent(setting.values) for setting in heading.settings}
    most = extents.get("maxntid")
    return Signature(
        function.name,
        tuple(_parameter(variable, heading) for variable in heading.parameters),
        block=extents.get("reqntid"),
        max_threads=math.prod(most) if most else None,
        cluster=extents.get("reqnctapercluster"),
        counts_clusters="blocksareclusters" in extents,
    )


def _extent(values: tuple[int | str, ...]) -> Extent:
    x, y, z, *_ = *[value for value in values if isinstance(value, int)], 1, 1, 1
    return x, y, z


def _parameter(variable: Variable, heading: FunctionHeader) -> Parameter:
    dtype = find_dtype("u64" if variable.type in HANDLES else variable.type)
    if dtype is None or None in variable.dimensions:
        cause = f"the unknown type .{variable.type}" if dtype is None else "no length"
        message = f"the parameter {variable.name} of {heading.name} has {cause}"
        raise SourceError(Diagnostic("error", "parameter", message, heading.location))
    if variable.dimensions or variable.vector > 1:
        elements = variable.vector * math.prod(length or 0 for length in variable.dimensions)
        return Parameter(variable.name, "bytes", dtype.size * elements)
    if "ptr" in variable.attributes and dtype.size == 8:
        return Parameter(variable.name, "pointer", dtype.size)
    return Parameter(variable.name, "scalar", dtype.size, dtype)
