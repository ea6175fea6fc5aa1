"""When one name may be declared twice, and when two may stand for one function."""

from __future__ import annotations

from collections.abc import Sequence

from asmgen.ir import Directive, Statement
from asmgen.ptx.check.findings import Findings, since
from asmgen.ptx.check.undeclared import Undeclared
from asmgen.ptx.check.variables import alignment_of, is_open, spell_type
from asmgen.ptx.nodes import FunctionHeader, Variable
from asmgen.ptx.resolve import Names, Symbol


def check_clash(earlier: Symbol, later: Symbol, findings: Findings) -> None:
    """Two declarations of a name in one block are one too many, unless one only announces the other."""
    first, second = earlier.statement, later.statement
    assert first is not None
    assert second is not None
    where = f"on line {first.line}"
    if earlier.sort == later.sort == "function":
        assert isinstance(first, FunctionHeader)
        assert isinstance(second, FunctionHeader)
        fault = _function_conflict(first, second, where)
    elif (
        earlier.variable
        and later.variable
        and "extern" in earlier.variable.attributes + later.variable.attributes
    ):
        fault = _variable_conflict(earlier.variable, later.variable, where)
    else:
        fault = f"is already declared, {where}", "rename one, or put it in a { } block of its own"
    if fault is not None:
        part = later.variable.name if later.variable else later.name
        findings.error("duplicate", second, f"{later.name} {fault[0]}", fault[1], part=part, related=[first])


def _function_conflict(first: FunctionHeader, second: FunctionHeader, where: str) -> tuple[str, str] | None:
    if first.has_body:
        return f"is already defined, {where}", "rename one" if second.has_body else "move this above it"
    if difference := _difference(first, second):
        return f"differs in {difference} from its declaration {where}", "make them the same"
    if second.linkage != first.linkage and (second.linkage or "extern" in first.linkage):
        return (
            f"differs in linkage from its declaration {where}",
            "give both the same, and .extern to neither",
        )
    return None


def _variable_conflict(first: Variable, second: Variable, where: str) -> tuple[str, str] | None:
    lengths_differ = first.dimensions != second.dimensions and not (is_open(first) or is_open(second))
    if (first.type, first.vector) != (second.type, second.vector) or lengths_differ:
        return f"is a {spell_type(second)} here, but a {spell_type(first)} {where}", "make them the same"
    if {"extern", "visible", "weak", "common"}.isdisjoint(second.attributes):
        return f"is .extern {where}, so its definition must be visible", "add .visible"
    return None


def _difference(first: FunctionHeader, second: FunctionHeader) -> str | None:
    """The first way in which two headers describe different functions."""
    if first.kind != second.kind:
        return "being a kernel"
    if _never_returns(first) != _never_returns(second):
        return ".noreturn"
    for noun, ours, theirs in (
        ("result", first.results, second.results),
        ("parameter", first.parameters, second.parameters),
    ):
        if len(ours) != len(theirs):
            return f"its number of {noun}s"
        for one, other in zip(ours, theirs, strict=True):
            if _passing(one) != _passing(other):
                return f"the {noun} {other.name}"
    return None


def _passing(variable: Variable) -> tuple[str, str, int]:
    """All that decides how a parameter is passed."""
    return variable.space, spell_type(variable), alignment_of(variable)


def _never_returns(header: FunctionHeader) -> bool:
    return any(setting.name == "noreturn" for setting in header.settings)


def check_defined(statements: Sequence[Statement], findings: Findings) -> None:
    """A function that is announced without .extern is taken for one that a linker will find."""
    headers = [s for s in statements if isinstance(s, FunctionHeader) and s.kind != "callprototype"]
    defined = {header.name for header in headers if header.has_body or "extern" in header.linkage}
    defined.update(s.operands[0].text for s in statements if isinstance(s, Directive) and s.name == ".alias")
    for header in headers:
        if header.name not in defined:
            message = f"{header.name} is declared but never defined, so the module can't be loaded by itself"
            cure = "give it a body, or mark it .extern and link it"
            findings.warning("undefined", header, message, cure, part=header.name)


def check_alias(directive: Directive, names: Names, undeclared: Undeclared, findings: Findings) -> None:
    findings.need(since("6.3", "sm_30"), ".alias", directive)
    headers = []
    for name in (operand.text for operand in directive.operands):
        symbol = names.find(name)
        if symbol is None:
            undeclared.report(name, directive, name)
        elif (
            isinstance(symbol.statement, FunctionHeader)
            and symbol.statement.kind == "func"
            and not symbol.variable
        ):
            headers.append(symbol.statement)
        else:
            findings.error(
                "directive", directive, f"{name} is not a .func, so .alias can't name it", part=name
            )
    if len(directive.operands) != 2:
        findings.error("directive", directive, ".alias takes two names", "write .alias new, existing;")
    elif len(headers) == 2 and (fault := _alias_fault(*headers)):
        findings.error("directive", directive, fault, related=headers)


def _alias_fault(alias: FunctionHeader, function: FunctionHeader) -> str | None:
    if alias.has_body:
        return f"{alias.name} has a body, so it can't be an alias"
    if "weak" in function.linkage:
        return f"{function.name} is .weak, so it can't have an alias"
    difference = _difference(function, alias)
    return difference and f"{alias.name} differs from {function.name} in {difference}"
