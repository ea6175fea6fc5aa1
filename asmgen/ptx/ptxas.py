"""Finds and runs ptxas, NVIDIA's assembler."""

from __future__ import annotations

import functools
import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from asmgen.core import cache
from asmgen.core.diagnostics import Diagnostic
from asmgen.core.errors import AssemblyError, ToolError, UsageError
from asmgen.core.programs import execute, read_elf, require_words, workshop
from asmgen.core.targets import Target, all_targets
from asmgen.ir import Binary, Module
from asmgen.ir.listing import Listing
from asmgen.ptx.ptxas_log import read_diagnostics, read_resources
from asmgen.ptx.toolkit import find_program
from asmgen.ptx.versions import VERSIONS

_INSTALL = "pip install 'gpu-asmgen[cuda]'"
_UPGRADE = "pip install --upgrade nvidia-cuda-nvcc"
_TOO_NEW = re.compile(r"Unsupported \.version (?P<asked>[\d.]+); current version is '(?P<last>[\d.]+)'")

# After a preprocessor's line marker, ptxas would count lines in a file that we don't have.
_LINE_MARKER = re.compile(rb'^[ \t]*#[ \t]*(?:line[ \t]+)?\d+(?:[ \t]+"[^"\n]*")?[ \t\d]*(?=\r?$)', re.M)


@dataclass(frozen=True, slots=True)
class Ptxas:
    """One copy of ptxas. `version` is as in `13.0.88`, and `banner` is all that it says of itself."""

    path: str
    version: str
    banner: str = field(repr=False)


def find_ptxas() -> Ptxas:
    """The ptxas that `ASMGEN_PTXAS` names, or else the one in NVIDIA's wheel, the toolkit or `PATH`.

    Raises `ToolError` when there is none, and `UsageError` when `ASMGEN_PTXAS` names something else.
    """
    if chosen := os.environ.get("ASMGEN_PTXAS"):
        try:
            return _identify(os.path.abspath(shutil.which(chosen) or chosen))
        except ToolError as error:
            raise UsageError(f"{error}; correct ASMGEN_PTXAS or unset it") from None
    path = find_program("ptxas")
    if path is None:
        raise ToolError(f"ptxas was not found; get it with `{_INSTALL}`, or name it in ASMGEN_PTXAS")
    return _identify(path)


def assemble(module: Module, target: Target | None = None, options: Sequence[str] = ()) -> Binary:
    """A cubin for `target`, or else for the module's own. `options` go to ptxas as they are."""
    require_words(options)
    ptxas = find_ptxas()
    target = target or oldest_that_runs(module.target)
    listing = Listing(module)
    arguments = ["--verbose", f"--gpu-name={target}", *options]
    key = cache.cache_key(ptxas.banner, listing.text, *arguments)
    raw_log, image = cache.assembled("ptxas", key, lambda: _run(ptxas, listing, target, arguments))
    log = raw_log.decode(errors="replace")
    return Binary(image, target, read_resources(log), read_diagnostics(log, listing))


@functools.cache
def _identify(path: str) -> Ptxas:
    banner = execute(path, ["--version"]).stdout.decode(errors="replace")
    version = re.search(r"(?i:ptx).*\bV(\d+(?:\.\d+)+)", banner, re.S)
    if version is None:
        raise ToolError(f"{path} does not answer --version as ptxas does")
    return Ptxas(path, version[1], banner)


def oldest_that_runs(written_for: Target | None) -> Target:
    """`written_for`, unless ptxas has dropped it. With no target at all, ptxas is left to say so."""
    if written_for is not None and not written_for.legacy:
        return written_for
    current = [target for target in all_targets().values() if target.dialect == "ptx" and not target.legacy]
    if written_for is None:
        return current[0]
    heirs = (t for t in current if written_for.name in t.provides or t.name in written_for.provides)
    return max(heirs, key=lambda t: len(t.provides & written_for.provides))


def _blame_version(ptxas: Ptxas, target: Target, log: str) -> None:
    """Raise a `ToolError` if another ptxas, such as the driver's, may take what this one refused."""
    newer = f"`{_UPGRADE}` gets a newer one"
    if f"'{target}' is not defined for option" in log:
        cure = "name one from CUDA 12 or earlier in ASMGEN_PTXAS" if target.legacy else newer
        raise ToolError(f"ptxas {ptxas.version} makes no code for {target}; {cure}")
    if (found := _TOO_NEW.search(log)) and found["asked"] in map(str, VERSIONS):
        raise ToolError(
            f"ptxas {ptxas.version} reads PTX up to {found['last']}, not {found['asked']}; {newer}"
        )


def _run(ptxas: Ptxas, listing: Listing, target: Target, arguments: list[str]) -> tuple[bytes, bytes]:
    """What ptxas said, and the cubin that it made."""
    with workshop("module.ptx", _LINE_MARKER.sub(b"", listing.text)) as folder:
        output = Path(folder, "module.cubin")
        # Relative names keep the folder's random one out of the cubin.
        done = execute(ptxas.path, [*arguments, "module.ptx", "--output-file", output.name], folder)
        if done.returncode == 0 and output.exists():
            return done.stdout, read_elf(output)
    log = done.stdout.decode(errors="replace")
    _blame_version(ptxas, target, log)
    errors = [found for found in read_diagnostics(log, listing) if found.severity == "error"]
    if not errors:
        message = f"ptxas {ptxas.version} made no cubin, and ended with status {done.returncode}"
        errors = [Diagnostic("error", "ptxas", message, notes=tuple(log.splitlines()[-5:]))]
    raise AssemblyError(*errors)
