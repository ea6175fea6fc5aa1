"""`@ptx.kernel`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, overload

from asmgen.build import Kernel
from asmgen.build.decorator import Function, Vendor
from asmgen.ptx import ops
from asmgen.ptx.dsl.builder import Builder
from asmgen.ptx.dsl.registers import identifier
from asmgen.ptx.dsl.storage import param

_VENDOR = Vendor(Builder, identifier, param, ops.ret)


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
    return _VENDOR.decorator(function, name, options, settings)
