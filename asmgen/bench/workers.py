"""Spreads isolated jobs over an executor's workers, or a Dask cluster's."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, as_completed
from dataclasses import dataclass
from typing import TypeVar

from asmgen.bench.isolation import Failure, isolated
from asmgen.core.errors import ToolError, UsageError

Result = TypeVar("Result")

_CONNECT_SECONDS = 10


@dataclass(frozen=True, slots=True)
class Workers:
    """Where jobs run: on `executor`, or else one after another. Each may take `timeout` seconds."""

    executor: Executor | None = None
    timeout: float = 600.0

    def __post_init__(self) -> None:
        # A Dask client has `submit` too, but its futures are of another kind.
        if get_executor := getattr(self.executor, "get_executor", None):
            object.__setattr__(self, "executor", get_executor(pure=False))

    def run(self, jobs: Sequence[Callable[[], Result]]) -> Iterator[tuple[int, Result | Failure]]:
        """Each job's index and outcome, in the order in which they finish."""
        if self.executor is None:
            yield from ((index, isolated(job, self.timeout)) for index, job in enumerate(jobs))
            return
        futures: dict[Future[Result | Failure], int] = {}
        try:
            for index, job in enumerate(jobs):
                futures[self.executor.submit(isolated, job, self.timeout)] = index
            for future in as_completed(futures):
                yield futures[future], _outcome(future)
        except BrokenExecutor as error:
            raise ToolError(
                f"the executor takes no more work, so run again with a new one: {error}"
            ) from None
        finally:
            for future in futures:
                future.cancel()

    def result(self, job: Callable[[], Result]) -> Result:
        """The result of a job that the work can't do without."""
        ((_, outcome),) = self.run([job])
        if isinstance(outcome, Failure):
            raise outcome.error()
        return outcome


def _outcome(future: Future[Result | Failure]) -> Result | Failure:
    try:
        return future.result()
    except BrokenExecutor:
        raise
    except Exception as error:
        return Failure(f"its worker was lost: {type(error).__name__}: {error}", transient=True)


@contextlib.contextmanager
def cluster(address: str | None) -> Iterator[Executor | None]:
    """An executor on the Dask cluster whose scheduler is at `address`, or with no address, None."""
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError:
        raise ToolError("a cluster is reached through Dask: pip install 'gpu-asmgen[dask]'") from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except OSError:
        raise ToolError(f"no Dask scheduler answers at {address}") from None
    except ValueError as error:
        raise UsageError(
            f"{address!r} is no address of a scheduler, as tcp://host:8786 is: {error}"
        ) from None
    with client:
        yield client.get_executor(pure=False)
