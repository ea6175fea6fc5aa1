"""A cache on disk for results that can always be made again.

An entry is one file: a checksum, then the payload. It appears by an atomic rename, so
processes may share the folder without locks, and a damaged entry reads as a missing one.
"""

import contextlib
import hashlib
from collections.abc import Callable
from pathlib import Path

from asmgen.core.files import replace_file
from asmgen.core.folders import cache_folder

_CHECKSUM_BYTES = hashlib.sha256().digest_size


def cache_key(*parts: str | bytes) -> str:
    """A key that changes when any of `parts` does."""
    digest = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="surrogatepass") if isinstance(part, str) else part
        digest.update(len(data).to_bytes(8, "little") + data)
    return digest.hexdigest()


def load(section: str, key: str) -> bytes | None:
    """The payload stored under `key`, unless it is missing or damaged."""
    folder = cache_folder()
    return read(folder / section / key, key) if folder else None


def store(section: str, key: str, payload: bytes) -> None:
    """Keep `payload` under `key`."""
    if folder := cache_folder():
        write(folder / section / key, key, payload)


def assembled(section: str, key: str, run: Callable[[], tuple[bytes, bytes]]) -> tuple[bytes, bytes]:
    """An assembler's log and its output, from an earlier `run` if there was one.

    The log is kept, and not its diagnostics, because equal text may come from different places.
    """
    entry = load(section, key)
    if entry is None:
        log, output = run()
        entry = log.replace(b"\0", b"") + b"\0" + output
        store(section, key, entry)
    log, _, output = entry.partition(b"\0")
    return log, output


def read(path: Path, key: str) -> bytes | None:
    """The payload of the entry at `path`, if it is whole and was made for `key`."""
    try:
        entry = path.read_bytes()
    except OSError:
        return None
    checksum, payload = entry[:_CHECKSUM_BYTES], entry[_CHECKSUM_BYTES:]
    return payload if checksum == _checksum(key, payload) else None


def write(path: Path, key: str, payload: bytes) -> None:
    """Make an entry at `path`. A full or read-only disk only costs time, so it is no error."""
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, _checksum(key, payload) + payload)


def _checksum(key: str, payload: bytes) -> bytes:
    return hashlib.sha256(key.encode() + payload).digest()
