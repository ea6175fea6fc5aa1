"""The `.amdgpu_metadata` block: YAML that tells the runtime each kernel's arguments and needs."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import yaml

from asmgen.core.errors import ParseError
from asmgen.gcn.syntax.scanner import first_word, without_comments
from asmgen.gcn.syntax.tokens import Mistake
from asmgen.ir import Directive, Module, Statement

_DEEPEST = 64
_INTEGER = re.compile(r"-?(?:0[xX][\da-fA-F]{1,16}|0[bB][01]{1,64}|0[0-7]{0,22}|[1-9]\d{0,19})", re.ASCII)
_WORDS = {"true": True, "false": False}
_NAMES = (".name", ".symbol", ".type_name")


class Table(dict[str, Any]):
    """A mapping of the metadata. Keys have their dots, and `statements` has the line that each is on."""

    def __init__(self) -> None:
        super().__init__()
        self.statements: dict[str, Statement] = {}


@dataclass(frozen=True, slots=True)
class Metadata:
    """The block that `statement` opens. `kernels` has the entries of `amdhsa.kernels`, by their label."""

    statement: Directive
    document: Table
    kernels: Mapping[str, Table]


def metadata(module: Module) -> Metadata | None:
    """The module's metadata, if it has any. YAML that can't be read is a `ParseError`."""
    return module.derived(_read)


def _read(module: Module) -> Metadata | None:
    first: Directive | None = None
    document, kernels = Table(), {}
    statements = iter(module.expanded)
    for opening in statements:
        if isinstance(opening, Directive) and opening.name == ".amdgpu_metadata":
            block = []
            while first_word(statement := next(statements)) != ".end_amdgpu_metadata":
                block.append(statement)
            table = _load(opening, block)
            if first is None:
                first, document = opening, table
            entries = table.get("amdhsa.kernels")
            for entry in entries if isinstance(entries, list) else ():
                if isinstance(entry, Table):
                    kernels[str(entry.get(".symbol", entry.get(".name"))).removesuffix(".kd")] = entry
    return Metadata(first, document, kernels) if first else None


def _load(opening: Statement, block: list[Statement]) -> Table:
    pieces, lines = [], []
    for statement in block:
        parts = [*statement.parts(), ""]
        text = "".join(without_comments(gap) + part for gap, part in zip(statement.gaps, parts, strict=True))
        pieces.append(re.sub(r"\r\n?", "\n", text))
        lines += [statement] * pieces[-1].count("\n")
    lines.append(block[-1] if block else opening)
    try:
        # LLVM takes a tab wherever YAML wants a space.
        document = _build("".join(pieces).replace("\t", " "), lines)
    except (yaml.YAMLError, UnicodeError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or getattr(error, "reason", error)
        raise _refusal(lines[min(mark.line, len(lines) - 1)] if mark else opening, str(cause)) from None
    if not isinstance(document, Table):
        raise _refusal(opening, "it must be a mapping, with amdhsa.version and amdhsa.kernels")
    return document


def _build(text: str, lines: list[Statement]) -> object:
    """The first document in `text`. It is built from events, as scalars are typed by LLVM's rules."""
    # Each collection that is open has its items so far, each with its line.
    stack: list[list[tuple[Any, Statement]]] = [[]]
    for event in yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
        line = lines[min(event.start_mark.line if event.start_mark else 0, len(lines) - 1)]
        if isinstance(event, yaml.CollectionStartEvent):
            if len(stack) > _DEEPEST:
                raise _refusal(line, f"it nests deeper than the limit of {_DEEPEST}")
            stack.append([])
        elif isinstance(event, yaml.CollectionEndEvent):
            items = stack.pop()
            is_table = isinstance(event, yaml.MappingEndEvent)
            stack[-1].append((_table(items) if is_table else [_typed(item) for item, _ in items], line))
        elif isinstance(event, yaml.ScalarEvent):
            stack[-1].append((event.value, line))
        elif isinstance(event, yaml.AliasEvent):
            raise _refusal(line, "LLVM takes no aliases")
        elif isinstance(event, yaml.DocumentEndEvent):
            break
    return stack[0][0][0] if stack[0] else None


def _table(items: list[tuple[Any, Statement]]) -> Table:
    table = Table()
    for (key, line), (value, _) in zip(items[::2], items[1::2], strict=True):
        table[str(key)] = value if key in _NAMES else _typed(value)
        table.statements[str(key)] = line
    return table


def _typed(value: object) -> object:
    if not isinstance(value, str):
        return value
    if _INTEGER.fullmatch(value):
        return int(value, 8 if re.match(r"-?0\d", value) else 0)
    return _WORDS.get(value, value)


def _refusal(statement: Statement, cause: str) -> ParseError:
    return Mistake(f"the metadata can't be read: {cause}", code="metadata").at(
        statement.location, statement.text
    )
