"""The few habits of each vendor that show on the command line."""

from pathlib import Path
from typing import NamedTuple

from asmgen.core.targets import ISA_FOLDER


class Habits(NamedTuple):
    """The suffixes of a dialect's files, and what the name of a special register starts with."""

    assembly: str
    binary: str
    sigil: str = ""


HABITS = {"ptx": Habits(".ptx", ".cubin", "%"), "gcn": Habits(".s", ".hsaco")}


def dialects() -> list[str]:
    """The dialects that have an instruction set."""
    return [name for name in HABITS if any(Path(ISA_FOLDER, name).glob("*.isa"))]
