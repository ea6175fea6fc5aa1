"""Running a vendor's program, such as an assembler."""

import subprocess
from collections.abc import Sequence

from asmgen.core.errors import ToolError, UsageError


def execute(
    path: str, arguments: Sequence[str], folder: str | None = None
) -> subprocess.CompletedProcess[bytes]:
    """Run the program at `path` in `folder`. All that it says is in the result's `stdout`."""
    try:
        return subprocess.run(
            [path, *arguments],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
    except OSError as error:
        raise ToolError(f"{path} can't be run: {error.strerror}") from None


def require_words(options: Sequence[str]) -> None:
    """Refuse one string, which would pass for a sequence of options of one letter each."""
    if isinstance(options, str):
        raise UsageError(f"options are a list of words, as in {options.split()}, not one string")
