"""`asmgen fmt`."""

from asmgen.cli.options import Defines, Files, Includes, TargetName, reading
from asmgen.cli.rewriting import Change, Check, Diff, Output, rewrite, usual_line_end
from asmgen.cli.sources import sources
from asmgen.core.text import BYTE_ORDER_MARK
from asmgen.ir import Module


def fmt(
    files: Files = None,
    output: Output = None,
    check: Check = False,
    diff: Diff = False,
    target: TargetName = None,
    includes: Includes = None,
    defines: Defines = None,
) -> None:
    """Put assembly in the canonical layout.

    Without -o a file is changed in place, and standard input goes to standard output. With --check
    or --diff nothing is written, and the exit status is 1 if anything would change.
    """
    inputs = sources(files, reading(target, includes, defines))
    rewrite(Change(_formatted, "format", "formatted"), inputs, output, check, diff)


def _formatted(module: Module) -> bytes:
    """The canonical layout, saved as the module was: its encoding, its mark and its usual line ending."""
    old = str(module)
    ending = usual_line_end(old)
    mark = BYTE_ORDER_MARK if old.startswith(BYTE_ORDER_MARK) else ""
    return (mark + module.format().replace("\n", ending)).encode(module.encoding, "surrogateescape")
