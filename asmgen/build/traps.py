"""Catches Python that looks as if it ran with the kernel, but runs once, while the kernel is built."""

from __future__ import annotations

import dis
import functools
import linecache
from collections.abc import Iterator, Sequence
from types import FrameType, FunctionType, ModuleType
from typing import Any

from asmgen.build.bytecode import bytecode_of, is_read_first, stores
from asmgen.build.context import mistake
from asmgen.build.values import Register, Scope, Value
from asmgen.core.errors import BuildError
from asmgen.core.location import Location
from asmgen.ir import Instruction, Statement

_GENERATOR = 0x20
_LARGEST_CONTAINER = 1024


class LoopWatch:
    """Remembers Python's variables at the top of a run-time loop, to see which the body rebinds."""

    def __init__(self, frame: FrameType | None) -> None:
        self._frames = []
        # A generator that wraps a loop has part of the body, and whoever iterates over it has the rest.
        while frame is not None:
            variables = dict(frame.f_locals)
            contents = dict(held for name, value in variables.items() for held in _contents(name, value))
            self._frames.append((frame, frame.f_lasti, variables, contents))
            frame = frame.f_back if frame.f_code.co_flags & _GENERATOR else None

    def verify(self, scope: Scope, body: Sequence[Statement]) -> None:
        """Raise if the next pass through `body` would not see what this one left in a Python variable."""
        for frame, offset, before, contents in self._frames:
            after = frame.f_locals
            for name, old in before.items():
                if _is_rebound(old, after.get(name, old)):
                    steps = _loop_steps(frame, offset)
                    if is_read_first(name, steps):
                        raise _rebound(name, scope, _assignment(name, frame, steps))
                for path, new in _contents(name, after.get(name)):
                    if contents.get(path, new) is not new and _mentions(body, contents[path]):
                        raise _rebound(path, scope, new.origin.resolve())


class WhenWatch:
    """Remembers Python's variables at the top of a `when`, to see how the block leaves them."""

    def __init__(self, frame: FrameType) -> None:
        self._frame = frame
        self._line = frame.f_lineno
        self._offset = frame.f_lasti
        self._before = dict(frame.f_locals)

    def verify(self, scope: Scope) -> None:
        """Raise if the block made a choice that would hold whatever the condition came to."""
        frame = self._frame
        bytecode = bytecode_of(frame.f_code)
        start, end = bytecode.index(self._offset), bytecode.index(frame.f_lasti)
        inside, later = bytecode.steps[start:end], bytecode.steps[end:]
        if any(step.opname.startswith("RETURN_") for step in later[:4]):
            self._refuse_return(scope)
        for name, new in frame.f_locals.items():
            # A value from inside the block is caught where it is used. A running count is harmless.
            if (
                _is_rebound(self._before.get(name, new), new)
                and not (isinstance(new, Register) and new.scope is scope)
                and not (isinstance(new, int) and is_read_first(name, inside))
                and isinstance(new, Register | int | float)
                and is_read_first(name, later)
            ):
                raise _rebound(name, scope, _assignment(name, frame, inside))

    def _refuse_return(self, scope: Scope) -> None:
        file = self._frame.f_code.co_filename
        line = _returns_in_blocks("".join(linecache.getlines(file, self._frame.f_globals))).get(self._line)
        if line is not None:
            raise mistake(
                "python-jump",
                f"Python's `return` in a {scope.kind} ends the build, whatever the condition",
                "put the rest of the kernel under otherwise(), or to end a PTX thread, call ret()",
                at=Location(file, line),
                related=scope.origin,
            )


def _is_rebound(old: Any, new: Any) -> bool:
    if old is new:
        return False
    if isinstance(old, list | tuple) and isinstance(new, list | tuple):
        return any(map(_is_rebound, old, new))
    if isinstance(old, int | float) and isinstance(new, int | float):
        return old != new
    return isinstance(old, Value | int | float) and isinstance(new, Value | int | float)


def _contents(path: str, holder: Any, depth: int = 3) -> Iterator[tuple[str, Register]]:
    """The registers inside a list, a dictionary or a plain object, each with the Python that reaches it."""
    if isinstance(holder, list | dict) and len(holder) <= _LARGEST_CONTAINER:
        entries = enumerate(holder) if isinstance(holder, list) else holder.items()
        parts = [(f"{path}[{key!r}]", part) for key, part in entries if isinstance(key, int | str)]
    elif type(holder).__dictoffset__ and not isinstance(
        holder, ModuleType | FunctionType | type | list | dict
    ):
        parts = [(f"{path}.{name}", part) for name, part in vars(holder).items()]
    else:
        return
    for inner, part in parts:
        if isinstance(part, Register):
            yield inner, part
        elif depth > 1 and isinstance(part, list | dict):
            yield from _contents(inner, part, depth - 1)


def _mentions(statements: Sequence[Statement], register: Register) -> bool:
    instructions = (statement for statement in statements if isinstance(statement, Instruction))
    return any(
        register.operand == name for each in instructions for op in each.operands for name in op.names()
    )


def _loop_steps(frame: FrameType, offset: int) -> list[dis.Instruction]:
    """The body of the `for` statement whose head is at `offset`."""
    bytecode = bytecode_of(frame.f_code)
    head = bytecode.index(offset)
    if bytecode.steps[head].opname != "FOR_ITER":
        return []
    return bytecode.steps[head + 1 : bytecode.index(bytecode.steps[head].argval)]


def _assignment(name: str, frame: FrameType, steps: Sequence[dis.Instruction]) -> Location:
    lines = (step.positions.lineno for step in steps if name in stores(step) and step.positions)
    return Location(frame.f_code.co_filename, next(lines, None) or frame.f_lineno)


def _rebound(name: str, scope: Scope, at: Location) -> BuildError:
    effect = (
        "the next pass would still see its old value" if scope.kind == "loop" else "it changes either way"
    )
    return mistake(
        "rebound",
        f"{name} is rebound inside a run-time {scope.kind}, but Python does that once, so {effect}",
        f"declare `{name} = var(dtype, initial)` before the {scope.kind}, and call `{name}.set(...)` here",
        at=at,
        related=scope.origin,
    )


@functools.lru_cache(maxsize=16)
def _returns_in_blocks(source: str) -> dict[int, int]:
    """For each line of the head of a `with` block that ends in `return`, the line of that `return`."""
    import ast

    try:
        blocks = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.With)]
    except SyntaxError:
        return {}
    return {
        line: block.body[-1].lineno
        for block in blocks
        if isinstance(block.body[-1], ast.Return)
        for line in range(block.lineno, max(block.body[0].lineno, block.lineno + 1))
    }
