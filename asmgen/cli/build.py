"""`asmgen build`."""

import dataclasses
import enum
import os
import sys
from collections.abc import Sequence
from typing import Annotated, Any

import typer

from asmgen.cli.destination import Destination
from asmgen.cli.options import (
    AssemblerOptions,
    Constants,
    Defines,
    Files,
    Includes,
    Json,
    Python,
    TargetName,
    assembler_words,
    assignments,
    chosen_target,
    reading,
)
from asmgen.cli.outcome import Outcome
from asmgen.cli.output import remark, say_json, stamped
from asmgen.cli.programs import Program, Request, programs
from asmgen.cli.sources import STANDARD, Source, sources, suffix_of
from asmgen.cli.vendors import CONVENTIONS
from asmgen.core.diagnostics import Diagnostic
from asmgen.core.errors import ToolError, UsageError
from asmgen.core.spelling import counted, one_of
from asmgen.core.targets import Target
from asmgen.ir import Binary, Resources


class Emit(enum.StrEnum):
    ASSEMBLY = "assembly"
    BINARY = "binary"
    CUDA = "cuda"


_CUDA_SUFFIXES = (".cu", ".cuh")
_BY_SUFFIX = {
    **{each.assembly: Emit.ASSEMBLY for each in CONVENTIONS.values()},
    **{each.binary: Emit.BINARY for each in CONVENTIONS.values()},
    **dict.fromkeys(_CUDA_SUFFIXES, Emit.CUDA),
}


@dataclasses.dataclass(frozen=True, slots=True)
class _Job:
    """What is done with each program."""

    emit: Emit
    destination: Destination
    target: Target | None
    options: Sequence[str]


def build(
    files: Files = None,
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="PATH", help="A file, a folder, or - to print.")
    ] = None,
    emit: Annotated[Emit | None, typer.Option(help="What to make, when -o has no suffix that says.")] = None,
    target: TargetName = None,
    includes: Includes = None,
    defines: Defines = None,
    kernels: Annotated[
        list[str] | None,
        typer.Option("--kernel", "-k", metavar="NAME", help="Build only this kernel. May be repeated."),
    ] = None,
    constants: Constants = None,
    options: AssemblerOptions = None,
    python: Python = False,
    json: Json = False,
) -> None:
    """Make assembly, machine code or CUDA C++, and report its resources.

    Python gives assembly, which is printed, and assembly gives machine code, in the current folder.
    -o and --emit choose otherwise. Without --target, decorated kernels are built for sm_90a or gfx942.
    """
    request = Request(chosen_target(target), kernels or (), assignments("--set", "NAME=VALUE", constants))
    inputs = sources(files, reading(target, includes, defines), python)
    emit = _what_to_emit(emit, output, inputs)
    if output is None:
        output = os.curdir if emit is Emit.BINARY else STANDARD
    destination = Destination(output, [source.path for source in inputs])
    destination.expect(len(inputs))
    if json and output == STANDARD:
        raise UsageError("--json takes standard output, so -o must name a file or a folder for the code")
    if emit is Emit.BINARY and output == STANDARD and sys.stdout.isatty():
        raise UsageError("machine code is not for a terminal; name a file with -o")

    job = _Job(emit, destination, request.target, assembler_words(options))
    outcome = Outcome(quiet=json)
    results = []
    for source in inputs:
        with outcome.attempt(source.name):
            found = programs(source, request)
            destination.expect(len(found), ", or choose one with --kernel")
            for program in found:
                with outcome.attempt(source.name):
                    results.append(_make(program, source, job, outcome))
                    if not json:
                        _report(results[-1])
    if json:
        say_json(stamped("build", {"results": results, "diagnostics": outcome.found}))
    outcome.exit()


def _what_to_emit(emit: Emit | None, output: str | None, inputs: Sequence[Source]) -> Emit:
    by_suffix = _BY_SUFFIX.get(suffix_of(output or ""))
    if emit and by_suffix and emit is not by_suffix:
        raise UsageError(f"--emit asks for {emit}, but {output} is named as {by_suffix}")
    return emit or by_suffix or (Emit.ASSEMBLY if all(each.is_python for each in inputs) else Emit.BINARY)


def _make(program: Program, source: Source, job: _Job, outcome: Outcome) -> dict[str, Any]:
    """Assemble `program`, write what was asked for, and say what that is."""
    module = program.module
    vendor = CONVENTIONS[module.dialect.name]
    suffix = job.destination.suffix
    if job.emit is Emit.CUDA and module.dialect.name != "ptx":
        raise UsageError(f"only PTX can be written as CUDA C++, and this is {module.dialect.name} code")
    if suffix in _BY_SUFFIX and suffix not in (vendor.assembly, vendor.binary, *_CUDA_SUFFIXES):
        suffixes = one_of([vendor.assembly, vendor.binary])
        raise UsageError(f"{module.dialect.name} code goes in a {suffixes} file, not in a {suffix} one")
    binary: Binary | None = None
    options = [*program.options, *job.options]
    try:
        binary = module.assemble(job.target, options=options)
        outcome.report(binary.diagnostics, source.name)
    except ToolError as error:
        if job.emit is Emit.BINARY:
            raise
        outcome.report([Diagnostic("warning", "tool", f"not assembled: {error}")], source.name)
    if binary is not None and job.emit is Emit.BINARY:
        path = job.destination.put(program.name + vendor.binary, binary.image)
    elif job.emit is Emit.CUDA:
        from asmgen.ptx import to_cuda

        name = os.path.basename(job.destination.path) if suffix == ".cu" else f"{program.name}.cu"
        path = job.destination.put(name, to_cuda(module, job.target, file=name, options=options).encode())
    else:
        path = job.destination.put(program.name + vendor.assembly, bytes(module))
    resources = binary.resources if binary else {}
    return {
        "file": source.name,
        "output": path,
        "target": str(binary.target if binary else module.target),
        "kernels": {name: dataclasses.asdict(used) for name, used in resources.items()},
    }


def _report(result: dict[str, Any]) -> None:
    for name, used in result["kernels"].items():
        remark(f"{name} on {result['target']}: {resources_in_words(Resources(**used))}")
    if result["output"] != STANDARD:
        remark(f"wrote {result['output']}")


def resources_in_words(used: Resources) -> str:
    words = [counted(used.registers, "register"), f"{used.shared} bytes of static shared memory"]
    if used.stack:
        words.append(f"{used.stack} bytes of stack")
    if used.spill_stores or used.spill_loads:
        words.append(f"spills of {used.spill_stores} bytes stored and {used.spill_loads} loaded")
    return ", ".join(words)
