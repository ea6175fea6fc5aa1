"""Why an instruction is not one that the spec has."""

from __future__ import annotations

from typing import TYPE_CHECKING

from asmgen.core.diagnostics import Diagnostic
from asmgen.core.errors import AsmgenError
from asmgen.core.location import Location

if TYPE_CHECKING:
    from asmgen.spec.expressions import Kind


class Mismatch(AsmgenError):
    """A diagnostic that lacks its place, which only the caller knows.

    `operand` indexes the one at fault, and `wanted` has the kinds that would have fitted there.
    """

    def __init__(
        self, code: str, message: str, *notes: str, operand: int | None = None, wanted: tuple[Kind, ...] = ()
    ) -> None:
        super().__init__(code, message, *notes)
        self.code = code
        self.message = message
        self.notes = notes
        self.operand = operand
        self.wanted = wanted

    def __str__(self) -> str:
        return self.message

    def at(self, location: Location, quote: str | None = None) -> Diagnostic:
        return Diagnostic("error", self.code, self.message, location, notes=self.notes, quote=quote)
