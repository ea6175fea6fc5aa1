"""Wording that error messages share: lists of choices and near spellings."""

from collections.abc import Iterable


def nearest(word: str, known: Iterable[str]) -> str | None:
    """The member of `known` that `word` is most likely a slip for."""
    import difflib

    by_lower_case = {candidate.lower(): candidate for candidate in sorted(known)}
    matches = difflib.get_close_matches(word.lower(), by_lower_case, n=1, cutoff=0.6)
    return by_lower_case[matches[0]] if matches else None


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A clause to end a message with, or nothing when no spelling is near."""
    match = nearest(word, known)
    return f"; did you mean {match}?" if match else ""


def one_of(choices: Iterable[object], limit: int = 12) -> str:
    """`choices` as "a, b or c", with the middle of a long list left out."""
    words = list(dict.fromkeys(map(str, choices)))
    if len(words) > limit:
        words[limit - 2 : -1] = ["..."]
    return f"{', '.join(words[:-1])} or {words[-1]}" if len(words) > 1 else "".join(words)


def counted(number: int, noun: str) -> str:
    """A number with its noun: "1 operand", "2 operands"."""
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
