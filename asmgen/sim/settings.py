"""Choices for the simulated launches that a `with` block makes, in its own thread or task."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

from asmgen.core.errors import UsageError

if TYPE_CHECKING:
    from asmgen.sim.tracing import Trace
    from asmgen.sim.transactions import Traffic


@dataclasses.dataclass(frozen=True, slots=True)
class Settings:
    """What the functions of this package have asked for."""

    max_steps: int = 2_000_000
    allows_unwritten: bool = False
    sample: int | tuple[int, ...] | None = None
    trace: Trace | None = None
    traffic: Traffic | None = None


_current: ContextVar[Settings | None] = ContextVar("simulator settings", default=None)


def current_settings() -> Settings:
    return _current.get() or Settings()


@contextlib.contextmanager
def changed(**changes: Any) -> Iterator[None]:
    token = _current.set(dataclasses.replace(current_settings(), **changes))
    try:
        yield
    finally:
        _current.reset(token)


def step_budget(steps: int) -> contextlib.AbstractContextManager[None]:
    """Let threads that run together take so many instructions before their launch is called endless."""
    if not isinstance(steps, int) or steps < 1:
        raise UsageError(f"a step budget is a positive whole number, not {steps!r}")
    return changed(max_steps=steps)


def allow_unwritten() -> contextlib.AbstractContextManager[None]:
    """Let kernels read memory that nothing has written, as some do on purpose with a value that they drop."""
    return changed(allows_unwritten=True)


def sample(blocks: int | Sequence[int]) -> contextlib.AbstractContextManager[None]:
    """Run only some blocks of each grid, with the rest of their clusters.

    `blocks` lists their numbers, with x running fastest. A single number asks for so many, spread
    evenly from the first to the last, since mistakes gather at a grid's edges.
    """
    numbers = list(blocks) if isinstance(blocks, Sequence) else [blocks]
    least = 0 if isinstance(blocks, Sequence) else 1
    if not numbers or not all(isinstance(number, int) and number >= least for number in numbers):
        raise UsageError(f"sample takes a count of blocks, or a list of their numbers, not {blocks!r}")
    return changed(sample=tuple(numbers) if isinstance(blocks, Sequence) else blocks)
