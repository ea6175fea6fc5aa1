"""`asmgen list`, `asmgen verify` and `asmgen bench`: the kernel library from the command line."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from asmgen.cli.options import DeviceName, Json
from asmgen.cli.output import columns, remark, say, say_json
from asmgen.cli.status import Status
from asmgen.core.dtypes import as_dtype
from asmgen.core.errors import UsageError

if TYPE_CHECKING:
    from asmgen.bench import Measurement, Problem
    from asmgen.kernels import Family

KernelId = Annotated[
    str, typer.Argument(metavar="ID", help="A family, or family/variant, from `asmgen list`.")
]
Shapes = Annotated[
    list[str] | None,
    typer.Option("--shape", metavar="SHAPE", help="A size, such as 4096x4096x1024. May be repeated."),
]
Types = Annotated[
    list[str] | None, typer.Option("--dtype", metavar="TYPE", help="A type, such as bf16. May be repeated.")
]
Seconds = Annotated[float, typer.Option(min=0, max=600, help="How long to time each kernel at each size.")]


def list_kernels(json: Json = False) -> None:
    """List the kernel library."""
    from asmgen.kernels import catalogue

    entries = [
        {
            "id": f"{family.name}/{name}",
            "targets": list(variant.targets),
            "dtypes": [dtype.name for dtype in family.dtypes],
            "summary": variant.summary,
        }
        for family in catalogue.values()
        for name, variant in family.variants.items()
    ]
    if json:
        say_json(entries)
    else:
        cells = (
            [cell if isinstance(cell, str) else " ".join(cell) for cell in entry.values()]
            for entry in entries
        )
        say("\n".join(columns(cells)))


def verify(
    kernel: KernelId, device: DeviceName = None, shape: Shapes = None, dtype: Types = None, json: Json = False
) -> None:
    """Run a kernel on random inputs, and compare its answer with NumPy's in float64."""
    from asmgen.bench import find_kernels
    from asmgen.runtime import device_for

    family, variants = find_kernels(kernel)
    problems = _problems(family, shape, family.checked, dtype or [each.name for each in family.dtypes])
    chosen = device_for(device=device)
    results = []
    for problem in problems:
        for variant in variants:
            verdict, name = problem.verify(variant, chosen), f"{family.name}/{variant}"
            error = verdict.error if math.isfinite(verdict.error) else None
            case = {"id": name, "shape": list(problem.shape), "dtype": problem.dtype.name}
            results.append({**case, "right": verdict.is_right, "error": error, "allowed": verdict.allowed})
            if not json:
                outcome = f"error {verdict.error:.1e} of {verdict.allowed:.1e} allowed"
                word = "right" if verdict.is_right else "WRONG"
                say(f"{word}  {name} {_size(problem)} {problem.dtype}: {outcome}")
    if json:
        say_json(results)
    raise typer.Exit(Status.FINE if all(result["right"] for result in results) else Status.ERRORS)


def bench(
    kernel: KernelId,
    device: DeviceName = None,
    shape: Shapes = None,
    dtype: Types = None,
    seconds: Seconds = 2.0,
    json: Json = False,
) -> None:
    """Check a kernel's answer, then time it in turn with the vendor's library."""
    from asmgen.bench import find_kernels, measure, report
    from asmgen.runtime import device_for

    family, variants = find_kernels(kernel)
    problems = _problems(family, shape, family.timed, dtype or [family.dtypes[0].name])
    chosen = device_for(device=device)
    measurements = []
    for problem in problems:
        remark(f"{family.name} {_size(problem)} {problem.dtype} on {chosen.description} ...")
        measurements += measure(problem, variants, chosen, seconds)
    if json:
        say_json(report(measurements, chosen))
    else:
        show_measurements(measurements)
    raise typer.Exit(Status.FINE if all(each.verdict.is_right for each in measurements) else Status.ERRORS)


def show_measurements(measurements: Sequence["Measurement"]) -> None:
    """Print a table of speeds, and why the peer is missing from it if it is."""

    def cell(value: float | None, form: str) -> str:
        return "-" if value is None else format(value, form)

    rows = [["kernel", "shape", "type", "answer", "µs", "TFLOP/s", measurements[0].peer, "ratio"]]
    for each in measurements:
        case = [
            each.id,
            _size(each.problem),
            each.problem.dtype.name,
            "right" if each.verdict.is_right else "WRONG",
        ]
        rates = [cell(each.tflops, ".1f"), cell(each.peer_tflops, ".1f"), cell(each.ratio, ".3f")]
        rows.append([*case, cell(each.seconds and each.seconds * 1e6, ".1f"), *rates])
    say("\n".join(columns(rows)))
    for problem in {each.peer_problem for each in measurements} - {None}:
        remark(f"{measurements[0].peer} was not timed: {problem}")


def _problems(
    family: "Family", given: list[str] | None, default: Iterable[tuple[int, ...]], dtypes: list[str]
) -> list["Problem"]:
    from asmgen.bench import Problem

    shapes = [_shape(text, len(family.axes)) for text in given] if given else default
    return [Problem(family, shape, as_dtype(dtype)) for shape in shapes for dtype in dtypes]


def _shape(text: str, axes: int) -> tuple[int, ...]:
    """The sides in `4096x4096x1024` or `4096,4096,1024`. A lone number is every side."""
    sides = re.split(r"\s*[xX×,]\s*", text.strip())
    if not all(side.isdecimal() for side in sides):
        raise UsageError(f"--shape takes whole numbers, as in 4096x4096x1024, not {text!r}")
    return tuple(map(int, sides * axes if len(sides) == 1 else sides))


def _size(problem: "Problem") -> str:
    return "x".join(map(str, problem.shape))
