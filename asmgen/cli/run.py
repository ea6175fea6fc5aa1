"""`asmgen run`."""

import os
from collections.abc import Sequence
from typing import Annotated

import typer

from asmgen.cli.interrupts import abruptly, unwinding
from asmgen.cli.launches import (
    Block,
    Boxes,
    Cluster,
    Cooperative,
    KernelName,
    Sample,
    boxes_by_position,
    by_position,
    geometry,
    refuse_options,
)
from asmgen.cli.options import (
    AssemblerOptions,
    Constants,
    Defines,
    DeviceName,
    Includes,
    Python,
    TargetName,
    assembler_words,
    assignments,
    chosen_target,
    reading,
)
from asmgen.cli.output import remark
from asmgen.cli.programs import Request, programs
from asmgen.cli.sources import sources
from asmgen.core.errors import UsageError
from asmgen.core.files import identity

File = Annotated[str, typer.Argument(metavar="FILE", help="Assembly or Python, or - for standard input.")]
Grid = Annotated[str, typer.Option(metavar="X[,Y[,Z]]", help="The number of blocks.")]
Arguments = Annotated[
    list[str] | None,
    typer.Argument(metavar="[ARGUMENT]...", help="A number, a .npy file, or zeros:TYPE:SHAPE."),
]
Shared = Annotated[int, typer.Option(metavar="BYTES", help="Dynamic shared memory.")]
Saves = Annotated[
    list[str] | None,
    typer.Option("--save", metavar="PARAMETER=FILE", help="Save an array afterwards. May be repeated."),
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Let --save replace an input.")]
Trace = Annotated[
    str | None, typer.Option(metavar="BLOCK,WARP", help="On the simulator, print what one warp runs.")
]
Traffic = Annotated[
    bool, typer.Option("--traffic", help="On the simulator, count bank conflicts and sectors by line.")
]


def run(
    file: File,
    grid: Grid,
    arguments: Arguments = None,
    block: Block = None,
    cluster: Cluster = None,
    shared: Shared = 0,
    cooperative: Cooperative = False,
    device: DeviceName = None,
    kernel: KernelName = None,
    saves: Saves = None,
    overwrite: Overwrite = False,
    boxes: Boxes = None,
    trace: Trace = None,
    traffic: Traffic = False,
    sample: Sample = None,
    target: TargetName = None,
    constants: Constants = None,
    includes: Includes = None,
    defines: Defines = None,
    options: AssemblerOptions = None,
    python: Python = False,
) -> None:
    """Launch a kernel on .npy files and numbers.

    The arrays that the kernel changed are printed, and only --save writes a file. A PARAMETER is
    a name, or a position counted from 1.
    """
    from asmgen.cli import values
    from asmgen.cli.observing import observed
    from asmgen.cli.results import Results
    from asmgen.runtime import device_for

    words = arguments or []
    refuse_options("run", [file, *words])
    launch = geometry(grid, block, cluster, shared, cooperative)
    paths = assignments("--save", "PARAMETER=FILE", saves)
    _check_outputs(list(paths.values()), file, [] if overwrite else values.files_in(words))
    (source,) = sources([file], reading(target, includes, defines), python)
    settings = assignments("--set", "NAME=VALUE", constants)

    chosen = device_for(device=device)
    # With no GPU and no device named, the program says what is simulated.
    wanted = chosen_target(target) or (None if device is None and chosen.is_simulated else chosen.target)
    (program,) = programs(source, Request(wanted, [kernel] if kernel else [], settings, just_one=True))
    chosen = device_for(device=device, target=program.module.target)
    chosen.require_able(program.module)
    signature = program.signature(kernel)
    given = values.read_arguments(signature, words, boxes_by_position(boxes, signature))
    results = Results(signature, given, by_position(paths, signature))
    loaded = chosen.load(program.module, options=[*program.options, *assembler_words(options)])
    with observed(chosen, trace, traffic, sample), unwinding() if chosen.is_simulated else abruptly():
        loaded[signature.name].launch(*given, **launch)
        chosen.synchronize()

    results.save()
    changed = results.show_changes()
    remark(f"ran {signature.name} on {chosen.name}{'' if changed else '; it changed no array'}")


def _check_outputs(paths: Sequence[str], program: str, inputs: Sequence[str]) -> None:
    """Refuse, before anything is run, a file that can't or must not be written."""
    taken = {identity(path): "an input; pass --overwrite to allow that" for path in inputs}
    taken[identity(program)] = "the kernel's source"
    for path in paths:
        folder = os.path.dirname(os.path.realpath(path))
        if os.path.isdir(path) or not path or not os.path.isdir(folder):
            raise UsageError(f"--save takes a file in a folder that exists, not {path!r}")
        if not os.access(place := path if os.path.exists(path) else folder, os.W_OK):
            raise UsageError(f"can't write {path}: {place} is read-only")
        if holder := taken.get(identity(path)):
            raise UsageError(f"--save would replace {path}, which is {holder}")
        taken[identity(path)] = "where another array is saved"
