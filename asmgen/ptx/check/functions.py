"""The rules for a function's header: its parameters, and the directives that tune it."""

from __future__ import annotations

from typing import NamedTuple

from asmgen.core.spelling import counted
from asmgen.core.targets import Version
from asmgen.ptx.check.findings import Findings, since
from asmgen.ptx.check.variables import Site, alignment_of, check_variable, is_open, size_of
from asmgen.ptx.nodes import FunctionHeader, Setting
from asmgen.spec import Gate

_SMALL_PARAMETERS = 4352
_LARGE_PARAMETERS = 32764


class _Rule(NamedTuple):
    """A directive is for these `kinds` of header, and takes up to `most` numbers of at least `least`."""

    kinds: tuple[str, ...]
    gate: Gate
    most: int | None = 1
    least: int = 1


_KERNEL, _FUNCTION = ("entry",), ("func", "callprototype")
_CLUSTERS = since("7.8", "sm_90")
_SETTINGS = {
    "maxntid": _Rule(_KERNEL, since("1.3"), most=3),
    "reqntid": _Rule(_KERNEL, since("2.1"), most=3),
    "maxnreg": _Rule(_KERNEL, since("1.3")),
    "minnctapersm": _Rule(_KERNEL, since("2.0")),
    "maxnctapersm": _Rule(_KERNEL, Gate(dropped=Version(2, 1))),
    "minperctamemory": _Rule(_KERNEL, since("9.4", "sm_80"), least=0),
    "reqnctapercluster": _Rule(_KERNEL, _CLUSTERS, most=3, least=0),
    "maxclusterrank": _Rule(_KERNEL, _CLUSTERS, least=0),
    "explicitcluster": _Rule(_KERNEL, _CLUSTERS),
    "blocksareclusters": _Rule(_KERNEL, since("9.0", "sm_90")),
    "pragma": _Rule(_KERNEL, since("2.0"), most=None),
    "noreturn": _Rule(_FUNCTION, since("6.4", "sm_30")),
    "abi_preserve": _Rule(_FUNCTION, since("9.0", "sm_80"), least=0),
    "abi_preserve_control": _Rule(_FUNCTION, since("9.0", "sm_80"), least=0),
    "local_maxnreg": _Rule(_KERNEL + _FUNCTION, since("8.8")),
    "language": _Rule(_KERNEL + _FUNCTION, since("9.2"), most=None),
    "unified": _Rule(_KERNEL + _FUNCTION, since("8.0", "sm_90"), most=2, least=0),
}
_RIVALS = (("maxntid", "reqntid"), ("maxclusterrank", "reqnctapercluster"))


def check_function(header: FunctionHeader, options: frozenset[str], findings: Findings) -> None:
    site: Site = "entry" if header.kind == "entry" else "func" if header.kind == "func" else "callprototype"
    for variable in header.results + header.parameters:
        check_variable(variable, header, site, options, findings)
        if variable.initializer is not None:
            findings.error(
                "initializer", header, f"the parameter {variable.name} can't have a value", "remove it"
            )
    _check_name(header, findings)
    if site == "entry":
        _check_parameter_space(header, findings)
    else:
        _check_convention(header, findings)
    for setting in header.settings:
        _check_setting(setting, header, findings)
    _check_settings_together(header, findings)


def _check_name(header: FunctionHeader, findings: Findings) -> None:
    name = header.name
    if (name == "_") != (header.kind == "callprototype"):
        cure = "its label is its name" if name != "_" else "choose another"
        findings.error("declaration", header, f"a .{header.kind} can't be named {name}", cure, part=name)
    if "extern" in header.linkage and header.has_body:
        findings.error("declaration", header, f"{name} is .extern, but has a body", "make it .visible")
    if "common" in header.linkage:
        findings.error("declaration", header, "only a .global variable can be .common", "make it .weak")
    if "weak" in header.linkage:
        findings.need(since("3.1"), ".weak", header)


def _check_parameter_space(header: FunctionHeader, findings: Findings) -> None:
    size = 0
    for variable in header.parameters:
        size += -size % alignment_of(variable) + size_of(variable)
    if size > _LARGE_PARAMETERS:
        message = f"the parameters of {header.name} take {size} bytes, and the limit is {_LARGE_PARAMETERS}"
        findings.error(
            "limit", header, message, "put the large ones in global memory, and pass their address"
        )
    elif size > _SMALL_PARAMETERS:
        findings.need(
            since("8.1", "sm_70"), f"a kernel with over {_SMALL_PARAMETERS} bytes of parameters", header
        )


def _check_convention(header: FunctionHeader, findings: Findings) -> None:
    if len(header.results) > 1 and any(result.space != "reg" for result in header.results):
        message = f"{header.name} has several results, so each must be in .reg"
        findings.error("declaration", header, message, "or return them together in one .param array")
    for variable in filter(is_open, header.results + header.parameters):
        if header.parameters and variable is header.parameters[-1]:
            findings.need(since("6.0", "sm_30"), "a parameter with no length", header, variable.name)
        else:
            message = f"{variable.name} has no length, which only the last parameter may lack"
            findings.error("declaration", header, message, part=variable.name)


def _check_setting(setting: Setting, header: FunctionHeader, findings: Findings) -> None:
    word = f".{setting.name}"
    rule = _SETTINGS.get(setting.name)
    if rule is None or header.kind not in rule.kinds:
        findings.error("directive", header, f"{word} is not for a .{header.kind}", "remove it", part=word)
        return
    findings.need(rule.gate, word, header, word)
    if rule.most is None:
        return
    if len(setting.values) > rule.most or any(isinstance(value, str) for value in setting.values):
        amount = f"up to {counted(rule.most, 'number')}" if rule.most > 1 else "one number"
        findings.error("directive", header, f"{word} takes {amount}", part=word)
    elif any(int(value) < rule.least for value in setting.values):
        findings.error("directive", header, f"{word} must be at least {rule.least}", part=word)


def _check_settings_together(header: FunctionHeader, findings: Findings) -> None:
    given = {setting.name for setting in header.settings}
    for bound, exact in _RIVALS:
        if given.issuperset((bound, exact)):
            message = f".{bound} and .{exact} can't both be given"
            findings.error("directive", header, message, f"keep .{exact}, which says more", part=f".{bound}")
    if "blocksareclusters" in given and not given.issuperset(("reqntid", "reqnctapercluster")):
        message = ".blocksareclusters needs both .reqntid and .reqnctapercluster"
        findings.error("directive", header, message, part=".blocksareclusters")
    if "noreturn" in given and header.results:
        findings.error("directive", header, f"{header.name} is .noreturn, but has a result", part=".noreturn")
