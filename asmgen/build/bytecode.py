"""Reads the bytecode of the Python that is building a kernel, to learn what it calls its values."""

from __future__ import annotations

import bisect
import dis
import itertools
from collections.abc import Iterable
from types import CodeType, FrameType

from asmgen.core.location import is_user_code

_STORES = ("STORE_FAST", "STORE_NAME", "STORE_DEREF", "STORE_GLOBAL")
_LOADS = ("LOAD_FAST", "LOAD_NAME", "LOAD_DEREF", "LOAD_CLOSURE", "LOAD_GLOBAL")
_MOST_REMEMBERED = 2048
_MOST_UNPACKED = 32


class Bytecode:
    """The instructions of one code object."""

    def __init__(self, code: CodeType) -> None:
        self.code = code
        self.steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
        self._offsets = [step.offset for step in self.steps]

    def index(self, offset: int) -> int:
        """Which step is running when a frame is at `offset`."""
        index = bisect.bisect_right(self._offsets, offset) - 1
        return index + 1 if self.steps[index].opname == "PRECALL" else index

    def names_given(self, offset: int) -> tuple[str, ...] | None:
        """The names that the result of the step at `offset` gets, or None if it goes to the caller."""
        after = self.index(offset) + 1
        first, *rest = self.steps[after : after + _MOST_UNPACKED] or self.steps[-1:]
        if first.opname == "RETURN_VALUE" or (
            first.opname == "LIST_APPEND" and self.code.co_name == "<listcomp>"
        ):
            return None
        if not is_user_code(self.code) and _only_returns(first, rest):
            return None
        if first.opname == "UNPACK_SEQUENCE":
            names = [name for step in rest[: first.argval] for name in stores(step)]
            return tuple(names[: first.argval]) if len(names) >= first.argval else ()
        if rest and rest[0].opname == "STORE_ATTR" and loads(first):
            return (rest[0].argval,)
        return stores(first)[:1]


_known: dict[int, Bytecode] = {}


def bytecode_of(code: CodeType) -> Bytecode:
    # Hashing a code object reads all of it, so its identity is the key. The entry keeps it alive.
    found = _known.get(id(code))
    if found is None:
        if len(_known) >= _MOST_REMEMBERED:
            _known.clear()
        found = _known[id(code)] = Bytecode(code)
    return found


def assigned_names(frame: FrameType | None) -> tuple[str, ...]:
    """The names that the result of the call now running in `frame` is about to be given, if any."""
    while frame is not None and not _is_discarded(frame):
        names = bytecode_of(frame.f_code).names_given(frame.f_lasti)
        if names is not None:
            return names
        frame = frame.f_back
    return ()


def _is_discarded(frame: FrameType) -> bool:
    """Whether the call is a whole statement. Lifted code is all such calls, and too long to disassemble."""
    code = frame.f_code.co_code
    running = next(at for at in range(frame.f_lasti, -1, -2) if dis.opname[code[at]] != "CACHE")
    later = (dis.opname[code[at]] for at in range(running + 2, len(code), 2))
    steps = (step for step in later if step not in ("CACHE", "EXTENDED_ARG"))
    if dis.opname[code[running]] == "PRECALL":
        next(steps)
    return next(steps, None) == "POP_TOP"


def assigned_name(frame: FrameType | None) -> str | None:
    """As `assigned_names`, for a result that is not unpacked."""
    names = assigned_names(frame)
    return names[0] if len(names) == 1 else None


def stores(step: dis.Instruction) -> tuple[str, ...]:
    """The variables that `step` assigns."""
    if not step.opname.startswith(_STORES):
        return ()
    return _arguments(step)[:1] if "_LOAD_" in step.opname else _arguments(step)


def loads(step: dis.Instruction) -> tuple[str, ...]:
    """The variables that `step` reads."""
    if step.opname == "STORE_FAST_LOAD_FAST":
        return _arguments(step)[1:]
    return _arguments(step) if step.opname.startswith(_LOADS) and "CLEAR" not in step.opname else ()


def is_read_first(name: str, steps: Iterable[dis.Instruction]) -> bool:
    """Whether `steps` read the variable before they assign it."""
    for step in steps:
        if name in stores(step):
            return False
        if name in loads(step):
            return True
    return False


def _only_returns(first: dis.Instruction, rest: list[dis.Instruction]) -> bool:
    """Whether these steps are `name = ...` and then `return name`."""
    before = list(itertools.takewhile(lambda step: step.opname != "RETURN_VALUE", [first, *rest[:2]]))
    return len(before) <= 2 and bool(stores(first)) and stores(first) == loads(before[-1])


def _arguments(step: dis.Instruction) -> tuple[str, ...]:
    return step.argval if isinstance(step.argval, tuple) else (step.argval,)
