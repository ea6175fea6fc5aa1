"""AMD's GCN: parse it, with its macros kept as written.

`gcn.resolve` gives the meaning of an instruction's operands, as the values in `gcn.operands`.
"""

from asmgen.gcn import operands
from asmgen.gcn.dialect import parse
from asmgen.gcn.meaning import resolve
from asmgen.gcn.passes import Limits, allocate, schedule
from asmgen.gcn.waits import repair

__all__ = ["Limits", "allocate", "operands", "parse", "repair", "resolve", "schedule"]
