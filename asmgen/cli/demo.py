"""`asmgen demo`."""

import re
import textwrap
import time
from typing import TYPE_CHECKING

import typer

import asmgen
from asmgen.cli.catalogue import show_measurements
from asmgen.cli.interrupts import abruptly
from asmgen.cli.options import DeviceName
from asmgen.cli.outcome import Outcome
from asmgen.cli.output import say
from asmgen.cli.status import Status
from asmgen.core.errors import KernelFault, ToolError
from asmgen.ir import Module

if TYPE_CHECKING:
    from asmgen.kernels import Family
    from asmgen.runtime import Device

_TARGET = "sm_90a"
_VARIANT = "128x256"
_TIMED_SHAPE = (4096, 4096, 4096)
_SIMULATED_SHAPE = (256, 256, 256)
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
    """Build a Hopper matrix multiplication from Python, and run it on a GPU or the simulator."""
    from asmgen.kernels import catalogue

    family, outcome = catalogue["matmul"], Outcome()
    start = time.perf_counter()
    module = family.variants[_VARIANT].module(_TARGET, family.dtypes[0])
    elapsed = time.perf_counter() - start
    say(f"Built a bf16 matmul for {_TARGET}: {len(module.instructions())} instructions in {elapsed:.2f} s.")
    _show_heart(module)
    outcome.report(asmgen.check(module))
    _assemble(module, outcome)
    chosen = _find_hopper(device)
    is_right = _simulate(family, chosen) if chosen.is_simulated else _time(family, chosen)
    outcome.worsen(Status.FINE if is_right and _catch_a_planted_race(module) else Status.ERRORS)
    raise typer.Exit(outcome.status)


def _time(family: "Family", device: "Device") -> bool:
    from asmgen.bench import Problem, measure

    say(f"\nChecking it against NumPy in float64, and timing it, on {device.description}:")
    with abruptly():
        results = measure(Problem(family, _TIMED_SHAPE, family.dtypes[0]), [_VARIANT], device)
    show_measurements(results)
    return results[0].verdict.is_right


def _simulate(family: "Family", device: "Device") -> bool:
    from asmgen.bench import Problem

    start = time.perf_counter()
    verdict = Problem(family, _SIMULATED_SHAPE, family.dtypes[0]).verify(_VARIANT, device)
    size, elapsed = "x".join(map(str, _SIMULATED_SHAPE)), time.perf_counter() - start
    say(f"\nThe simulator ran it at {size} in {elapsed:.1f} s, and found no race.")
    word = "right" if verdict.is_right else "WRONG"
    say(f"Against NumPy in float64 it is {word}: error {verdict.error:.1e} of {verdict.allowed:.1e} allowed.")
    say("NOT RUN on a GPU, so it was not timed.")
    return verdict.is_right


def _catch_a_planted_race(module: Module) -> bool:
    """Take out the wait before a staging buffer is used again, and see that the simulator says so."""
    import numpy as np

    from asmgen.runtime import Device, TensorMap

    edit = module.edit()
    edit.remove(module.instructions("cp.async.bulk.wait_group")[2])
    (signature,) = module.signatures.values()
    side = _SIMULATED_SHAPE[0]
    maps = [
        TensorMap(np.zeros((side, side), each.dtype.numpy), each.dtype, box, each.swizzle or 0)
        for each in signature.parameters
        if each.dtype and (box := each.box or each.largest_box)
    ]
    say("\nWith one of its waits taken out, the simulator says:")
    try:
        Device(f"sim:{_TARGET}").load(edit.apply())[signature.name].launch(*maps, side, side, side, grid=2)
    except KernelFault as fault:
        say(textwrap.indent(str(fault), "    "))
        return True
    say("    nothing, which is a fault in the simulator")
    return False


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


def _find_hopper(name: str | None) -> "Device":
    """The device that was named, or else a Hopper GPU, or else the simulator of one."""
    from asmgen.runtime import Device, survey_devices

    if name is not None:
        return Device(name)
    found = [device for survey in survey_devices() for device in survey.devices]
    return next(device for device in found if _TARGET in device.target.provides)
