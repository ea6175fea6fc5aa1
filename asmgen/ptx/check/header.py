"""The .version, .target and .address_size that a module opens with."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from asmgen.core.spelling import did_you_mean, one_of
from asmgen.core.targets import Target, Version, all_targets
from asmgen.ir import Directive, Instruction, Number, ScopeOpen, Statement, Trivia
from asmgen.ptx.check.findings import Findings, since
from asmgen.ptx.nodes import FunctionHeader
from asmgen.ptx.syntax.directives import OPENING
from asmgen.ptx.versions import VERSIONS

_TEXTURE_MODES = ("texmode_unified", "texmode_independent")
_OPTIONS = (*_TEXTURE_MODES, "debug", "map_f64_to_f32")


class Header(NamedTuple):
    """The `directives` that open a module, and the `options` of its target.

    A fragment is code with no such directive and no function around it.
    """

    directives: tuple[Directive, ...]
    options: frozenset[str]
    is_fragment: bool


def check_header(statements: Sequence[Statement], target: Target | None, findings: Findings) -> Header:
    """Read the header, and tell `findings` the version and the target, which is `target` if that is given."""
    code = [statement for statement in statements if not isinstance(statement, Trivia)]
    opening = [s for s in itertools.takewhile(_is_header, code) if isinstance(s, Directive)]
    by_name = {name: [d for d in opening if d.name == name] for name in OPENING}
    is_fragment = not opening and _starts_with_code(code)
    if code and not is_fragment:
        _check_order(opening, by_name, code[0], target, findings)
    for directive in by_name[".version"][:1]:
        _check_version(directive, findings)
    options: set[str] = set()
    for directive in by_name[".target"]:
        _check_target(directive, options, findings)
    findings.target = target or findings.target
    for directive in by_name[".address_size"]:
        _check_address_size(directive, findings)
    if "debug" in options and not any(isinstance(s, Directive) and s.name == ".section" for s in code):
        message = "the target has the option debug, but the module has no debug sections"
        findings.error("header", by_name[".target"][0], message, "remove the option", part="debug")
    return Header(tuple(opening), frozenset(options), is_fragment)


def _is_header(statement: Statement) -> bool:
    return isinstance(statement, Directive) and statement.name in OPENING


def _starts_with_code(code: Sequence[Statement]) -> bool:
    for statement in code:
        if isinstance(statement, FunctionHeader) and statement.has_body:
            return False
        if isinstance(statement, Instruction | ScopeOpen):
            break
    return True


def _check_order(
    opening: Sequence[Directive],
    by_name: dict[str, list[Directive]],
    first: Statement,
    target: Target | None,
    findings: Findings,
) -> None:
    if not by_name[".version"]:
        findings.error("header", first, "the module does not start with .version", "add a line: .version 8.0")
    if not by_name[".target"] and target is None:
        message = "the module has no .target after its .version"
        findings.error("header", first, message, "add a line such as .target sm_80, or check it for a target")
    for earlier, later in itertools.pairwise(opening):
        if later.name == earlier.name != ".target":
            findings.error("header", later, f"{later.name} is given twice", "remove one", related=[earlier])
        elif OPENING.index(later.name) < OPENING.index(earlier.name):
            findings.error(
                "header", later, f"{later.name} must come before {earlier.name}", related=[earlier]
            )


def _check_version(directive: Directive, findings: Findings) -> None:
    version = Version.parse(directive.operands[0].text)
    if version in VERSIONS:
        findings.version = version
        return
    before = max((known for known in VERSIONS if known < version), default=VERSIONS[0])
    cure = f"the {'newest' if before == VERSIONS[-1] else 'nearest'} that asmgen knows is {before}"
    findings.error("version", directive, f"there is no PTX version {version}", cure, part=1)


def _check_target(directive: Directive, options: set[str], findings: Findings) -> None:
    """Of several architectures, ptxas goes by the last."""
    targets = {name: target for name, target in all_targets().items() if target.dialect == "ptx"}
    for word in (operand.text for operand in directive.operands):
        if target := targets.get(word.replace("compute_", "sm_")):
            findings.target = target
            findings.need(since(str(target.since)), f"the target {word}", directive, word)
        elif word not in _OPTIONS:
            current = [name for name, target in targets.items() if not target.legacy]
            message = f"there is no target {word}{did_you_mean(word, [*current, *_OPTIONS])}"
            findings.error("target", directive, message, f"the targets are {one_of(current, 40)}", part=word)
        elif findings.target is None:
            findings.error(
                "header", directive, f"an architecture such as sm_80 must come before {word}", part=word
            )
        elif word == "map_f64_to_f32" and "sm_13" in findings.target.provides:
            findings.error(
                "target", directive, f"{word} is only for targets before sm_13", "remove it", part=word
            )
        elif options.union([word]).issuperset(_TEXTURE_MODES):
            findings.error("header", directive, "a module has only one texture mode", "remove one", part=word)
        else:
            options.add(word)


def _check_address_size(directive: Directive, findings: Findings) -> None:
    findings.need(since("2.3"), ".address_size", directive)
    size = directive.operands[0]
    if isinstance(size, Number) and size.value != 64:
        cause = (
            "ptxas no longer takes 32-bit addresses"
            if size.value == 32
            else f"addresses can't have {size} bits"
        )
        findings.error("header", directive, cause, "write .address_size 64", part=1)
