"""`asmgen fix`."""

from asmgen.cli.options import Defines, Files, Includes, TargetName, reading
from asmgen.cli.output import remark
from asmgen.cli.rewriting import Change, Check, Diff, Output, rewrite, usual_line_end
from asmgen.cli.sources import sources
from asmgen.ir import Module


def fix(
    files: Files = None,
    output: Output = None,
    check: Check = False,
    diff: Diff = False,
    target: TargetName = None,
    includes: Includes = None,
    defines: Defines = None,
) -> None:
    """Add the waits and hazard padding that GCN assembly lacks.

    Without -o a file is changed in place, and standard input goes to standard output. With --check
    or --diff nothing is written, and the exit status is 1 if anything would change.
    """
    inputs = sources(files, reading(target, includes, defines))
    rewrite(Change(_repaired, "fix", "fixed"), inputs, output, check, diff)


def _repaired(module: Module) -> bytes:
    from asmgen import check, gcn

    repaired = gcn.repair(module)
    left = (each for each in check(repaired) if each.severity == "error")
    # Their lines are not given, since the repair moves them.
    for file, code in dict.fromkeys((each.location.file, each.code) for each in left if each.location):
        remark(f"{file}: fix does not mend error[{code}]; `asmgen check` shows where it is")
    # The editor copies only LF and CRLF, which end PTX's comments too.
    if usual_line_end(str(module)) == "\r":
        return str(repaired).replace("\n", "\r").encode(module.encoding, "surrogateescape")
    return bytes(repaired)
