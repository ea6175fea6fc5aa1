"""Straight-line code for repeating a launch with other arguments of the same types.

Checking arguments one by one costs several times what the driver does. So once a launch has passed
those checks, their outcome for its types is written out as one function. For `(2.0, x, y, n)` with
PyTorch tensors, its heart is:

    if not (type(a0) is kind0 and type(a1) is kind1 and a1.dtype == dtype1 and a1.is_contiguous() ...):
        return False
    packed = pack(a0, p1, p2, a3)

A shortcut accepts only what the full checks accept, and packs the same bytes. It never explains:
whatever it doesn't like, it leaves to them.
"""

from __future__ import annotations

import struct
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from asmgen.ir import Signature
from asmgen.runtime.arguments import pointee, scalar_type, takes_address
from asmgen.runtime.geometry import Plans, Request
from asmgen.runtime.libraries import Queueing, library_of
from asmgen.runtime.scalars import struct_format
from asmgen.runtime.streams import device_index, stream_handle

if TYPE_CHECKING:
    from asmgen.runtime.device import Device

Shortcut = Callable[[Request, object, tuple[object, ...]], bool]
"""Given a request, a stream or None, and arguments: launches and returns True, or else returns False."""

MOST_SHORTCUTS = 16
"""Shortcuts are tried in turn, so more than this many would cost what they save."""

_TEMPLATE = """
def shortcut(request, stream, arguments):
    try:
        [{names}] = arguments
        if not ({guards}):
            return False
        packed = pack({fields})
        start = plans[request]
    except Exception:
        return False
    start(packed, current_stream() if stream is None else stream_handle(stream))
    return True
"""


def pattern_of(arguments: Sequence[Any]) -> tuple[object, ...] | None:
    """What a shortcut for `arguments` is specialised on, or None when one of them is of no common type."""
    pattern: list[object] = []
    for value in arguments:
        kind: type = type(value)
        if kind in (int, float, bool) or value is None:
            pattern.append(kind)
        elif (library := library_of(kind)) and library.is_plain(kind):
            pattern.append((kind, value.dtype))
        else:
            return None
    return tuple(pattern)


def make_shortcut(
    signature: Signature, arguments: Sequence[Any], device: Device, plans: Plans
) -> Shortcut | None:
    """A shortcut for launches like this one, which has a pattern, passed every check and copied nothing."""
    scope: dict[str, Any] = {"device": device, "plans": plans, "stream_handle": stream_handle}
    guards, fields, layout = [], [], "<"
    queueing: set[Queueing] = set()
    for n, (parameter, value) in enumerate(zip(signature.parameters, arguments, strict=True)):
        kind: type = type(value)
        scope[f"kind{n}"] = kind
        guards.append(f"type(a{n}) is kind{n}")
        if (library := library_of(kind)) and library.guard and takes_address(parameter):
            scope[f"dtype{n}"] = value.dtype
            alignment = dtype.size if (dtype := pointee(parameter)) else 1
            address = library.address.format(a=f"a{n}")
            guards += [f"a{n}.dtype == dtype{n}", library.guard.format(a=f"a{n}")]
            guards.append(f"(p{n} := {address}) and not p{n} % {alignment}")
            fields.append(f"p{n}")
            layout += "Q"
            if isinstance(library, Queueing):
                queueing.add(library)
        elif value is None:
            layout += "8x"
        elif parameter.kind == "scalar" and (code := struct_format(kind, scalar_type(parameter))):
            fields.append(f"a{n}")
            layout += code
        else:
            return None
    if len(queueing) > 1:
        return None
    scope |= {"pack": struct.Struct(layout).pack, "current_stream": device.current_stream}
    for library in queueing:
        scope["index"] = index = device_index(device.name)
        scope["current_stream"] = library.stream_reader(index)
    names = ", ".join(f"a{n}" for n in range(len(arguments)))
    source = _TEMPLATE.format(names=names, guards=" and ".join(guards) or "True", fields=", ".join(fields))
    exec(compile(source, f"{__file__}#{signature.name}", "exec"), scope)
    shortcut: Shortcut = scope["shortcut"]
    return shortcut
