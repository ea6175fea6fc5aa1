"""Writes cures into a module. All else stays, but for an address that counts the bytes across a cure.

A cure for an instruction of a macro goes into the macro's body, as strict as any expansion needs it. One
for an included file goes before the line that uses the file.
"""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TypeVar

from asmgen.core.diagnostics import Diagnostic
from asmgen.core.errors import SourceError
from asmgen.gcn.operands import Symbol
from asmgen.gcn.waits import cures
from asmgen.gcn.waits.code import Code, Setup, code_of
from asmgen.gcn.waits.counters import TRUSTED, Early, Wait, missing_waits
from asmgen.gcn.waits.hazards import Hazard, hazards
from asmgen.gcn.waits.hoisting import before_loops, before_runs, up_to_a_wait
from asmgen.gcn.waits.pacing import with_pacing
from asmgen.gcn.waits.rules import Level
from asmgen.ir import Instruction, Module, Name, Statement

Need = TypeVar("Need", Wait, Hazard)
Setups = Mapping[str | None, Setup]

_CURE_BYTES = 4
# Three rounds are enough, unless a cure goes before a line that has a label hidden in it.
_MOST_ROUNDS = 8
_COUNTED = "a branch that is given in words passes over this", "give that branch a label"
_INCLUDED = "this is in an included file", "mend that file, or repair module.expand()"
_JUMPED = "a branch leads into the line that it would go before", "repair module.expand()"
_RELATIVE = "this address, in a macro, counts the bytes from s_getpc_b64", "repair module.expand()"


def with_waits(module: Module, setups: Setups, trusted: Collection[Statement] = ()) -> Module:
    """`module` with the waits that it lacks. Those in `trusted` wait only for their registers."""
    spared = set(trusted)

    def find(code: Code) -> list[Wait]:
        nodes = [node for node, statement in enumerate(code.statements) if statement in spared]
        code = with_pacing(code).marking(nodes, TRUSTED)
        included = {run.start: Early(up_to_a_wait(code, run)) for run in _included_runs(code)}
        early = before_runs(code) | included
        waits = missing_waits(code, Level.CAUTION, early)
        hoisted = before_loops(code, waits)
        return missing_waits(code, Level.CAUTION, hoisted | early) if hoisted else waits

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
    for _ in range(_MOST_ROUNDS):
        code = code_of(module, setups)
        if not (needs := find(code)):
            return module
        _require_room(code, needs)
        sites: dict[Statement, list[Need]] = {}
        for need in needs:
            sites.setdefault(_site(code, need.node)[0], []).append(need)
        # A cure in a macro also runs where it was not asked for, and may make others needless.
        shared = {site: own for site, own in sites.items() if code.statements[own[0].node] is not site}
        module = _edited(code, {site: (own[0].node, lines(own)) for site, own in (shared or sites).items()})
        if not shared:
            return module
    raise SourceError(*[_refusal(code, need.node, *_JUMPED) for need in needs])


def _edited(code: Code, patches: Mapping[Statement, tuple[int, list[str]]]) -> Module:
    """The module with some lines before each of some written statements, for the sake of a node."""
    module = code.module
    editor = module.edit()
    for site, (node, lines) in patches.items():
        editor.insert_before(
            site, module.dialect.parse_fragment("\n".join(lines), code.statements[node].origin)
        )
    for run in code.relative:
        added = 0
        for node in run:
            site = _site(code, node)[0]
            # What stands before a call of an included macro is not between its instructions.
            if site in patches and site is module.sources(code.statements[node])[0]:
                added += _CURE_BYTES * len(patches[site][1])
            if added and (moved := _moved_on(code, node, added)):
                editor.replace(site, moved)
    return editor.apply()


def _moved_on(code: Code, node: int, distance: int) -> Instruction | None:
    """The instruction at `node`, if it has an address from `s_getpc_b64`, with that `distance` further."""
    statement, bound = code.statements[node], code.operations[node].bound
    places = [
        at for at, operand in enumerate(bound.operands if bound else ()) if isinstance(operand.value, Symbol)
    ]
    if not places or not isinstance(statement, Instruction):
        return None
    if statement not in code.module:
        raise SourceError(_refusal(code, node, *_RELATIVE))
    operands = [
        Name(f"{each}+{distance}") if at in places else each for at, each in enumerate(statement.operands)
    ]
    return dataclasses.replace(statement, operands=tuple(operands))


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
    runs = {node: run for run in _included_runs(code) for node in run}
    failures = []
    for need in needs:
        run = runs.get(need.node)
        if need.node in code.counted:
            failures.append(_refusal(code, need.node, *_COUNTED))
        elif run and need.node != run.start and (isinstance(need, Wait) or need.producer in run or need.cure):
            failures.append(_refusal(code, need.node, *_INCLUDED))
    if failures:
        raise SourceError(*dict.fromkeys(failures))


def _refusal(code: Code, node: int, why: str, cure: str) -> Diagnostic:
    statement = code.statements[node]
    message = f"a wait or padding is missing here, but can't be added: {why}"
    return Diagnostic("error", "repair", message, statement.location, (), (cure,), str(statement))
