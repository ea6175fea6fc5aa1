"""Choices among designs that were found by timing them, and are kept for each model of GPU."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar

from asmgen.core.errors import UsageError
from asmgen.core.folders import tuning_folder
from asmgen.core.journal import Journal
from asmgen.runtime.device import Device
from asmgen.runtime.repeating import forget_replays

Design = TypeVar("Design")

Chooser = Callable[[str, Iterable[str]], str | None]
"""Takes the names of a problem and of its candidates. Gives that of one candidate, or None for the first."""

_FORMAT, _VERSION = "asmgen-tuning", 1
_chooser: ContextVar[Chooser | None] = ContextVar("chooser", default=None)


def tuned(device: Device, problem: object, candidates: Sequence[Design]) -> Design:
    """The candidate that `asmgen tune` found fastest for `problem` on this model of GPU, or else the first.

    Put the most promising first. The problem and the candidates are stored by name, so they must be made
    of strings, numbers, types, tuples and dataclasses.
    """
    chooser = _chooser.get()
    stored = {} if chooser else _choices(device.model, os.environ.get("ASMGEN_TUNING_DIR"))
    if not chooser and not stored:
        return candidates[0]
    key = name_of(problem)
    wanted = chooser(key, map(name_of, candidates)) if chooser else stored.get(key)
    return next((each for each in candidates if wanted and name_of(each) == wanted), candidates[0])


def name_of(value: object) -> str:
    """Fields at their defaults are left out, so that a name outlives the addition of one."""
    if dataclasses.is_dataclass(value):
        settings = [(field, getattr(value, field.name)) for field in dataclasses.fields(value)]
        return " ".join(f"{field.name}={name_of(each)}" for field, each in settings if each != field.default)
    if isinstance(value, tuple):
        return f"({', '.join(map(name_of, value))})"
    return str(value)


@contextlib.contextmanager
def choosing(chooser: Chooser) -> Iterator[None]:
    """Meanwhile, `chooser` decides this thread's choices in place of what is stored."""
    token = _chooser.set(chooser)
    forget_replays()
    try:
        yield
    finally:
        _chooser.reset(token)
        forget_replays()


def journal_for(model: str) -> Journal:
    """The tuning results of a model of GPU: in `ASMGEN_TUNING_DIR`, or the user's data folder."""
    folder = tuning_folder()
    if folder is None:
        raise UsageError("there is no home folder to keep tuning results in; name one in ASMGEN_TUNING_DIR")
    return journal_at(folder / f"{re.sub(r'[^a-z0-9]+', '-', model.lower()).strip('-')}.jsonl")


def journal_at(path: Path) -> Journal:
    return Journal(path, _FORMAT, _VERSION)


def record_choice(model: str, problem: str, candidate: str, **details: Any) -> None:
    """Store a choice, which this process then follows too."""
    journal_for(model).append({"problem": problem, "chosen": candidate, **details})
    _choices.cache_clear()
    forget_replays()


@functools.cache
def _choices(model: str, _folder: str | None) -> dict[str, str]:
    try:
        records = journal_for(model).read() if tuning_folder() else []
    except UsageError as error:
        logging.getLogger("asmgen").warning("asmgen: kernels run untuned, as %s", error)
        return {}
    return {str(record.get("problem")): str(record["chosen"]) for record in records if "chosen" in record}
