"""Runs each group of rules over a module, and puts their findings in order."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from asmgen.core.diagnostics import Diagnostic
from asmgen.core.targets import Target
from asmgen.gcn.check.instructions import check_instructions
from asmgen.gcn.dialect import aimed
from asmgen.ir import Module

Rules = Callable[[Module, Target], Iterable[Diagnostic]]
"""A group of rules. The module is for that target, and `bind_module(module, strict=False)` is cached."""

_RULES: tuple[Rules, ...] = (check_instructions,)


def check(module: Module, target: Target | None = None) -> list[Diagnostic]:
    """All that is wrong with `module`, for `target` or else its own."""
    module = aimed(module, target)
    target = target or module.target
    assert target
    return [finding for rules in _RULES for finding in rules(module, target)]
