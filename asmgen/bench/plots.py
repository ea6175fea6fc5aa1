"""Draws measurements as bars, with matplotlib."""

from __future__ import annotations

import io
import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from asmgen.bench.measurement import Measurement
from asmgen.core.errors import ToolError, UsageError
from asmgen.core.files import write_file
from asmgen.core.spelling import one_of

OURS, THEIRS = "#2a6fb0", "#9aa0a6"

_FORMATS = (".svg", ".png", ".pdf")
_WIDTH, _BAR_HEIGHT, _MARGIN, _LETTER_WIDTH = 7.0, 0.26, 0.9, 0.09


class Panel(NamedTuple):
    """A chart whose `bars` each have a name, a length in `unit` and a colour."""

    title: str
    unit: str
    bars: list[tuple[str, float, str]]


def new_figure(path: Path) -> Any:
    """An empty figure. Asking early finds a missing library or a wrong name before any work is done."""
    if path.suffix.lower() not in _FORMATS:
        raise UsageError(f"a plot's name ends in {one_of(_FORMATS)}, unlike {path}")
    if not path.parent.is_dir():
        raise UsageError(f"there is no folder {path.parent} for the plot")
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise ToolError("plots need matplotlib: pip install 'gpu-asmgen[plot]'") from None
    return Figure(layout="constrained")


def save(figure: Any, path: Path) -> None:
    from matplotlib import rc_context

    content, kind = io.BytesIO(), path.suffix[1:].lower()
    # Text stays text, and the same figures give the same file.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "asmgen"}):
        metadata = {"Date": None, "Creator": None, "Format": None, "Type": None} if kind == "svg" else None
        figure.savefig(content, format=kind, dpi=150, metadata=metadata)
    write_file(path, content.getvalue())


def plot(measurements: Sequence[Measurement], path: Path | str, *, title: str = "") -> None:
    """Write a panel for each problem, with a bar for each variant that was timed and for each peer."""
    panels = []
    for _, group in itertools.groupby(measurements, lambda each: id(each.problem)):
        variants = list(group)
        problem = variants[0].problem
        bars = [(each.variant, problem.rate(each.seconds), OURS) for each in variants if each.seconds]
        bars += [(name, problem.rate(seconds), THEIRS) for name, seconds in variants[0].peers.items()]
        panels.append(Panel(f"{problem.family.name} {problem}\n{title}".strip(), problem.unit, bars))
    draw(panels, Path(path))


def draw(panels: Sequence[Panel], path: Path) -> None:
    """Write the panels one above another."""
    figure = new_figure(path)
    heights = [_MARGIN + _BAR_HEIGHT * len(panel.bars) for panel in panels]
    longest = max((len(name) for panel in panels for name, _, _ in panel.bars), default=0)
    figure.set_size_inches(max(_WIDTH, _LETTER_WIDTH * longest + _WIDTH / 2), sum(heights))
    grid = figure.subplots(len(panels), squeeze=False, height_ratios=heights)
    for (axes,), (title, unit, bars) in zip(grid, panels, strict=True):
        names, values, colours = ([bar[field] for bar in bars] for field in range(3))
        drawn = axes.barh(range(len(bars)), values, color=colours)
        axes.set_yticks(range(len(bars)), names)
        axes.bar_label(drawn, fmt=lambda value: f"{value:{'.3g' if value < 100 else '.0f'}}", padding=3)
        axes.set_title(title, loc="left", fontsize="medium")
        axes.set_xlabel(unit)
        axes.invert_yaxis()
        axes.spines[["top", "right"]].set_visible(False)
    save(figure, path)
