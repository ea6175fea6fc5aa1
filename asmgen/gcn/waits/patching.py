"""Writes cures into a module, and changes nothing else.

A cure for an instruction of a macro goes into the macro's body, as strict as any expansion needs it. One
for an included file goes before the line that uses the file.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TypeVar

from asmgen.core.diagnostics import Diagnostic
from asmgen.core.errors import SourceError
from asmgen.gcn.waits import cures
from asmgen.gcn.waits.code import Code, Setup, code_of
from asmgen.gcn.waits.counters import TRUSTED, Early, Wait, missing_waits
from asmgen.gcn.waits.hazards import Hazard, hazards
from asmgen.gcn.waits.hoisting import early_waits, up_to_a_wait
from asmgen.gcn.waits.pacing import with_pacing
from asmgen.gcn.waits.rules import Level
from asmgen.ir import Module, Statement

Need = TypeVar("Need", Wait, Hazard)
Setups = Mapping[str | None, Setup]


def with_waits(module: Module, setups: Setups, trusted: Collection[Statement] = ()) -> Module:
    """`module` with the waits that it lacks. Those in `trusted` wait only for their registers."""
    spared = set(trusted)

    def find(code: Code) -> list[Wait]:
        nodes = [node for node, statement in enumerate(code.statements) if statement in spared]
        code = with_pacing(code).marking(nodes, TRUSTED)
        included = {run.start: Early(up_to_a_wait(code, run)) for run in _included_runs(code)}
        return missing_waits(code, Level.CAUTION, early_waits(code) | included)

    return _cured(module, setups, find, cures.waiting)


def with_padding(module: Module, setups: Setups) -> Module:
    """`module` with the hazard padding that it lacks."""
    return _cured(module, setups, lambda code: hazards(code, Level.CAUTION), cures.padding)


def _cured(
    module: Module,
    setups: Setups,
    find: Callable[[Code], list[Need]],
    lines: Callable[[list[Need]], list[str]],
) -> Module:
    while needs := find(code := code_of(module, setups)):
        _require_room(code, needs)
        sites: dict[Statement, list[Need]] = {}
        for need in needs:
            sites.setdefault(_site(code, need.node)[0], []).append(need)
        # A cure in a macro also runs where it was not asked for, and may make others needless.
        shared = {site: own for site, own in sites.items() if code.statements[own[0].node] is not site}
        editor = module.edit()
        for site, own in (shared or sites).items():
            origin = code.statements[own[0].node].origin
            editor.insert_before(site, module.dialect.parse_fragment("\n".join(lines(own)), origin))
        module = editor.apply()
        if not shared:
            break
    return module


def _site(code: Code, node: int) -> tuple[Statement, ...]:
    """The innermost line of the module's own file that leads to `node`, and the calls that lead to that."""
    module = code.module
    return tuple(itertools.dropwhile(lambda line: line not in module, module.sources(code.statements[node])))


def _included_runs(code: Code) -> list[range]:
    """The runs of nodes that come from other files by way of one line each."""
    module = code.module
    if not module.expansion.sources:
        return []
    lines = [
        None if module.sources(statement)[0] in module else _site(code, node)
        for node, statement in enumerate(code.statements)
    ]
    groups = [(line, list(nodes)) for line, nodes in itertools.groupby(range(len(lines)), lines.__getitem__)]
    return [range(nodes[0], nodes[-1] + 1) for line, nodes in groups if line]


def _require_room(code: Code, needs: Sequence[Need]) -> None:
    """Raise `SourceError` for each need whose cure would break the code, or must go into another file."""
    rigid = {node: why for run, why in code.rigid for node in run}
    runs = {node: run for run in _included_runs(code) for node in run}
    failures = []
    for need in needs:
        run = runs.get(need.node)
        if need.node in rigid:
            why, cure = rigid[need.node], "write the distance with labels, or add the cure by hand"
        elif run and need.node != run.start and (isinstance(need, Wait) or need.producer in run or need.cure):
            why, cure = "this is in an included file", "mend that file, or repair module.expand()"
        else:
            continue
        statement = code.statements[need.node]
        message = f"a wait or padding is missing, but can't be added: {why}"
        failures.append(
            Diagnostic("error", "repair", message, statement.location, (), (cure,), str(statement))
        )
    if failures:
        raise SourceError(*failures)
