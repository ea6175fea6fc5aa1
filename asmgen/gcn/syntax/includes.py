"""Finds and reads the files that `.include` names."""

from __future__ import annotations

import os
from dataclasses import dataclass, field

from asmgen.core.errors import UsageError
from asmgen.core.text import decode, read_file
from asmgen.gcn.syntax.scanner import Scanner
from asmgen.gcn.syntax.tokens import Mistake
from asmgen.ir import Statement


def content(path: str) -> bytes:
    try:
        return read_file(path)
    except UsageError as error:
        raise Mistake(str(error), code="include") from None


@dataclass(frozen=True, slots=True, eq=False)
class Includes:
    """Reads each file once, so that a module and its edited copies agree whatever happens on disk."""

    folders: tuple[str, ...] = ()
    _files: dict[tuple[str, str], tuple[Statement, ...]] = field(default_factory=dict, repr=False)

    def statements(self, name: str, including: str, scanner: Scanner) -> tuple[Statement, ...]:
        """The statements of the file that the one at `including` calls `name`."""
        if (name, including) not in self._files:
            path = self.find(name, including)
            text, _ = decode(content(path), path)
            self._files[name, including] = scanner.scan(text if text.endswith("\n") else f"{text}\n", path)
        return self._files[name, including]

    def find(self, name: str, including: str) -> str:
        """The path of `name`. It is sought where llvm-mc would, and then beside the file that names it."""
        folders = dict.fromkeys(["", *self.folders, os.path.dirname(including)])
        for folder in folders:
            if os.path.isfile(path := os.path.join(folder, name)):
                return path
        tried = ", ".join(folder or "the current folder" for folder in folders)
        notes = f"looked in {tried}", "name its folder with -I or include_dirs="
        raise Mistake(f"there is no file {name!r}", *notes, code="include")
