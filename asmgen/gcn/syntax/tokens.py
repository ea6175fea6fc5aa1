"""The words of GCN assembly, as llvm-mc divides them."""

from __future__ import annotations

import re
import struct

from asmgen.core.diagnostics import Diagnostic
from asmgen.core.errors import ParseError
from asmgen.core.location import Location

BLOCK_COMMENT = r"(?>/\*[\s\S]*?\*/)"
SPACE = r"[ \t\0\x1a]"
BLANK = rf"{SPACE}*+(?:{BLOCK_COMMENT}{SPACE}*+)*"
NAME = r"[A-Za-z_.$][\w.$?@]*+"
STRING = r'"(?>[^"\\]*+(?:\\[\s\S][^"\\]*+)*)"'
CHARACTER = r"'(?:\\.|[^\\\r\n])'"

_FLOAT = (
    r"0[xX][\da-fA-F]*+\.?[\da-fA-F]*+[pP][-+]?\d+|(?:\d++\.\d*+|\.\d++)(?:[eE][-+]?\d+)?|\d++[eE][-+]?\d+"
)
_OPERATOR = r"<<|>>|<=|>=|<>|==|!=|&&|\|\||::|/\*"
_TOKEN = re.compile(
    rf"({BLANK})((?:{_FLOAT})(?![\w.$])|\d\w*|{NAME}|{STRING}|{CHARACTER}|{_OPERATOR}|[\s\S]|\Z)", re.ASCII
)
_INTEGER = re.compile(
    r"(?:0[xX]([\da-fA-F]+)|0[bB]([01]+)|(0[0-7]*)|([1-9]\d{0,99}))[uU]?[lL]{0,2}", re.ASCII
)
_ESCAPE = re.compile(r"\\([0-7]{1,3}|[xX][\da-fA-F]+|[\s\S])")
_ESCAPED = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t"}

is_float = re.compile(_FLOAT, re.ASCII).fullmatch
is_name = re.compile(rf"(?!(?:{_FLOAT})\Z){NAME}", re.ASCII).fullmatch
is_local_reference = re.compile(r"\d+[bf]", re.ASCII).fullmatch


class Mistake(Exception):
    """Something wrong in one statement. `remaining` counts the characters from there to its text's end."""

    def __init__(self, message: str, *notes: str, code: str = "syntax", remaining: int | None = None) -> None:
        super().__init__(message)
        self.message, self.notes, self.code, self.remaining = message, notes, code, remaining

    def at(self, location: Location, text: str) -> ParseError:
        """The error for the statement `text`, which is at `location`."""
        line = text.strip()[:400].partition("\n")[0]
        quote = "".join(character if character.isprintable() else " " for character in line)
        return ParseError(
            Diagnostic("error", self.code, self.message, location, notes=self.notes, quote=quote or " ")
        )


class Cursor:
    """The tokens of one text. `word` is the current one, and is empty at the end.

    `gaps[i]` holds the spaces and block comments before `words[i]`.
    """

    __slots__ = ("at", "gaps", "word", "words")

    def __init__(self, text: str) -> None:
        # The padding lets a reader look two tokens ahead from anywhere.
        self.gaps, self.words = zip(*_TOKEN.findall(text), ("", ""), ("", ""), strict=True)
        self.at = 0
        self.word: str = self.words[0]

    def take(self) -> str:
        word = self.word
        if word:
            self.at += 1
            self.word = self.words[self.at]
        return word

    def jump(self, at: int) -> None:
        self.at, self.word = at, self.words[at]

    def peek(self, ahead: int = 1) -> str:
        word: str = self.words[self.at + ahead]
        return word

    def accept(self, word: str) -> bool:
        return self.word == word and bool(self.take())

    def require(self, word: str) -> None:
        if not self.accept(word):
            raise self.expected(repr(word))

    def require_end(self) -> None:
        if self.word:
            raise self.expected("the end of the line")

    def text(self, start: int, stop: int) -> str:
        """The text of the tokens from `start` up to `stop`, with the gaps between them."""
        pieces = [self.gaps[at] + self.words[at] for at in range(start + 1, stop)]
        return "".join([self.words[start], *pieces]) if start < stop else ""

    def remainder(self) -> str:
        """The text from the current token on."""
        return self.text(self.at, len(self.words))

    def take_remainder(self) -> str:
        remainder = self.remainder()
        self.jump(self.words.index("", self.at))
        return remainder

    def mistake(self, message: str, *notes: str, code: str = "syntax") -> Mistake:
        return Mistake(message, *notes, code=code, remaining=len(self.remainder()))

    def expected(self, wanted: str) -> Mistake:
        found = repr(self.word[:40]) if self.word else "the end of the line"
        notes = {
            "#": ["a comment starts with ; or //, and with # only at the start of a line"],
            "\\": ["no macro or repetition around this line has a parameter of that name"],
        }
        return self.mistake(f"expected {wanted}, not {found}", *notes.get(self.word, ()))


def is_string(word: str) -> bool:
    return len(word) > 1 and word[0] == '"'


def number(word: str) -> int | float | None:
    """The value of the token `word`, if it is a number or a character."""
    if found := _INTEGER.fullmatch(word):
        group = found.lastindex or 0
        return int(found[group], (0, 16, 2, 8, 10)[group])
    if is_float(word):
        try:
            return float.fromhex(word) if word[1] in "xX" else float(word)
        except OverflowError:
            return float("inf")
    if len(word) > 2 and word[0] == "'":
        return ord(_ESCAPED.get(word[2], word[2]) if word[1] == "\\" else word[1])
    return None


def double_bits(value: float) -> int:
    """What a float counts as inside an expression."""
    return int.from_bytes(struct.pack("<d", value), "little", signed=True)


def unquoted(word: str) -> str:
    """The name that `word` spells, with or without quotes."""
    return word[1:-1] if is_string(word) else word


def unescaped(string: str) -> str:
    """The characters that the token `string` stands for."""

    def character(escape: re.Match[str]) -> str:
        code = escape[1]
        if code[0] in "01234567":
            return chr(int(code, 8) & 0xFF)
        return chr(int(code[1:], 16) & 0xFF) if len(code) > 1 else _ESCAPED.get(code, code)

    return _ESCAPE.sub(character, string[1:-1])
