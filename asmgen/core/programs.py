"""Running a vendor's program, such as an assembler."""

import contextlib
import re
import signal
import struct
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from asmgen.core.errors import ToolError, UsageError

_CURE = "make room there, or name another in TMPDIR"
_NO_ROOM = re.compile(rb"(?im)error:.*: (No space left on device|Disk quota exceeded|File too large)$")
# A signal of these kinds comes from outside, and says nothing about the program's input.
_STOPS = {
    -each: each for each in signal.Signals if re.fullmatch("SIG(INT|TERM|HUP|KILL|XCPU|XFSZ)", each.name)
}
_ELF_HEADER = struct.Struct("<32xQQ6x4H2x")


def execute(
    path: str, arguments: Sequence[str], folder: str | None = None
) -> subprocess.CompletedProcess[bytes]:
    """Run the program at `path` in `folder`. All that it says is in the result's `stdout`."""
    try:
        done = subprocess.run(
            [path, *arguments],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
    except OSError as error:
        raise ToolError(f"{path} can't be run: {error.strerror}") from None
    if stop := _STOPS.get(done.returncode):
        cause = "perhaps for lack of memory" if stop.name == "SIGKILL" else signal.strsignal(stop)
        raise ToolError(f"{path} was stopped by {stop.name}: {cause}")
    if done.returncode and (complaint := _NO_ROOM.search(done.stdout)):
        raise _no_room(complaint[1].decode())
    return done


@contextlib.contextmanager
def workshop(name: str, content: bytes) -> Iterator[str]:
    """A temporary folder for a program to run in, which holds its input."""
    with contextlib.ExitStack() as stack:
        try:
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="asmgen-"))
            Path(folder, name).write_bytes(content)
        except OSError as error:
            raise _no_room(error.strerror or str(error)) from None
        yield folder


def read_elf(path: Path) -> bytes:
    """The machine code at `path`. On a full disk, ptxas leaves a part of it and says that all is well."""
    image = path.read_bytes()
    if len(image) < _ELF_HEADER.size or (image.startswith(b"\x7fELF\2") and len(image) < _extent(image)):
        raise _no_room("the assembler's output was cut short")
    return image


def _extent(image: bytes) -> int:
    """Where the later of the two tables ends. Assemblers write one of them last."""
    segments, sections, *sizes = _ELF_HEADER.unpack_from(image)
    return int(max(segments + sizes[0] * sizes[1], sections + sizes[2] * sizes[3]))


def _no_room(cause: str) -> ToolError:
    folder = f"the temporary folder {tempfile.tempdir}" if tempfile.tempdir else "a temporary folder"
    return ToolError(f"can't write in {folder}: {cause}; {_CURE}")


def require_words(options: Sequence[str]) -> None:
    """Refuse one string, which would pass for a sequence of options of one letter each."""
    if isinstance(options, str):
        raise UsageError(f"options are a list of words, as in {options.split()}, not one string")
