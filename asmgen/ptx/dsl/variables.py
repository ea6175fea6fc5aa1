"""Declares registers and variables exactly: what is asked for is what the text says."""

from __future__ import annotations

import sys
from typing import Any, overload

from asmgen import build
from asmgen.build.context import ACTIVE, here, mistake
from asmgen.build.values import Argument
from asmgen.core.dtypes import DType, as_dtype
from asmgen.ptx.dsl.builder import Builder, ptx_builder
from asmgen.ptx.dsl.declarations import Request, Sides, as_dimensions, as_type, require_one_of, wished_name
from asmgen.ptx.dsl.declared import Declared, Run, VectorRegister
from asmgen.ptx.dsl.initializers import initializer
from asmgen.ptx.dsl.namespace import require_identifier
from asmgen.ptx.dsl.values import Symbol, require_module_name

_MODULE_SPACES = ("global", "const", "shared", "tex")
_BLOCK_SPACES = ("local", "param", "shared", "global", "const")


@overload
def reg(dtype: DType, name: str | None = None) -> Declared: ...
@overload
def reg(dtype: DType, name: str | None = None, *, vector: int) -> VectorRegister: ...
def reg(dtype: DType, name: str | None = None, *, vector: int = 1) -> Any:
    """Declare a register here, called exactly `name`, or else after the Python variable that gets it.

    With `vector`, it has that many components. It lasts to the end of the function or `scope`.
    """
    request = Request("reg", as_dtype(dtype), vector=vector)
    return declare_here(request, name, name or f"%{wished_name(sys._getframe(1), 'reg')}")


@overload
def regs(dtype: DType, count: int, name: str | None = None) -> Run[Declared]: ...
@overload
def regs(dtype: DType, count: int, name: str | None = None, *, vector: int) -> Run[VectorRegister]: ...
def regs(dtype: DType, count: int, name: str | None = None, *, vector: int = 1) -> Any:
    """Declare `count` registers, as `%r<4>` does. `r[1]` is `%r1`, and a slice is a vector operand."""
    request = Request("reg", as_dtype(dtype), count=count, vector=vector)
    return declare_here(request, name, name or f"%{wished_name(sys._getframe(1), 'regs')}")


def variable(
    space: str,
    dtype: DType | str,
    shape: Sides = None,
    *,
    name: str | None = None,
    align: int | None = None,
    vector: int = 1,
    count: int | None = None,
    linkage: str | None = None,
    managed: bool = False,
    unified: tuple[int, int] | None = None,
    initial: Any = None,
) -> Any:
    """Declare a variable here, and give a pointer to it. It lasts to the end of the function or `scope`.

    `space` is local, param (for the arguments of a call), shared, global or const. The rest is as
    for `module_variable`.
    """
    require_one_of("the space of a variable in a function", space, _BLOCK_SPACES)
    request = Request(
        space, as_type(dtype), as_dimensions(shape), count, vector, align, linkage, managed, unified
    )
    _require_initial_fits(request, initial)
    return declare_here(request, name, name or wished_name(sys._getframe(1), space), initial)


def module_variable(
    space: str,
    dtype: DType | str,
    shape: Sides = None,
    *,
    name: str | None = None,
    align: int | None = None,
    vector: int = 1,
    count: int | None = None,
    linkage: str | None = None,
    managed: bool = False,
    unified: tuple[int, int] | None = None,
    initial: Any = None,
) -> Any:
    """A variable of the whole module, in global, const or shared memory, as a pointer to it.

    One that is made outside any builder goes into each module that uses it. `dtype` may also be
    "texref", "samplerref" or "surfref". A side of `shape` may be `...`, to leave it open. `initial` is
    a number, an address, a function, bytes, an array or a list; or a Python function that is given
    the variable and returns one of those. `count` declares a run, as `regs` does.
    """
    require_one_of("the space of a module's variable", space, _MODULE_SPACES)
    request = Request(
        space, as_type(dtype), as_dimensions(shape), count, vector, align, linkage, managed, unified
    )
    _require_initial_fits(request, initial)
    name = wished_name(sys._getframe(1), "variable") if name is None else name
    definition = _Definition(request, require_identifier(name), initial)
    if ACTIVE.get() is not None:
        definition.provide(ptx_builder())
    return definition.stand_in


def declare_here(request: Request, name: str | None, wish: str, initial: Any = None) -> Any:
    """Emit a declaration of exactly `name`, or else of a free name like `wish`."""
    builder = ptx_builder()
    body = builder.body
    name = body.free_name(wish, request.count) if name is None else name
    head = request.spell(name, builder)
    block = body.declare(name, request.count)
    declared = request.stand_in(name, block, block)
    body.statements += builder.parse(f"    {head}{_initialised(request, initial, declared, builder)};\n")
    if request.space == "shared":
        body.static_shared += request.size
    return declared


class _Definition:
    """A module variable, which is declared in a module when that first needs it."""

    def __init__(self, request: Request, name: str, initial: Any) -> None:
        self._request = request
        self._name = name
        self._initial = initial
        self._origin = here()
        self.stand_in = (
            self._member(name) if request.count is None else Run(name, request.count, self._member)
        )

    def _member(self, name: str) -> Any:
        return self._request.addressed_by(_ModuleSymbol(name, self._request.operand_space, self))

    def provide(self, builder: Builder) -> None:
        contents, request = builder.contents, self._request
        if self in contents.provided:
            return
        head = request.spell(self._name, builder)
        contents.claim(self._name + "<>" * (request.count is not None), defines=request.linkage != "extern")
        contents.provided[self] = None
        text = f"{head}{_initialised(request, self._initial, self.stand_in, builder)};\n"
        contents.items.append(builder.parse(text, self._origin))


class _ModuleSymbol(Symbol):
    __slots__ = ("_definition",)

    def __init__(self, name: str, space: str, definition: _Definition) -> None:
        super().__init__(name, space, None)
        self._definition = definition

    def declare(self, builder: build.Builder) -> str:
        self._definition.provide(ptx_builder())
        return self.name

    def use(self, builder: build.Builder) -> Any:
        self.declare(builder)
        return require_module_name(self.name, builder)


def _require_initial_fits(request: Request, initial: Any) -> None:
    if initial is not None and (request.space not in ("global", "const") or request.linkage == "extern"):
        what = "an extern" if request.linkage == "extern" else f"a {request.space}"
        raise mistake("initializer", f"{what} variable can have no initial value")


def _initialised(request: Request, initial: Any, declared: Any, builder: Builder) -> str:
    if initial is None:
        return ""
    if callable(initial) and not isinstance(initial, Argument):
        initial = initial(declared)
    return f" = {initializer(initial, request.dtype, request.room, builder)}"
