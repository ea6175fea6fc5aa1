"""Lays entries out as text."""

import itertools
import textwrap
from collections.abc import Iterator, Sequence

from asmgen.cli.isa.entries import Entry
from asmgen.cli.output import columns
from asmgen.core.targets import all_targets

_WIDTH = 110
_LABEL = 12
_NAME = 28


def listing(entries: Sequence[Entry]) -> str:
    """A line for each of `entries`."""
    return "\n".join(f"{entry['name']:{_NAME}}  {entry['description']}" for entry in entries)


def page(entry: Entry) -> str:
    """All that `entry` says."""
    match entry["kind"]:
        case "form":
            title, sections = entry["form"], _form(entry)
        case "instruction":
            title, sections = _assembly(entry), _instruction(entry)
        case _:
            title, sections = entry["name"], _register(entry)
    lines = [title, *_wrapped(entry["description"], "  ", "  ")]
    for label, rows in [*sections, ("needs", [entry["needs"]]), ("targets", [_targets(entry)])]:
        for at, row in enumerate(filter(None, rows)):
            lines += _wrapped(row, f"  {'' if at else label}".ljust(_LABEL), " " * (_LABEL + 4))
    return "\n".join(lines)


Sections = Iterator[tuple[str, Sequence[str]]]


def _form(entry: Entry) -> Sections:
    slots = [
        (slot["spelling"], _choices(slot["choices"]))
        for slot in entry["slots"]
        if "{" in slot["spelling"] or not slot["choices"] or slot["choices"][0]["needs"]
    ]
    yield "slots", columns(slots)
    yield "rules", entry["rules"]
    yield "example", [_assembly(entry["example"])]
    yield from _instruction(entry["example"])


def _instruction(entry: Entry) -> Sections:
    yield "operands", columns((each["name"], each["role"], each["takes"]) for each in entry["operands"])
    yield "effects", ["; ".join(entry["effects"])]
    yield "python", [entry["python"]]


def _register(entry: Entry) -> Sections:
    yield "type", [entry["type"]]
    yield "parts", [" ".join(f".{component}" for component in entry["components"])]
    yield "python", [entry["python"]]


def _assembly(entry: Entry) -> str:
    names = [operand["name"] for operand in entry["operands"] if operand["role"] != "option"]
    return f"{entry['name']} {', '.join(names)}".rstrip()


def _choices(choices: Sequence[Entry]) -> str:
    runs = [
        " ".join(choice["word"] for choice in run) + (f" ({needs})" if needs else "")
        for needs, run in itertools.groupby(choices, lambda choice: choice["needs"])
    ]
    return "; ".join(runs) or "(not on this target)"


def _targets(entry: Entry) -> str:
    """The entry's targets, with a run of neighbours as its two ends."""
    current = [t.name for t in all_targets().values() if t.dialect == entry["dialect"] and not t.legacy]
    runs = [list(run) for has, run in itertools.groupby(current, entry["targets"].__contains__) if has]
    return (
        ", ".join(f"{run[0]} to {run[-1]}" if len(run) > 2 else ", ".join(run) for run in runs) or "none now"
    )


def _wrapped(text: str, first: str, rest: str) -> list[str]:
    return textwrap.wrap(
        text,
        _WIDTH,
        initial_indent=first,
        subsequent_indent=rest,
        break_long_words=False,
        break_on_hyphens=False,
    )
