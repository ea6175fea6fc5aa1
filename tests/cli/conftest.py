import io
import json
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from asmgen.cli import main
from tests.cli import samples
from tests.runtime.host_backend import host

__all__ = ["host"]


class Result(NamedTuple):
    status: int
    stdout: bytes
    err: str

    @property
    def out(self):
        return self.stdout.decode()

    @property
    def json(self):
        return json.loads(self.stdout)


@pytest.fixture
def cli(tmp_path, monkeypatch, capsysbinary):
    """Runs a command line in this process, in a folder that holds the samples."""
    monkeypatch.chdir(tmp_path)
    for name, text in samples.FILES.items():
        Path(name).write_text(text)

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        status = main([str(argument) for argument in arguments])
        out, err = capsysbinary.readouterr()
        return Result(status, out, err.decode())

    return run
