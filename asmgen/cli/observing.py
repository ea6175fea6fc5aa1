"""The options of `asmgen run` that only the simulator has."""

import contextlib
import re
from collections.abc import Iterator

from asmgen import sim
from asmgen.cli.output import say
from asmgen.core.errors import UsageError
from asmgen.runtime import Device


@contextlib.contextmanager
def observed(device: Device, trace: str | None, traffic: bool, sample: int | None) -> Iterator[None]:
    """Apply the options to the launches in the block, and print their reports, even after a fault."""
    if (trace is not None or traffic or sample is not None) and not device.is_simulated:
        raise UsageError(f"--trace, --traffic and --sample need the simulator: --device sim:{device.target}")
    warp = re.fullmatch(r"(\d{1,20}),(\d{1,20})", trace or "")
    if trace is not None and warp is None:
        raise UsageError(f"--trace takes a block and a warp, as in 0,1, not {trace!r}")
    reports: list[object] = []
    with contextlib.ExitStack() as stack:
        if warp is not None:
            reports.append(stack.enter_context(sim.trace(block=int(warp[1]), warp=int(warp[2]))))
        if traffic:
            reports.append(stack.enter_context(sim.traffic()))
        if sample is not None:
            stack.enter_context(sim.sample(sample))
        try:
            yield
        finally:
            for report in reports:
                say(str(report))
