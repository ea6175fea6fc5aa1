"""The places in Python that emit instructions. A place that is reached again is recorded only once."""

from __future__ import annotations

from types import FrameType

from asmgen.build.bytecode import assigned_names
from asmgen.core.location import CallSite


class Site(CallSite):
    """A call stack, with the `names` that its result is given. `name` is the only one, if there is one."""

    __slots__ = ("name", "names")

    def __init__(self, outermost: FrameType | None, innermost: FrameType) -> None:
        super().__init__(outermost, innermost)
        self.names = assigned_names(innermost)
        self.name = self.names[0] if len(self.names) == 1 else None


class Sites:
    """The sites of one build. Calls from `outermost` and beyond are no part of them."""

    def __init__(self) -> None:
        self.outermost: FrameType | None = None
        self._known: dict[tuple[int, ...], Site] = {}

    def at(self, innermost: FrameType) -> Site:
        """The site of the call that is running in `innermost`."""
        # A site keeps its code objects alive, so their identities are safe to use as a key.
        key: tuple[int, ...] = ()
        frame: FrameType | None = innermost
        outermost = self.outermost
        while frame is not outermost and frame is not None:
            key += (id(frame.f_code), frame.f_lasti)
            frame = frame.f_back
        return self._known.get(key) or self._known.setdefault(key, Site(outermost, innermost))
