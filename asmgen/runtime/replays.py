"""Turns the trace of a call into straight-line code that makes the same launches on other arrays.

For `add(x, y, out=z)` with PyTorch tensors, its heart is:

    if type(a0) is kind0 and (a0.shape, a0.stride(), ...) == layout0 and ... and not -4096 < p0 - p2 < 4096:
        start0(pack0(p0, p1, p2, fixed0_3), stream())
        return a2

A replay accepts only a call in which the function would have seen the same: equal constants, and arrays
of equal layouts and alignments that overlap each other in the same way.
"""

from __future__ import annotations

import functools
import itertools
import struct
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from types import CodeType
from typing import Any

from asmgen.runtime.arguments import ArrayArgument
from asmgen.runtime.device import Device
from asmgen.runtime.libraries import Queueing
from asmgen.runtime.tracing import Launch, StandIn, Trace

Replay = Callable[[tuple[Any, ...], dict[str, Any]], Any]
"""Takes a call's arguments and keywords. Gives its result, or `MISS` having done nothing."""

MISS = object()
KEYED_ALIGNMENT = 128
"""A function may depend on its arrays' addresses modulo this, so a replay needs the same remainders."""

_MOST_MAPS = 256
_TEMPLATE = """
def replay(arguments, keywords):
    try:
        [{positional}] = arguments
        {named}
        if not (len(keywords) == {keywords} and {guards}):
            return MISS
    except Exception:
        return MISS
    {work}
"""


def is_replayable(trace: Trace, result: object) -> bool:
    """Whether `trace` is all that the call did: launches on its own arrays, on one current stream."""
    given = [array for array in trace.arrays if not array.made_like]
    launches = trace.launches
    return (
        len({launch.device for launch in launches}) == 1
        and all(array.view.device == launches[0].device.name for array in trace.arrays)
        and len({array.library for array in given if isinstance(array.library, Queueing)}) <= 1
        and all(launch.stream is None and _uses_only(launch, trace) for launch in launches)
        and all(each is None or isinstance(each, StandIn) for each in _members(result))
    )


def compile_replay(
    trace: Trace, values: Mapping[int | str, object], kinds: Mapping[int | str, type], result: object
) -> Replay:
    """The replay of a call with these `values`, by position or keyword, which stand for these `kinds`."""
    scope: dict[str, Any] = {"MISS": MISS}
    names = {
        place: f"a{value.number}" if isinstance(value, StandIn) else f"c{index}"
        for index, (place, value) in enumerate(values.items())
    }
    guards = [guard for at in values for guard in _guards(names[at], values[at], kinds[at], scope)]
    guards += _separations([array for array in trace.arrays if not array.made_like], scope)
    work = [*_allocations(trace, scope), *_launches(trace, scope), f"return {_spelt(result)}"]
    keywords = [place for place in values if isinstance(place, str)]
    source = _TEMPLATE.format(
        positional=", ".join(name for place, name in names.items() if isinstance(place, int)),
        named="; ".join(f"{names[keyword]} = keywords[{keyword!r}]" for keyword in keywords),
        keywords=len(keywords),
        guards=" and ".join(guards),
        work="; ".join(work),
    )
    exec(_compiled(source), scope)
    replay: Replay = scope["replay"]
    return replay


@functools.lru_cache(256)
def _compiled(source: str) -> CodeType:
    # The file name marks the frame as asmgen's own, so that messages pass over it to the user's line.
    return compile(source, f"{__file__}#replay", "exec")


def _members(result: object) -> Sequence[object]:
    return result if type(result) is tuple else (result,)


def _spelt(result: object) -> str:
    if type(result) is tuple:
        return "(" + "".join(f"{_spelt(each)}, " for each in result) + ")"
    return f"a{result.number}" if isinstance(result, StandIn) else "None"


def _uses_only(launch: Launch, trace: Trace) -> bool:
    """An address that is passed as a plain number would be stale in a replay."""
    numbers = [int.from_bytes(each, "little") for each in launch.arguments.fields if len(each) == 8]
    return all(each.view.owner in trace.arrays for each in launch.arguments.arrays) and not any(
        number in array.view.span for array in trace.arrays for number in numbers
    )


def _guards(name: str, value: object, kind: type, scope: dict[str, Any]) -> Iterator[str]:
    scope[f"{name}_kind"] = kind
    yield f"type({name}) is {name}_kind"
    if isinstance(value, StandIn):
        library = value.library
        scope[f"{name}_layout"], scope[f"{name}_lead"] = value.layout, value.view.address % KEYED_ALIGNMENT
        scope[f"{name}_matches"] = value.matcher
        is_alike = f"({library.layout.format(a=name)}) == {name}_layout"
        yield f"({name}_matches({name}) or {is_alike})" if value.matcher else is_alike
        yield f"(p{value.number} := {library.address.format(a=name)}) % {KEYED_ALIGNMENT} == {name}_lead"
    elif isinstance(value, float) and not value:  # The two zeros are equal.
        yield f"str({name}) == {str(value)!r}"
    elif value is not None:
        scope[f"{name}_value"] = value
        yield f"{name} == {name}_value"


def _separations(arrays: Sequence[StandIn], scope: dict[str, Any]) -> Iterator[str]:
    """Arrays that were apart must be so again, and those that overlapped must be as far from each other."""
    for first, second in itertools.combinations(arrays, 2):
        one, other, distance = first.view.span, second.view.span, first.view.address - second.view.address
        low, high = other.start - one.stop + distance, other.stop - one.start + distance
        pair, gap = f"{first.number}_{second.number}", f"p{first.number} - p{second.number}"
        scope |= {f"low{pair}": low, f"high{pair}": high, f"distance{pair}": distance}
        yield f"{gap} == distance{pair}" if low < distance < high else f"not low{pair} < {gap} < high{pair}"


def _allocations(trace: Trace, scope: dict[str, Any]) -> Iterator[str]:
    for array in trace.arrays:
        if like := array.made_like:
            n, view = array.number, array.view
            scope[f"make{n}"] = functools.partial(array.library.empty, shape=view.shape, dtype=view.dtype)
            yield f"a{n} = make{n}(a{like.number}); p{n} = {array.library.address.format(a=f'a{n}')}"


def _launches(trace: Trace, scope: dict[str, Any]) -> Iterator[str]:
    device = trace.launches[0].device
    queueing = [array.library for array in trace.arrays if isinstance(array.library, Queueing)]
    scope["current_stream"] = device.streams.reader(queueing[0]) if queueing else device.streams.current
    yield "stream = current_stream()"
    for n, launch in enumerate(trace.launches):
        layouts, fields = zip(*_fields(launch, f"field{n}_", scope), strict=True)
        scope |= {f"start{n}": launch.start, f"pack{n}": struct.Struct("<" + "".join(layouts)).pack}
        yield f"start{n}(pack{n}({', '.join(fields)}), stream)"


def _fields(launch: Launch, prefix: str, scope: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """The format and the expression of each array among a launch's arguments, and of each run of the rest."""
    arrays = {array.position: array for array in launch.arguments.arrays}
    runs = itertools.groupby(enumerate(launch.arguments.fields), lambda pair: arrays.get(pair[0]))
    for index, (array, run) in enumerate(runs):
        name = f"{prefix}{index}"
        if array is None:
            scope[name] = b"".join(field for _, field in run)
            yield f"{len(scope[name])}s", name
            continue
        owner: Any = array.view.owner
        offset = array.view.address - owner.view.address
        address = f"p{owner.number} + {offset}" if offset else f"p{owner.number}"
        if array.tensor_map is None:
            yield "Q", address
        else:
            scope[name] = _encoder(array, launch.device)
            yield f"{array.parameter.size}s", f"{name}({address})"


def _encoder(array: ArrayArgument, device: Device) -> Callable[[int], bytes]:
    assert array.tensor_map is not None
    tensor_map, view = replace(array.tensor_map, array=None), replace(array.view, owner=None)
    return functools.lru_cache(_MOST_MAPS)(functools.partial(device.tensor_maps.encode, tensor_map, view))
