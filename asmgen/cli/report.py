"""`asmgen report`."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Annotated, Any

import typer

from asmgen.cli.build import resources_in_words
from asmgen.cli.launches import (
    Block,
    Boxes,
    Cluster,
    Cooperative,
    KernelName,
    Launch,
    Sample,
    geometry,
    refuse_options,
)
from asmgen.cli.options import (
    Constants,
    Defines,
    Includes,
    Json,
    Python,
    TargetName,
    assignments,
    chosen_target,
    reading,
)
from asmgen.cli.outcome import Outcome
from asmgen.cli.output import say, say_json, stamped
from asmgen.cli.programs import Program, Request, programs
from asmgen.cli.sources import Source, sources
from asmgen.core.errors import UsageError
from asmgen.core.targets import Target

Inputs = Annotated[
    list[str] | None,
    typer.Argument(metavar="[FILE]...", help="Assembly or Python. With --grid, one file and its arguments."),
]
Page = Annotated[
    str | None,
    typer.Option("--output", "-o", metavar="PATH", help="Write an HTML page: a file, a folder, or -."),
]
Shared = Annotated[int, typer.Option(min=0, metavar="BYTES", help="The shared memory that a launch adds.")]
Grid = Annotated[
    str | None,
    typer.Option(metavar="X[,Y[,Z]]", help="Simulate so many blocks, for the page's bank conflicts."),
]


def report(
    files: Inputs = None,
    output: Page = None,
    target: TargetName = None,
    kernel: KernelName = None,
    includes: Includes = None,
    defines: Defines = None,
    constants: Constants = None,
    shared: Shared = 0,
    grid: Grid = None,
    block: Block = None,
    cluster: Cluster = None,
    cooperative: Cooperative = False,
    boxes: Boxes = None,
    sample: Sample = None,
    python: Python = False,
    json: Json = False,
) -> None:
    """Show each kernel's resources, or with -o, write a page about it.

    The page has the source beside the assembly, register pressure, occupancy, loops, findings and layouts.
    Given a launch as for `asmgen run`, it has bank conflicts too.
    """
    refuse_options("report", files or [])
    if grid is None and (cluster or cooperative or boxes or sample is not None):
        raise UsageError("--cluster, --cooperative, --box and --sample describe a launch, which needs --grid")
    if output is None and (grid or block):
        raise UsageError("--grid and --block are for a page; name one with -o page.html")
    if json and output is not None:
        raise UsageError("--json and -o are two formats for one report; choose one")
    paths, words = (files, []) if grid is None or not files else (files[:1], files[1:])
    launch = Launch(geometry(grid, block, cluster, shared, cooperative), kernel, words, boxes, sample)
    settings = assignments("--set", "NAME=VALUE", constants)
    request = Request(chosen_target(target), [kernel] if kernel else [], settings, just_one=grid is not None)
    inputs = sources(paths, reading(target, includes, defines), python)
    outcome = Outcome(quiet=json)
    if output is not None:
        from asmgen.cli.page import write_pages

        write_pages(inputs, request, launch, output, outcome)
    else:
        _print_reports(inputs, request, launch, outcome, json=json)
    outcome.exit()


def _print_reports(
    inputs: Sequence[Source], request: Request, launch: Launch, outcome: Outcome, *, json: bool
) -> None:
    results = []
    for source in inputs:
        with outcome.attempt(source.name):
            for program in programs(source, request):
                for data, text in _kernels(program, request.target, launch.geometry["shared"]):
                    if launch.kernel in (None, data["name"], program.name):
                        results.append({"file": source.name, **data})
                        if not json:
                            say(f"{source.name}: {text}")
    if json:
        say_json(stamped("report", {"results": results, "diagnostics": outcome.found}))


def _kernels(program: Program, target: Target | None, shared: int) -> Iterator[tuple[dict[str, Any], str]]:
    """The report on each kernel, as data and as text."""
    if program.module.dialect.name == "gcn":
        from asmgen import gcn

        for each in gcn.report(program.module, shared=shared).values():
            yield dataclasses.asdict(each), str(each)
        return
    binary = program.module.assemble(target, options=program.options)
    for name, used in binary.resources.items():
        data = {"name": name, "target": str(binary.target), **dataclasses.asdict(used)}
        yield data, f"{name} on {binary.target}: {resources_in_words(used)}"
