"""A file of results that only grows, so that an interrupt, a full disk or a second writer loses none.

Each line is a JSON object that names its format and version, and is appended by one write.
"""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from asmgen.core.errors import UsageError


@dataclass(frozen=True, slots=True)
class Journal:
    path: Path
    format: str
    version: int

    def read(self) -> list[dict[str, Any]]:
        """The records, oldest first. A line that was cut short is passed over."""
        if os.path.exists(self.path) and not os.path.isfile(self.path):
            raise UsageError(f"{self.path} is a folder, a pipe or a device, and results are kept in a file")
        try:
            lines = self.path.read_bytes().splitlines()
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError as error:
            raise UsageError(f"can't read {self.path}: {error.strerror}") from None
        return [record for number, line in enumerate(lines, 1) if (record := self._record(line, number))]

    def append(self, record: Mapping[str, Any]) -> None:
        line = json.dumps({"format": self.format, "version": self.version, **record}, allow_nan=False)
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with open(self.path, "ab+") as file:
                file.seek(max(file.tell() - 1, 0))
                # The last line may have been cut short, and must not take this one with it.
                file.write(b"\n" * (file.read(1) not in b"\n") + f"{line}\n".encode())
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise UsageError(f"can't write {self.path}: {error.strerror}") from None

    def _record(self, line: bytes, number: int) -> dict[str, Any] | None:
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            opening = f'{{"format": "{self.format}"'.encode()
            if opening.startswith(line.strip(b" \t\0")[: len(opening)]):
                return None
            record = None
        if not isinstance(record, dict) or record.get("format") != self.format:
            raise UsageError(f"{self.path}:{number}: this is no line of an {self.format} file")
        if not isinstance(record.get("version"), int):
            raise UsageError(f"{self.path}:{number}: this line has no number for its version; remove it")
        if record["version"] != self.version:
            raise UsageError(
                f"{self.path}:{number}: this is version {record['version']} of {self.format}, "
                f"and this asmgen reads version {self.version}; upgrade it"
            )
        return record
