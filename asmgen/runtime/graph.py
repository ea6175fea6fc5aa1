"""Launches that are recorded once, and then replayed with no Python between them."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from asmgen.core.errors import UsageError
from asmgen.runtime.keeping import kept
from asmgen.runtime.streams import stream_handle

if TYPE_CHECKING:
    from asmgen.runtime.device import Device


class Graph:
    """The device work that one call of a function queued, from `Device.capture`."""

    def __init__(self, device: Device, work: Callable[[], object]) -> None:
        if kept.get() is not None:
            raise UsageError("a graph can't be captured while another is; call the inner function directly")
        self.device = device
        # A replay uses the memory that the capture did, so `work` and all that it holds must live on.
        self._kept: list[object] = [work]

        def run(stream: int) -> None:
            with device.streams.redirect(stream):
                self._kept.append(work())

        token = kept.set(self._kept)
        try:
            self._recording = device.backend.capture(run)
        finally:
            kept.reset(token)

    def replay(self, stream: object = None) -> None:
        """Queue the work on `stream`, or else on the caller's current one."""
        self._recording.replay(self.device.current_stream() if stream is None else stream_handle(stream))

    def time(self) -> float:
        """Replay the work and wait for it. Returns the seconds between events on either side of it."""
        return self._recording.time(self.device.current_stream())
