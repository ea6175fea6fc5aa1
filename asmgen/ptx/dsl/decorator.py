"""`@ptx.kernel`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, overload

from asmgen.build import Kernel
from asmgen.build.kernel import Definition, decorator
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

    def name_of(written: str) -> str:
        return name or identifier(written).strip("_") or "kernel"

    def build(entry: str, definition: Definition, target: Target) -> Module:
        with definition.blamed():
            builder = Builder(target, entry, **settings)
            with builder:
                parameters = [param(kind, each) for each, kind in definition.parameters.items()]
        return definition.run(builder, parameters, ops.ret)

    return decorator("ptx", function, name_of, build, options)
