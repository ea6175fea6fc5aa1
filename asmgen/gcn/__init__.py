"""AMD's GCN: parse it, with its macros kept as written.

`gcn.resolve` gives the meaning of an instruction's operands, as the values in `gcn.operands`.
"""

from asmgen.gcn import operands
from asmgen.gcn.dialect import parse
from asmgen.gcn.meaning import resolve

__all__ = ["operands", "parse", "resolve"]
