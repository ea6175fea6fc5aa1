"""The `@kernel` decorator, which each vendor completes with its own calls."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Mapping, Sequence
from types import FrameType
from typing import Any, NamedTuple

from asmgen.build.builder import Builder
from asmgen.build.context import mistake
from asmgen.build.kernel import Definition, Kernel
from asmgen.core.targets import Target
from asmgen.ir import Module

Function = Callable[..., object]


class Vendor(NamedTuple):
    """`identifier` makes a name fit for a symbol, `param` adds a parameter, and `end` ends a kernel."""

    builder: Any
    identifier: Callable[[str], str]
    param: Callable[[Any, str], Any]
    end: Callable[[], object]

    def decorator(
        self, function: Function | None, name: str | None, options: Sequence[str], settings: Mapping[str, Any]
    ) -> Any:
        """What the vendor's `kernel`, which calls this, returns: a `Kernel`, or else a decorator."""
        namespace, dialect = local_names(sys._getframe(2)), self.builder.dialect

        def decorate(function: Function) -> Kernel:
            if not callable(function):
                raise mistake("parameter", f"kernel takes its settings by keyword, as in block={function!r}")
            entry = name or self.identifier(function.__name__).strip("_") or "kernel"
            build = functools.partial(self._build, entry, settings)
            return Kernel(function, entry, build, dialect=dialect, options=options, namespace=namespace)

        return decorate if function is None else decorate(function)

    def _build(
        self, name: str, settings: Mapping[str, Any], definition: Definition, target: Target
    ) -> Module:
        with definition.blamed():
            builder: Builder = self.builder(target, name, **settings)
            with builder:
                parameters = [self.param(kind, each) for each, kind in definition.parameters.items()]
        return definition.run(builder, parameters, self.end)


def local_names(frame: FrameType) -> dict[str, Any]:
    """The names beside its globals that the annotations of a function defined in `frame` may use."""
    return {} if frame.f_locals is frame.f_globals else dict(frame.f_locals)
