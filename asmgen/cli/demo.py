"""`asmgen demo`."""

import re
import time
from typing import TYPE_CHECKING

import typer

import asmgen
from asmgen.cli.catalogue import show_measurements
from asmgen.cli.options import DeviceName
from asmgen.cli.outcome import Outcome
from asmgen.cli.output import say
from asmgen.cli.status import Status
from asmgen.core.errors import DeviceError, ToolError
from asmgen.ir import Module

if TYPE_CHECKING:
    from asmgen.runtime import Device

_TARGET = "sm_90a"
_SHAPE = (4096, 4096, 4096)
_HEART = {
    "One thread waits for a free stage, and loads it, sharing B with the other block of its cluster:": (
        "mbarrier.arrive.expect_tx*",
        "cp.async.bulk.tensor.shared::cluster",
    ),
    "Two warpgroups multiply the stages as they arrive:": ("wgmma.*",),
    "Each warp stores its rows through shared memory:": (
        "stmatrix*",
        "fence.proxy.async",
        "cp.async.bulk.tensor.bulk_group",
    ),
}
_MOST_SHOWN = 7


def demo(device: DeviceName = None) -> None:
    """Build a Hopper matrix multiplication from Python, and run it if there is a GPU for it."""
    from asmgen.kernels import catalogue

    family, outcome = catalogue["matmul"], Outcome()
    start = time.perf_counter()
    module = family.variants[family.variant_name(None)].module(_TARGET, family.dtypes[0])
    elapsed = time.perf_counter() - start
    say(f"Built a bf16 matmul for {_TARGET}: {len(module.instructions())} instructions in {elapsed:.2f} s.")
    _show_heart(module)
    outcome.report(asmgen.check(module))
    _assemble(module, outcome)
    if chosen := _find_hopper(device):
        from asmgen.bench import Problem, measure

        say(f"\nChecking it against NumPy in float64, and timing it, on {chosen.description}:")
        results = measure(Problem(family, _SHAPE, family.dtypes[0]), [family.variant_name(None)], chosen)
        show_measurements(results)
        outcome.worsen(Status.FINE if results[0].verdict.is_right else Status.ERRORS)
    raise typer.Exit(outcome.status)


def _show_heart(module: Module) -> None:
    for title, patterns in _HEART.items():
        say(f"\n{title}")
        for instruction in module.instructions(*patterns)[:_MOST_SHOWN]:
            say("    " + re.sub(r"\{(%\w+), (?:%\w+, ){4,}(%\w+)\}", r"{\1, ..., \2}", str(instruction)))


def _assemble(module: Module, outcome: Outcome) -> None:
    try:
        binary = module.assemble()
    except ToolError as error:
        say(f"\nNOT ASSEMBLED: {error}")
        return
    outcome.report(binary.diagnostics)
    for name, used in binary.resources.items():
        signature = module.signatures[name]
        shared, spilled = (used.shared + signature.dynamic_shared) // 1024, used.spill_stores
        uses = f"{used.registers} registers a thread, {shared} KiB of shared memory, {spilled} bytes spilled"
        say(f"\nptxas assembled it: {uses}.")


def _find_hopper(name: str | None) -> "Device | None":
    """The device to run on. Only one that was asked for by name is an error to lack."""
    from asmgen.runtime import device_for

    try:
        device = device_for(device=name)
        if _TARGET not in device.target.provides:
            raise DeviceError(f"the kernel needs a Hopper GPU, and {device.description} is {device.target}")
    except DeviceError as error:
        if name is not None:
            raise
        say(f"\nNOT RUN: the kernel was not launched, so it was neither verified nor timed.\n  {error}")
        return None
    return device
