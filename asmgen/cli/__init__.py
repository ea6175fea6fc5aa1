"""The `asmgen` command.

Each command is a function in a module of its own, which `app.py` lists. It prints through
`output.py`, and fails by raising an `AsmgenError` or through an `Outcome`. Every command's module
is imported at start-up, so one imports NumPy, the runtime and other heavy things only on use.
"""

from collections.abc import Sequence

from asmgen.cli.interrupts import Interrupt, unwinding
from asmgen.cli.status import Status

__all__ = ["main"]


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command line, by default that of this process, and return its exit status."""
    try:
        with unwinding():
            return _run(arguments)
    except Interrupt as interrupt:
        return interrupt.status


def _run(arguments: Sequence[str] | None) -> int:
    from asmgen.cli import output
    from asmgen.cli.app import app

    output.open_streams()
    try:
        app(arguments, prog_name="asmgen")
    except SystemExit as ending:
        if not isinstance(ending.code, int | None):
            raise
        return ending.code or Status.FINE
    except OSError:  # The complaint about a wrong command line could not be printed.
        return Status.MISUSE
    finally:
        output.drop_unwritten()
    return Status.FINE
