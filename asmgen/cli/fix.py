"""`asmgen fix`."""

from asmgen.cli.options import Files, TargetName
from asmgen.cli.rewriting import Change, Check, Diff, rewrite
from asmgen.ir import Module


def fix(files: Files = None, check: Check = False, diff: Diff = False, target: TargetName = None) -> None:
    """Add the waits and hazard padding that GCN assembly lacks.

    A file is changed in place, and standard input goes to standard output. With --check or --diff
    nothing is written, and the exit status is 1 if anything would change.
    """
    rewrite(Change(_repaired, "fix", "fixed"), files, check, diff, target)


def _repaired(module: Module) -> bytes:
    from asmgen import gcn

    return bytes(gcn.repair(module))
