"""`asmgen tune`: times a kernel's designs on this GPU, and keeps the best for later calls."""

import contextlib
import dataclasses
from collections.abc import Callable, Iterator
from typing import Annotated

import typer

from asmgen.cli import selection
from asmgen.cli.options import DeviceName, Json
from asmgen.cli.output import remark, say, say_json, stamped
from asmgen.cli.selection import KernelId, Scheduler, Seconds, Shapes, Timeout, Transposed, Types
from asmgen.core.errors import UsageError

Most = Annotated[int, typer.Option(min=1, help="How many of the most promising designs to try.")]
Again = Annotated[bool, typer.Option("--again", help="Repeat the trials that an earlier run has stored.")]


def tune(
    kernel: KernelId,
    device: DeviceName = None,
    shape: Shapes = None,
    dtype: Types = None,
    transposed: Transposed = None,
    most: Most = 32,
    seconds: Seconds = 0.2,
    again: Again = False,
    scheduler: Scheduler = None,
    timeout: Timeout = 600.0,
    json: Json = False,
) -> None:
    """Search for a kernel's fastest design at each size. A run that is interrupted resumes."""
    from asmgen import bench
    from asmgen.bench.workers import cluster

    results = []
    with cluster(scheduler) as executor:
        device, target = selection.target_of(device, executor)
        for problem, variants in selection.problems(kernel, target, shape, dtype, transposed, timed=True):
            case = selection.case_of(problem, variants[0], device)
            with _progress(str(case)) as progress:
                found = bench.tune(
                    case,
                    most=most,
                    seconds=seconds,
                    again=again,
                    executor=executor,
                    timeout=timeout,
                    progress=progress,
                )
            if not found:
                raise UsageError(
                    f"{case.kernel} has one fixed design on {target}, so there is nothing to tune"
                )
            for each in found:
                results.append({"id": case.kernel, **dataclasses.asdict(each), "path": str(each.path)})
                if not json:
                    counts = f"{each.tried} tried, {len(each.failures)} failed; kept in {each.path}"
                    say(f"{case}: {each.speedup:.3f} of the default's speed with {each.chosen} ({counts})")
    if json:
        say_json(stamped("tune", results))


@contextlib.contextmanager
def _progress(title: str) -> Iterator[Callable[[int, int, str], None]]:
    """A bar on a terminal, and a line for each trial in a log."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    if not console.is_terminal:
        yield lambda done, total, news: remark(f"{title} [{done}/{total}] {news}")
        return
    with Progress(console=console, transient=True) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total, news: bar.update(task, completed=done, total=total)
