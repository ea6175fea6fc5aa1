"""Draws samples: real files after a few slips, with lines from a loose grammar among them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from random import Random

import asmgen
from tools.fuzzing.grammars import GRAMMARS, NUMBERS, derived
from tools.fuzzing.jobs import Sample

_LARGEST_ORIGINAL = 12_000
_USUAL_TARGETS = {"ptx": "sm_90a", "gcn": "gfx942"}
_TOKEN = re.compile(r"[%$]?\w+|\.\w+|\S")
_NUMBER = re.compile(r"(?<![A-Za-z_.\d])\d\w*|(?<=\b[vsa])\d+")
_ODDITIES = [
    *"{}[]()<>;,:@!#\"'\\.%$_-+*/|&~^?= \t\n\r\f\v\0\x1a\x7f\x85\xa0\u2028\ufeff\udc80é²٣😀",
    *("/*", "*/", "//", "::", "\r\n", "\\@", "\\()", '"""', "'''", "{{", "%s"),
]


def originals(paths: Iterable[Path]) -> Iterator[Sample]:
    """The files among `paths` that can be read, and are small enough to try many times."""
    for path in paths:
        try:
            module = asmgen.read(path)
            target = module.target or _USUAL_TARGETS[module.dialect.name]
        except asmgen.AsmgenError:
            continue
        if len(text := str(module)) <= _LARGEST_ORIGINAL:
            yield Sample(text, str(target))


def draw(seed: int, among: Sequence[Sample]) -> Sample:
    """The sample that `seed` makes from one of `among`."""
    random = Random(seed)
    text, target, _ = random.choice(among)
    grammar = GRAMMARS[asmgen.as_target(target).dialect]
    if random.random() < 0.25:
        text, slips = derived(grammar, "file", random), random.choice([0, 0, 0, 1])
    else:
        slips = random.choice([1, 1, 1, 2, 3])
    for _ in range(slips):
        if random.random() < 0.2:
            text = _with_line(text, derived(grammar, random.choice(["line", "outer"]), random), random)
        else:
            text = random.choice(_SLIPS)(text, random)
    return Sample(text, target)


def _with_line(text: str, line: str, random: Random) -> str:
    at = text.rfind("\n", 0, random.randint(0, len(text))) + 1
    return f"{text[:at]}{line}\n{text[at:]}"


def _replaced(pattern: re.Pattern[str], text: str, words: Sequence[str], random: Random) -> str:
    spans = [found.span() for found in pattern.finditer(text)]
    start, end = random.choice(spans or [(0, 0)])
    return text[:start] + random.choice(words) + text[end:]


def _other_number(text: str, random: Random) -> str:
    return _replaced(_NUMBER, text, NUMBERS, random)


def _other_token(text: str, random: Random) -> str:
    return _replaced(_TOKEN, text, _TOKEN.findall(text) or [""], random)


def _lost_token(text: str, random: Random) -> str:
    return _replaced(_TOKEN, text, [""], random)


def _odd_character(text: str, random: Random) -> str:
    at = random.randint(0, len(text))
    return text[:at] + random.choice(_ODDITIES) + text[at + random.randint(0, 1) :]


def _lost_stretch(text: str, random: Random) -> str:
    at = random.randint(0, len(text))
    return text[:at] + text[at + random.choice([1, 3, 10, 100, len(text)]) :]


def _lost_line(text: str, random: Random) -> str:
    return _replaced(re.compile(r".*\n"), text, [""], random)


def _copied_line(text: str, random: Random) -> str:
    return _with_line(text, random.choice(text.split("\n")), random)


_SLIPS = [
    *[_other_number, _other_token] * 3,
    *(_lost_token, _odd_character, _lost_stretch, _lost_line, _copied_line),
]
