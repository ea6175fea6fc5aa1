"""Printing. Results go to standard output, and remarks about them to standard error.

Text is printed as it is: assembly is full of brackets that a markup language would take for its own.
"""

import contextlib
import errno
import json
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TextIO

import typer

from asmgen.core.diagnostics import Diagnostic

_COLOURS = {"error": typer.colors.RED, "warning": typer.colors.YELLOW}

# A line quoted from someone's file must not be able to drive the terminal. The last range is how
# Python holds the bytes of a name that are not in the locale's encoding.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\udc80-\udcff]")


def say(text: str = "") -> None:
    """Print a result."""
    _write(_harmless(text), sys.stdout)


def remark(text: str) -> None:
    """Print something that is not a result, where a pipe won't take it for one."""
    _write(_harmless(text), sys.stderr)


def say_json(data: object) -> None:
    """Print a result for a program to read."""
    _write(json.dumps(data, indent=2, allow_nan=False), sys.stdout)


def stamped(command: str, data: dict[str, Any] | list[dict[str, Any]], version: int = 1) -> object:
    """`data`, or each item of it, with the name and the version that docs/formats.md gives its format."""
    stamp = {"format": f"asmgen-{command}", "version": version}
    return stamp | data if isinstance(data, dict) else [stamp | item for item in data]


def say_bytes(content: bytes) -> None:
    """Print the content of a file, with its own encoding and line endings."""
    # An unbuffered stream may take only a part.
    rest = memoryview(content)
    with _writing(sys.stdout):
        while rest:
            rest = rest[sys.stdout.buffer.write(rest) :]
        sys.stdout.buffer.flush()


def show(diagnostic: Diagnostic, stream: TextIO, file: str | None = None) -> None:
    """Print `diagnostic`. `file` is named when the diagnostic has no place of its own."""
    text = _harmless(f"{file}: {diagnostic}" if file and not diagnostic.location else str(diagnostic))
    if stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb":
        label = f"{diagnostic.severity}[{diagnostic.code}]"
        text = text.replace(label, typer.style(label, fg=_COLOURS[diagnostic.severity], bold=True), 1)
    _write(text, stream)


def columns(rows: Iterable[Sequence[str]], indent: str = "") -> list[str]:
    """`rows` as lines whose cells are aligned."""
    rows = list(rows)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [(indent + "  ".join(map(str.ljust, row, widths))).rstrip() for row in rows]


def open_streams() -> None:
    """Stand in for the streams that the process was started without. Results then fail to be written."""
    if sys.stdout is None:
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    if sys.stderr is None:
        sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")


def drop_unwritten() -> None:
    """Discard what the streams can't take, or Python would try it again on exit, and complain."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _harmless(text: str) -> str:
    return _CONTROLS.sub(lambda control: f"\\x{ord(control[0]) & 0xFF:02x}", text)


def _write(line: str, stream: TextIO) -> None:
    encoding = stream.encoding or "utf-8"
    with _writing(stream):
        print(line.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)


@contextlib.contextmanager
def _writing(stream: TextIO) -> Iterator[None]:
    """A result that is lost ends the command. A remark that is lost must not stop work on files."""
    try:
        yield
    except OSError as error:
        if stream is not sys.stderr:
            cause = "it is closed" if error.errno == errno.EBADF else error.strerror
            raise OSError(error.errno, f"can't write standard output: {cause}") from None
