"""Reading a file of assembly in whichever dialect it is."""

from __future__ import annotations

import dataclasses
import os
import re
from collections.abc import Iterable, Mapping

from asmgen.core.errors import ParseError, UsageError
from asmgen.core.targets import Target, as_target
from asmgen.core.text import decode, read_file, refuse_lookalike
from asmgen.ir import Module

_SUFFIXES = {".ptx": "ptx", ".s": "gcn", ".asm": "gcn", ".amdgcn": "gcn", ".gcn": "gcn"}
_SIGNS = re.compile(
    r"""(?:^|(?<=[\r\ufeff]))[ \t]*+(?:
        (?P<ptx> \.version[ \t]+\d+\.\d | \.(?:target|address_size|visible|entry|func|reg)\s )
      | (?P<gcn> \.(?:amd|hsa_code_object) | \.(?:macro|include|set|rept|irp|text)\s | ;[ \t]*\w
               | (?:[sv]|ds|buffer|global|flat|scratch)_[a-z]\w*+(?![:,]) )
    )""",
    re.M | re.X,
)


def read(
    path: str | os.PathLike[str],
    target: Target | str | None = None,
    *,
    include_dirs: Iterable[str | os.PathLike[str]] = (),
    defines: Mapping[str, int | str] | None = None,
) -> Module:
    """The module in the file at `path`. Its `write` gives the same bytes back.

    The dialect is the one that the content or the suffix shows, or else that of `target`. A target that
    the file names has the last word. `include_dirs` and `defines` are for GCN, as in `gcn.parse`.
    """
    if not isinstance(path, str | os.PathLike):
        raise UsageError(f"read takes a path, not {type(path).__name__}")
    name = os.fspath(path)
    if "\n" in name:
        raise UsageError("read takes a path, and this is text; ptx.parse and gcn.parse take that")
    return read_bytes(read_file(name), name, target, include_dirs=include_dirs, defines=defines)


def read_bytes(
    content: bytes,
    file: str,
    target: Target | str | None = None,
    *,
    include_dirs: Iterable[str | os.PathLike[str]] = (),
    defines: Mapping[str, int | str] | None = None,
) -> Module:
    """The module in `content`, which has come from somewhere called `file`, such as a pipe."""
    # What follows a colon is a feature of an AMD processor.
    wanted = None if target is None else as_target(str(target).partition(":")[0]).dialect
    text, encoding = decode(content, file)
    try:
        if _dialect(text, file, wanted or ("gcn" if include_dirs or defines else "ptx")) == "gcn":
            from asmgen.gcn.dialect import parse as parse_gcn

            return parse_gcn(
                text, target, file=file, include_dirs=include_dirs, defines=defines, encoding=encoding
            )
        from asmgen.ptx.dialect import parse

        if target is not None:
            as_target(target, "ptx")
        return dataclasses.replace(parse(text, file=file), encoding=encoding)
    except ParseError:
        refuse_lookalike(text, file)
        raise


def _dialect(text: str, file: str, otherwise: str) -> str:
    suffix = os.path.splitext(file)[1].lower()
    # Clang calls its PTX `.s` too, so of the suffixes only `.ptx` outweighs the content.
    sign = None if suffix == ".ptx" else _SIGNS.search(text)
    return (sign and sign.lastgroup) or _SUFFIXES.get(suffix, otherwise)
