"""Which targets and ISA versions have a feature."""

from __future__ import annotations

from typing import NamedTuple

from asmgen.core.spelling import one_of
from asmgen.core.targets import Target, Version, all_targets
from asmgen.spec.mismatch import Mismatch

EARLIEST = Version(0, 0)


class Gate(NamedTuple):
    """A feature exists from version `since`, on targets that provide any of `on`, or on all.

    From version `dropped`, it is gone again from targets that provide any of `dropped_from`, or from all.
    """

    since: Version = EARLIEST
    on: tuple[str, ...] = ()
    dropped: Version | None = None
    dropped_from: tuple[str, ...] = ()

    def refusal(self, subject: str, target: Target | None, version: Version | None) -> Mismatch | None:
        """Why `subject` can't be used, if it can't. Without a `version`, the lowest that serves is meant."""
        if target is not None and self.on and target.provides.isdisjoint(self.on):
            return Mismatch("target", f"{subject} needs {self.targets}, but the target is {target}")
        if version is not None and version < self.since:
            message = f"{subject} needs ISA version {self.since}, but the module has {version}"
            return Mismatch("version", message, f"raise .version to {self.since} or later")
        if (
            self.dropped is None
            or max(version or EARLIEST, target.since if target else EARLIEST) < self.dropped
        ):
            return None
        if not self.dropped_from:
            return Mismatch("version", f"{subject} was removed in ISA version {self.dropped}")
        if target is None or target.provides.isdisjoint(self.dropped_from):
            return None
        when = f" from ISA version {self.dropped}" if self.dropped != EARLIEST else ""
        return Mismatch("target", f"{subject} is not available on {target}{when}")

    @property
    def targets(self) -> str:
        """The targets in `on`, in words."""
        known = all_targets()
        current = [name for name in self.on if not known[name].legacy] or self.on
        return one_of(f"{name} or later" if _is_baseline(known[name]) else name for name in current)

    def __str__(self) -> str:
        words = [f"since {self.since}"] if self.since != EARLIEST else []
        if self.on:
            words.append(f"on {' | '.join(self.on)}")
        if self.dropped is not None:
            words.append("dropped" if self.dropped == EARLIEST else f"dropped {self.dropped}")
        if self.dropped_from:
            words.append(f"from {' | '.join(self.dropped_from)}")
        return " ".join(words)


OPEN = Gate()


def _is_baseline(target: Target) -> bool:
    """Whether the newest target of the dialect still has all that `target` has."""
    newest = [other for other in all_targets().values() if other.dialect == target.dialect][-1]
    return target.name[-1].isdigit() and target is not newest and target.name in newest.provides
