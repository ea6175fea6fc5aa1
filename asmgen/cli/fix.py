"""`asmgen fix`."""

from asmgen.cli.options import Defines, Files, Includes, TargetName, reading
from asmgen.cli.rewriting import Change, Check, Diff, rewrite
from asmgen.cli.sources import sources
from asmgen.ir import Module


def fix(
    files: Files = None,
    check: Check = False,
    diff: Diff = False,
    target: TargetName = None,
    includes: Includes = None,
    defines: Defines = None,
) -> None:
    """Add the waits and hazard padding that GCN assembly lacks.

    A file is changed in place, and standard input goes to standard output. With --check or --diff
    nothing is written, and the exit status is 1 if anything would change.
    """
    rewrite(
        Change(_repaired, "fix", "fixed"), sources(files, reading(target, includes, defines)), check, diff
    )


def _repaired(module: Module) -> bytes:
    from asmgen import gcn

    return bytes(gcn.repair(module))
