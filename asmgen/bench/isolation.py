"""Runs a job in a child process, so that a kernel which hangs or faults takes nothing else with it.

A fault spoils a GPU's context for good, and only ending the process stops a kernel that spins. Starting
one costs a second or more, so a child serves job after job until one goes wrong.
"""

from __future__ import annotations

import atexit
import contextlib
import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import IO, Any, NamedTuple, TypeVar

from asmgen.core.errors import AsmgenError, ToolError, UsageError

Result = TypeVar("Result")

_PROGRAM = "import sys; sys.path[:] = sys.argv[1:]; from asmgen.bench.isolation import _serve; _serve()"

_idle: dict[frozenset[tuple[str, str]], list[subprocess.Popen[bytes]]] = {}
"""The children that wait for a job, by the environment variables that they started with."""


class Failure(NamedTuple):
    """Why a job has no result.

    It is `transient` when the job is not known to be at fault, and `misuse` when it raised a `UsageError`.
    """

    reason: str
    transient: bool = False
    misuse: bool = False

    def error(self) -> AsmgenError:
        return (UsageError if self.misuse else AsmgenError)(self.reason)


def isolated(job: Callable[[], Result], timeout: float) -> Result | Failure:
    """The result of `job`, which must be picklable, unless it raises, crashes or takes `timeout` seconds."""
    request, idle = pickle.dumps(job), _idle.setdefault(frozenset(os.environ.items()), [])
    child, expired = _take(idle), threading.Event()
    assert child.stdin is not None
    assert child.stdout is not None

    def expire() -> None:
        expired.set()
        child.kill()

    alarm = threading.Timer(timeout, expire)
    alarm.start()
    result: Result | Failure = Failure("it was interrupted", transient=True)
    try:
        pickle.dump(request, child.stdin)
        child.stdin.flush()
        result = pickle.load(child.stdout)
    except (EOFError, OSError, pickle.UnpicklingError):
        status = child.wait()
        ending = f"signal {-status}" if status < 0 else f"status {status}"
        result = Failure(f"no answer in {timeout:g} s" if expired.is_set() else f"it crashed with {ending}")
    finally:
        alarm.cancel()
        if isinstance(result, Failure):
            _end(child)
        else:
            idle.append(child)
    return result


@atexit.register
def end_idle_children() -> None:
    """Give back the processes, and the GPU memory, that are kept for further jobs."""
    for idle in list(_idle.values()):
        with contextlib.suppress(IndexError):
            while True:
                _end(idle.pop())


def _take(idle: list[subprocess.Popen[bytes]]) -> subprocess.Popen[bytes]:
    """An idle child that is still alive, or else a new one."""
    with contextlib.suppress(IndexError):
        while (child := idle.pop()).poll() is not None:
            _end(child)
        return child
    # In a session of its own, Ctrl-C reaches only the parent, and no job is blamed for it.
    command = [sys.executable, "-c", _PROGRAM, *map(str, sys.path)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)


def _end(child: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(OSError), child:
        child.kill()


def _serve() -> None:
    """The child's main loop: jobs come on standard input, and results go to standard output."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a job prints must not be taken for an answer.
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(sys.stdin.buffer, requests), daemon=True).start()
    while True:
        answers.write(pickle.dumps(_attempt(requests.get())))
        answers.flush()


def _listen(source: IO[bytes], requests: queue.SimpleQueue[bytes]) -> None:
    """Pass requests on, and end the process when its parent is gone, even in the middle of a job."""
    try:
        while True:
            requests.put(pickle.load(source))
    finally:
        os._exit(0)


def _attempt(request: bytes) -> Any:
    try:
        return pickle.loads(request)()
    except AsmgenError as error:
        return Failure(
            str(error), transient=isinstance(error, ToolError), misuse=isinstance(error, UsageError)
        )
    except Exception as error:
        return Failure(f"{type(error).__name__}: {error}", transient=isinstance(error, MemoryError))
