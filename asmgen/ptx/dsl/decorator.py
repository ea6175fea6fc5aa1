"""`@ptx.kernel`."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, overload

from asmgen.build import Kernel
from asmgen.build.context import mistake
from asmgen.build.kernel import Definition
from asmgen.core.errors import BuildError
from asmgen.core.targets import Target
from asmgen.ir import Module
from asmgen.ptx import ops
from asmgen.ptx.dsl.builder import Builder
from asmgen.ptx.dsl.registers import identifier
from asmgen.ptx.dsl.storage import param

Function = Callable[..., object]


@overload
def kernel(function: Function, /) -> Kernel: ...
@overload
def kernel(
    *,
    name: str | None = None,
    block: int | Sequence[int] | None = None,
    max_threads: int | None = None,
    min_blocks: int | None = None,
    max_registers: int | None = None,
    cluster: int | Sequence[int] | None = None,
    version: str | None = None,
    line_info: bool = False,
    passes: bool = False,
    options: Sequence[str] = (),
) -> Callable[[Function], Kernel]: ...
def kernel(
    function: Function | None = None,
    /,
    *,
    name: str | None = None,
    options: Sequence[str] = (),
    **settings: Any,
) -> Any:
    """Make a `Kernel` of a function that emits PTX. It runs once for each target and set of constants.

    `options` go to ptxas. The other settings are as for `Builder` and `launch_bounds`.
    """
    frame = sys._getframe(1)
    namespace = {} if frame.f_locals is frame.f_globals else dict(frame.f_locals)

    def decorate(function: Function) -> Kernel:
        if not callable(function):
            raise mistake("parameter", f"kernel takes its settings by keyword, as in block={function!r}")
        entry = name or identifier(function.__name__).strip("_") or "kernel"
        build = functools.partial(_build, entry, settings)
        return Kernel(function, entry, build, options=options, namespace=namespace)

    return decorate if function is None else decorate(function)


def _build(name: str, settings: dict[str, Any], definition: Definition, target: Target) -> Module:
    # What the decorator and the parameters bring about is blamed on the function's head, not on who asked.
    try:
        builder = Builder(target, name, **settings)
        with builder:
            parameters = [param(kind, each) for each, kind in definition.parameters.items()]
    except BuildError as error:
        raise BuildError(
            *[replace(each, location=definition.location) for each in error.diagnostics]
        ) from None
    body = builder.body
    body.scopes[0].origin = definition.location
    body.statements[:] = [replace(statement, origin=definition.location) for statement in body.statements]

    with builder:
        returned = definition.function(*parameters, **definition.constants)
        if returned is not None:
            cure = "store results through a pointer"
            raise mistake(
                "parameter", f"a kernel returns nothing, got {returned!r}", cure, at=definition.location
            )
        ops.ret()
        body.statements[-1] = replace(body.statements[-1], origin=definition.location)
    return builder.module()
