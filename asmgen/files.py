"""Reading a file of assembly, however it was saved."""

from __future__ import annotations

import codecs
import dataclasses
import os

from asmgen.core.diagnostics import Diagnostic
from asmgen.core.errors import ParseError, UsageError
from asmgen.core.location import Location
from asmgen.core.targets import Target, as_target
from asmgen.ir import Module
from asmgen.ir.module import MAX_FILE_SIZE
from asmgen.ptx.dialect import parse

# These codecs leave the byte-order mark in the text, so it is written back. The longer marks come first.
_WIDE_ENCODINGS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_NOT_TEXT = {
    b"\x7fELF": "machine code (ELF); `cuobjdump -ptx` extracts the PTX that a program holds",
    b"\x50\xed\x55\xba": "a fat binary; `cuobjdump -ptx` extracts the PTX that it holds",
    b"\x1f\x8b": "compressed with gzip; unpack it first",
    b"PK\x03\x04": "a zip archive; unpack it first",
    b"BC\xc0\xde": "LLVM bitcode; `llc` compiles it to assembly",
}


def read(path: str | os.PathLike[str], target: Target | str | None = None) -> Module:
    """The module in the file at `path`. Its `write` gives the same bytes back.

    PTX names its own target, so `target` need only be one of PTX's.
    """
    if not isinstance(path, str | os.PathLike):
        raise UsageError(f"read takes a path, not {type(path).__name__}")
    name = os.fspath(path)
    if "\n" in name:
        raise UsageError("read takes a path, and this is text; ptx.parse takes that")
    try:
        with open(name, "rb") as file:
            if os.fstat(file.fileno()).st_size > MAX_FILE_SIZE:
                raise _too_large(name)
            content = file.read(MAX_FILE_SIZE + 1)
    except (OSError, ValueError) as error:
        raise UsageError(f"can't read {name}: {getattr(error, 'strerror', None) or error}") from error
    return read_bytes(content, name, target)


def read_bytes(content: bytes, file: str, target: Target | str | None = None) -> Module:
    """The module in `content`, which has come from somewhere called `file`, such as a pipe."""
    if target is not None:
        as_target(target, "ptx")
    if len(content) > MAX_FILE_SIZE:
        raise _too_large(file)
    for magic, description in _NOT_TEXT.items():
        if content.startswith(magic):
            raise _refusal(file, "not-text", f"this is not assembly but {description}")
    text, encoding = _decode(content, file)
    return dataclasses.replace(parse(text, file), encoding=encoding)


def _decode(content: bytes, file: str) -> tuple[str, str]:
    """The text in `content`, and the encoding that turns it back into the same bytes."""
    if content.startswith(codecs.BOM_UTF8):
        return content.decode("utf-8", "surrogateescape"), "utf-8"
    encoding = next((name for mark, name in _WIDE_ENCODINGS.items() if content.startswith(mark)), "utf-8")
    if encoding == "utf-8" and 0 in content[:2]:
        message = "this is binary data, or UTF-16 with no byte-order mark; save it as UTF-8"
        raise _refusal(file, "not-text", message)
    try:
        return content.decode(encoding), encoding
    except UnicodeDecodeError as error:
        if encoding == "utf-8":
            # Latin-1 has a character for every byte, so any other 8-bit encoding also comes back unchanged.
            return content.decode("latin-1"), "latin-1"
        message = f"this starts as {encoding} text does, but byte {error.start} is not: {error.reason}"
        raise _refusal(file, "not-text", message) from None


def _too_large(file: str) -> ParseError:
    return _refusal(file, "limit", f"the file is over the limit of {MAX_FILE_SIZE >> 20} MB")


def _refusal(file: str, code: str, message: str) -> ParseError:
    # A blank quote keeps the diagnostic from opening the file to show its first line.
    return ParseError(Diagnostic("error", code, message, Location(file, 1), quote=" "))
