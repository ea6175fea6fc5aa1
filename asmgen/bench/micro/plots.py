"""Draws the results as bars: a panel for each group and unit."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from asmgen.bench.micro.results import Result
from asmgen.bench.plots import OURS, THEIRS, Panel, draw


def plot(results: Sequence[Result], path: Path, *, title: str = "") -> None:
    """A published figure in the same unit gets a bar under ours."""
    panels: dict[tuple[str, str], Panel] = {}
    for each in results:
        if each.figure is None:
            continue
        value, unit = each.figure
        panel = panels.setdefault((each.group, unit), Panel(f"{each.group}\n{title}".strip(), unit, []))
        panel.bars.append((each.name, value, OURS))
        if each.published and each.published.unit == unit:
            panel.bars.append((each.published.source, each.published.value, THEIRS))
    draw(list(panels.values()), path)
