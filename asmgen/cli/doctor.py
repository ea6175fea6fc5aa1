"""`asmgen doctor`."""

import dataclasses
import os
import platform
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal, TypeVar

import typer

import asmgen
from asmgen.cli.options import Json
from asmgen.cli.output import columns, say, say_json, stamped
from asmgen.cli.status import Status
from asmgen.cli.vendors import CONVENTIONS
from asmgen.core.errors import AsmgenError, ToolError
from asmgen.core.folders import cache_folder, tuning_folder
from asmgen.core.programs import workshop

Tool = TypeVar("Tool")


@dataclasses.dataclass(frozen=True, slots=True)
class _Finding:
    """The state of one thing. What is `missing` limits asmgen, and what is `broken` is set up wrongly."""

    name: str
    state: Literal["found", "missing", "broken"]
    detail: str
    needed_for: str = ""
    cure: str = ""


def doctor(json: Json = False) -> None:
    """Show what is installed, what is missing and how to get it.

    The exit status is 1 only when something is set up wrongly.
    """
    where = f"{asmgen.__version__} in {os.path.dirname(asmgen.__file__)}"
    findings = [
        _Finding("asmgen", "found", where),
        _Finding(
            "python", "found", f"{platform.python_version()} on {platform.system()} {platform.machine()}"
        ),
        *map(_instruction_set, CONVENTIONS),
        _cache(),
        _tuning(),
        _temporary_folder(),
        _ptxas(),
        _llvm(),
        *_devices(),
        _package("torch", "launches on PyTorch tensors", "pip install torch"),
    ]
    if json:
        say_json(stamped("doctor", [dataclasses.asdict(finding) for finding in findings]))
    else:
        say("\n".join(columns(row for finding in findings for row in _rows(finding))))
    raise typer.Exit(Status.ERRORS if any(each.state == "broken" for each in findings) else Status.FINE)


def _rows(finding: _Finding) -> Iterator[tuple[str, str, str]]:
    yield finding.state, finding.name, finding.detail
    if finding.state != "found":
        yield "", "", f"needed for {finding.needed_for}"
    if finding.cure:
        yield "", "", f"to get it: {finding.cure}"


def _instruction_set(dialect: str) -> _Finding:
    from asmgen.spec import instruction_set

    name, use = f"{dialect} instructions", f"building and checking {dialect}"
    try:
        count = sum(1 for _ in instruction_set(dialect))
    except (AsmgenError, OSError) as error:
        return _Finding(name, "broken", str(error).partition("\n")[0], use, "reinstall asmgen")
    return _Finding(name, "found", f"{count} forms", use)


def _cache() -> _Finding:
    return _folder("cache", cache_folder(), "ASMGEN_CACHE_DIR", "not assembling the same code twice")


def _tuning() -> _Finding:
    from asmgen.runtime.tuning import journal_at

    folder, use = tuning_folder(), "keeping what `asmgen tune` finds"
    try:
        for path in sorted(folder.glob("*.jsonl")) if folder and os.path.isdir(folder) else ():
            journal_at(path).read()
    except AsmgenError as error:
        return _Finding("tuning", "broken", str(error), "running the designs that `asmgen tune` chose")
    return _folder("tuning", folder, "ASMGEN_TUNING_DIR", use)


def _temporary_folder() -> _Finding:
    try:
        with workshop("probe", b"probe") as folder:
            return _Finding("temporary", "found", os.path.dirname(folder), "assembling")
    except ToolError as error:
        return _Finding("temporary", "broken", str(error), "assembling")


def _folder(name: str, folder: Path | None, variable: str, use: str) -> _Finding:
    cure = f"name a folder that can be written in {variable}"
    if folder is None:
        return _Finding(name, "missing", "there is no home folder", use, cure)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder) as probe:
            probe.write(b"probe")  # A full disk still takes an empty file.
    except OSError as error:
        return _Finding(name, "missing", f"can't write in {folder}: {error.strerror}", use, cure)
    return _Finding(name, "found", str(folder), use)


def _ptxas() -> _Finding:
    from asmgen.ptx.ptxas import find_ptxas

    use = "cubins, and reports of registers and spills"
    return _tool("ptxas", use, find_ptxas, lambda ptxas: f"{ptxas.version} at {ptxas.path}")


def _llvm() -> _Finding:
    from asmgen.gcn.toolchain import find_llvm

    use = "machine code for AMD's GPUs"
    return _tool(
        "llvm", use, find_llvm, lambda llvm: f"{llvm.version} at {llvm.assembler}, with {llvm.linker}"
    )


def _tool(name: str, use: str, find: Callable[[], Tool], describe: Callable[[Tool], str]) -> _Finding:
    try:
        return _Finding(name, "found", describe(find()), use)
    except AsmgenError as error:
        return _Finding(name, "missing" if isinstance(error, ToolError) else "broken", str(error), use)


def _devices() -> Iterator[_Finding]:
    from asmgen.runtime import survey_devices

    for survey in survey_devices():
        use = f"launching kernels on {survey.kind} devices; all else works without them"
        if survey.problem is not None:
            yield _Finding(survey.kind, "missing", survey.problem, use)
        for device in survey.devices:
            detail = f"{device.description}, {device.target}, {device.multiprocessors} multiprocessors"
            yield _Finding(device.name, "found", detail, use)


def _package(name: str, use: str, cure: str) -> _Finding:
    """A package's version, read without the seconds that importing it would take."""
    from importlib import metadata

    try:
        return _Finding(name, "found", metadata.version(name), use)
    except metadata.PackageNotFoundError:
        return _Finding(name, "missing", "not installed", use, cure)
