"""The files that a command is given, standard input among them."""

import contextlib
import os
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from asmgen.core.errors import ParseError, UsageError
from asmgen.core.limits import MAX_FILE_SIZE
from asmgen.core.targets import Target
from asmgen.core.text import read_file
from asmgen.ir import Module

STANDARD = "-"
"""In place of a path, this means standard input or output."""

_IMPORT = re.compile(rb"^(from|import) asmgen\b", re.M)
_NOT_ASSEMBLY = "this is Python, not assembly; check, build and run take it as a .py file, or with --python"


@dataclass(frozen=True, slots=True)
class Reading:
    """What assembly is read with. All but the `target`, which may have features, is for GCN alone."""

    target: str | None = None
    include_dirs: tuple[str, ...] = ()
    defines: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Source:
    """One input. A Python one is run, to get the kernels that it defines."""

    path: str
    reading: Reading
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
        if self.path != STANDARD:
            return read_file(self.path)
        if sys.stdin is None:
            raise UsageError("can't read standard input: it is closed")
        try:
            return sys.stdin.buffer.read(MAX_FILE_SIZE + 1)
        except OSError as error:
            raise UsageError(f"can't read standard input: {error.strerror}") from None

    def assembly(self, target: Target | None = None) -> Module:
        """The module that it spells. `target` serves when neither it nor the command line names one."""
        if self.is_python:
            raise UsageError(_NOT_ASSEMBLY)
        content = self.content()
        try:
            if self.reading.target is None and target is not None:
                # Another vendor's target is no mistake of the user's, and says nothing about this file.
                with contextlib.suppress(UsageError):
                    return self._read(content, target)
            return _with_features(self._read(content, self.reading.target), self.reading.target)
        except ParseError:
            if _IMPORT.search(content):
                raise UsageError(_NOT_ASSEMBLY) from None
            raise

    def _read(self, content: bytes, target: Target | str | None) -> Module:
        from asmgen.files import read_bytes

        how = self.reading
        return read_bytes(content, self.name, target, include_dirs=how.include_dirs, defines=how.defines)


def _with_features(module: Module, target: str | None) -> Module:
    """`module`, unless `target` has features that its own `.amdgcn_target` has overruled."""
    if target is not None and ":" in target:
        from asmgen.gcn.structure import target_id
        from asmgen.gcn.target_id import TargetId

        if (own := target_id(module)) != TargetId.parse(target):
            raise UsageError(f"the file is for {own}, not {target}; change its .amdgcn_target")
    return module


def suffix_of(path: str) -> str:
    """In lower case, as a name may come from a system that makes no difference."""
    return os.path.splitext(path)[1].lower()


def sources(paths: list[str] | None, reading: Reading, python: bool = False) -> list[Source]:
    """The inputs at `paths`, each once, or else standard input."""
    if not paths and (sys.stdin is None or sys.stdin.isatty()):
        raise UsageError("there is nothing to read; name a file, or pipe one in")
    found = [
        Source(path, reading, python or suffix_of(path) == ".py")
        for path in dict.fromkeys(paths or [STANDARD])
    ]
    if ":" in (reading.target or "") and any(source.is_python for source in found):
        raise UsageError("features in --target are for GCN assembly; give a Python file the processor alone")
    return found
