"""One benchmark: check each variant's answer, then time those that are right beside the peer."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import asmgen
from asmgen.bench.peers import PEERS
from asmgen.bench.problems import Problem, Verdict
from asmgen.bench.timing import Calls, time_in_turn
from asmgen.core.errors import DeviceError, ToolError
from asmgen.runtime import Device, DeviceArray

FORMAT_VERSION = 1
"""The version of what `report` gives."""

_MOST_COPIES = 64


@dataclass(frozen=True, slots=True)
class Measurement:
    """How one variant did. A wrong answer has no `seconds`. `peer_problem` is why the peer has none."""

    problem: Problem
    variant: str
    verdict: Verdict
    seconds: float | None
    peer: str
    peer_seconds: float | None
    peer_problem: str | None = None

    @property
    def id(self) -> str:
        return f"{self.problem.family.name}/{self.variant}"

    @property
    def tflops(self) -> float | None:
        return self._rate(self.seconds)

    @property
    def peer_tflops(self) -> float | None:
        return self._rate(self.peer_seconds)

    @property
    def ratio(self) -> float | None:
        """Our speed over the peer's."""
        return self.peer_seconds / self.seconds if self.seconds and self.peer_seconds else None

    def _rate(self, seconds: float | None) -> float | None:
        return self.problem.family.flops(*self.problem.shape) / seconds / 1e12 if seconds else None


def measure(
    problem: Problem, variants: Sequence[str], device: Device, seconds: float = 2.0
) -> list[Measurement]:
    """Verify `variants`, and time the right ones in turn with the peer, for about `seconds` each."""
    if device.is_simulated:
        raise DeviceError("a benchmark needs a GPU; on the simulator, `asmgen verify` checks the answers")
    family, peer = problem.family, PEERS[problem.family.name]
    verdicts = {variant: problem.verify(variant, device) for variant in variants}
    copies = _copies(problem, device)
    rivals: dict[str | None, Calls] = {
        variant: [
            functools.partial(family.function, *each[:-1], out=each[-1], variant=variant) for each in copies
        ]
        for variant, verdict in verdicts.items()
        if verdict.is_right
    }
    peer_problem = None
    try:
        rivals[None] = [peer.bind(each) for each in copies]
    except ToolError as error:
        peer_problem = str(error)
    times = dict(zip(rivals, time_in_turn([*rivals.values()], device, seconds * len(rivals)), strict=True))
    return [
        Measurement(problem, variant, verdict, times.get(variant), peer.name, times.get(None), peer_problem)
        for variant, verdict in verdicts.items()
    ]


def report(measurements: Sequence[Measurement], device: Device) -> dict[str, Any]:
    """`measurements` as plain data, in the format that docs/kernels.md describes."""
    results = [
        {
            "id": each.id,
            "shape": list(each.problem.shape),
            "dtype": each.problem.dtype.name,
            "right": each.verdict.is_right,
            "error": each.verdict.error if math.isfinite(each.verdict.error) else None,
            "seconds": each.seconds,
            "tflops": each.tflops,
            "peer": each.peer,
            "peer_seconds": each.peer_seconds,
            "peer_tflops": each.peer_tflops,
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


def _copies(problem: Problem, device: Device) -> list[list[DeviceArray]]:
    """Sets of the operands and an output, enough of them to overflow the L2 cache twice."""
    size = sum(operand.nbytes for operand in problem.operands)
    count = min(max(math.ceil(2 * device.l2_bytes / size), 2), _MOST_COPIES)
    output = (problem.result_shape, problem.dtype)
    return [[*map(device.from_numpy, problem.operands), device.empty(*output)] for _ in range(count)]
