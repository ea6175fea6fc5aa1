"""The lines of the Python source, with the assembly's comments among them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from asmgen.build import page
from asmgen.ptx.syntax.tokens import BLOCK_COMMENT, LINE_COMMENT

_STRING_OR_COMMENT = re.compile(rf'"[^"]*"|({LINE_COMMENT}|{BLOCK_COMMENT})')
_COMMENT_OR_EMPTY_LINE = re.compile(rf"({LINE_COMMENT}|{BLOCK_COMMENT})|^[ \t\r]*\n", re.MULTILINE)


class Page(page.Page):
    """A page that knows how PTX writes comments."""

    def remark(self, text: str) -> None:
        """Write the comments in `text`, which has nothing else, and keep its empty lines."""
        self.flush()
        for found in _COMMENT_OR_EMPTY_LINE.finditer(text):
            if found[1]:
                self.note(list(_lines(found[1])))
            else:
                self.blank()
        self.flush()


def comments_in(text: str) -> list[str]:
    """Each line of each comment in `text`, as it can stand in a Python comment."""
    if "/" not in text and "#" not in text:
        return []
    return [line for comment in _STRING_OR_COMMENT.findall(text) if comment for line in _lines(comment)]


def without_comments(text: str) -> str:
    return _STRING_OR_COMMENT.sub(lambda found: " " if found[1] else found[0], text)


def _lines(comment: str) -> Iterator[str]:
    return page.comment_lines(comment[2:-2] if comment.startswith("/*") else comment.removeprefix("//"))
