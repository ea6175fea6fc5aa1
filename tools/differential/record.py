"""What a GPU gave for each trial, in a form small enough to keep."""

from __future__ import annotations

import dataclasses
import hashlib
import json
import lzma
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from asmgen import Device
from asmgen.core.errors import UsageError
from asmgen.core.targets import Version
from tools.differential.running import Outcome, run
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

    def replay(self, trials: Iterable[str]) -> list[str]:
        """Those of `trials` for which the simulator gives something else."""
        simulator = Device(f"sim:{self.target}", check=False)
        outcomes = run(simulator, trials, Version.parse(self.ptx_version), self.seed, self.rows)
        return [outcome.trial for outcome in outcomes if digest(outcome) != self.digests[outcome.trial]]

    def write(self, path: Path) -> None:
        path.write_bytes(lzma.compress(json.dumps(dataclasses.asdict(self), indent=0).encode()))

    @classmethod
    def read(cls, path: Path) -> Record:
        try:
            record = cls(**json.loads(lzma.decompress(path.read_bytes())))
        except (OSError, lzma.LZMAError) as error:
            raise UsageError(f"{path} can't be read as a record: {error}") from None
        if record.values_version != VERSION:
            raise UsageError(f"{path} was made with other operands; record it again on a GPU")
        return record
