"""The options that describe a launch, for `asmgen run` and `asmgen report`."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, NamedTuple

import typer
from typer.core import TyperCommand

from asmgen.cli.options import assignments, sides_in
from asmgen.core.errors import UsageError
from asmgen.core.spelling import did_you_mean, one_of
from asmgen.ir import Signature

Block = Annotated[
    str | None, typer.Option(metavar="X[,Y[,Z]]", help="Threads in a block, if the kernel does not say.")
]
Cluster = Annotated[str | None, typer.Option(metavar="X[,Y[,Z]]", help="Blocks in a cluster.")]
Cooperative = Annotated[bool, typer.Option("--cooperative", help="Let the whole grid meet.")]
KernelName = Annotated[
    str | None, typer.Option("--kernel", "-k", metavar="NAME", help="Which kernel, if there are several.")
]
Boxes = Annotated[
    list[str] | None,
    typer.Option("--box", metavar="PARAMETER=SHAPE[:SWIZZLE]", help="Pass an array as a tensor map."),
]
Sample = Annotated[
    int | None, typer.Option(metavar="COUNT", help="On the simulator, run only so many blocks.")
]

# The parser would find the options -D, -I and -X among the letters of such a number.
_LETTERED_NUMBER = re.compile(r"-(0x[0-9a-f_.p+-]+|inf|infinity)", re.I)
_SHIELD = "\0"
"""Goes before such a number while it is parsed. No real argument can hold this character."""


class Launch(NamedTuple):
    """A launch as the command line spells it. `geometry` has None for what was not given."""

    geometry: Mapping[str, Any]
    kernel: str | None
    words: Sequence[str]
    boxes: list[str] | None
    sample: int | None


class LaunchCommand(TyperCommand):
    """A command that takes any negative number for an argument."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        words = [_SHIELD + word if _LETTERED_NUMBER.fullmatch(word) else word for word in args]
        rest = super().parse_args(ctx, words)
        for name, value in ctx.params.items():
            if isinstance(value, str):
                ctx.params[name] = value.removeprefix(_SHIELD)
            elif isinstance(value, list | tuple):
                ctx.params[name] = [word.removeprefix(_SHIELD) for word in value]
        return rest


def refuse_options(command: str, words: Sequence[str]) -> None:
    """Refuse the unknown options among `words`, which a `LaunchCommand` has taken for arguments."""
    for word in words:
        if word.startswith("--"):
            raise UsageError(f"there is no option {word}; `asmgen {command} --help` lists them")


def geometry(
    grid: str | None, block: str | None, cluster: str | None, shared: int, cooperative: bool
) -> dict[str, Any]:
    """The keywords of a kernel's `launch`."""
    extents = {"grid": grid, "block": block, "cluster": cluster}
    found = {name: _extent(f"--{name}", text) for name, text in extents.items()}
    return {**found, "shared": shared, "cooperative": cooperative}


def _extent(option: str, text: str | None) -> tuple[int, ...] | None:
    if text is None:
        return None
    if (sides := sides_in(text)) and len(sides) <= 3 and all(sides):
        return sides
    raise UsageError(f"{option} takes one to three positive numbers, as in 128 or 16,16, not {text!r}")


def boxes_by_position(boxes: list[str] | None, signature: Signature) -> dict[int, str]:
    """What each `--box` says, by the index of its parameter."""
    return by_position(assignments("--box", "PARAMETER=SHAPE[:SWIZZLE]", boxes), signature)


def by_position(by_name: Mapping[str, str], signature: Signature) -> dict[int, str]:
    """`by_name`, whose keys are names of parameters or positions from 1, with indices for its keys."""
    names = [parameter.name for parameter in signature.parameters]
    positions = {key: at for at, name in enumerate(names) for key in (name, str(at + 1))}
    found = {}
    for name, value in by_name.items():
        if name not in positions:
            hint = did_you_mean(name, names) or f"; it has {one_of(names) or 'none'}"
            raise UsageError(f"{signature.name} has no parameter {name}{hint}")
        if positions[name] in found:
            raise UsageError(
                f"the parameter {names[positions[name]]} is given twice, by name and by position"
            )
        found[positions[name]] = value
    return found
