"""`@gcn.kernel`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, overload

from asmgen.build import Kernel
from asmgen.build.decorator import Function, Vendor
from asmgen.gcn.dsl.builder import Builder
from asmgen.gcn.dsl.emission import emit
from asmgen.gcn.dsl.storage import param
from asmgen.gcn.dsl.stream import identifier

_VENDOR = Vendor(Builder, identifier, param, lambda: emit("s_endpgm"))


@overload
def kernel(function: Function, /) -> Kernel: ...
@overload
def kernel(
    *,
    name: str | None = None,
    block: int | Sequence[int] | None = None,
    max_threads: int | None = None,
    wave: int | None = None,
    occupancy: int | None = None,
    vgprs: int | None = None,
    agprs: int | None = None,
    sgprs: int | None = None,
    schedule: bool = True,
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
    """Make a `Kernel` of a function that emits GCN. It runs once for each target and set of constants.

    `options` go to llvm-mc. The other settings are as for `Builder`.
    """
    return _VENDOR.decorator(function, name, options, settings)
