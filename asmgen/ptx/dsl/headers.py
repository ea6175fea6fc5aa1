"""The `with` blocks that make kernels, functions and prototypes, and what goes into their headers."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from asmgen.build.context import here, mistake
from asmgen.core.dtypes import DType
from asmgen.core.spelling import did_you_mean
from asmgen.core.targets import Version
from asmgen.ptx.dsl.builder import CLUSTERS, Builder, ptx_builder
from asmgen.ptx.dsl.calls import Callee, Prototype
from asmgen.ptx.dsl.declarations import (
    Request,
    Sides,
    as_dimensions,
    as_type,
    linkage_word,
    require_alignment,
    require_one_of,
    unified_attribute,
    wished_name,
)
from asmgen.ptx.dsl.function import FunctionBody
from asmgen.ptx.dsl.text import quoted
from asmgen.ptx.nodes import FunctionHeader
from asmgen.spec import Gate

_POINTEES = ("generic", "global", "shared", "local", "const")
_DIRECTIVES = {
    **dict.fromkeys(("maxnreg", "maxntid", "reqntid", "minnctapersm", "maxnctapersm", "pragma"), Gate()),
    **dict.fromkeys(("reqnctapercluster", "explicitcluster", "maxclusterrank"), CLUSTERS),
    **dict.fromkeys(("abi_preserve", "abi_preserve_control"), Gate(Version(9, 0), ("sm_80",))),
    "blocksareclusters": Gate(Version(9, 0), ("sm_90",)),
    "language": Gate(Version(9, 2)),
    "local_maxnreg": Gate(Version(8, 8)),
    "minperctamemory": Gate(Version(9, 4), ("sm_80",)),
    "noreturn": Gate(Version(6, 4), ("sm_30",)),
}
_ALIAS = Gate(Version(6, 3), ("sm_30",))


def entry(
    name: str,
    *,
    linkage: str | None = "visible",
    body: bool = True,
    unified: tuple[int, int] | None = None,
    **bounds: Any,
) -> AbstractContextManager[Callee]:
    """A `with` block that builds one more kernel in the module. `bounds` are as for `launch_bounds`.

    The other settings are as for `function`.
    """
    return _define("entry", name, linkage, body, unified, bounds)


def function(
    name: str, *, linkage: str | None = None, body: bool = True, unified: tuple[int, int] | None = None
) -> AbstractContextManager[Callee]:
    """A `with` block that builds a device function, which `as` gives. Its `ret()` is the caller's to write.

    `linkage` is visible, weak or extern. Without a `body`, or with extern linkage, the block only
    declares the function, and so holds nothing but `parameter`, `result` and `directive`.
    """
    return _define("func", name, linkage, body, unified, {})


@contextmanager
def _define(
    kind: str,
    name: str,
    linkage: str | None,
    has_body: bool,
    unified: tuple[int, int] | None,
    bounds: dict[str, Any],
) -> Iterator[Callee]:
    builder = ptx_builder()
    body = FunctionBody.start(name, here(), kind)
    body.has_body = has_body and linkage != "extern"
    body.linkage = linkage_word(linkage, builder)
    body.attribute = "" if unified is None else unified_attribute(unified, builder)
    builder.contents.claim(name, defines=body.has_body)
    is_announced = False

    def provide() -> FunctionHeader:
        nonlocal is_announced
        if ptx_builder().contents is not builder.contents:
            raise mistake("scope", f"the function {name} belongs to another module", "make it with @ptx.func")
        if not is_announced and builder.body is not body:
            # The user is a function that was begun inside this one, and so will stand above it.
            builder.contents.items.append(body.announcement())
            is_announced = True
        return body.header()

    with _building(builder, body):
        builder.set_bounds(**bounds)
        yield Callee(name, provide)
    builder.contents.items.append(body)
    is_announced = True


@contextmanager
def prototype(name: str = "") -> Iterator[Prototype]:
    """A `with` block whose `parameter`s and `result`s describe the callee of an indirect call."""
    builder = ptx_builder()
    outer = builder.body
    name = name or outer.free_name("prototype")
    block = outer.declare(name)
    body = FunctionBody.start(name, here(), "callprototype")
    body.has_body = False
    with _building(builder, body):
        yield Prototype(name, block, body.header)
    outer.statements += builder.parse(f"{name}:\n    {body.heading()};\n")


@contextmanager
def _building(builder: Builder, body: FunctionBody) -> Iterator[None]:
    outer, builder.body = builder.body, body
    body.module_names = builder.contents.names
    try:
        yield
        body.verify()
    finally:
        builder.body = outer
    if body.statements and not body.has_body:
        message = f"{body.name} is only declared here, so its block can have no code"
        raise mistake("declaration", message, at=body.statements[0].origin)


def parameter(
    dtype: DType | str,
    shape: Sides = None,
    *,
    name: str | None = None,
    space: str = "param",
    align: int | None = None,
    vector: int = 1,
    points_to: str | None = None,
    points_align: int | None = None,
) -> Any:
    """Add a parameter exactly as described, and give a pointer to it. Unlike `param`, this loads nothing.

    In a device function `space` may be "reg", which gives a register. `points_to` promises the state
    space behind a kernel's pointer, or "generic", and `points_align` its alignment.
    """
    builder = ptx_builder()
    pointee = ""
    if points_to is not None or points_align is not None:
        require_one_of("points_to", points_to or "generic", _POINTEES)
        require_alignment(points_align)
        pointee = ".ptr" if points_to in (None, "generic") else f".ptr .{points_to}"
        pointee += f" .align {points_align}" if points_align else ""
    wish = name or wished_name(sys._getframe(1), "parameter")
    request = Request(space, as_type(dtype), as_dimensions(shape), None, vector, align)
    text, declared = _formal(builder, request, name, wish, pointee)
    builder.body.parameters.append((None, text))
    return declared


def result(
    dtype: DType | str,
    shape: Sides = None,
    *,
    name: str | None = None,
    space: str = "param",
    align: int | None = None,
    vector: int = 1,
) -> Any:
    """Add a result to a device function, and give the pointer or the register to write it to."""
    builder = ptx_builder()
    if builder.body.kind == "entry":
        raise mistake("declaration", "a kernel has no result", "store results through a pointer")
    wish = name or wished_name(sys._getframe(1), "result")
    request = Request(space, as_type(dtype), as_dimensions(shape), None, vector, align)
    text, declared = _formal(builder, request, name, wish)
    builder.body.results.append(text)
    return declared


def _formal(
    builder: Builder, request: Request, name: str | None, wish: str, pointee: str = ""
) -> tuple[str, Any]:
    body = builder.body
    spaces = ("param",) if body.kind == "entry" else ("param", "reg")
    require_one_of(f"the space of a parameter of .{body.kind}", request.space, spaces)
    if len(body.exact.blocks) > 1:
        raise mistake("scope", "a parameter belongs to the whole function, so it can't be added in a scope")
    if body.kind == "callprototype" and name is None:
        name = "_"
    name = body.free_name(wish) if name is None else name
    # The names in a mere declaration mean nothing, so they may repeat, and `_` may stand for each.
    is_free = not body.has_body and (name == "_" or body.exact.is_in_this_block(name))
    block = body.scopes[0] if is_free else body.declare(name)
    return request.spell(name, builder, pointee), request.stand_in(name, block, block)


def directive(name: str, *values: int | str) -> None:
    """Add a directive to the header of the function being built: `directive("maxntid", 16, 16)`."""
    builder = ptx_builder()
    name = str(name).removeprefix(".")
    if name not in _DIRECTIVES:
        raise mistake("declaration", f"a header has no directive .{name}{did_you_mean(name, _DIRECTIVES)}")
    builder.require(f".{name}", _DIRECTIVES[name])
    words = ", ".join(str(value) if isinstance(value, int) else quoted(value) for value in values)
    text = f".{name} {words}".rstrip() + ";" * (name == "pragma")
    builder.parse(f".func f() {text} {{")
    builder.body.directives.append(text)


def alias(declared: Callee, defined: Callee) -> None:
    """Make `declared`, a function without a body, another name for the function `defined`."""
    builder = ptx_builder()
    if not (isinstance(declared, Callee) and isinstance(defined, Callee)):
        raise mistake("operand-type", f"alias takes two functions, got {declared!r} and {defined!r}")
    builder.require(".alias", _ALIAS)
    text = f".alias {declared.use(builder)}, {defined.use(builder)};\n"
    builder.contents.claim(declared.name)
    builder.contents.items.append(builder.parse(text))
