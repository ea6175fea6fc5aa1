"""Instructions whose results depend on their operands alone, written as functions of arrays.

Many names, such as `add`, cover integers and floats alike, so each half is registered on its own.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from asmgen import ir
from asmgen.core.dtypes import DType, as_dtype, find_dtype
from asmgen.sim.findings import Unsupported
from asmgen.sim.lanes import lane_type, pack, unpack
from asmgen.sim.ptx.program import Step
from asmgen.sim.ptx.site import Semantics, Site, semantics

Function = Callable[..., Any]

_HALVES: dict[tuple[str, bool], Semantics] = {}


def integer_semantics(*form_names: str) -> Callable[[Semantics], Semantics]:
    """Like `semantics`, for the opcodes that name no floating-point type."""
    return _half(form_names, is_float=False)


def float_semantics(*form_names: str) -> Callable[[Semantics], Semantics]:
    """Like `semantics`, for the opcodes that name a floating-point type."""
    return _half(form_names, is_float=True)


def types_of(site: Site) -> list[DType]:
    """The type of each operand, the result's first. A pair of results has the type of its first."""
    types = []
    for spec in site.variant.operands:
        found: Any = spec.kinds
        while not isinstance(found, str):
            found = found.arguments[0] if hasattr(found, "arguments") else found[0]
        types.append(as_dtype(found))
    return types


def on_bits(site: Site, function: Function) -> Step:
    """Writes the first operand with what `function` makes of the bits of the others."""
    write = site.destination(0)
    reads = [site.source(index) for index in range(1, len(site.variant.operands))]
    match reads:
        case [a]:
            return lambda strand: write(strand, function(a(strand)))
        case [a, b]:
            return lambda strand: write(strand, function(a(strand), b(strand)))
    return lambda strand: write(strand, function(*[read(strand) for read in reads]))


def on_lanes(site: Site, function: Function) -> Step:
    """Like `on_bits`, but `function` takes and gives lanes, as `unpack` has them."""
    result, *sources = types_of(site)
    if any(isinstance(operand, ir.Vector) for operand in site.instruction.operands):
        return on_bits(site, _braced(site, _by_lane(function, result, sources)))
    return on_bits(site, _by_lane(function, result, sources))


def _by_lane(function: Function, result: DType, sources: list[DType]) -> Function:
    if any(dtype.lanes > 1 for dtype in (result, *sources)):
        return lambda *values: pack(function(*map(unpack, values, sources)), result)
    views, bits = [lane_type(dtype) for dtype in sources], f"u{result.size}"
    return lambda *values: function(*[v.view(t) for v, t in zip(values, views, strict=True)]).astype(
        bits, copy=False
    )


def _braced(site: Site, function: Function) -> Function:
    """`function`, for operands that may each be written as a vector of one."""
    is_braced = isinstance(site.operand(0), ir.Vector)

    def unwrapping(*values: Any) -> Any:
        result = function(*[value[0] if isinstance(value, list) else value for value in values])
        return [result] if is_braced else result

    return unwrapping


def _half(form_names: tuple[str, ...], *, is_float: bool) -> Callable[[Semantics], Semantics]:
    def register(function: Semantics) -> Semantics:
        _HALVES.update({(name, is_float): function for name in form_names})
        semantics(*form_names)(_dispatch)
        return function

    return register


def _dispatch(site: Site) -> Step:
    is_float = any(dtype.is_float for word in site.words[1:] if (dtype := find_dtype(word)))
    if (site.variant.form.name, is_float) not in _HALVES:
        raise Unsupported(site.instruction.opcode)
    return _HALVES[site.variant.form.name, is_float](site)
