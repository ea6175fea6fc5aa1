"""Makes warpgroups take turns, so that one has the tensor cores while the others do their arithmetic."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from asmgen import ptx
from asmgen.build.context import mistake
from asmgen.ptx import Value, ops
from asmgen.tile.roles import WARPGROUP_THREADS

_NAMED_BARRIERS = 16
_MEETING = 2 * WARPGROUP_THREADS
"""The warpgroup whose turn ends arrives at a barrier, and the one whose turn starts waits there."""


class Turns:
    """A round of `warpgroups`, of which this one is number `warpgroup`. Number 0 goes first.

    Each makes its own, takes as many turns as the others do, and then calls `finish`. They use a
    named barrier each, from `first_barrier` on.
    """

    def __init__(self, warpgroup: Value, warpgroups: int, *, first_barrier: int = 1) -> None:
        if warpgroups < 2 or not 0 <= first_barrier <= _NAMED_BARRIERS - warpgroups:
            raise mistake(
                "tile",
                f"{warpgroups} warpgroups can't take turns with the barriers from {first_barrier} on",
                f"it takes two or more, with a barrier each, and a block has {_NAMED_BARRIERS}",
            )
        is_last = warpgroup == warpgroups - 1
        self._is_first = warpgroup == 0
        self._own = warpgroup + first_barrier
        self._next = ops.selp.u32(first_barrier, self._own + 1, is_last)
        with ptx.when(is_last, uniform=True):
            ops.bar.arrive(self._next, _MEETING)

    @contextlib.contextmanager
    def take(self) -> Iterator[None]:
        """A `with` block that starts once the previous warpgroup has left its own."""
        ops.bar.sync(self._own, _MEETING)
        yield
        ops.bar.arrive(self._next, _MEETING)

    def finish(self) -> None:
        """Accept the turn that was passed on last, so that no barrier is left half full."""
        with ptx.when(self._is_first, uniform=True):
            ops.bar.sync(self._own, _MEETING)
