"""`@lang.kernel`."""

from __future__ import annotations

import copy
import functools
import inspect
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from types import FunctionType
from typing import TYPE_CHECKING, Any, overload

from asmgen import build
from asmgen.build.context import mistake
from asmgen.build.decorator import local_names
from asmgen.build.kernel import Definition
from asmgen.core.graph_breaks import is_traced
from asmgen.core.spelling import did_you_mean
from asmgen.core.targets import Target
from asmgen.ir import Module
from asmgen.lang.compiler.functions import Function
from asmgen.lang.compiler.source import lines_of
from asmgen.lang.parameters import Variant, read_annotation
from asmgen.lang.variants import Variants

if TYPE_CHECKING:
    from asmgen.runtime import Device, Dimensions, LoadedKernel

Setting = int | Sequence[int] | Callable[..., Any] | None

_SETTINGS = ("block", "max_threads", "min_blocks", "max_registers", "cluster", "line_info", "wide")


class Kernel(build.Kernel):
    """A `lang` function, which is built for each target, set of constants, and kind of array that it meets.

    `module` and `loaded` are for small contiguous arrays, unless this kernel came from `for_arguments`.
    """

    def __init__(
        self,
        function: FunctionType,
        name: str,
        settings: Mapping[str, Any],
        options: Sequence[str],
        namespace: Mapping[str, Any],
    ) -> None:
        super().__init__(function, name, self._module, dialect="ptx", options=options, namespace=namespace)
        self._source = functools.cache(functools.partial(Function.of, function, lines_of(function)))
        self._settings = settings
        self._variant: Variant | None = None
        self._is_complete = not self._compile_time

    def __getitem__(self, grid: Dimensions) -> Callable[..., None]:
        if self._is_complete and not is_traced():
            return self._dispatcher.launcher(grid)  # type: ignore[no-any-return]
        return super().__getitem__(grid)

    def for_arguments(self, *arguments: object, **constants: Any) -> Kernel:
        """This kernel, with the `module` and the `loaded` that a launch with these arguments would use."""
        general = self.specialize(**constants)
        assert isinstance(general, Kernel)
        return general._copy(general._dispatcher.choose(arguments).variant)

    def loaded(self, device: Device | str) -> LoadedKernel:
        found: LoadedKernel = self._dispatcher.loaded(self._variant or self._variants.usual(), device)
        return found

    def _module(self, definition: Definition, target: Target) -> Module:
        return self._variants.built(self._variant or self._variants.usual(), target).module

    @functools.cached_property
    def _variants(self) -> Variants:
        found, settings = self._definition(), dict(self._settings)
        resolve = functools.partial(self._resolve, names={**self._namespace, **found.constants})
        with found.blamed():
            read = {name: read_annotation(name, each, resolve) for name, each in found.parameters.items()}
        is_wide = settings.pop("wide", False)
        return Variants(
            self.name, self._source, found._replace(parameters=read), settings, self.options, is_wide
        )

    @functools.cached_property
    def _dispatcher(self) -> Any:
        from asmgen.lang.launching import Launcher

        return Launcher(self._variants, self.launch)

    def _with(self, constants: Mapping[str, Any]) -> Kernel:
        made = self._copy(None)
        made._constants = super()._with(constants)._constants
        made._is_complete = made._constants.keys() == self._compile_time.keys()
        for cached in ("_variants", "_dispatcher"):
            vars(made).pop(cached, None)
        return made

    def _copy(self, variant: Variant | None) -> Kernel:
        made = copy.copy(self)
        made._variant, made._build, made._modules, made._specialized = variant, made._module, {}, {}
        return made


@overload
def kernel(function: Callable[..., object], /) -> Kernel: ...
@overload
def kernel(
    *,
    name: str | None = None,
    block: Setting = None,
    max_threads: Setting = None,
    min_blocks: Setting = None,
    max_registers: Setting = None,
    cluster: Setting = None,
    wide: bool = False,
    line_info: bool = False,
    options: Sequence[str] = (),
) -> Callable[[Callable[..., object]], Kernel]: ...
def kernel(
    function: Any = None, /, *, name: str | None = None, options: Sequence[str] = (), **settings: Any
) -> Any:
    """Make a `Kernel` of a function in plain Python, for NVIDIA and AMD alike.

    The settings are as for `ptx.kernel`. Each may be a function of compile-time parameters and of `target`,
    as in `block=lambda warps, target: warps * target.lanes`. With `wide`, indices always have 64 bits.
    """
    namespace = local_names(sys._getframe(1))
    for each in settings.keys() - {*_SETTINGS}:
        raise mistake("parameter", f"kernel has no setting {each}={did_you_mean(each, _SETTINGS)}")

    def decorate(function: Any) -> Kernel:
        if not isinstance(function := inspect.unwrap(function), FunctionType):
            message = (
                f"kernel takes a function, and its settings by keyword, as in block=256; got {function!r}"
            )
            raise mistake("parameter", message)
        entry = name or re.sub(r"\W", "_", function.__name__, flags=re.ASCII).strip("_") or "kernel"
        return Kernel(function, entry, settings, options, namespace)

    return decorate if function is None else decorate(function)
