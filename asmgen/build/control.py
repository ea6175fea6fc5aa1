"""Labels, and the conditions and loops that are lowered to them."""

from __future__ import annotations

import operator
import sys
from collections.abc import Iterator
from types import TracebackType
from typing import Self

from asmgen import ir
from asmgen.build.builder import Body, Builder
from asmgen.build.bytecode import assigned_name
from asmgen.build.context import current, here, mistake
from asmgen.build.lowering import Block, Loop
from asmgen.build.traps import LoopWatch, WhenWatch
from asmgen.build.values import Argument, Value, Var
from asmgen.core.dtypes import DType, as_dtype, s32, s64, u32
from asmgen.core.location import Origin


class Label(Argument):
    """A place to branch to. Instructions can name it before it is placed."""

    def __init__(self, body: Body, name: str, *, exact: bool = False) -> None:
        self.key = Label
        self.name = name if exact else body.unique(name)
        self.placed: ir.Label | None = None
        self.first_use: Origin | None = None
        self._body = body
        body.labels.append(self)

    def place(self) -> Self:
        """Put the label before the next instruction."""
        self._require_own_function()
        if self.placed is not None:
            message = f"the label {self.name} was already placed, at {self.placed.location}"
            raise mistake("label", message, related=self.placed.origin)
        self.placed = ir.Label(("", ":\n"), here(), self.name)
        self._body.statements.append(self.placed)
        return self

    def use(self) -> ir.Name:
        """The label as an operand."""
        self._require_own_function()
        self.first_use = self.first_use or here()
        return ir.Name(self.name)

    def _require_own_function(self) -> None:
        if current().body is not self._body:
            raise mistake("scope", f"the label {self.name} belongs to another kernel")

    def __format__(self, spec: str) -> str:
        return format(self.use().text, spec)

    def __repr__(self) -> str:
        return f"<label {self.name}>"


class _Entered:
    """A `with` statement around a block that has been opened."""

    def __init__(self, builder: Builder, block: Block) -> None:
        self._builder = builder
        self._block = block
        # Should the caller forget `with`, the label is never placed, and that is reported here.
        block.end.use()

    def __enter__(self) -> None:
        self._watch = WhenWatch(sys._getframe(1))
        self._builder.body.scopes.append(self._block)

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        body, block = self._builder.body, self._block
        if error is not None:
            del body.scopes[body.scopes.index(block) :]
            self._builder.lowering.close_block(block)
            return
        body.close(block)
        self._builder.lowering.close_block(block)
        body.last_when = (block, body.statements[-1]) if block.kind == "when" else None
        self._watch.verify(block)


def when(condition: Value | bool, *, uniform: bool = False) -> _Entered:
    """A `with` block that runs only in the threads where `condition` holds.

    `uniform` promises that all threads of a warp or wave agree.
    """
    builder = current()
    block = Block("when", here(), Label(builder.body, "end_when"))
    builder.lowering.open_when(block, condition, uniform)
    return _Entered(builder, block)


def otherwise() -> _Entered:
    """A `with` block for the threads that skipped the `when` block just before it."""
    builder = current()
    body = builder.body
    if body.last_when is None or body.last_when[1] is not body.statements[-1]:
        raise mistake("otherwise", "otherwise() must come straight after a `with when(...)` block")
    block = Block("otherwise", here(), Label(body, "end_otherwise"))
    builder.lowering.open_otherwise(block, body.last_when[0])
    body.last_when = None
    return _Entered(builder, block)


def loop(*bounds: Value | int, dtype: DType | None = None, unroll: bool = True) -> Iterator[Value]:
    """A loop that runs with the kernel: `loop(stop)` or `loop(start, stop, step)`, read as `range` does.

    `loop()` runs until `break_`. A step that is not a constant must be positive. The counter has
    the type of the bounds, or `dtype`. With `unroll=False`, the assembler keeps one copy of the body.
    """
    if len(bounds) > 3:
        raise mistake("loop", f"loop takes a start, a stop and a step at most, got {len(bounds)} bounds")
    given = [_bound(bound) for bound in bounds]
    start, stop, step = [*given, 1][:3] if len(given) > 1 else (0, given[0] if given else None, 1)
    counter_type = as_dtype(dtype) if dtype else _counter_type(given)
    if isinstance(step, int) and (step == 0 or (step < -1 and counter_type.family != "signed")):
        cause = (
            "would never end" if step == 0 else f"could pass 0, which {counter_type} can't; give dtype=s32"
        )
        raise mistake("loop", f"a loop with a step of {step} {cause}")
    return _iterate(current(), counter_type, start, stop, step, unroll)


def _iterate(
    builder: Builder,
    dtype: DType,
    start: Value | int,
    stop: Value | int | None,
    step: Value | int,
    unroll: bool,
) -> Iterator[Value]:
    body, lowering, frame = builder.body, builder.lowering, sys._getframe(1)
    counter = lowering.counter(dtype, assigned_name(frame), start, step)
    counter.set(start)
    top = Label(body, "loop")
    scope = Loop("loop", here(), top, Label(body, f"{top.name}_next"), Label(body, f"{top.name}_end"))
    lowering.open_loop(scope)
    if not unroll:
        builder.forbid_unrolling()
    body.scopes.append(scope)
    if stop is not None:
        is_done = counter <= stop if isinstance(step, int) and step < 0 else counter >= stop
        lowering.escape(scope, scope.end, is_done)

    first, watch = len(body.statements), LoopWatch(frame)
    index = counter.frozen()
    index.scope = scope
    yield index
    body.close(scope)
    watch.verify(scope, body.statements[first:])

    lowering.close_pass(scope)
    if isinstance(step, int) and step < 0:
        counter -= -step
    else:
        counter += step
    lowering.close_loop(scope)


def break_(condition: Value | bool = True) -> None:
    """Leave the innermost `loop`, in the threads where `condition` holds."""
    innermost = _innermost_loop("break_")
    current().lowering.escape(innermost, innermost.end, condition)


def continue_(condition: Value | bool = True) -> None:
    """Go on to the next pass of the innermost `loop`, in the threads where `condition` holds."""
    innermost = _innermost_loop("continue_")
    current().lowering.escape(innermost, innermost.next, condition)


def _innermost_loop(what: str) -> Loop:
    for scope in reversed(current().body.scopes):
        if isinstance(scope, Loop):
            return scope
    raise mistake("loop", f"{what}() is not inside a loop()", "a Python `for` over range() is unrolled")


def _bound(bound: Value | int) -> Value | int:
    """`bound` as it is now: as with `range`, a later change to a variable does not move it."""
    if isinstance(bound, Value) and (bound.dtype.is_integer or bound.dtype.family == "bits"):
        return current().snapshot(bound) if isinstance(bound, Var) else bound.held()
    if isinstance(bound, Value) or not hasattr(bound, "__index__"):
        raise mistake("loop", f"the bounds of a loop are integers, got {bound!r}")
    return operator.index(bound)


def _counter_type(bounds: list[Value | int]) -> DType:
    types = [bound.dtype for bound in bounds if isinstance(bound, Value)]
    if types:
        return next((dtype for dtype in types if dtype.is_integer), as_dtype(f"u{types[0].bits}"))
    # Half of each type's range is kept free, so that the last step can't wrap round.
    constants = [bound for bound in bounds if isinstance(bound, int)]
    if any(abs(bound) >= 1 << 30 for bound in constants):
        return s64
    return s32 if any(bound < 0 for bound in constants) else u32
