"""Assembles a module into a code object (.hsaco) with llvm-mc and ld.lld.

llvm-mc is handed the expansion, so what was checked is what is assembled, an included file is part of
the cache's key, and each line of a message leads back through the macros to the line that was written.
"""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path

from asmgen.core import cache
from asmgen.core.diagnostics import Diagnostic, Severity
from asmgen.core.errors import AssemblyError, ToolError, UsageError
from asmgen.core.programs import execute, read_elf, require_words, workshop
from asmgen.core.targets import Target, as_target
from asmgen.core.text import BYTE_ORDER_MARK
from asmgen.gcn import structure
from asmgen.gcn.placement import misplacements
from asmgen.gcn.resources import declared_resources
from asmgen.gcn.target_id import TargetId
from asmgen.gcn.toolchain import INSTALL, Llvm, find_llvm
from asmgen.ir import Binary, Directive, Instruction, Module, Statement
from asmgen.ir.listing import Listing

_SOURCE, _OBJECT, _OUTPUT = "module.s", "module.o", "module.hsaco"
_MESSAGE = re.compile(
    r"^(?:module\.s:(?P<line>\d+):\d+: |<unknown>:0: |(?P<linker>\S*ld\.lld\S*): |\S*llvm-mc\S*: )?"
    r"(?P<level>error|warning|LLVM ERROR): (?P<text>.*?)\r?$",
    re.M,
)
_SYMBOL_IN_TEXT = re.compile(r"(?:symbol|label):? '?([\w.$]+)")
# After a preprocessor's line marker, llvm-mc would count lines in a file that we don't have.
_LINE_MARKER = re.compile(r"^#[ \t]*\d+[ \t]+\".*", re.M)
# A library may leave a symbol for its loader to find, but HIP has nowhere to look.
_LINKING = ("-shared", "--no-undefined", "--warn-unresolved-symbols")


def assemble(module: Module, target: Target | None = None, options: Sequence[str] = ()) -> Binary:
    """A code object for `target`, or else for the module's own. `options` go to llvm-mc as they are."""
    require_words(options)
    named = structure.target_id(module)
    if named is None and target is None:
        raise UsageError("the module has no .amdgcn_target, so name one: assemble('gfx942'), or --target")
    target = as_target(target or (named.processor if named else ""), "gcn")
    wanted = named if named and named.runs_on(target) else TargetId(target.name)
    llvm = find_llvm()
    listing = Listing(module.expand())
    text = _text(listing.module)
    arguments = [*_target_arguments(wanted, structure.wave_size(module)), *options]
    key = cache.cache_key(llvm.banner, text, *arguments, *_LINKING)
    log, image = cache.assembled("llvm", key, lambda: _run(llvm, text, listing, wanted, arguments))
    warnings = (*_diagnostics(log, listing), *misplacements(image, listing))
    return Binary(image, target, declared_resources(module, target), warnings)


def _text(module: Module) -> bytes:
    text = (
        _LINE_MARKER.sub("", str(module).removeprefix(BYTE_ORDER_MARK))
        .replace("\0", " ")
        .replace("\x1a", " ")
    )
    try:
        # The bytes of a string are data, so they must be those that the file has.
        return text.encode("latin-1" if module.encoding == "latin-1" else "utf-8", "surrogateescape")
    except UnicodeEncodeError:
        return text.encode(errors="replace")


def _target_arguments(target: TargetId, lanes: int | None) -> list[str]:
    features = [f"{'-+'[is_on]}{name}" for name, is_on in target.features.items()]
    if lanes == 64 and target.generation[0] >= 10:
        features.append("+wavefrontsize64")
    attributes = [f"-mattr={','.join(features)}"] if features else []
    return [f"-triple={target.triple}", f"-mcpu={target.processor}", *attributes, "-filetype=obj"]


def _run(
    llvm: Llvm, text: bytes, listing: Listing, target: TargetId, arguments: list[str]
) -> tuple[bytes, bytes]:
    """What the two programs said, and the code object that they made."""
    with workshop(_SOURCE, text) as folder:
        # Relative names keep the folder's random one out of the code object.
        done = execute(llvm.assembler, [*arguments, _SOURCE, "-o", _OBJECT], folder)
        log = done.stdout
        if re.search(rb"not a recognized processor|unable to get target for", log):
            wanted = f"{target.triple} and {target.processor}"
            raise ToolError(f"LLVM {llvm.version} is too old for {wanted}; {INSTALL}")
        if done.returncode == 0:
            done = execute(llvm.linker, [*_LINKING, _OBJECT, "-o", _OUTPUT], folder)
            log += done.stdout
        if done.returncode == 0:
            return log, read_elf(Path(folder, _OUTPUT))
    errors = [found for found in _diagnostics(log, listing) if found.severity == "error"]
    if not errors:
        message = f"{os.path.basename(done.args[0])} {llvm.version} ended with status {done.returncode}"
        notes = log.decode(errors="replace").splitlines()[:5]
        errors = [Diagnostic("error", "llvm-mc", message, notes=tuple(notes))]
    raise AssemblyError(*errors)


def _diagnostics(log: bytes, listing: Listing) -> tuple[Diagnostic, ...]:
    found: dict[object, Diagnostic] = {}
    for message in _MESSAGE.finditer(log.decode(errors="replace")):
        severity: Severity = "warning" if message["level"] == "warning" else "error"
        code = "lld" if message["linker"] else "llvm-mc"
        diagnostic = listing.diagnostic(severity, code, message["text"], _subject(message, listing))
        # A repetition makes the same mistake each time round.
        found.setdefault((diagnostic.location, diagnostic.message), diagnostic)
    return tuple(found.values())


def _subject(message: re.Match[str], listing: Listing) -> Statement | None:
    """The statement on a message's line, or else the first that uses the symbol that it names."""
    if message["line"]:
        return listing.statement_at(int(message["line"]))
    if "Code Object Version" in message["text"]:
        directives = (each for each in listing.module.statements if isinstance(each, Directive))
        return next((each for each in directives if each.name == ".amdhsa_code_object_version"), None)
    wanted = set(_SYMBOL_IN_TEXT.findall(message["text"]))
    users = [
        statement
        for statement in listing.module.statements
        if isinstance(statement, Instruction | Directive)
        and any(name.text.partition("@")[0] in wanted for each in statement.operands for name in each.names())
    ]
    return next((user for user in users if isinstance(user, Instruction)), users[0] if users else None)
