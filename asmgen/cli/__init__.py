"""The `asmgen` command.

Each command is a function in a module of its own, which `app.py` lists. It prints through
`output.py`, and fails by raising an `AsmgenError` or through an `Outcome`. Every command's module
is imported at start-up, so one imports NumPy, the runtime and other heavy things only on use.
"""

from collections.abc import Sequence

from asmgen.cli.status import Status

__all__ = ["main"]


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command line, by default that of this process, and return its exit status."""
    try:
        from asmgen.cli.app import app

        app(arguments, prog_name="asmgen")
    except KeyboardInterrupt:
        return Status.INTERRUPTED
    except SystemExit as ending:
        if not isinstance(ending.code, int | None):
            raise
        return ending.code or Status.FINE
    return Status.FINE
