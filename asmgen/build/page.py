"""The lines of lifted Python, with the assembly's comments among them."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Sequence

from asmgen.build.python import INDENT, WIDTH, Python

_LINE_END = re.compile(r"\r\n?|\n")
_UNQUOTABLE = re.compile(r'\\|"(?="|\Z)|[^\t\n -~]')
_WORD = re.compile(r"(?<![\w.])\w+")


class Page:
    """Collects lines. Comments that are `noted` go beside the next line of code, or above it if long."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.words: set[str] = set()
        self._indent = ""
        self._notes: list[str] = []
        self._is_block_empty = False

    @property
    def depth(self) -> int:
        return len(self._indent) // len(INDENT)

    def note(self, comments: Sequence[str]) -> None:
        self._notes += comments

    def flush(self) -> None:
        """Write the comments that are waiting, on lines of their own."""
        self.lines += [f"{self._indent}# {note}".rstrip() for note in self._notes]
        self._notes.clear()

    def blank(self) -> None:
        self.flush()
        if self.lines and self.lines[-1] and not self._is_block_empty:
            self.lines.append("")

    def write(self, expression: Python, end: str = "") -> None:
        self._add(list(expression.lines(self._indent, end)))
        self.words.update(_WORD.findall(expression.text))

    def write_text(self, call: str, text: str, keywords: str = "") -> None:
        """A `call` whose argument is `text`, as a string of several lines that is indented with the code."""
        inner = self._indent + INDENT
        escaped = _UNQUOTABLE.sub(lambda found: _escape(found[0]), text)
        quoted = f'{inner}"""\n{textwrap.indent(escaped, inner)}\n{inner}""",'
        self._add(
            [f"{self._indent}{call}(", quoted, *([inner + keywords] if keywords else []), f"{self._indent})"]
        )

    def open(self, manager: Python, name: str | None = None) -> None:
        """Start a `with` block."""
        self.write(manager.prefixed("with "), f" as {name}:" if name else ":")
        self._indent += INDENT
        self._is_block_empty = True

    def close(self) -> None:
        if self._is_block_empty:
            self.write(Python("pass", None))
        self.flush()
        while not self.lines[-1]:
            self.lines.pop()
        self._indent = self._indent.removesuffix(INDENT)

    def mark(self) -> tuple[int, str, list[str], bool]:
        return len(self.lines), self._indent, list(self._notes), self._is_block_empty

    def rewind(self, mark: tuple[int, str, list[str], bool]) -> None:
        """Take back all that was written since `mark`."""
        length, self._indent, self._notes, self._is_block_empty = mark
        del self.lines[length:]

    def _add(self, lines: list[str]) -> None:
        if len(self._notes) == 1 and len(lines) == 1 and len(lines[0]) + len(self._notes[0]) + 4 <= WIDTH:
            lines[0] = f"{lines[0]}  # {self._notes.pop()}".rstrip()
        self.flush()
        self.lines += lines
        self._is_block_empty = False


def comment_lines(inside: str) -> Iterator[str]:
    """Each line of the text `inside` a comment, as it can stand in a Python comment."""
    for line in _LINE_END.split(inside.rstrip()):
        line = line.replace("\t", " ").removeprefix(" ").rstrip()
        yield line if line.isprintable() else "".join(c if c.isprintable() else _escape(c) for c in line)


def _escape(character: str) -> str:
    return '\\"' if character == '"' else ascii(character)[1:-1]
