"""The canonical layout of GCN.

Only the space between tokens is changed, and only where no macro can see it: spaces divide a macro's
arguments and are part of them, so those stay as written, and so does YAML. Nothing is expanded.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from asmgen.core.text import BYTE_ORDER_MARK
from asmgen.gcn.nodes import Assignment, Verbatim
from asmgen.gcn.syntax.macros import Macro
from asmgen.gcn.syntax.scanner import BLOCKS, Scanner, arguments, ends_line, first_word, margins
from asmgen.gcn.syntax.tokens import BLOCK_COMMENT, Cursor, unquoted
from asmgen.ir import Label, Statement, Trivia

INDENT = "    "

_DEEPEST_INDENT = 16
_SPACES = " \t\0\x1a"
_LINE_END = re.compile(r"\r\n?")
_OPENERS = re.compile(r"\.(?:macro|if\w*|rept?|irpc?|amdhsa_kernel)")
_CLOSERS = (".endm", ".endmacro", ".endif", ".endr", ".end_amdhsa_kernel")
_BRANCHES = (".else", ".elseif")
_AMONG_CODE = re.compile(r"\.(?:loc|cfi_\w+|\d?byte|short|long|int|quad|fill|zero|asci[iz]|float|double)")
_TAKE_TEXT = (".macro", ".ifc", ".ifnc", ".irp", ".irpc")


def format_text(text: str, macros: Iterable[Macro]) -> str:
    """`text` in the canonical layout. `macros` are those that it is known to get, as from an include."""
    statements = Scanner().scan(text.removeprefix(BYTE_ORDER_MARK), "")
    page = _Page(statements, macros)
    for statement in statements:
        page.add(statement)
    return page.finish()


class _Page:
    def __init__(self, statements: Sequence[Statement], macros: Iterable[Macro]) -> None:
        headings = [arguments(s) for s in statements if first_word(s).lower() == ".macro"]
        known = [(unquoted(Cursor(heading).word), "vararg" in heading) for heading in headings]
        known += [(macro.name, any(p.takes_rest for p in macro.parameters)) for macro in macros]
        self._macros = {name for name, _ in known}
        self._variadic = {name for name, takes_rest in known if takes_rest}
        self._lines: list[str] = []
        self._waiting: list[tuple[bool, str]] = []
        self._depth = 0
        self._block_end: str | None = None
        self._follows_label = False

    def add(self, statement: Statement) -> None:
        word = first_word(statement)
        if self._block_end and word != self._block_end:
            self._lines.append(_plain(statement.text).rstrip(f"{_SPACES}\n"))
        elif isinstance(statement, Trivia):
            self._waiting.append((statement.text[0] in _SPACES, _trimmed(statement.text)))
        else:
            self._block_end = BLOCKS.get(word)
            self._write(statement, word)
        self._follows_label = not ends_line(statement)

    def finish(self) -> str:
        self._flush("")
        return "".join(f"{line}\n" for line in self._lines).rstrip("\n") + "\n" * any(self._lines)

    def _write(self, statement: Statement, word: str) -> None:
        directive = word.lower()
        opens, closes = bool(_OPENERS.fullmatch(directive)), directive in _CLOSERS
        is_structure = opens or closes or directive in _BRANCHES
        is_code = word in self._macros or not directive.startswith(".") or _AMONG_CODE.fullmatch(directive)
        least = int(bool(is_code) and not isinstance(statement, Label | Assignment))
        self._flush(INDENT * min(max(self._depth, least), _DEEPEST_INDENT))
        self._depth = max(self._depth - closes, 0)
        level = 0 if isinstance(statement, Label) else max(self._depth - (directive in _BRANCHES), least)
        self._depth += opens

        before, after = margins(statement)
        text = " ".join(filter(None, [_trimmed(before), self._words(statement, word)]))
        if word in self._variadic:
            text += _plain(after).removesuffix("\n")
        elif comment := _trimmed(after):
            text += f"  {comment}"
        if self._follows_label and (is_structure or (isinstance(statement, Verbatim) and not word)):
            # After a label, llvm-mc overlooks such a directive while it collects or skips lines.
            self._lines[-1] += f" {text}"
        else:
            self._lines.append(INDENT * min(level, _DEEPEST_INDENT) + text)

    def _flush(self, indent: str) -> None:
        """Write the comments and empty lines that wait. A comment at the left edge stays there."""
        for is_indented, comment in self._waiting:
            if comment:
                self._lines.append((indent or INDENT) * is_indented + comment)
            elif self._lines and self._lines[-1]:
                self._lines.append("")
        self._waiting.clear()

    def _words(self, statement: Statement, word: str) -> str:
        before, after = margins(statement)
        body = statement.text[len(before) :].removesuffix(after)
        if isinstance(statement, Label):
            return f"{statement.name}{_trimmed(body[len(statement.name) : -1])}:"
        rest = body[len(word) :]
        if isinstance(statement, Assignment):
            return _respaced(f"{statement.name} {statement.gaps[1]} {statement.value}")
        if not word or rest[:1] not in _SPACES:
            return body
        if word in self._macros or word.lower() in _TAKE_TEXT:
            return f"{word} {rest.lstrip(_SPACES)}" if rest else word
        return _respaced(body)


def _respaced(text: str) -> str:
    """`text` with single spaces, one of them after each comma that is outside brackets."""
    cursor = Cursor(text)
    pieces: list[str] = []
    depth, previous = 0, ""
    for gap, word in zip(cursor.gaps, cursor.words, strict=True):
        if "/*" in gap:
            pieces += [f" {_plain(comment)}" for comment in re.findall(BLOCK_COMMENT, gap)]
        is_apart = (previous == "," and not depth) or (gap and word != ",")
        pieces.append(f" {word}" if word and is_apart else word)
        depth, previous = max(depth + (word in ("(", "[")) - (word in (")", "]")), 0), word
    return "".join(pieces)


def _plain(text: str) -> str:
    return _LINE_END.sub("\n", text)


def _trimmed(margin: str) -> str:
    return _plain(margin).strip(f"{_SPACES}\n")
