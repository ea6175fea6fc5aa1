"""What a GPU gave for each trial, in a form small enough to keep."""

from __future__ import annotations

import dataclasses
import hashlib
import json
import lzma
from dataclasses import dataclass
from pathlib import Path

from asmgen.core.errors import UsageError
from tools.differential.running import Outcome
from tools.differential.values import VERSION


def digest(outcome: Outcome) -> str:
    return hashlib.sha256(b"".join(column.tobytes() for column in outcome.outputs)).hexdigest()[:10]


@dataclass(frozen=True, slots=True)
class Record:
    """`digests` has each trial's text, so that a replay does not depend on what the spec says by then."""

    device: str
    target: str
    ptxas: str
    ptx_version: str
    seed: int
    rows: int
    digests: dict[str, str]
    values_version: int = VERSION

    def write(self, path: Path) -> None:
        path.write_bytes(lzma.compress(json.dumps(dataclasses.asdict(self), indent=0).encode()))

    @classmethod
    def read(cls, path: Path) -> Record:
        record = cls(**json.loads(lzma.decompress(path.read_bytes())))
        if record.values_version != VERSION:
            raise UsageError(f"{path} was made with other operands; record it again on a GPU")
        return record
