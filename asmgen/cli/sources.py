"""The files that a command is given, standard input among them."""

import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path

from asmgen.core.errors import ParseError, UsageError
from asmgen.core.limits import MAX_FILE_SIZE
from asmgen.core.targets import Target
from asmgen.ir import Module

STANDARD = "-"
"""In place of a path, this means standard input or output."""

_IMPORT = re.compile(rb"^(from|import) asmgen\b", re.M)
_NOT_ASSEMBLY = "this is Python, not assembly; check, build and run take it as a .py file, or with --python"


@dataclass(frozen=True, slots=True)
class Source:
    """One input. A Python one is run, to get the kernels that it defines."""

    path: str
    is_python: bool = False

    @property
    def name(self) -> str:
        """What messages call it."""
        return "<stdin>" if self.path == STANDARD else self.path

    @property
    def stem(self) -> str:
        """What the files made from it are named after."""
        return "stdin" if self.path == STANDARD else Path(self.path).stem

    @property
    def is_file(self) -> bool:
        """Whether it is on a disk, unlike a pipe."""
        return self.path != STANDARD and os.path.isfile(self.path)

    def content(self) -> bytes:
        """Its bytes, or enough of them to show that it is over the limit."""
        try:
            if self.path == STANDARD:
                return sys.stdin.buffer.read(MAX_FILE_SIZE + 1) if sys.stdin else b""
            with open(self.path, "rb") as file:
                return file.read(MAX_FILE_SIZE + 1)
        except OSError as error:
            raise UsageError(f"can't read {self.name}: {error.strerror}") from None

    def assembly(self, target: Target | None = None) -> Module:
        """The module that it spells."""
        from asmgen.files import read_bytes

        if self.is_python:
            raise UsageError(_NOT_ASSEMBLY)
        content = self.content()
        try:
            return read_bytes(content, self.name, target)
        except ParseError:
            if _IMPORT.search(content):
                raise UsageError(_NOT_ASSEMBLY) from None
            raise


def sources(paths: list[str] | None, python: bool = False) -> list[Source]:
    """The inputs at `paths`, each once, or else standard input."""
    if not paths and (sys.stdin is None or sys.stdin.isatty()):
        raise UsageError("there is nothing to read; name a file, or pipe one in")
    return [Source(path, python or path.endswith(".py")) for path in dict.fromkeys(paths or [STANDARD])]
