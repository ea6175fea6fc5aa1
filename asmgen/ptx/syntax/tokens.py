"""The tokens of PTX, as ptxas divides them, and a cursor that walks over them."""

from __future__ import annotations

import re
import struct
import sys

from asmgen.core.limits import TOO_DEEP
from asmgen.ir.operands import Gaps

# ptxas skips the Ctrl-Z that ends a DOS file.
BLANK = r"[ \t\f\x1a]"
BLOCK_COMMENT = r"(?>/\*(?s:.*?)\*/)"
LINE_MARKER = r'\#[ \t]*+(?:line)?[ \t]*+[0-9]++[ \t]*+"[^"\n]*+"[ \t0-9]*+(?=[\r\n]|\Z)'
LINE_COMMENT = rf"(?://[^\n]*+|{LINE_MARKER})"
# NVRTC counts the NUL that ends its output, so files saved from it have one.
_FINAL_NUL = r"\x00[\x00 \t\r\n]*+\Z"
GAP = rf"[ \t\r\n]*+(?>(?:(?:{LINE_COMMENT}|{BLOCK_COMMENT}|[\f\x1a]|{_FINAL_NUL})[ \t\r\n]*+)*)"

IDENTIFIER = r"(?:[%_$][A-Za-z0-9_$]++|[A-Za-z][A-Za-z0-9_$]*+)"
DOT_WORD = r"\.[\w$]++(?>(?:::\w++(?::[0-9]++)?)*)"
NUMBER = (
    r"(?:(?:[1-9][0-9]*+|0[0-7]*+|0[xX][0-9a-fA-F]++|0[bB][01]++)U?(?!\.)"
    r"|0[fF][0-9a-fA-F]{8}|0[dD][0-9a-fA-F]{16}"
    r"|(?:[0-9]++\.[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]++)?|[0-9]++[eE][+-]?[0-9]++)(?![\w$])"
)

TOKEN = re.compile(
    rf"{GAP}(?:(?P<name>{IDENTIFIER}|_)|(?P<number>{NUMBER})|(?P<dot>{DOT_WORD})"
    r'|(?P<string>"[^"]*+")|(?P<stray>/\*|[0-9][\w$.]*+)'
    r"|(?P<sign><<|>>|[<>=!]=|&&|\|\||@@DWARF|[-+*/%&|^~!?:<>=,;@(){}\[\]])|(?P<end>\Z)|(?P<other>(?s:.)))",
    re.ASCII,
)

_BASES = {"0x": 16, "0X": 16, "0b": 2, "0B": 2}
_FLOAT_FORMATS = {"0f": ">f", "0F": ">f", "0d": ">d", "0D": ">d"}
_PREPROCESSOR = re.compile(r"#[ \t]*(define|include|undef|if|ifdef|ifndef|elif|else|endif|pragma|error)\b")


class Mistake(Exception):
    """Bad syntax at `offset`. It is cheap to raise, as lines are counted only if it is reported."""

    def __init__(self, offset: int, message: str, *notes: str, code: str = "syntax") -> None:
        self.offset = offset
        self.message = message
        self.notes = notes
        self.code = code


def too_deep(offset: int) -> Mistake:
    return Mistake(offset, TOO_DEEP, code="limit")


def brief(word: str) -> str:
    """`word` in quotes, cut short enough for a message."""
    return repr(word if len(word) <= 40 else f"{word[:37]}...")


def literal_value(word: str, offset: int = 0) -> int | float:
    """The value of a number token."""
    prefix = word[:2]
    if prefix in _FLOAT_FORMATS:
        value: float = struct.unpack(_FLOAT_FORMATS[prefix], bytes.fromhex(word[2:]))[0]
        return value
    digits = word.removesuffix("U")
    if prefix not in _BASES and not digits.isdecimal():
        return float(word)
    base = _BASES.get(prefix, 8 if word[0] == "0" else 10)
    # ptxas notices an overflow one digit late, and until then keeps the low 64 bits.
    if (base == 10 and len(digits) > 20) or (integer := int(digits, base)) // base >> 63:
        raise Mistake(offset, f"the integer {brief(word)} does not fit in 64 bits")
    return integer & 0xFFFF_FFFF_FFFF_FFFF


class Cursor:
    """A place in a text. `word` is the next token, of a `kind`, from `start`; the last one ran to `end`."""

    __slots__ = ("_after", "end", "kind", "start", "text", "word")

    def __init__(self, text: str, offset: int = 0) -> None:
        self.text = text
        self.word = ""
        self.jump(offset)

    def jump(self, offset: int) -> None:
        """Go on from `offset`, as if a token had ended there."""
        self._after = offset
        self.take()

    def take(self) -> str:
        """Step over the next token, and return it."""
        taken = self.word
        self.end = self._after
        match = TOKEN.match(self.text, self.end)
        assert match is not None
        assert match.lastgroup is not None
        self.kind = kind = match.lastgroup
        self.word = match[kind]
        self.start, self._after = match.span(kind)
        return taken

    def peek(self) -> str:
        """The token after the next."""
        return Cursor(self.text, self._after).word

    def accept(self, word: str) -> bool:
        """Step over the next token if it is `word`."""
        if self.word != word:
            return False
        self.take()
        return True

    def expect(self, word: str, wanted: str = "") -> None:
        if self.word != word:
            raise self.unexpected(wanted or repr(word))
        self.take()

    def require(self, kind: str, wanted: str) -> str:
        """Take the next token, which must be of this `kind`."""
        if self.kind != kind:
            raise self.unexpected(wanted)
        return self.take()

    def integer(self, wanted: str) -> int:
        """Take an integer literal, where PTX allows no expression."""
        if self.accept("WARP_SZ"):
            return 32
        value = literal_value(self.word, self.start) if self.kind == "number" else None
        if not isinstance(value, int):
            raise self.unexpected(wanted)
        self.take()
        return value

    def unexpected(self, wanted: str, *notes: str) -> Mistake:
        """The mistake of finding the next token where `wanted` should be."""
        if self.kind == "end":
            return Mistake(self.end, f"expected {wanted}, but the text ends here", code="truncated")
        if self.kind in ("stray", "other"):
            return self._unreadable()
        return Mistake(self.start, f"expected {wanted}, found {brief(self.word)}", *notes)

    def _unreadable(self) -> Mistake:
        word, at = self.word, self.start
        if word == "/*":
            return Mistake(at, "this comment is never closed with */", code="truncated")
        if word == '"':
            return Mistake(at, "this string is never closed", code="truncated")
        if self.kind == "stray":
            forms = "numbers look like 10, 10U, 0x1F, 017, 0b11, 1.5e3, 0f3F800000 or 0d3FF0000000000000"
            return Mistake(at, f"{brief(word)} is not a number", forms)
        if directive := _PREPROCESSOR.match(self.text, at):
            message = f"#{directive[1]} is for the C preprocessor, which ptxas does not run"
            return Mistake(at, message, "run the preprocessor first: cpp -P FILE", code="preprocessor")
        if word == "#":
            return Mistake(
                at, "unexpected '#'", 'a comment starts with //, and a line marker is #line 7 "file"'
            )
        if word.isascii() and word.isprintable():
            return Mistake(at, f"unexpected {word!r}")
        import unicodedata

        name = unicodedata.name(word, "not printable").lower()
        message = f"unexpected character U+{ord(word):04X} ({name})"
        return Mistake(at, message, "outside comments and strings, PTX is printable ASCII")


class Cutter:
    """Collects the gaps of one node: all the text from `offset` on that is not kept as a part."""

    __slots__ = ("_cursor", "_gaps", "_offset")

    def __init__(self, cursor: Cursor, offset: int) -> None:
        self._cursor = cursor
        self._offset = offset
        self._gaps: list[str] = []

    def keep(self, start: int) -> None:
        """Make a part of what the cursor has taken since `start`."""
        self._gaps.append(sys.intern(self._cursor.text[self._offset : start]))
        self._offset = self._cursor.end

    def word(self) -> str:
        """Take the next token as a part."""
        start = self._cursor.start
        word = self._cursor.take()
        self.keep(start)
        return sys.intern(word)

    def finish(self, end: int) -> Gaps:
        return (*self._gaps, sys.intern(self._cursor.text[self._offset : end]))
