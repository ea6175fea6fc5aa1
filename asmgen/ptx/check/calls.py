"""Holds a call's results and arguments against the header of each function that it may reach."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from asmgen.core.dtypes import find_dtype
from asmgen.core.spelling import counted
from asmgen.ir import Directive, Group, Instruction, Name, Operand
from asmgen.ptx.check.findings import Findings
from asmgen.ptx.check.variables import alignment_of, is_open, size_of, spell_type
from asmgen.ptx.kinds import is_compatible
from asmgen.ptx.nodes import FunctionHeader, Variable
from asmgen.ptx.resolve import Names, Symbol, shape_of
from asmgen.ptx.resolve.shapes import UNKNOWN
from asmgen.spec import Mismatch, Variant


class Calls:
    """Checks each call among the `names` that are in scope at it."""

    def __init__(self, names: Names, findings: Findings) -> None:
        self._names = names
        self._findings = findings
        self._lists: dict[int, list[FunctionHeader]] = {}
        self._returned: set[Symbol | None] = set()

    def excuse(self, named: Iterable[Symbol]) -> None:
        """Allow that an instruction which is not understood was a call that returned what it `named`."""
        self._returned.update(named)

    def check_access(self, instruction: Instruction, variant: Variant, named: Iterable[Symbol]) -> None:
        """A .param in a body can be loaded only once a call has returned it."""
        for symbol in named:
            is_local = symbol.variable and symbol.variable.space == "param" and not symbol.is_parameter
            if is_local and symbol not in self._returned and "param" in variant.subjects("reads"):
                message = f"{symbol.name} is loaded, but no call above has it as a result"
                self._findings.error("parameter", instruction, message, "use .local for memory of your own")

    def add_list(self, owner: Directive | Variable, entries: Iterable[Operand]) -> None:
        """Note the functions among the `entries` of a .calltargets list or an array, for calls to name."""
        symbols = filter(None, (self._names.find(entry.text) for entry in entries))
        headers = [s.statement for s in symbols if isinstance(s.statement, FunctionHeader) and not s.variable]
        if headers or isinstance(owner, Directive):
            self._lists[id(owner)] = list(dict.fromkeys(headers))

    def check(self, call: Instruction, variant: Variant) -> Sequence[FunctionHeader]:
        """Check `call`, and give the headers that say what it calls."""
        groups = {
            spec.is_written: operand.items
            for spec, operand in zip(variant.operands, call.operands, strict=True)
            if isinstance(operand, Group)
        }
        self._returned.update(self._names.find(result.text) for result in groups.get(True, ()))
        *_, last = [operand for operand in call.operands if not isinstance(operand, Group)]
        symbol = self._names.find(last.text)
        headers = self._callees(call, symbol) if symbol else []
        for header in headers:
            callee = last.text if header.kind == "callprototype" else header.name
            faults = [
                *self._faults(groups.get(True, ()), header.results, "result", callee),
                *self._faults(groups.get(False, ()), header.parameters, "argument", callee),
            ]
            for fault in faults:
                self._findings.error("call", call, *fault, related=[header])
            if faults:
                break
        return headers

    def _callees(self, call: Instruction, symbol: Symbol) -> Sequence[FunctionHeader]:
        header = symbol.statement
        if isinstance(header, FunctionHeader) and symbol.sort in ("function", "prototype"):
            if header.kind != "entry":
                return [header]
            fault = f"{symbol.name} is a kernel, so it can't be called", "move its work into a .func"
        elif (listed := self._lists.get(id(symbol.variable or symbol.statement))) is not None:
            return listed
        else:
            cure = (
                "name a .callprototype, a .calltargets list, or an array that is initialised with functions"
            )
            fault = f"{symbol.name} does not say what the call may reach", cure
        self._findings.error("call", call, *fault, part=symbol.name, related=[header])
        return []

    def _faults(
        self, given: Sequence[Operand], formals: Sequence[Variable], noun: str, callee: str
    ) -> Iterator[tuple[str, ...]]:
        may_omit = bool(formals) and is_open(formals[-1])
        if len(given) not in (len(formals), len(formals) - may_omit):
            wanted = ", ".join(f".{formal.space} {spell_type(formal)}" for formal in formals)
            verb = "takes" if noun == "argument" else "gives"
            message = f"{callee} {verb} {counted(len(formals), noun)}, but the call has {len(given)}"
            yield message, f"it {verb} ({wanted})"
            return
        for number, (operand, formal) in enumerate(zip(given, formals, strict=False), 1):
            if fault := self._fault(operand, formal, noun):
                yield f"{noun} {number} of {callee}, {operand}, {fault[0]}", *fault[1:]

    def _fault(self, operand: Operand, formal: Variable, noun: str) -> tuple[str, ...] | None:
        try:
            shape = shape_of(operand, self._names)
        except Mismatch:
            return None
        wanted = find_dtype(formal.type)
        if shape == UNKNOWN or wanted is None or (shape.sort == "sink" and noun == "result"):
            return None
        if shape.sort in ("integer", "literal") and noun == "argument":
            families = ("bits", "float") if shape.sort == "literal" else ("bits", "signed", "unsigned")
            is_fit = wanted.family in families and not formal.dimensions
            return None if is_fit else (f"is not a value of type {spell_type(formal)}",)
        symbol = (
            self._names.find(operand.text) if isinstance(operand, Name) and "." not in operand.text else None
        )
        actual = symbol and symbol.variable
        if not symbol or not actual or actual.space not in ("reg", "param"):
            return "is not a plain register or a .param variable", "move it to a register first"
        if actual.space == "param" and symbol.is_parameter:
            return "is a parameter of the caller", "load it with ld.param, and pass the register"
        if not _is_passable(actual, formal):
            return (f"is a {spell_type(actual)}, but must be a {spell_type(formal)}",)
        if alignment_of(actual) != alignment_of(formal):
            return f"is aligned to {alignment_of(actual)}", f"declare it with .align {alignment_of(formal)}"
        return None


def _is_passable(actual: Variable, formal: Variable) -> bool:
    if bool(actual.dimensions) != bool(formal.dimensions):
        return False
    if not is_open(formal) and size_of(actual) != size_of(formal):
        return False
    held, wanted = find_dtype(actual.type), find_dtype(formal.type)
    if held is None or wanted is None or "bits" in (held.family, wanted.family):
        return True
    return is_compatible(held, wanted) or (held.is_integer and wanted.is_integer)
