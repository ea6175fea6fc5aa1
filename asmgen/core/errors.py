"""The errors and warnings that asmgen raises."""

from __future__ import annotations

from asmgen.core.diagnostics import Diagnostic
from asmgen.core.location import Location


class AsmgenError(Exception):
    """The base of every error."""


class UsageError(AsmgenError, ValueError):
    """A function was given an argument that it can't use."""


class ToolError(AsmgenError):
    """An outside program or package is missing, or failed."""


class DeviceError(AsmgenError):
    """A device is missing, or its driver refused a request."""


class LaunchError(UsageError):
    """A launch's arguments or geometry don't fit the kernel."""


class _Findings(Exception):
    """An exception that is made of diagnostics."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = list(diagnostics)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class SourceError(_Findings, AsmgenError):
    """A mistake in a program. The attributes describe the first of its `diagnostics`."""

    @property
    def code(self) -> str:
        return self.diagnostics[0].code

    @property
    def location(self) -> Location | None:
        return self.diagnostics[0].location

    @property
    def line(self) -> int | None:
        return self.diagnostics[0].line

    @property
    def column(self) -> int | None:
        return self.location.column if self.location else None


class SpecError(SourceError):
    """A mistake in an instruction set's description."""


class ParseError(SourceError):
    """Assembly text that can't be read."""


class BuildError(SourceError):
    """A wrong call while an instruction stream was being built."""


class AllocationError(SourceError):
    """A function's values don't fit in the registers that it may have."""


class AssemblyError(SourceError):
    """The vendor's assembler refused a module."""


class KernelFault(SourceError):
    """A kernel went wrong while it ran."""


class KernelWarning(_Findings, UserWarning):
    """A kernel works, but is slower or more fragile than it was meant to be."""
