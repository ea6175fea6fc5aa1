"""How a command is stopped from outside."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator
from types import FrameType

_Handler = Callable[[int, FrameType | None], object] | signal.Handlers

_ENDINGS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


class Interrupt(BaseException):
    """A signal has asked the process to end. `status` is what a shell reports for that."""

    def __init__(self, number: int) -> None:
        self.status = 128 + number


def unwinding() -> contextlib.AbstractContextManager[None]:
    """Meanwhile a signal raises `Interrupt`, so that drafts are removed and assemblers are stopped."""
    return _handled_by(_raise)


def abruptly() -> contextlib.AbstractContextManager[None]:
    """Meanwhile a signal ends the process at once: Python runs no handler while it waits for a GPU."""
    return _handled_by(signal.SIG_DFL)


def _raise(number: int, _frame: FrameType | None) -> None:
    signal.signal(number, signal.SIG_DFL)  # A second one is not kept waiting.
    raise Interrupt(number)


@contextlib.contextmanager
def _handled_by(handler: _Handler) -> Iterator[None]:
    ours = (signal.SIG_DFL, signal.default_int_handler, _raise)
    is_allowed = threading.current_thread() is threading.main_thread()
    # What is ignored, as under nohup, stays so.
    before = {each: old for each in _ENDINGS if is_allowed and (old := signal.getsignal(each)) in ours}
    try:
        for number in before:
            signal.signal(number, handler)
        yield
    finally:
        for number, old in before.items():
            signal.signal(number, old)
