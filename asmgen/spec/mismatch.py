"""Why an instruction is not one that the spec has."""

from asmgen.core.diagnostics import Diagnostic
from asmgen.core.errors import AsmgenError
from asmgen.core.location import Location


class Mismatch(AsmgenError):
    """A diagnostic that lacks its place, which only the caller knows. `operand` indexes the one at fault."""

    def __init__(self, code: str, message: str, *notes: str, operand: int | None = None) -> None:
        super().__init__(code, message, *notes)
        self.code = code
        self.message = message
        self.notes = notes
        self.operand = operand

    def __str__(self) -> str:
        return self.message

    def at(self, location: Location, quote: str | None = None) -> Diagnostic:
        return Diagnostic("error", self.code, self.message, location, notes=self.notes, quote=quote)
