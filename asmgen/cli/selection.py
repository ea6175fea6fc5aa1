"""The options by which `verify`, `bench` and `tune` are told what to work on, and where."""

import functools
import itertools
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from asmgen.cli.options import sides_in
from asmgen.core.dtypes import as_dtype
from asmgen.core.errors import DeviceError, UsageError
from asmgen.core.targets import Target, as_target

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from asmgen.bench import Case, Problem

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
Transposed = Annotated[
    list[int] | None,
    typer.Option(metavar="N", help="Store operand N, counted from 1, by columns, as weight.T is."),
]
Seconds = Annotated[float, typer.Option(min=0, max=600, help="How long to time each kernel at each size.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")
]
Timeout = Annotated[
    float, typer.Option(min=0.1, max=1e6, help="The seconds after which one kernel has hung.")
]


def problems(
    kernel: str,
    target: Target,
    shapes: list[str] | None,
    dtypes: list[str] | None,
    transposed: list[int] | None,
    *,
    timed: bool = False,
    required: bool = True,
) -> Iterator[tuple["Problem", list[str]]]:
    """The problems that the options ask for, each with the variants that can solve it on `target`.

    Timing defaults to one type, and checking to all. If nothing runs there, and is `required` to, say why.
    """
    from asmgen.bench import Problem, find_kernels

    family, variants = find_kernels(kernel)
    default = family.timed if timed else family.checked
    sizes = [_shape(text, len(family.axes)) for text in shapes] if shapes else default
    able = {dtype for variant in variants for dtype in family.dtypes_on(variant, target)}
    types = [as_dtype(name) for name in dtypes or ()]
    types = types or [each for each in family.dtypes if each in able][: 1 if timed else None]
    if not required:
        types = [each for each in types if each in able]
    elif unable := [each for each in types or family.dtypes if each not in able]:
        raise DeviceError(Problem(family, sizes[0], unable[0]).obstacle(variants[0], target))
    # Each problem holds its arrays, so the next is made only when it is wanted.
    for size, dtype in itertools.product(sizes, types):
        problem = Problem(family, size, dtype, transposed=tuple(n - 1 for n in transposed or ()))
        yield problem, [each for each in variants if not problem.obstacle(each, target)]


def case_of(problem: "Problem", variant: str, device: str | None) -> "Case":
    """`problem` in a form that can be sent to another process."""
    from asmgen.bench import Case

    kernel = f"{problem.family.name}/{variant}"
    return Case(kernel, problem.shape, problem.dtype.name, device=device, transposed=problem.transposed)


def target_of(device: str | None, executor: "Executor | None") -> tuple[str, Target]:
    """The device's full name and its target. With a cluster, only its workers need to have it."""
    from asmgen.bench.cases import identify
    from asmgen.bench.workers import Workers

    name, target = (
        Workers(executor).result(functools.partial(identify, device)) if executor else identify(device)
    )
    return name, as_target(target)


def _shape(text: str, axes: int) -> tuple[int, ...]:
    """The sides in `4096x4096x1024` or `4096,4096,1024`. A lone number is every side."""
    sides = sides_in(re.sub(r"\s*[xX×,]\s*", "x", text.strip()))
    if sides is None:
        raise UsageError(f"--shape takes whole numbers, as in 4096x4096x1024, not {text!r}")
    return sides * axes if len(sides) == 1 else sides
