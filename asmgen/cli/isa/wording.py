"""The spec's gates and conditions, in words."""

from collections.abc import Mapping

from asmgen.core.spelling import one_of
from asmgen.spec import Gate
from asmgen.spec.expressions import FUNCTIONS, Expression, describe, evaluate, variables
from asmgen.spec.gates import EARLIEST

# From the loosest binding to the tightest, as in the spec's grammar.
_LEVELS = (
    ["if"],
    ["or"],
    ["and"],
    ["not"],
    ["in", "==", "!=", "<", "<=", ">", ">="],
    ["|"],
    [".."],
    ["+", "-"],
    ["*", "/", "%"],
)
_BINDING = {operator: level for level, operators in enumerate(_LEVELS) for operator in operators}


def gate_in_words(*gates: Gate) -> str:
    """What it takes to pass all of `gates`, or nothing if they are always open."""
    words = [gate.targets for gate in gates if gate.on]
    if (since := max((gate.since for gate in gates), default=EARLIEST)) != EARLIEST:
        words.append(f"ISA {since}")
    for gate in gates:
        if gate.dropped is not None:
            where = f" on {one_of(gate.dropped_from)}" if gate.dropped_from else ""
            words.append(f"gone{where}" + (f" from ISA {gate.dropped}" if gate.dropped != EARLIEST else ""))
    return ", ".join(dict.fromkeys(words))


def renamed(expression: Expression, names: Mapping[str, str]) -> Expression:
    """`expression` with other `names` for some of its variables."""
    operator, *parts = expression
    if operator == "variable":
        return operator, names.get(parts[0], parts[0])
    return expression if operator == "constant" else (operator, *(renamed(part, names) for part in parts))


def spell(expression: Expression, within: int = 0) -> str:
    """`expression` as the spec would write it, with brackets if it binds more loosely than `within`."""
    operator, *parts = expression
    if operator == "variable":
        return str(parts[0])
    if next(variables(expression), None) is None:
        value = evaluate(expression, {})
        return " | ".join(map(describe, value)) if isinstance(value, tuple) else describe(value)
    if operator in FUNCTIONS:
        return f"{operator}({', '.join(map(spell, parts))})"
    level = _BINDING[operator]
    words = [spell(part, level + (at > 0 or operator == "if")) for at, part in enumerate(parts)]
    match operator:
        case "not":
            text = f"not {spell(parts[0], len(_LEVELS))}"
        case "if":
            text = f"{words[1]} if {words[0]} else {words[2]}"
        case "..":
            text = f"{words[0]}..{words[1]} step {words[2]}".removesuffix(" step 1")
        case _:
            text = f" {operator} ".join(words)
    return f"({text})" if level < within else text
