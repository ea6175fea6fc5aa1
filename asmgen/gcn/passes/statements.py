"""The passes for one function that is given as statements, as a builder has them.

`wave` is the number of lanes, if not the target's usual one. Statements keep their origins and comments.
The results have no new waits or padding: those are added afterwards, when the registers are known.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence

from asmgen.core.errors import AllocationError
from asmgen.core.targets import Target, as_target
from asmgen.gcn.dialect import Gcn
from asmgen.gcn.passes.allocation import Allocated, allocated
from asmgen.gcn.passes.body import Body
from asmgen.gcn.passes.machine import NO_LIMITS, Limits, Machine
from asmgen.gcn.passes.scheduling import scheduled, with_last_line_ended
from asmgen.gcn.syntax.expander import Context
from asmgen.gcn.target_id import TargetId
from asmgen.ir import Module, Statement


def schedule_statements(
    statements: Sequence[Statement],
    target: Target | str,
    limits: Limits = NO_LIMITS,
    wave: int | None = None,
) -> tuple[Statement, ...]:
    """A kernel's `statements` in a better order."""
    return tuple(scheduled(_body(statements, target, wave), limits))


def allocate_statements(
    statements: Sequence[Statement],
    target: Target | str,
    limits: Limits = NO_LIMITS,
    wave: int | None = None,
) -> Allocated:
    """A kernel's `statements` with hardware registers for virtual ones, or an `AllocationError`."""
    return allocated(_body(statements, target, wave), limits)


def schedule_and_allocate(
    statements: Sequence[Statement],
    target: Target | str,
    limits: Limits = NO_LIMITS,
    wave: int | None = None,
) -> Allocated:
    """Both passes. If the new order does not fit, the order that was written is allocated instead."""
    body = _body(statements, target, wave)
    try:
        return allocated(dataclasses.replace(body, statements=scheduled(body, limits)), limits)
    except AllocationError:
        return allocated(body, limits)


def _body(statements: Sequence[Statement], target: Target | str, wave: int | None) -> Body:
    target = as_target(target, "gcn")
    module = Module(with_last_line_ended(statements), Gcn(Context(TargetId(target.name))))
    return Body(module, module.expanded, Machine(target, wave or target.lanes), is_kernel=True)
