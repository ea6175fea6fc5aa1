"""Waits and padding for the statements that a builder has made."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from asmgen.core.targets import Target, as_target
from asmgen.gcn.binding import Bound, binder
from asmgen.gcn.dialect import Gcn
from asmgen.gcn.syntax.expander import Context
from asmgen.gcn.target_id import TargetId
from asmgen.gcn.waits.code import UNATTENDED, Setup
from asmgen.gcn.waits.distances import demand, exposure
from asmgen.gcn.waits.operations import Hardware, Operation, marked, operation
from asmgen.gcn.waits.patching import Setups, with_padding, with_waits
from asmgen.gcn.waits.rules import Level
from asmgen.ir import Module, Statement


def insert_waits(
    statements: Iterable[Statement],
    target: Target | str,
    wave: int | None = None,
    *,
    is_kernel: bool = True,
    tg_split: bool = False,
    trusted: Collection[Statement] = (),
) -> list[Statement]:
    """One function's `statements`, whose registers are all physical, with the waits that they lack.

    All that were given are kept, and each new one has the origin of the one that it is there for.
    An instruction in `trusted`, such as a barrier that reads may cross, waits only for its registers.
    """
    setup = Setup(_hardware(target, wave)._replace(tg_split=tg_split), not is_kernel, is_unattended=True)
    return list(with_waits(*_as_module(statements, setup), trusted).statements)


def insert_padding(
    statements: Iterable[Statement], target: Target | str, wave: int | None = None, *, xnack: bool = True
) -> list[Statement]:
    """`statements`, which have their waits, with the hazard padding that they lack.

    Only code that will never run with XNACK on may do without `xnack`.
    """
    setup = Setup(_hardware(target, wave)._replace(xnack=xnack), is_unattended=True)
    return list(with_padding(*_as_module(statements, setup)).statements)


def wait_states(first: Bound, then: Bound, target: Target | str, wave: int | None = None) -> int:
    """How many wait states must lie between two instructions, whose registers may be virtual."""
    found = demand(_operation(first, target, wave), _operation(then, target, wave), Level.CAUTION)
    return found.states if found else 0


def hazard_reach(first: Bound, target: Target | str, wave: int | None = None) -> int:
    """The most that `wait_states` is for `first` and any other instruction."""
    return exposure(_operation(first, target, wave)).reach


def _hardware(target: Target | str, wave: int | None) -> Hardware:
    chosen = binder(as_target(target, "gcn"), wave)
    return Hardware(chosen.target, chosen.wave)


def _operation(bound: Bound, target: Target | str, wave: int | None) -> Operation:
    return marked(operation(bound, _hardware(target, wave)), UNATTENDED)


def _as_module(statements: Iterable[Statement], setup: Setup) -> tuple[Module, Setups]:
    module = Module(tuple(statements), Gcn(Context(TargetId(setup.hardware.target.name))))
    return module, dict.fromkeys([None, *module.functions], setup)
