"""Where a command's results go. Nothing that it reads, or has just written, is written over."""

import os
from collections.abc import Iterable

from asmgen.cli.output import say_bytes
from asmgen.cli.sources import STANDARD, suffix_of
from asmgen.core.errors import UsageError
from asmgen.core.files import identity, write_file


class Destination:
    """Standard output, one file, or a folder: one that exists, or a path that ends with a slash."""

    def __init__(self, path: str, inputs: Iterable[str]) -> None:
        if not path:
            raise UsageError("the output's path is empty")
        self.path = path
        self.is_folder = path != STANDARD and (os.path.isdir(path) or path.endswith(("/", os.sep)))
        self._taken = {identity(each): (each, "an input") for each in inputs if each != STANDARD}

    @property
    def suffix(self) -> str:
        """What the name of the one file ends in."""
        return "" if self.is_folder else suffix_of(self.path)

    def expect(self, count: int, cure: str = "") -> None:
        """Refuse `count` results, if there is room for only one."""
        if count > 1 and not self.is_folder and self.path != STANDARD:
            folder = "name a folder, as in `-o out/`"
            raise UsageError(f"{count} results can't share the file {self.path}; {folder}{cure}")

    def put(self, name: str, content: bytes) -> str:
        """Write one result, which in a folder is called `name`, and return the path that it has."""
        if self.path == STANDARD:
            say_bytes(content)
            return STANDARD
        path = os.path.join(self.path, name) if self.is_folder else self.path
        other, holder = self._taken.get(file := identity(path), ("", ""))
        # If another process has replaced that file meanwhile, its inode may have passed to this one.
        if other and identity(other) == file:
            raise UsageError(f"the result would replace {path}, which is {holder}; choose another with -o")
        write_file(path, content, make_folder=self.is_folder)
        self._taken[identity(path)] = path, "another result"
        return os.path.normpath(path)
