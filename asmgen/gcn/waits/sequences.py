"""Follows the hazards that are a sequence of instructions, with one token for each way that one has begun."""

from __future__ import annotations

import functools
from typing import NamedTuple

from asmgen.gcn.binding import Cell
from asmgen.gcn.waits.code import UNATTENDED
from asmgen.gcn.waits.operations import HIGH_HALF, Cells, Operation
from asmgen.gcn.waits.rules import Level, Sequence, Traits, rules

_REMEMBERED = 1 << 16


class Token(NamedTuple):
    """`rule` awaits its `step`, which must touch each of `held` before a class has no more `left`."""

    rule: Sequence
    step: int
    held: tuple[Cells, ...]
    left: tuple[tuple[str, int], ...]


Tokens = dict[Token, int]
"""Each token, with the node that last moved it on."""


def completed(tokens: Tokens, operation: Operation) -> tuple[Sequence, int, Cell | None] | None:
    """The first rule that `operation` ends, with the node of the step before and a register they share."""
    found = []
    for token, node in tokens.items():
        applies = token.rule.level < Level.CAUTION or UNATTENDED in operation.traits
        if applies and token.step == len(token.rule.steps) - 1 and (moved := _moved_on(token, operation)):
            cell = _whole(min(moved.held[-1])) if moved.held else None
            found.append((rules().sequences.index(token.rule), -node, str(cell), (token.rule, node, cell)))
    return min(found, key=lambda entry: entry[:3])[-1] if found else None


def after(tokens: Tokens, operation: Operation, node: int, level: Level) -> Tokens:
    """The tokens once `operation` has run."""
    result: Tokens = {}
    for token, origin in tokens.items():
        if waiting := _still_waiting(token, operation):
            result[waiting] = max(origin, result.get(waiting, origin))
    for token in (*tokens, *_fresh(operation.traits, level)):
        if token.step < len(token.rule.steps) - 1 and (moved := _moved_on(token, operation)):
            result[moved] = node
    return result


def _whole(cell: Cell) -> Cell:
    return Cell(cell.file.removesuffix(HIGH_HALF), cell.number)


@functools.cache
def _fresh(traits: Traits, level: Level) -> list[Token]:
    starting = [rule for rule in rules().sequences if rule.steps[0].side.condition.holds(traits)]
    return [Token(rule, 0, (), ()) for rule in starting if rule.level <= level]


@functools.lru_cache(_REMEMBERED)
def _cells(rule: Sequence, step: int, operation: Operation) -> Cells:
    """The registers by which `operation` is that step, which are none if it is not."""
    side = rule.steps[step].side
    return operation.cells(side) if side.condition.holds(operation.traits) else frozenset()


@functools.lru_cache(_REMEMBERED)
def _written(rule: Sequence, operation: Operation) -> Cells:
    return operation.cells(rule.steps[0].side._replace(accesses=("writes",)))


@functools.cache
def _ends(rule: Sequence, step: int, traits: Traits) -> bool:
    return rule.steps[step].unless.holds(traits)


def _moved_on(token: Token, operation: Operation) -> Token | None:
    rule, number, held, left = token
    step, cells = rule.steps[number], _cells(rule, number, operation)
    if not cells:
        return None
    if step.side.accesses and (step.apart or not held):
        held = (*[each - cells for each in held], cells)
    elif step.side.accesses:
        held = tuple([each & cells for each in held])
    if not all(held) or (len(held) > 1 and not step.apart and _are_in_one_operand(held, operation)):
        return None
    within = rule.steps[number + 1].within if number + 1 < len(rule.steps) else None
    return Token(rule, number + 1, held, left if within is None else tuple(within.items()))


def _are_in_one_operand(held: tuple[Cells, ...], operation: Operation) -> bool:
    cells = {_whole(cell) for each in held for cell in each}
    operands = operation.bound.all_operands if operation.bound else ()
    return any(operand.is_read and cells.issubset(operand.cells) for operand in operands)


def _still_waiting(token: Token, operation: Operation) -> Token | None:
    rule, number, held, left = token
    if _ends(rule, number, operation.traits):
        return None
    left = tuple([(name, count - (name in operation.traits)) for name, count in left])
    if rule.forgets:
        held = tuple([each - _written(rule, operation) for each in held])
    return Token(rule, number, held, left) if all(held) and all(count >= 0 for _, count in left) else None
