"""What a launch has found wrong."""

from __future__ import annotations

from asmgen.core.diagnostics import Diagnostic, Severity
from asmgen.core.errors import KernelFault
from asmgen.core.location import Location, Origin
from asmgen.ir import Module


class Unsupported(Exception):
    """The simulator has no semantics for what the message names. A step may raise it too."""


def foreseen(module: Module) -> list[Diagnostic]:
    """What the checker finds in `module` without running it."""
    return module.derived(_checked)


def _checked(module: Module) -> list[Diagnostic]:
    return list(module.dialect.check(module, None))


class Findings:
    """Collects each kind of finding once for each line."""

    def __init__(self) -> None:
        self._found: dict[tuple[str, Location], Diagnostic] = {}

    @property
    def warnings(self) -> list[Diagnostic]:
        return [found for found in self._found.values() if found.severity == "warning"]

    def note(
        self,
        severity: Severity,
        code: str,
        message: str,
        at: Origin,
        *notes: str,
        related: tuple[Origin, ...] = (),
    ) -> None:
        """Record a finding, and let the kernel run on, since what follows may explain it better."""
        others = tuple(dict.fromkeys(origin.resolve() for origin in related))
        self._found.setdefault(
            (code, at.resolve()), Diagnostic(severity, code, message, at.resolve(), others, notes)
        )

    def adopt(self, *findings: Diagnostic) -> None:
        """Record the checker's `findings`, now that they have come true."""
        for finding in findings:
            assert finding.location
            self._found.setdefault((finding.code, finding.location), finding)

    def fault(
        self, code: str, message: str, at: Origin, *notes: str, related: tuple[Origin, ...] = ()
    ) -> KernelFault:
        """The exception that ends the launch. Errors that were noted before come first, as likely causes."""
        # A read that came too early for its write is a race, not also a read of nothing.
        for origin in (at, *related) if code == "race" else ():
            self._found.pop(("uninitialized", origin.resolve()), None)
        self.note("error", code, message, at, *notes, related=related)
        return KernelFault(*self._errors(), *self.warnings)

    def raise_errors(self) -> None:
        """End the launch if an error has been noted."""
        if errors := self._errors():
            raise KernelFault(*errors, *self.warnings)

    def _errors(self) -> list[Diagnostic]:
        return [found for found in self._found.values() if found.severity == "error"]
