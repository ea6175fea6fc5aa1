"""Instructions as Python callables. There is one class for all of them: the spec does the rest."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

from asmgen.build.context import here, mistake
from asmgen.build.ops import UnknownName, mnemonics
from asmgen.core.diagnostics import Diagnostic
from asmgen.core.spelling import did_you_mean
from asmgen.gcn.binding import split_suffix
from asmgen.gcn.dsl.emission import append, blame, emit
from asmgen.gcn.dsl.layouts import takes_scalars
from asmgen.gcn.dsl.moves import is_scalar, pack
from asmgen.gcn.dsl.stream import stream
from asmgen.spec import Mismatch


class Op:
    """An instruction. A call takes the operands that it reads, and returns its result.

    `out=` gives the result's place instead: a `Var`, a data type for a new register, or a tuple for several
    results. Other keywords are the instruction's options. A list among the operands becomes a tuple.
    """

    def __init__(self, opcode: str) -> None:
        self.opcode = opcode

    def __repr__(self) -> str:
        return f"<gcn {self.opcode}>"

    def __call__(self, *operands: Any, out: Any = None, **options: Any) -> Any:
        given = [
            self._packed(at, each) if isinstance(each, list) else each for at, each in enumerate(operands)
        ]
        return emit(self.opcode, *given, out=out, **options)

    def _packed(self, index: int, parts: list[Any]) -> Any:
        try:
            can_be_scalar = takes_scalars(stream().binder, self.opcode, index)
        except Mismatch as mismatch:
            raise blame(mismatch) from None
        return pack(parts, file="v" if all(map(is_scalar, parts)) and not can_be_scalar else None)


def find_op(name: str) -> Op:
    """The instruction `name`, which may end in the suffix of an encoding."""
    if split_suffix(name)[0] not in mnemonics("gcn"):
        message = f"there is no gcn instruction {name}{did_you_mean(name, mnemonics('gcn'))}"
        raise UnknownName(Diagnostic("error", "unknown-instruction", message, here().resolve()))
    return Op(name)


@contextlib.contextmanager
def dual() -> Iterator[None]:
    """A `with` block whose two `v_dual_` calls are one instruction. Both read before either writes."""
    builder = stream()
    if builder.halves is not None:
        raise mistake("dual-issue", "one dual() can't be inside another")
    halves = builder.halves = []
    try:
        yield
    finally:
        builder.halves = None
    if len(halves) != 2:
        raise mistake("dual-issue", f"a dual issue has two halves, and this block has {len(halves)}")
    try:
        append(builder, " :: ".join(halves), here())
    except Mismatch as mismatch:
        raise blame(mismatch) from None
