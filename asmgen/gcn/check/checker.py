"""Runs each group of rules over a module, and puts their findings in order."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from asmgen.core.diagnostics import Diagnostic
from asmgen.core.location import Location
from asmgen.core.spelling import one_of
from asmgen.core.targets import Target, all_targets, as_target
from asmgen.gcn import structure
from asmgen.gcn.check.descriptors import check_descriptors
from asmgen.gcn.check.directives import check_directives
from asmgen.gcn.check.findings import error, target_directive
from asmgen.gcn.check.instructions import check_instructions
from asmgen.gcn.check.metadata import check_metadata
from asmgen.gcn.check.resources import check_resources
from asmgen.gcn.check.symbols import check_symbols
from asmgen.gcn.dialect import aimed
from asmgen.gcn.waits import check_waits
from asmgen.ir import Module

Rules = Callable[[Module, Target], Iterable[Diagnostic]]
"""A group of rules. All groups share the one `bind_module(module, target, strict=False)`."""

_RULES: tuple[Rules, ...] = (
    check_instructions,
    check_symbols,
    check_directives,
    check_descriptors,
    check_resources,
    check_metadata,
    check_waits,
)


def check(module: Module, target: Target | None = None) -> list[Diagnostic]:
    """All that is wrong with `module`, in order, for `target` or else its own."""
    if target is not None:
        module = aimed(module, as_target(target, "gcn"))
    target = target or module.target
    if target is None:
        return _lack_of_target(module)
    # A repetition makes the same mistake many times over at one place.
    findings = dict.fromkeys(finding for rules in _RULES for finding in rules(module, target))
    return sorted(findings, key=_place)


def _lack_of_target(module: Module) -> list[Diagnostic]:
    known = one_of(name for name, target in all_targets().items() if target.dialect == "gcn")
    named = structure.target_id(module)
    first = target_directive(module) or next(iter(module.instructions()), None)
    if first is None:
        return []
    if named:
        return [error("target", first, f"asmgen does not know {named.processor}", f"the targets are {known}")]
    cure = f"add an .amdgcn_target line, or check it for one of {known}"
    return [error("target", first, "nothing says which target this code is for", cure)]


def _place(finding: Diagnostic) -> list[int]:
    """The line in the file itself, and then that in each macro or included file."""
    location = finding.location or Location("", 0)
    return [place.line for place in (*reversed(location.callers), location)]
