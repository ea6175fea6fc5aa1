"""The GPUs that code can be written for, as listed in isa/targets.toml."""

from __future__ import annotations

import functools
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from asmgen.core.errors import UsageError
from asmgen.core.spelling import did_you_mean, one_of

ISA_FOLDER = os.path.join(os.path.dirname(os.path.dirname(__file__)), "isa")

MOST_THREADS = 1024
"""The largest block, or work-group, on every target."""

DEFAULT_TARGETS = {"ptx": "sm_90a", "gcn": "gfx942"}
"""What a kernel is built for and simulated on when nobody says. It is fixed, so that it repeats anywhere."""


class Version(NamedTuple):
    """A version of an instruction set."""

    major: int
    minor: int

    @classmethod
    def parse(cls, text: str) -> Version:
        major, _, minor = text.partition(".")
        if not (major.isdecimal() and minor.isdecimal()):
            raise UsageError(f"a version looks like 8.0, not {text!r}")
        return cls(int(major), int(minor))

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}"


@dataclass(frozen=True, slots=True, eq=False)
class Target:
    """A GPU architecture. `provides` names each target whose instructions it has, itself included."""

    name: str
    dialect: str
    since: Version = field(repr=False)
    provides: frozenset[str] = field(repr=False)
    lanes: int = field(repr=False)
    shared_bytes: int = field(repr=False)
    legacy: bool = field(repr=False)
    gpus: tuple[str, ...] = field(repr=False, default=())

    def __str__(self) -> str:
        return self.name


@functools.cache
def isa_table(*path: str) -> Mapping[str, Any]:
    """The TOML file at `path` within isa/. All callers get the same object."""
    import tomllib

    with open(os.path.join(ISA_FOLDER, *path), "rb") as file:
        return tomllib.load(file)


@functools.cache
def all_targets() -> dict[str, Target]:
    """Every target by name, oldest first within each dialect."""
    return {
        name: Target(
            name,
            dialect,
            since=Version.parse(row.get("since", "0.0")),
            provides=_provided_by(name, rows),
            lanes=row.get("lanes", 32),
            shared_bytes=row.get("shared_kib", 48) * 1024,
            legacy=row.get("legacy", False),
            gpus=tuple(row.get("gpus", "").split()),
        )
        for dialect, rows in isa_table("targets.toml").items()
        for name, row in rows.items()
    }


def _provided_by(name: str, rows: dict[str, Any]) -> frozenset[str]:
    return frozenset({name}).union(*(_provided_by(base, rows) for base in rows[name].get("extends", ())))


def as_target(target: Target | str, dialect: str | None = None) -> Target:
    """The target with this name, which must be one of `dialect`'s if that is given."""
    name = str(target)
    found = all_targets().get(name)
    if found is not None and dialect in (None, found.dialect):
        return found
    known = [t.name for t in all_targets().values() if dialect in (None, t.dialect) and not t.legacy]
    if found is not None:
        raise UsageError(f"{name} is a {found.dialect} target; {dialect} has {one_of(known)}")
    # By spelling alone, the nearest to H100 would be sm_100.
    if meant := target_meant(name):
        raise UsageError(f"unknown target {name!r}; that GPU's target is {meant}")
    raise UsageError(f"unknown target {name!r}{did_you_mean(name, known) or f'; try {one_of(known)}'}")


def target_meant(name: str) -> Target | None:
    """The target with this name, or that of a GPU which is sold under it, such as "NVIDIA H100"."""
    words = set(name.lower().replace("-", " ").split())
    return next((each for each in all_targets().values() if words & {each.name, *each.gpus}), None)
