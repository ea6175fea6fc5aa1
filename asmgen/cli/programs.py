"""The modules in an input: the one that assembly spells, or those that a Python file builds."""

from __future__ import annotations

import ast
import contextlib
import importlib.util
import os
import sys
import sysconfig
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from types import ModuleType
from typing import TYPE_CHECKING, Any

from asmgen.cli.sources import Source
from asmgen.core.diagnostics import Diagnostic
from asmgen.core.dtypes import find_dtype
from asmgen.core.errors import AsmgenError, BuildError, UsageError
from asmgen.core.location import Location, is_user_code
from asmgen.core.spelling import did_you_mean, one_of
from asmgen.core.targets import DEFAULT_TARGETS, Target
from asmgen.core.text import remember_lines
from asmgen.ir import Module, Signature

if TYPE_CHECKING:
    from asmgen.build import Kernel

# Any name but `__main__` keeps a script from starting its own work.
_SCRIPT = "__asmgen__"


@dataclass(frozen=True, slots=True)
class Request:
    """What to take from each input: the `kernels` named, or else all, with these compile-time `constants`.

    With `just_one`, an input that leaves a choice of kernels is refused.
    """

    target: Target | None = None
    kernels: Sequence[str] = ()
    constants: Mapping[str, str] = field(default_factory=dict)
    just_one: bool = False


@dataclass(frozen=True, slots=True)
class Program:
    """A module, with a `name` for the files made from it and the `options` that it wants of its assembler."""

    name: str
    module: Module
    options: Sequence[str] = ()

    def signature(self, kernel: str | None) -> Signature:
        """That of `kernel`, or else of the only one: Python may know a kernel by another name."""
        signatures = self.module.signatures
        return signatures.get(kernel or "") or next(iter(signatures.values()))


def programs(
    source: Source, request: Request, failed: Callable[[AsmgenError], None] | None = None
) -> list[Program]:
    """The modules that `source` has to offer. `failed` takes the error of each kernel that can't be built."""
    if not source.is_python:
        return [_whole(source, source.assembly(request.target), request)]

    from asmgen.build import Kernel

    content = source.content()
    with _as_script(source) as namespace:
        code = compile(content, source.name, "exec", dont_inherit=True)
        if not source.is_file:  # Messages quote the source, and `lang` compiles it.
            remember_lines(source.name, importlib.util.decode_source(content))
        exec(code, namespace)
        module = namespace.get("module")
        kernels = {name: value for name, value in namespace.items() if isinstance(value, Kernel)}
        if isinstance(module, Module) and set(request.kernels) <= module.signatures.keys():
            return [_whole(source, module, request)]
        if not kernels:
            if isinstance(module, Module):
                return [_whole(source, module, request)]
            raise UsageError("this defines no decorated kernel, and leaves no Module in `module`")
        return _build_each(kernels, source, request, failed)


def _build_each(
    kernels: Mapping[str, Kernel],
    source: Source,
    request: Request,
    failed: Callable[[AsmgenError], None] | None,
) -> list[Program]:
    """Build those of a file's `kernels` that `request` asks for."""
    chosen = _choose(kernels, request.kernels)
    if request.just_one:
        _require_one(list(chosen))
    _refuse_unknown(request.constants, [name for each in chosen.values() for name in _constants(each)])
    found = []
    for name, kernel in chosen.items():
        try:
            with _blamed_on(source):
                found.append(_built(name, kernel, request))
        except AsmgenError as error:
            if failed is None:
                raise
            failed(error)
    return found


def _whole(source: Source, module: Module, request: Request) -> Program:
    """A finished `module` as one program, if it has what `request` asks for."""
    _refuse_unknown(request.constants, [])
    for name in request.kernels:
        if name not in module.signatures:
            raise _no_kernel(name, list(module.signatures))
    if request.just_one:
        _require_one(request.kernels or list(module.signatures))
    return Program(source.stem, module)


def _choose(kernels: Mapping[str, Kernel], names: Sequence[str]) -> dict[str, Kernel]:
    """The kernels with these names, in Python or in assembly. With none, the file's own, each once."""
    if names:
        known = {kernel.name: kernel for kernel in reversed(list(kernels.values()))} | dict(kernels)
        for name in names:
            if name not in known:
                raise _no_kernel(name, list(kernels))
        return {name: known[name] for name in names}
    own = {name: kernel for name, kernel in kernels.items() if kernel.__module__ == _SCRIPT} or kernels
    first_names: dict[Kernel, str] = {}
    for name, kernel in own.items():
        first_names.setdefault(kernel, name)
    return {name: kernel for kernel, name in first_names.items()}


def _no_kernel(name: str, known: Sequence[str]) -> UsageError:
    hint = did_you_mean(name, known) or (f"; choose {one_of(known)}" if known else "")
    return UsageError(f"there is no kernel {name}{hint}")


def _require_one(kernels: Sequence[str]) -> None:
    if not kernels:
        raise UsageError("there is no kernel here")
    if len(kernels) > 1:
        raise UsageError(f"choose a kernel with --kernel: {one_of(kernels)}")


def _refuse_unknown(constants: Mapping[str, str], known: Sequence[str]) -> None:
    for name in constants:
        if name not in known:
            hint = did_you_mean(name, known) or (f"; --set takes {one_of(known)}" if known else "")
            raise UsageError(f"there is no compile-time parameter {name}{hint}")


def _built(name: str, kernel: Kernel, request: Request) -> Program:
    parameters = _constants(kernel)
    constants = {
        key: text if parameters[key] else _value(text)
        for key, text in request.constants.items()
        if key in parameters
    }
    target = request.target or DEFAULT_TARGETS[kernel.dialect]
    return Program(name, kernel.module(target, **constants), kernel.options)


def _constants(kernel: Kernel) -> dict[str, bool]:
    """The kernel's compile-time parameters, and whether each is a string."""
    import inspect

    return {
        name: isinstance(parameter.default, str) or parameter.annotation in (str, "str")
        for name, parameter in inspect.signature(kernel).parameters.items()
        if parameter.kind is parameter.KEYWORD_ONLY
    }


def _value(text: str) -> object:
    """`text` as a Python literal, or else as a data type, or else as it is."""
    try:
        # As a string, `false` would count as true.
        return ast.literal_eval(text.title() if text.lower() in ("true", "false", "none") else text)
    except (ValueError, SyntaxError):
        return find_dtype(text) or text


@contextlib.contextmanager
def _as_script(source: Source) -> Iterator[dict[str, Any]]:
    """A namespace in which `source` runs as Python would run it, except that it prints to standard error."""
    script = ModuleType(_SCRIPT)
    script.__file__ = source.name
    folder = os.path.dirname(os.path.realpath(source.path)) if source.is_file else os.getcwd()
    path, arguments, imported, home = sys.path, sys.argv, set(sys.modules), os.getcwd()
    sys.path, sys.argv, sys.modules[_SCRIPT] = [folder, *path], [source.name], script
    try:
        with contextlib.redirect_stdout(sys.stderr), _blamed_on(source):
            yield vars(script)
    finally:
        sys.path, sys.argv = path, arguments
        os.chdir(home)
        # The next input may have neighbours of the same names.
        for name in sys.modules.keys() - imported:
            if name == _SCRIPT or _is_neighbour(name, folder):
                del sys.modules[name]


@contextlib.contextmanager
def _blamed_on(source: Source) -> Iterator[None]:
    """Turn an exception of the user's Python into a diagnostic."""
    try:
        yield
    except (AsmgenError, BrokenPipeError):
        raise
    except (Exception, SystemExit) as error:
        raise BuildError(_describe(error, source)) from error


def _is_neighbour(name: str, folder: str) -> bool:
    """Whether the module `name` was imported from `folder`, where the script is."""
    top = name.partition(".")[0]
    file, stem = getattr(sys.modules[name], "__file__", None) or "", os.path.join(folder, top)
    return top != "asmgen" and (file == f"{stem}.py" or file.startswith(stem + os.sep))


def _describe(error: BaseException, source: Source) -> Diagnostic:
    """An exception in the user's Python, placed at the innermost line of theirs."""
    if isinstance(error, SyntaxError):
        place = Location(error.filename or source.name, error.lineno or 1, error.offset or 1)
        return Diagnostic("error", "python", f"{type(error).__name__}: {error.msg}", place, quote=error.text)
    libraries = ("<frozen ", *(sysconfig.get_path(kind) + os.sep for kind in ("stdlib", "purelib")))
    calls = [
        Location(frame.f_code.co_filename, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if is_user_code(frame.f_code) and not frame.f_code.co_filename.startswith(libraries)
    ]
    location = calls[-1]._replace(callers=tuple(reversed(calls[:-1]))) if calls else None
    cure = 'work that is not for asmgen goes under `if __name__ == "__main__":`'
    notes = (cure,) if isinstance(error, SystemExit) else ()
    return Diagnostic("error", "python", f"{type(error).__name__}: {error}", location, notes=notes)
