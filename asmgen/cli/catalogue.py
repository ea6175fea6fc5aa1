"""`asmgen list`, `asmgen verify` and `asmgen bench`: the kernel library from the command line."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from asmgen.cli import selection
from asmgen.cli.interrupts import abruptly
from asmgen.cli.micro import SUBJECTS, bench_micro
from asmgen.cli.options import DeviceName, Json, chosen_target
from asmgen.cli.output import columns, remark, say, say_json, stamped
from asmgen.cli.selection import Scheduler, Seconds, Shapes, Timeout, Transposed, Types
from asmgen.cli.status import Status
from asmgen.core.errors import DeviceError, UsageError
from asmgen.core.targets import all_targets, as_target

if TYPE_CHECKING:
    from asmgen.bench import Measurement
    from asmgen.kernels import Family

KernelIds = Annotated[
    list[str] | None,
    typer.Argument(metavar="[ID]...", help="A family, or family/variant. By default, all of them."),
]
ListedTarget = Annotated[
    str | None, typer.Option("--target", "-t", metavar="TARGET", help="Only what runs on this GPU.")
]
BenchId = Annotated[
    str,
    typer.Argument(
        metavar="ID", help="A family or family/variant from `asmgen list`; micro; or instruction."
    ),
]
Names = Annotated[
    list[str] | None,
    typer.Argument(metavar="[NAME]...", help="After micro, its groups; after instruction, opcodes."),
]
Plot = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Also draw the speeds, as .svg, .png or .pdf.")
]
Resume = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Keep the outcomes here, and skip what was right before.")
]


def list_kernels(kernels: KernelIds = None, target: ListedTarget = None, json: Json = False) -> None:
    """List the kernel library."""
    from asmgen.bench import find_kernels
    from asmgen.kernels import catalogue

    gpu = chosen_target(target)
    entries = [
        _entry(family, name)
        for family, names in map(find_kernels, kernels or catalogue)
        for name in names
        if gpu is None or family.dtypes_on(name, gpu)
    ]
    if json:
        say_json(stamped("list", entries))
    else:
        rows = [[e["id"], _briefly(e["targets"]), " ".join(e["dtypes"]), e["summary"]] for e in entries]
        say("\n".join(columns(rows)))


def _entry(family: "Family", variant: str) -> dict[str, Any]:
    taken = {name: family.dtypes_on(variant, each) for name, each in all_targets().items() if not each.legacy}
    return {
        "id": f"{family.name}/{variant}",
        "targets": [name for name, dtypes in taken.items() if dtypes],
        "dtypes": [dtype.name for dtype in family.dtypes if any(dtype in each for each in taken.values())],
        "summary": family.variants[variant].summary,
    }


def _briefly(names: Sequence[str]) -> str:
    """A + stands for every target that extends one, as in sm_80+."""
    targets = [as_target(name) for name in names]
    bases = [each.name for each in targets if each.provides.intersection(names) == {each.name}]
    return " ".join(base + "+" * (sum(base in each.provides for each in targets) > 1) for base in bases)


def verify(
    kernels: KernelIds = None,
    device: DeviceName = None,
    shape: Shapes = None,
    dtype: Types = None,
    transposed: Transposed = None,
    scheduler: Scheduler = None,
    timeout: Timeout = 600.0,
    resume: Resume = None,
    json: Json = False,
) -> None:
    """Run kernels on random inputs, and compare their answers with NumPy's in float64."""
    from asmgen.bench import verification
    from asmgen.bench.workers import cluster
    from asmgen.kernels import catalogue

    if (shape or transposed) and not kernels:
        raise UsageError("--shape and --transposed need a kernel, as each family has its own operands")
    outcomes = []
    with cluster(scheduler) as executor:
        device, target = selection.target_of(device, executor)
        cases = [
            selection.case_of(problem, variant, device)
            for name in kernels or catalogue
            for problem, variants in selection.problems(
                name, target, shape, dtype, transposed, required=bool(kernels)
            )
            for variant in variants
        ]
        if not cases:
            raise DeviceError(
                f"no kernel of the catalogue runs on {target}" + " in those types" * bool(dtype)
            )
        for outcome in verification.verify(cases, executor=executor, timeout=timeout, resume=resume):
            outcomes.append(outcome)
            if not json:
                say(_worded(outcome))
    if json:
        say_json(outcomes)
    raise typer.Exit(Status.FINE if all(outcome["right"] for outcome in outcomes) else Status.ERRORS)


def _worded(outcome: dict[str, Any]) -> str:
    case = f"{outcome['id']} {'x'.join(map(str, outcome['shape']))} {outcome['dtype']}"
    if outcome["failure"]:
        return f"FAILED {case}: {outcome['failure']}"
    error = "not finite" if outcome["error"] is None else f"{outcome['error']:.1e}"
    word = "right" if outcome["right"] else "WRONG"
    return f"{word}  {case}: error {error} of {outcome['allowed']:.1e} allowed"


def bench(
    kernel: BenchId,
    names: Names = None,
    device: DeviceName = None,
    shape: Shapes = None,
    dtype: Types = None,
    transposed: Transposed = None,
    seconds: Seconds = 2.0,
    plot: Plot = None,
    json: Json = False,
) -> None:
    """Check a kernel's answer, then time it in turn with its peers; or measure the GPU itself."""
    if kernel in SUBJECTS:
        if shape or dtype or transposed:
            raise UsageError(f"--shape, --dtype and --transposed are for the library's kernels, not {kernel}")
        with abruptly():
            raise typer.Exit(bench_micro(kernel, names or (), device, plot, json))
    if names:
        raise UsageError(f"bench takes one kernel, and got {names[0]!r} too")
    from asmgen.bench import measure, plots, report
    from asmgen.runtime import device_for

    if plot:
        plots.new_figure(plot)
    chosen = device_for(device=device)
    measurements = []
    for problem, variants in selection.problems(kernel, chosen.target, shape, dtype, transposed, timed=True):
        remark(f"{problem.family.name} {problem} on {chosen.description} ...")
        with abruptly():
            measurements += measure(problem, variants, chosen, seconds)
    if json:
        say_json(report(measurements, chosen))
    else:
        show_measurements(measurements)
    if plot:
        plots.plot(measurements, plot, title=chosen.description)
    raise typer.Exit(Status.FINE if all(each.verdict.is_right for each in measurements) else Status.ERRORS)


def show_measurements(measurements: Sequence["Measurement"]) -> None:
    """Print a table of speeds, and why a peer is missing from it if one is."""

    peers = [*dict.fromkeys(name for each in measurements for name in each.peers)]
    heads = ["kernel", "problem", "answer", "µs", measurements[0].problem.unit, *peers, "ratio", "of peak"]
    rows = [heads, *(_row(each, peers) for each in measurements)]
    say("\n".join(columns(rows)))
    for name, reason in dict.fromkeys(pair for each in measurements for pair in each.absent.items()):
        remark(f"{name} was not timed: {reason}")


def _row(measured: "Measurement", peers: Sequence[str]) -> list[str]:
    def cell(value: float | None, form: str) -> str:
        return "-" if value is None else format(value, form)

    problem, ours = measured.problem, measured.seconds
    form = ".1f" if problem.family.flops else ".3f"
    return [
        measured.id,
        str(problem),
        "right" if measured.verdict.is_right else "WRONG",
        cell(ours and ours * 1e6, ".1f"),
        *(
            cell(seconds and problem.rate(seconds), form)
            for seconds in (ours, *map(measured.peers.get, peers))
        ),
        cell(measured.ratio, ".3f"),
        cell(measured.share_of_peak, ".0%"),
    ]
