"""One benchmark: check each variant's answer, then time those that are right beside the peers."""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import asmgen
from asmgen.bench.peaks import peak_tflops
from asmgen.bench.peers import PEERS
from asmgen.bench.problems import Problem, Verdict
from asmgen.bench.timing import Calls, time_in_turn
from asmgen.core.errors import DeviceError, ToolError
from asmgen.runtime import ArrayView, Device, DeviceArray

FORMAT_VERSION = 1
"""The version of what `report` gives."""

_MOST_COPIES = 64

Copy = tuple[list[DeviceArray | ArrayView], list[DeviceArray]]
"""A problem's operands on a device, and room for its results."""


@dataclass(frozen=True, slots=True)
class Measurement:
    """How one variant did. A wrong answer has no `seconds`.

    `peers` has the seconds of each peer that was timed, and `absent` says why another was not. `peak`
    is the hardware's limit, in the problem's unit.
    """

    problem: Problem
    variant: str
    verdict: Verdict
    seconds: float | None
    peers: Mapping[str, float]
    absent: Mapping[str, str]
    peak: float | None = None

    @property
    def id(self) -> str:
        return f"{self.problem.family.name}/{self.variant}"

    @property
    def peer(self) -> str | None:
        """The fastest peer."""
        return min(self.peers, key=self.peers.__getitem__, default=None)

    @property
    def ratio(self) -> float | None:
        """Our speed over the fastest peer's."""
        return min(self.peers.values()) / self.seconds if self.seconds and self.peers else None

    @property
    def share_of_peak(self) -> float | None:
        return self.problem.rate(self.seconds) / self.peak if self.seconds and self.peak else None


def measure(
    problem: Problem, variants: Sequence[str], device: Device, seconds: float = 2.0
) -> list[Measurement]:
    """Verify `variants`, and time the right ones in turn with the peers, for about `seconds` each."""
    require_gpu(device)
    if any(problem.posed_to(name) is not problem for name in variants):
        return [
            each for name in variants for each in measure(problem.posed_to(name), [name], device, seconds)
        ]
    verdicts = {variant: problem.verify(variant, device) for variant in variants}
    copies = rotating_copies(problem, device)
    ours = {name: calls_of(problem, name, copies, device) for name in variants if verdicts[name].is_right}
    theirs, absent = _calls_of_peers(problem, copies, device)
    rivals = [*ours.values(), *theirs.values()]
    times = time_in_turn(rivals, device, seconds * len(rivals))
    peak = peak_tflops(device, problem.dtype) if problem.family.flops else None
    our_times = dict(zip(ours, times, strict=False))
    peers = dict(zip(theirs, times[len(ours) :], strict=True))
    return [
        Measurement(problem, name, verdicts[name], our_times.get(name), peers, absent, peak)
        for name in verdicts
    ]


def report(measurements: Sequence[Measurement], device: Device) -> dict[str, Any]:
    """`measurements` as plain data, in the format that docs/formats.md describes."""
    results = [
        {
            "id": each.id,
            "shape": list(each.problem.shape),
            "dtype": each.problem.dtype.name,
            "transposed": list(each.problem.transposed),
            "right": each.verdict.is_right,
            "error": each.verdict.error if math.isfinite(each.verdict.error) else None,
            "seconds": each.seconds,
            "rate": each.problem.rate(each.seconds) if each.seconds else None,
            "unit": each.problem.unit,
            "peak": each.peak,
            "peers": dict(each.peers),
            "peer": each.peer,
            "ratio": each.ratio,
        }
        for each in measurements
    ]
    machine = {"device": device.description, "target": device.target.name}
    return {
        "format": "asmgen-bench",
        "version": FORMAT_VERSION,
        "asmgen": asmgen.__version__,
        **machine,
        "results": results,
    }


def require_gpu(device: Device) -> None:
    if device.is_simulated:
        raise DeviceError("timing needs a GPU; on the simulator, `asmgen verify` checks the answers")


def copies_needed(size: int, device: Device) -> int:
    """How many copies of operands of `size` bytes overflow the L2 cache twice, within reason."""
    return min(max(math.ceil(2 * device.l2_bytes / size), 2), _MOST_COPIES)


def rotating_copies(problem: Problem, device: Device) -> list[Copy]:
    """Copies of the problem to run in turn, so that no run finds its operands in the cache."""
    size = sum(operand.nbytes for operand in problem.operands)
    count = copies_needed(size, device)
    return [
        (
            [_uploaded(each, device) for each in problem.operands],
            [device.empty(*each) for each in problem.results],
        )
        for _ in range(count)
    ]


def calls_of(problem: Problem, variant: str, copies: Sequence[Copy], device: Device) -> Calls:
    """A call of `variant` on each of the `copies`."""
    return [functools.partial(problem.solve, variant, *copy, device) for copy in copies]


def _calls_of_peers(
    problem: Problem, copies: Sequence[Copy], device: Device
) -> tuple[dict[str, Calls], dict[str, str]]:
    """By name: the calls of each peer that can solve `problem`, and why each of the others can't."""
    calls: dict[str, Calls] = {}
    refusals = {}
    for peer in PEERS.get(problem.family.name, ()):
        name = peer.name_on(device.target)
        try:
            bound = [peer.bind([*operands, *results]) for operands, results in copies]
            bound[0]()
            device.capture(bound[0])
        except (ToolError, RuntimeError, ValueError) as error:  # A peer may refuse a size or a type.
            refusals[name] = str(error).partition("\n")[0]
        else:
            calls[name] = bound
    return calls, refusals


def _uploaded(operand: Any, device: Device) -> DeviceArray | ArrayView:
    """A copy on `device`, by columns if `operand` is."""
    if operand.ndim > 1 and not operand.flags.c_contiguous and operand.mT.flags.c_contiguous:
        return device.from_numpy(operand.mT).view().T
    return device.from_numpy(operand)
