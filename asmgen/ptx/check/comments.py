"""Comments that reach further than an editor shows."""

from __future__ import annotations

import re
from collections.abc import Sequence

from asmgen.ir import Statement
from asmgen.ptx.check.findings import Findings

_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*?\r[^\S\n]*+(?!//)(?P<swallowed>\S)|//[^\n]*", re.S)


def check_comments(statements: Sequence[Statement], findings: Findings) -> None:
    """In a file whose lines end in CR alone, the first `//` hides all the rest from ptxas."""
    for statement in statements:
        gaps = "".join(statement.gaps)
        if "\r" in gaps and any(found["swallowed"] for found in _COMMENT.finditer(gaps)):
            message = "a carriage return alone does not end a // comment, so the text after it is ignored"
            findings.warning("line-ends", statement, message, "save the file with LF or CRLF line ends")
