"""Makes the diagnostics that blame a statement."""

from __future__ import annotations

from collections.abc import Iterable

from asmgen.core.diagnostics import Diagnostic, Severity
from asmgen.ir import Directive, Module, Statement


def finding(
    severity: Severity,
    code: str,
    statement: Statement,
    message: str,
    *notes: str,
    related: Iterable[Statement | None] = (),
) -> Diagnostic:
    others = tuple(other.location for other in related if other)
    return Diagnostic(severity, code, message, statement.location, others, notes, str(statement))


def error(
    code: str, statement: Statement, message: str, *notes: str, related: Iterable[Statement | None] = ()
) -> Diagnostic:
    return finding("error", code, statement, message, *notes, related=related)


def target_directive(module: Module) -> Directive | None:
    """The `.amdgcn_target` of `module`, which is to blame when its target is."""
    directives = (statement for statement in module.expanded if isinstance(statement, Directive))
    return next((directive for directive in directives if directive.name == ".amdgcn_target"), None)
