"""Straight-line code for repeating a launch with other arguments of the same types.

Checking arguments one by one costs several times what the driver does. So once a launch has passed
those checks, their outcome for its types is written out as one function. For `(2.0, x, y, n)` with
PyTorch tensors, its heart is:

    if type(a0) is kind0 and type(a1) is kind1 and a1.dtype is dtype1 and a1.is_contiguous() and ...:
        packed = pack(a0, p1, p2, a3)

A shortcut accepts only what the full checks accept, and packs the same bytes. It never explains:
whatever it doesn't like, it leaves to them.
"""

from __future__ import annotations

import struct
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from asmgen.core.errors import LaunchError
from asmgen.core.tensor_map import MAP_BYTES, TensorMap
from asmgen.ir import Parameter
from asmgen.runtime.arguments import pointee, scalar_type, takes_address
from asmgen.runtime.backend import Start
from asmgen.runtime.geometry import Request
from asmgen.runtime.libraries import Library, Queueing, library_for, library_of, view_of
from asmgen.runtime.rehearsal import is_rehearsing
from asmgen.runtime.scalars import struct_format
from asmgen.runtime.streams import stream_handle
from asmgen.runtime.tensor_maps import check_expected
from asmgen.runtime.views import ArrayView

if TYPE_CHECKING:
    from asmgen.runtime.loaded import LoadedKernel

Options = tuple[Request, object]
"""All of a launch but its arguments: the request, and a stream or None."""

Relaunch = Callable[..., None] | None
"""A kernel's `launch` method, which takes keywords."""

# Shortcuts are tried in turn, so more than this many would cost what they save.
_MOST_SHORTCUTS = 16

_TEMPLATE = """
def shortcut(options, /, *arguments, **keywords):
    if keywords:
        return enter(options, *arguments, **keywords)
    request, stream = options
    try:
        [{names}] = arguments
        if accepted := {guards}:
            packed = pack({fields})
            start = plans[request]
    except Exception:
        accepted = False
    if accepted:
        start(packed, current_stream() if stream is None else stream_handle(stream))
    else:
        otherwise(options, *arguments)
"""


class Derived(NamedTuple):
    """How a shortcut gets the last of a kernel's parameters, which its caller does not give.

    `fields` has an expression for each. `guards` replace the usual test of the arrays at their positions, and
    may use `constants`. `plans` may refuse a request that is not for this kernel, by raising.
    """

    plans: Mapping[Request, Start]
    fields: Sequence[str] = ()
    guards: Mapping[int, str] = {}
    constants: Mapping[str, object] = {}


class Chain(ABC):
    """Launches with the full checks, and by the shortcuts that it has learnt.

    `launch(options, *arguments)` is the head of a chain in which each shortcut hands what it can't
    take to the next, and the last to the full checks. A shortcut takes only arrays on its own
    kernel's device, so the chain also does the choosing.

    A call with keywords goes to `relaunch`, with its grid. Doing that here saves other calls a wrapper.
    """

    def __init__(self, relaunch: Relaunch = None) -> None:
        self.launch: Callable[..., None] = self._enter
        self._relaunch = relaunch
        self._scopes: list[dict[str, Any]] = []
        self._tried: set[object] = set()
        self._learning = threading.Lock()

    def _enter(self, options: Options, /, *arguments: object, **keywords: object) -> None:
        """The head until there is a shortcut. A caller may have kept it for longer."""
        if not keywords:
            (self.launch if self._scopes else self._fall_back)(options, *arguments)
        elif self._relaunch:
            self._relaunch(*arguments, grid=options[0][0], **keywords)
        else:
            raise LaunchError(f"this launcher takes no keywords, got {', '.join(keywords)}")

    def _fall_back(self, options: Options, *arguments: object) -> None:
        if not is_rehearsing.get():
            self._launch_checked(options, *arguments)

    @abstractmethod
    def _launch_checked(self, options: Options, *arguments: object) -> None: ...

    def learn(
        self, kernel: LoadedKernel, arguments: Sequence[object], derived: Derived | None = None
    ) -> None:
        """Add a shortcut for launches like this one, which passed every check, if there can be one."""
        if (pattern := _pattern_of(arguments)) is None:
            return
        key = kernel, pattern, derived and tuple(derived.constants.values())
        with self._learning:
            if key in self._tried or len(self._scopes) == _MOST_SHORTCUTS:
                return
            self._tried.add(key)
            if scope := _compile(kernel, arguments, derived or Derived(kernel.plans)):
                scope |= {"enter": self._enter, "otherwise": self._fall_back}
                if self._scopes:
                    self._scopes[-1]["otherwise"] = scope["shortcut"]
                else:
                    self.launch = scope["shortcut"]
                self._scopes.append(scope)


class Shortcuts(Chain):
    """Launches the kernel that `choose` picks for some arguments, and learns shortcuts as it goes."""

    def __init__(self, choose: Callable[[Sequence[object]], LoadedKernel], relaunch: Relaunch = None) -> None:
        super().__init__(relaunch)
        self._choose = choose

    def _launch_checked(self, options: Options, *arguments: object) -> None:
        kernel = self._choose(arguments)
        checked = kernel.launch_checked(options, arguments)
        if not checked.on_host:
            self.learn(kernel, arguments)


def _pattern_of(arguments: Sequence[Any]) -> tuple[object, ...] | None:
    """What a shortcut for `arguments` is specialised on, or None when one of them is of no common type."""
    pattern: list[object] = []
    for value in arguments:
        kind: type = type(value)
        if kind in (int, float, bool) or value is None:
            pattern.append(kind)
            continue
        array = value.array if kind is TensorMap else value
        owner: type = type(array.owner if isinstance(array, ArrayView) else array)
        if not ((library := library_of(owner)) and library.is_plain(owner)):
            return None
        pattern.append((kind, owner, array.dtype))
    return tuple(pattern)


def _compile(kernel: LoadedKernel, arguments: Sequence[Any], derived: Derived) -> dict[str, Any] | None:
    """The globals of a new `shortcut` for launches like this one, which passed every check."""
    signature, device = kernel.signature, kernel.device
    given, rest = signature.parameters[: len(arguments)], signature.parameters[len(arguments) :]
    pairs = enumerate(zip(given, arguments, strict=True))
    found = [_clause(n, *pair, derived.guards.get(n)) for n, pair in pairs]
    for field, parameter in zip(derived.fields, rest, strict=True):
        found.append(_Clause(field, struct_format(int, scalar_type(parameter)) or ""))
    clauses = [clause for clause in found if clause is not None]
    queueing = {clause.library for clause in clauses if isinstance(clause.library, Queueing)}
    if len(clauses) < len(found) or len(queueing) > 1:
        return None
    scope: dict[str, Any] = {
        "device": device,
        "plans": derived.plans,
        "pack": struct.Struct("<" + "".join(clause.layout for clause in clauses)).pack,
        "encode": device.tensor_maps.encode,
        "check_expected": check_expected,
        "view_of": view_of,
        "current_stream": device.streams.current,
        "stream_handle": stream_handle,
        **derived.constants,
    }
    for library in queueing:
        scope |= {"index": device.streams.index, "current_stream": device.streams.reader(library)}
    guards = []
    for n, (clause, value) in enumerate(zip(clauses, arguments, strict=False)):
        scope |= {f"kind{n}": type(value), **clause.constants}
        guards += [f"type(a{n}) is kind{n}", *clause.guards]
    source = _TEMPLATE.format(
        names=", ".join(f"a{n}" for n in range(len(arguments))),
        guards=" and ".join(guards) or "True",
        fields=", ".join(clause.field for clause in clauses),
    )
    # The file name marks this frame as asmgen's own, so that messages pass over it to the user's line.
    exec(compile(source, f"{__file__}#{signature.name}", "exec"), scope)
    return scope


class _Clause(NamedTuple):
    """The code for one argument: if its `guards` hold, `field` is packed by the format `layout`."""

    field: str
    layout: str
    guards: Sequence[str] = ()
    constants: Mapping[str, object] = {}
    library: Library | None = None


def _clause(n: int, parameter: Parameter, value: Any, guard: str | None) -> _Clause | None:
    """The code for argument `n`, if a shortcut can take one like `value`. `guard` replaces its library's."""
    a, view = f"a{n}", f"v{n}"
    if value is None:
        return _Clause("0", "Q") if parameter.size == 8 else None
    if isinstance(value, int | float):
        code = struct_format(type(value), scalar_type(parameter)) if parameter.kind == "scalar" else None
        return _Clause(a, code) if code else None
    owner = view_of(value.array if isinstance(value, TensorMap) else value).owner
    library = library_for(owner)
    constants: dict[str, object] = {f"owner{n}": type(owner), f"dtype{n}": value.dtype}
    placed = [f"type({view}.owner) is owner{n}", f"{view}.device == device.name"]
    if isinstance(value, TensorMap):
        constants[f"parameter{n}"] = parameter
        guards = [f"({view} := view_of({a}.array))", *placed, f"not check_expected({a}, parameter{n})"]
        return _Clause(f"encode({a}, {view}, {view}.address)", f"{MAP_BYTES}s", guards, constants, library)
    if not takes_address(parameter):
        return None
    if isinstance(value, ArrayView):
        guards, address = [f"({view} := {a})", *placed], f"{a}.address"
    else:
        guards, address = [guard or library.guard.format(a=a)], library.address.format(a=a)
    alignment = dtype.size if (dtype := pointee(parameter)) else 1
    guards += [
        f"({a}.dtype is dtype{n} or {a}.dtype == dtype{n})",
        f"(p{n} := {address}) and not p{n} % {alignment}",
    ]
    return _Clause(f"p{n}", "Q", guards, constants, library)
