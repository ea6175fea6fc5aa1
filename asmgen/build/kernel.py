"""A Python function that builds a kernel, for each target and set of compile-time parameters."""

from __future__ import annotations

import contextlib
import functools
import inspect
import itertools
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

from asmgen.build.builder import Builder
from asmgen.build.context import mistake
from asmgen.core.errors import AsmgenError, BuildError, LaunchError, UsageError
from asmgen.core.graph_breaks import between_graphs, is_traced
from asmgen.core.location import Location
from asmgen.core.spelling import did_you_mean, one_of
from asmgen.core.targets import DEFAULT_TARGETS, Target, as_target
from asmgen.ir import Module

if TYPE_CHECKING:
    from asmgen.runtime import Device, Dimensions, LoadedKernel
    from asmgen.runtime.dispatcher import Dispatcher


class Definition(NamedTuple):
    """What one build of a kernel starts from. `parameters` holds each run-time one's annotation."""

    function: Callable[..., object]
    parameters: Mapping[str, Any]
    constants: Mapping[str, Any]
    location: Location

    @contextlib.contextmanager
    def blamed(self) -> Iterator[None]:
        """Blame what the decorator and the parameters bring about on the function's head."""
        try:
            yield
        except BuildError as error:
            raise BuildError(*[replace(each, location=self.location) for each in error.diagnostics]) from None

    def run(self, builder: Builder, parameters: Sequence[Any], end: Callable[[], object]) -> Module:
        """Build the function's body, and then the instruction that `end` emits."""
        body = builder.body
        body.scopes[0].origin = self.location
        body.statements[:] = [replace(statement, origin=self.location) for statement in body.statements]
        with builder:
            returned = self.function(*parameters, **self.constants)
            if returned is not None:
                message = f"a kernel returns nothing, got {returned!r}"
                raise mistake("parameter", message, "store results through a pointer", at=self.location)
            end()
            body.statements[-1] = replace(body.statements[-1], origin=self.location)
        return builder.module()


class UnspecifiedError(UsageError):
    """The kernel at `location` can't be built without something that its launch would give."""

    def __init__(self, message: str, location: Location | None = None) -> None:
        super().__init__(message)
        self.location = location


class Kernel:
    """A decorated function. Its keyword-only parameters are compile-time constants.

    `kernel[grid](*arguments, **constants)` launches it on the device that holds its arrays.
    """

    def __init__(
        self,
        function: Callable[..., object],
        name: str,
        build: Callable[[Definition, Target], Module],
        *,
        dialect: str,
        options: Sequence[str] = (),
        namespace: Mapping[str, Any] | None = None,
        constants: Mapping[str, Any] | None = None,
    ) -> None:
        """`namespace` has the local names that annotations may use, when they are strings."""
        functools.update_wrapper(self, function)
        self.name = name
        self.dialect = dialect
        self._function = function
        self._build = build
        self.options = tuple(options)
        self._namespace = namespace or {}
        self._constants = constants or {}
        code = inspect.unwrap(function).__code__
        self._location = Location(code.co_filename, code.co_firstlineno)
        self._run_time, self._compile_time = _split_parameters(function, self._location)
        self._modules: dict[Target, Module] = {}
        self._specialized: dict[object, Kernel] = {}
        self._lock = threading.RLock()

    def __repr__(self) -> str:
        constants = ", ".join(f"{name}={value!r}" for name, value in self._constants.items())
        return f"<Kernel {self.name}({constants})>"

    def _repr_html_(self) -> str:
        """The kernel as it is built for its vendor's usual target, or else why it can't be."""
        from asmgen.core.markup import Html, tag

        try:
            shown = Html(self.module(self._usual_target)._repr_html_())
        except AsmgenError as error:
            shown = tag("pre", str(error))
        return tag("div", tag("p", tag("code", repr(self))), shown)

    def __call__(self, *arguments: object, **constants: object) -> NoReturn:
        raise UsageError(f"a kernel is launched with its grid: {self.name}[blocks](...)")

    def __getitem__(self, grid: Dimensions) -> Callable[..., None]:
        if not (self._compile_time or is_traced()):
            return self._dispatcher.launcher(grid)
        return functools.partial(self.launch, grid=grid)

    def specialize(self, **constants: Any) -> Kernel:
        """This kernel with compile-time parameters set. Equal constants give the same object."""
        if not constants:
            return self
        key = tuple((name, type(value), value) for name, value in constants.items())
        try:
            return self._specialized[key]
        except KeyError:
            return self._specialized.setdefault(key, self._with(constants))
        except TypeError as error:
            raise UsageError(
                f"the compile-time parameters of {self.name} must be hashable: {error}"
            ) from None

    def module(self, target: Target | str, **constants: Any) -> Module:
        """The kernel as a module for `target`."""
        if constants:
            return self.specialize(**constants).module(target)
        target = as_target(target)
        with self._lock:
            if target not in self._modules:
                self._modules[target] = self._build(self._definition(), target)
            return self._modules[target]

    def loaded(self, device: Device | str) -> LoadedKernel:
        """The kernel on `device`, which knows its resources and occupancy."""
        return self._dispatcher.loaded(device)

    def launch(
        self,
        *arguments: object,
        grid: Dimensions,
        block: Dimensions | None = None,
        shared: int = 0,
        cluster: Dimensions | None = None,
        cooperative: bool = False,
        overlap: bool = False,
        stream: object = None,
        device: Device | str | None = None,
        check: bool = True,
        **constants: Any,
    ) -> None:
        """Launch with all the choices of `LoadedKernel.launch`, on `device` or else where the arrays are."""
        if constants and len(arguments) < len(self._run_time):
            named = itertools.takewhile(constants.__contains__, list(self._run_time)[len(arguments) :])
            arguments += tuple(map(constants.pop, named))

        def start() -> None:
            dispatcher = self.specialize(**constants)._dispatcher
            launcher = dispatcher.launcher(grid, block, shared, cluster, cooperative, overlap, stream, device)
            if not check:
                from asmgen.runtime.leniency import lenient

                launcher = lenient()(launcher)
            launcher(*arguments)

        between_graphs(start) if is_traced() else start()

    @functools.cached_property
    def _dispatcher(self) -> Dispatcher:
        from asmgen.runtime.dispatcher import Dispatcher

        return Dispatcher(self._module_for_device, self.name, self.options, self._usual_target, self.launch)

    @property
    def _usual_target(self) -> str:
        return DEFAULT_TARGETS[self.dialect]

    def _module_for_device(self, target: Target) -> Module:
        if target.dialect != self.dialect:
            raise LaunchError(
                f"{self.name} is a {self.dialect} kernel, and the device is an {target}; to simulate it, "
                f'give device="sim:{self._usual_target}", or mark a test with target("{self._usual_target}")'
            )
        return self.module(target)

    def _with(self, constants: Mapping[str, Any]) -> Kernel:
        for name in constants.keys() & self._run_time.keys():
            order = ", ".join(self._run_time)
            raise UsageError(
                f"{name} is a run-time parameter of {self.name}: a launch gives each of {order} once"
            )
        for name in constants.keys() - self._compile_time.keys():
            known = f"; it has {one_of(self._compile_time)}" if self._compile_time else ""
            hint = did_you_mean(name, self._compile_time) or known
            raise UsageError(f"{self.name} has no compile-time (keyword-only) parameter {name}{hint}")
        return Kernel(
            self._function,
            self.name,
            self._build,
            dialect=self.dialect,
            options=self.options,
            namespace=self._namespace,
            constants={**self._constants, **constants},
        )

    def _definition(self) -> Definition:
        constants = {**self._compile_time, **self._constants}
        for name, value in constants.items():
            if value is inspect.Parameter.empty:
                message = f"{self.name} needs a value for its compile-time parameter {name}"
                raise UnspecifiedError(message, self._location)
        names = {**self._namespace, **constants}
        parameters = {
            name: self._resolve(name, annotation, names) for name, annotation in self._run_time.items()
        }
        return Definition(self._function, parameters, constants, self._location)

    def _resolve(self, name: str, annotation: Any, names: Mapping[str, Any]) -> Any:
        try:
            while isinstance(annotation, str):
                annotation = eval(annotation, inspect.unwrap(self._function).__globals__, names)
        except (NameError, AttributeError, SyntaxError) as error:
            raise mistake(
                "parameter", f"the type of {name} can't be read: {error}", at=self._location
            ) from None
        return annotation


_LAUNCH_KEYWORDS = (
    "grid",
    "block",
    "shared",
    "cluster",
    "cooperative",
    "overlap",
    "stream",
    "device",
    "check",
    "target",
)


def _split_parameters(function: Callable[..., object], at: Location) -> tuple[dict[str, Any], dict[str, Any]]:
    """The annotation of each run-time parameter, and the default of each compile-time one."""
    run_time, compile_time = {}, {}
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind is parameter.KEYWORD_ONLY:
            if name in _LAUNCH_KEYWORDS:
                raise mistake(
                    "parameter", f"{name}= means something to a launch; rename the parameter", at=at
                )
            compile_time[name] = parameter.default
        elif parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            raise mistake("parameter", f"a kernel has a fixed list of parameters, so not {parameter}", at=at)
        elif parameter.annotation is parameter.empty or parameter.default is not parameter.empty:
            raise mistake(
                "parameter",
                f"the run-time parameter {name} needs a type, as in `{name}: u32`, and can have no default",
                "a parameter that is fixed at compile time goes after `*`",
                at=at,
            )
        else:
            run_time[name] = parameter.annotation
    return run_time, compile_time
