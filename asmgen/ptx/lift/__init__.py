"""Turns a PTX module into the Python that builds it.

Each call is made for real, on a builder, before it is written down, and what it emits is compared
with the statement that it stands for. So the source runs, and builds the same program, whatever it
was lifted from. What no call reproduces is written as `raw` text, with the reason beside it.
"""

from asmgen.ptx.lift.lifter import lift

__all__ = ["lift"]
