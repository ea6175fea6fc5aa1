"""Finds llvm-mc and ld.lld, which together make a code object."""

from __future__ import annotations

import contextlib
import functools
import importlib.util
import os
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field

from asmgen.core.errors import ToolError, UsageError
from asmgen.core.programs import execute

INSTALL = (
    "install ROCm, or LLVM and LLD (Debian: `apt install llvm-22 lld-22`; conda-forge: `llvm-tools lld`)"
)

_ROCM = "/opt/rocm"
_PROGRAM = re.compile(r"(llvm-mc|ld\.lld)(?:-(\d+))?(?:\.exe)?")


@dataclass(frozen=True, slots=True)
class Llvm:
    """An llvm-mc and its linker. `version` is as in `22.1.8`, and `banner` is what both say of themselves."""

    assembler: str
    linker: str
    version: str
    banner: str = field(repr=False)


def find_llvm() -> Llvm:
    """The LLVM whose folder or llvm-mc `ASMGEN_LLVM` names, or else ROCm's, or else the newest on `PATH`.

    Raises `ToolError` when there is none, and `UsageError` when `ASMGEN_LLVM` names something else.
    """
    path = os.environ.get("PATH", "")
    if chosen := os.environ.get("ASMGEN_LLVM"):
        inside = os.pathsep.join([chosen, os.path.join(chosen, "bin")])
        try:
            return _identify(shutil.which("llvm-mc", path=inside) or shutil.which(chosen) or chosen, path)
        except ToolError as error:
            raise UsageError(f"{error}; correct ASMGEN_LLVM or unset it") from None
    roots = (*map(os.environ.get, ("ROCM_PATH", "ROCM_HOME", "HIP_PATH")), *_rocm_wheel(), _ROCM)
    return _find_installed(tuple(filter(None, roots)), path)


def _rocm_wheel() -> list[str]:
    """The folder of ROCm's core wheel, if that is installed."""
    found = importlib.util.find_spec("_rocm_sdk_core")
    return list(found.submodule_search_locations or ()) if found else []


@functools.cache
def _find_installed(rocm_roots: tuple[str, ...], path: str) -> Llvm:
    for root in rocm_roots:
        folders = os.pathsep.join(os.path.join(root, inner) for inner in ("llvm/bin", "lib/llvm/bin", "bin"))
        if assembler := shutil.which("llvm-mc", path=folders):
            with contextlib.suppress(ToolError):
                return _identify(assembler, path)
    usable, faults = [], []
    # Each is run by a name that it has here: a link may lead to one program that is many, as a shim is.
    for assembler in {os.path.realpath(each): each for each in _on_path("llvm-mc", path)}.values():
        try:
            usable.append(_identify(assembler, path))
        except ToolError as error:
            faults.append(str(error))
    if not usable:
        raise ToolError(f"{faults[0] if faults else 'llvm-mc was not found'}; {INSTALL}, or set ASMGEN_LLVM")
    return max(usable, key=lambda llvm: tuple(map(int, llvm.version.split("."))))


def _on_path(program: str, path: str) -> Iterator[str]:
    """Each copy of `program` on `path`. Within a folder, the highest version in a name comes first."""
    for folder in filter(None, path.split(os.pathsep)):
        with contextlib.suppress(OSError):
            found = [
                name for name in map(_PROGRAM.fullmatch, os.listdir(folder)) if name and name[1] == program
            ]
            found.sort(key=lambda name: -int(name[2] or 0))
            yield from (os.path.abspath(os.path.join(folder, name[0])) for name in found)


@functools.cache
def _identify(assembler: str, path: str) -> Llvm:
    assembler = os.path.abspath(assembler)
    banner = execute(assembler, ["--version"]).stdout.decode(errors="replace")
    version = re.search(r"LLVM version (\d+(?:\.\d+)+)", banner)
    if version is None:
        raise ToolError(f"{assembler} does not answer --version as llvm-mc does")
    if not re.search(r"\bamd(?:gcn|gpu)\b", banner):
        raise ToolError(f"{assembler} was built without AMD's GPUs")
    beside = os.path.dirname(os.path.realpath(assembler))
    linker = next(_on_path("ld.lld", os.pathsep.join([beside, path])), None)
    if linker is None:
        raise ToolError(f"ld.lld was not found beside {assembler} or on PATH")
    return Llvm(
        assembler, linker, version[1], banner + execute(linker, ["--version"]).stdout.decode("latin-1")
    )
