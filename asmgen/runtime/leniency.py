"""How a launch with `check=False` tells the simulator so. GPUs have no checks to turn off."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

is_lenient = ContextVar("is_lenient", default=False)


@contextmanager
def lenient() -> Iterator[None]:
    """Meanwhile, this thread's launches run as on a device that was opened with `check=False`."""
    token = is_lenient.set(True)
    try:
        yield
    finally:
        is_lenient.reset(token)
