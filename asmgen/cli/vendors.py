"""What each vendor calls things, as far as that shows on the command line."""

from typing import NamedTuple


class Conventions(NamedTuple):
    """The suffixes of a dialect's files, and what the name of a special register starts with."""

    assembly: str
    binary: str
    sigil: str = ""


CONVENTIONS = {"ptx": Conventions(".ptx", ".cubin", "%"), "gcn": Conventions(".s", ".hsaco")}
"""By dialect."""
