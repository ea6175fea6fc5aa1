"""`repeatable`: lets a host function check its arguments and plan its launches once for each layout."""

from __future__ import annotations

import functools
import weakref
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

from asmgen.core.dtypes import DType
from asmgen.core.graph_breaks import between_graphs, is_traced
from asmgen.runtime.device import Device
from asmgen.runtime.libraries import library_of
from asmgen.runtime.replays import KEYED_ALIGNMENT, MISS, Replay, compile_replay, is_replayable
from asmgen.runtime.tracing import tracing

Function = TypeVar("Function", bound=Callable[..., Any])

_CONSTANTS = (type(None), bool, int, float, str, Device, DType)
_MOST_CALLS = 4096
_MOST_OVERLAPS = 4
"""Calls that differ only in how their arrays overlap share a key, and are tried in turn."""

_forgetters: weakref.WeakSet[Callable[[], None]] = weakref.WeakSet()


def repeatable(function: Function) -> Function:
    """Decorate a function that launches kernels, so that a call like an earlier one only launches.

    The function must look at arrays only through `view_of`, make them only with `empty_like`, and give each
    launch at least one of them. Nothing else may affect it or be affected by it. Calls with host arrays,
    or with other arguments than arrays, numbers, strings, types and devices, run it as it is.
    """
    known: dict[Hashable, list[Replay]] = {}
    latest: Replay = _miss

    @functools.wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        if is_traced():
            return between_graphs(call, *arguments, **keywords)
        result = latest(arguments, keywords)
        return look_up(arguments, keywords) if result is MISS else result

    def look_up(arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        nonlocal latest
        key = _key(arguments, keywords)
        replays = known.get(key)
        if replays is None:
            # A first call is not traced: it reports any mistake, and there may never be a second.
            result = function(*arguments, **keywords)
            if len(known) >= _MOST_CALLS:
                known.clear()
            if key is not None:
                known[key] = []
            return result
        for replay in replays:
            if (result := replay(arguments, keywords)) is not MISS:
                latest = replay
                return result
        if _miss not in replays and len(replays) < _MOST_OVERLAPS:
            replays.append(_traced(function, arguments, keywords))
            return look_up(arguments, keywords)
        return function(*arguments, **keywords)

    def forget() -> None:
        nonlocal latest
        known.clear()
        latest = _miss

    vars(call)["_forget"] = forget  # It lives as long as the function does.
    _forgetters.add(forget)
    return cast(Function, call)


def forget_replays() -> None:
    """Make each repeatable function plan its launches anew, as what it would choose has changed."""
    for forget in list(_forgetters):
        forget()


def _miss(arguments: tuple[Any, ...], keywords: dict[str, Any]) -> object:
    """The replay that takes no call. In a list of replays, it marks calls that can't be traced."""
    return MISS


def _key(arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Hashable | None:
    """What calls that can share a replay have in common, or None if this one can't have one."""
    key: list[object] = [*keywords]
    for value in (*arguments, *keywords.values()):
        kind: type = type(value)
        if kind in _CONSTANTS or (kind is tuple and all(type(each) is int for each in value)):
            key += kind, value
        elif (library := library_of(kind)) and library.is_plain(kind):
            try:
                layout, address = library.locate(value)
            except RuntimeError:  # A sparse tensor, say, which the function will refuse.
                return None
            key += kind, layout, address % KEYED_ALIGNMENT
        else:
            return None
    return tuple(key)


def _traced(function: Callable[..., Any], arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Replay:
    """The replay of this call, from running `function` on stand-ins for its arrays."""
    given: dict[int | str, Any] = {**dict(enumerate(arguments)), **keywords}  # type: ignore[dict-item]
    kinds: dict[int | str, type] = {place: type(value) for place, value in given.items()}
    try:
        with tracing() as trace:
            values = {
                at: trace.stand_in(each) if library_of(kinds[at]) else each for at, each in given.items()
            }
            result = function(
                *[values[at] for at in range(len(arguments))], **{k: values[k] for k in keywords}
            )
    except Exception:  # The function needs real arrays, or will raise this again when it is given them.
        return _miss
    return compile_replay(trace, values, kinds, result) if is_replayable(trace, result) else _miss
