"""`asmgen bench micro` and `asmgen bench instruction`: measure the GPU itself."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from asmgen.cli.output import columns, remark, say, say_json
from asmgen.cli.status import Status
from asmgen.core.errors import DeviceError, UsageError

if TYPE_CHECKING:
    from asmgen.bench.micro import Result
    from asmgen.bench.micro.results import Quantity

SUBJECTS = ("micro", "instruction")

_ANSWERS = {True: "right", False: "WRONG", None: "-"}
_CODES = {True: "confirmed", False: "IN DOUBT", None: "not read"}


def bench_micro(
    subject: str, names: Sequence[str], device: str | None, plot: Path | None, json: bool
) -> Status:
    """Print each group's table when it ends. With `json` the tables are only remarks."""
    from asmgen.bench import micro, plots
    from asmgen.bench.micro import plots as micro_plots
    from asmgen.runtime import device_for

    if subject == "instruction" and not names:
        raise UsageError("name an instruction, as in `asmgen bench instruction fma.rn.f32`")
    if plot:
        plots.new_figure(plot)
    chosen, show = device_for(device=device), remark if json else say
    groups = (micro.measure if subject == "micro" else micro.measure_instructions)(names, chosen)
    if chosen.is_simulated and plot:
        raise DeviceError("the simulator times nothing, so there would be nothing to plot")
    caveat = ": answers and machine code are checked, and nothing is timed" if chosen.is_simulated else ""
    remark(chosen.description + caveat)
    results = []
    for group in groups:
        results += group
        _show_group(group, show)
        if subject == "instruction":
            _show_code(group, show)
    if any(each.code is None and each.figure and each.overall for each in results):
        remark("to confirm the machine code, get nvdisasm: pip install nvidia-cuda-nvdisasm")
    if json:
        say_json(micro.report(results, chosen))
    if plot and any(each.figure for each in results):
        micro_plots.plot(results, plot, title=chosen.description)
    return Status.FINE if all(each.is_sound for each in results) else Status.ERRORS


def _show_group(results: Sequence["Result"], show: Callable[[str], None]) -> None:
    ran = [each for each in results if not (each.skipped or each.failure)]
    rows = [[results[0].group, "measured", "overall", "published", "gap", "answer", "SASS", ""]]
    for each in ran:
        theirs = each.published and f"{each.published.value:g} {each.published.unit}"
        gap = "" if each.gap is None else f"{each.gap:+.0%}" + " !" * each.is_flagged
        figures = [_worded(each.figure), _worded(each.overall), theirs or "", gap]
        rows.append([f"  {each.name}", *figures, _ANSWERS[each.right], _CODES[each.confirmed], each.note])
    lines = columns(rows) if ran else [results[0].group]
    for each in results:
        reasons = {"skipped": each.skipped, "FAILED": each.failure, "IN DOUBT": each.code and each.code.doubt}
        lines += [f"  {word} {each.name}: {reason}" for word, reason in reasons.items() if reason]
    show("\n".join([*lines, ""]))


def _show_code(results: Sequence["Result"], show: Callable[[str], None]) -> None:
    """What a link of the instruction's own chain became, and how its loop starts."""
    code = next((each.code for each in reversed(results[:-1]) if each.code), None)
    if code is None:
        return
    mix = ", ".join(f"{count:.3g} × {opcode}" for opcode, count in code.step.items())
    listing = code.loop[: 4 + 2 * round(sum(code.step.values()))]
    heading = f"  each link is {mix or 'nothing'}, in a loop that starts:"
    show("\n".join([heading, *(f"    {line}" for line in listing), ""]))


def _worded(quantity: "Quantity | None") -> str:
    if quantity is None:
        return "-"
    return f"{quantity.value:{'.0f' if quantity.value >= 1000 else '#.4g'}} {quantity.unit}"
