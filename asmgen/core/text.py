"""Reading a file of text, however it was saved."""

from __future__ import annotations

import codecs
import io
import linecache
import os
import re

from asmgen.core.diagnostics import Diagnostic
from asmgen.core.errors import ParseError, UsageError
from asmgen.core.limits import MAX_FILE_SIZE
from asmgen.core.location import Location

BYTE_ORDER_MARK = "\ufeff"

# These codecs leave the byte-order mark in the text, so it is written back. The longer marks come first.
_WIDE_ENCODINGS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_NOT_TEXT = {
    b"\x7fELF": "machine code (ELF); `cuobjdump -xptx all` extracts any PTX that it holds",
    b"\x50\xed\x55\xba": "a fat binary; `cuobjdump -xptx all` extracts the PTX that it holds",
    b"__CLANG_OFFLOAD_BUNDLE__": "a bundle of code objects; `clang-offload-bundler --unbundle` extracts them",
    b"\x1f\x8b": "compressed with gzip; unpack it first",
    b"PK\x03\x04": "a zip archive; unpack it first",
    b"BC\xc0\xde": "LLVM bitcode; `llc` compiles it to assembly",
}
# These are sought only in what has failed to parse, as a comment may hold anything.
_LOOKALIKES = {
    r"(?m)^Fatbin (ptx|elf) code:": "a listing from cuobjdump; `cuobjdump -xptx all` writes the PTX alone",
    r"\sfile format elf\d+-": "a listing from objdump; keep only its instructions, and give --target",
    r"\Aversion https://git-lfs": "a pointer of Git LFS; `git lfs pull` gets the file itself",
    r"\0[^\0\s\x1a]": "binary data",
}
_OPENING = 4096


def read_file(path: str) -> bytes:
    """The bytes at `path`, or for a pipe, enough of them to show that it is over the limit."""
    try:
        with open(path, "rb") as file:
            if os.fstat(file.fileno()).st_size > MAX_FILE_SIZE:
                raise too_large(path)
            if not file.seekable():
                remember_lines(path, "")
            return file.read(MAX_FILE_SIZE + 1)
    except (OSError, ValueError) as error:
        raise UsageError(f"can't read {path}: {getattr(error, 'strerror', None) or error}") from error


def remember_lines(path: str, text: str) -> None:
    """Quote `text` for the pipe at `path`. Opening that again would wait for ever for a writer."""
    linecache.cache[path] = (len(text), None, io.StringIO(text).readlines(), path)


def decode(content: bytes, file: str) -> tuple[str, str]:
    """The text in `content`, and the encoding that turns it back into the same bytes."""
    if len(content) > MAX_FILE_SIZE:
        raise too_large(file)
    for magic, description in _NOT_TEXT.items():
        if content.startswith(magic):
            raise _refusal(file, "not-text", f"this is not assembly but {description}")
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


def refuse_lookalike(text: str, file: str) -> None:
    """Say what `text` is, if that tells more than the syntax error in it."""
    for sign, description in _LOOKALIKES.items():
        if re.search(sign, text[:_OPENING]):
            raise _refusal(file, "not-text", f"this is not assembly but {description}")


def too_large(file: str) -> ParseError:
    return _refusal(file, "limit", f"the file is over the limit of {MAX_FILE_SIZE >> 20} MB")


def _refusal(file: str, code: str, message: str) -> ParseError:
    # A blank quote keeps the diagnostic from opening the file to show its first line.
    return ParseError(Diagnostic("error", code, message, Location(file, 1), quote=" "))
