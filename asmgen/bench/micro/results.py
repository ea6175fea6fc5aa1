"""What a micro-benchmark found, and the JSON of a run."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import asmgen
from asmgen.bench.micro.machine_code import MachineCode
from asmgen.bench.micro.probe import Probe
from asmgen.bench.micro.published import TOLERANCE, Figure
from asmgen.bench.micro.stopwatch import Span
from asmgen.runtime import Device

FORMAT, VERSION = "asmgen-micro", 1


class Quantity(NamedTuple):
    value: float
    unit: str


@dataclass(frozen=True, slots=True)
class Result:
    """One row. `figure` counts cycles, and `overall` is the same by the wall clock, for the whole GPU.

    A row with no figure was `skipped`, met a `failure`, or ran on the simulator. `right` is the verdict on
    the kernel's answer, and `confirmed` that on its machine `code`; each is None where there is no judge.
    """

    group: str
    name: str
    figure: Quantity | None = None
    overall: Quantity | None = None
    right: bool | None = None
    confirmed: bool | None = None
    code: MachineCode | None = None
    published: Figure | None = None
    note: str = ""
    skipped: str | None = None
    failure: str | None = None

    @property
    def is_sound(self) -> bool:
        return self.failure is None and False not in (self.right, self.confirmed)

    @property
    def gap(self) -> float | None:
        """By what fraction of the published figure ours is the larger."""
        theirs = self.published
        ours = [each for each in (self.figure, self.overall) if each and theirs and each.unit == theirs.unit]
        return ours[0].value / theirs.value - 1 if ours and theirs else None

    @property
    def is_flagged(self) -> bool:
        return abs(self.gap or 0) > TOLERANCE

    def as_json(self) -> dict[str, Any]:
        value, unit = self.figure or (None, None)
        overall, overall_unit = self.overall or (None, None)
        theirs = self.published
        return {
            "group": self.group,
            "name": self.name,
            "value": value,
            "unit": unit,
            "overall": overall,
            "overall_unit": overall_unit,
            "right": self.right,
            "confirmed": self.confirmed,
            "doubt": self.code and self.code.doubt,
            "sass": self.code and self.code.step,
            "published": theirs and {"value": theirs.value, "unit": theirs.unit, "source": theirs.source},
            "gap": self.gap,
            "note": self.note,
            "skipped": self.skipped,
            "failure": self.failure,
        }


def quantities(probe: Probe, step: Span) -> tuple[Quantity, Quantity]:
    """A result's `figure` and `overall`, if a step of `probe` takes so long."""
    if probe.work is None:
        return Quantity(step.cycles, "cycles"), Quantity(step.nanoseconds, "ns")
    amount, noun = probe.work.amount * probe.blocks, probe.work.noun
    tera = f"T{noun}/s" if noun.isupper() else f"T {noun}/s"
    each = Quantity(amount / step.multiprocessors / step.cycles, f"{noun}/cycle/SM")
    return each, Quantity(amount / step.nanoseconds / 1e3, tera)


def report(results: Sequence[Result], device: Device) -> dict[str, Any]:
    """A run in the format that docs/formats.md describes."""
    return {
        "format": FORMAT,
        "version": VERSION,
        "asmgen": asmgen.__version__,
        "device": device.description,
        "target": device.target.name,
        "multiprocessors": device.multiprocessors,
        "results": [each.as_json() for each in results],
    }
