"""Fits new text among statements that must not change: its indent, line ends and the comments around it."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from asmgen.core.location import Origin
from asmgen.ir.dialect import Dialect
from asmgen.ir.module import Function, Module
from asmgen.ir.statements import Instruction, Label, ScopeClose, ScopeOpen, Statement, Trivia

_NEIGHBOURHOOD = 64
_INDENT = re.compile(r"[ \t]*")


@dataclass(frozen=True, slots=True)
class Snippet:
    """Whole statements as lines of text, with no common indent and no line ends."""

    lines: tuple[str, ...]
    origin: Origin
    ends_in_comment: bool


@dataclass(frozen=True, slots=True)
class Style:
    """How the lines at some place in a module start and end."""

    indent: str
    line_end: str

    @classmethod
    def near(cls, statements: Sequence[Statement], index: int) -> Style:
        """The style of the statement at `index`, or of its neighbours where it has none to go by."""
        nearby = list(_outwards(statements, index))
        models = (
            statements[at]
            for at in nearby
            if (at == 0 or _ends_line(statements[at - 1]))
            and (isinstance(statements[at], Instruction) or (at == index and _is_indented(statements[at])))
        )
        indent = next((_INDENT.findall(model.gaps[0])[0] for model in models), "")
        tails = (statements[at].gaps[-1] for at in nearby)
        tail = next((tail for tail in tails if tail.endswith("\n")), "\n")
        # A carriage return alone is never copied, as it need not end a comment.
        return cls(indent, "\r\n" if tail.endswith("\r\n") else "\n")

    def text(self, snippet: Snippet) -> str:
        """`snippet` without the indent of its first line or the end of its last."""
        first, *others = snippet.lines
        return self.line_end.join([first, *[line and self.indent + line for line in others]])


def _outwards(statements: Sequence[Statement], index: int) -> Iterator[int]:
    ahead = range(index + 1, min(len(statements), index + _NEIGHBOURHOOD))
    behind = range(index - 1, max(-1, index - _NEIGHBOURHOOD), -1)
    sides = (behind, ahead) if isinstance(statements[index], ScopeClose) else (ahead, behind)
    return itertools.chain([index], *sides)


def _is_indented(statement: Statement) -> bool:
    return not isinstance(statement, Label | ScopeOpen | ScopeClose | Trivia)


def _ends_line(statement: Statement) -> bool:
    return statement.gaps[-1].endswith(("\n", "\r", "\ufeff"))


def remains(removed: Statement, before: str, after: str) -> Trivia:
    """What is left of a statement that had these margins: the comments beside it, and its line end."""
    return Trivia((before + after.lstrip(" \t"),), removed.origin)


def spliced(module: Module, changes: Iterable[tuple[Function, Sequence[Statement]]]) -> Module:
    """`module`, which has no macros, with new statements for some of its functions."""
    statements = list(module.expanded)
    for function, new in sorted(changes, key=lambda change: -change[0].start):
        statements[function.start : function.stop] = new
    return replace(module, statements=tuple(statements))


class Splicer:
    """Collects the statements of an edited module, from first to last."""

    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self.statements: list[Statement] = []

    def insert(self, snippets: Sequence[Snippet], style: Style, at_end: bool = False) -> None:
        """Add `snippets` here. What stood on the line before them stays there, and the rest moves down."""
        for snippet in snippets:
            if self._at_line_start():
                self._add(style.indent + style.text(snippet) + style.line_end, snippet.origin)
            elif at_end:
                self._add(style.line_end + style.indent + style.text(snippet), snippet.origin)
            else:
                self._add(style.text(snippet) + style.line_end + style.indent, snippet.origin)

    def replace(self, old: Statement, snippets: Sequence[Snippet], style: Style) -> None:
        """Add `snippets` in the place of `old`, between the spaces and comments that were around it."""
        before, after = self._dialect.margins(old)
        if not snippets:
            is_bare_line = self._at_line_start() and _ends_line(old) and not (before + after).strip()
            if not is_bare_line:
                self.statements.append(remains(old, before, after))
            return
        if before.strip() and snippets[0].lines[0].startswith(before.strip()):
            before = _INDENT.findall(before)[0]
        if after.strip() and any(snippet.lines[-1].endswith(after.strip()) for snippet in snippets):
            after = after[len(after.rstrip()) :]
        if snippets[-1].ends_in_comment and (after.strip() or not _ends_line(old)):
            after = style.line_end + style.indent + after.lstrip(" \t")
        starts = [before, *[style.indent] * (len(snippets) - 1)]
        ends = [*[style.line_end] * (len(snippets) - 1), after]
        for start, snippet, end in zip(starts, snippets, ends, strict=True):
            text = start + style.text(snippet) + end
            self._add(f"{text} " if text[-1].isalnum() else text, snippet.origin)

    def _at_line_start(self) -> bool:
        return not self.statements or _ends_line(self.statements[-1])

    def _add(self, text: str, origin: Origin) -> None:
        # Two words must not run together, as they would after a directive that has no terminator.
        if self.statements and not self.statements[-1].gaps[-1] and not text[0].isspace():
            text = f" {text}"
        self.statements += self._dialect.parse_fragment(text, origin)
