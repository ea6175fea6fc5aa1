"""Where each sort of statement may stand, and the directives that carry debug data."""

from __future__ import annotations

from typing import Literal

from asmgen.ir import Directive, Instruction, Label, Number, ScopeOpen, Statement
from asmgen.ptx.check.findings import Findings
from asmgen.ptx.nodes import Declaration, FunctionHeader
from asmgen.ptx.syntax.directives import DATA, OPENING

Place = Literal["module", "function", "section"]

_PLACES: dict[str, tuple[Place, ...]] = {
    **dict.fromkeys(
        (".file", ".section", ".metadata_section", ".nv_intermediate_source_section"), ("module",)
    ),
    **dict.fromkeys((".loc", ".loc_intermediate", ".branchtargets", ".calltargets"), ("function",)),
    **dict.fromkeys(DATA, ("section",)),
}
_WORDING = {"module": "outside any function", "function": "inside a function", "section": "inside a .section"}
_LABELLED = (".branchtargets", ".calltargets", ".callprototype")


def check_place(statement: Statement, previous: Statement | None, place: Place, findings: Findings) -> bool:
    """Whether `statement` may stand in such a `place`, after `previous`."""
    subject, places = _needs(statement)
    if subject in OPENING and not (subject == ".target" and place == "function"):
        findings.error("header", statement, f"{subject} must be at the start of the module", "move it there")
    elif place not in places:
        cure = ["a declaration starts with a state space, as in .reg .b32 x;"] if subject in DATA else []
        findings.error("misplaced", statement, f"{subject} must stand {_WORDING[places[0]]}", *cure)
    elif subject in _LABELLED and not isinstance(previous, Label):
        findings.error(
            "misplaced", statement, f"{subject} needs a label to name it", f"write name: {subject}"
        )
    else:
        return True
    return False


def _needs(statement: Statement) -> tuple[str, tuple[Place, ...]]:
    match statement:
        case Instruction():
            return "an instruction", ("function",)
        case Label():
            return "a label", ("function", "section")
        case ScopeOpen():
            return "a block", ("function",)
        case Declaration():
            return "a declaration", ("module", "function")
        case FunctionHeader(kind="callprototype"):
            return ".callprototype", ("function",)
        case FunctionHeader(kind="func", has_body=False):
            return "a prototype", ("module", "function")
        case FunctionHeader():
            return f"the function {statement.name}", ("module",)
        case Directive():
            return statement.name, _PLACES.get(statement.name, ("module", "function"))
    return "this", ("module", "function", "section")


class DebugData:
    """Checks .file and the numbers in sections."""

    def __init__(self, findings: Findings) -> None:
        self._findings = findings
        self._files: dict[int | float, Directive] = {}

    def check(self, directive: Directive) -> None:
        numbers = [operand for operand in directive.operands if isinstance(operand, Number)]
        if directive.name == ".file":
            earlier = self._files.setdefault(numbers[0].value, directive)
            if earlier is not directive:
                message = f"file {numbers[0]} is already named, on line {earlier.line}"
                self._findings.error(
                    "duplicate", directive, message, "give it another number", related=[earlier]
                )
        elif directive.name in DATA:
            limit = 1 << int(directive.name[2:])
            for number in numbers:
                if not -limit // 2 <= number.value < limit:
                    message = f"{number} does not fit in {directive.name}"
                    self._findings.error("immediate", directive, message, part=number.text)
