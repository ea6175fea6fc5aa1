"""A problem by name, which another process can set up, and the jobs that are done on it there."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TypeVar

from asmgen.bench.measurement import Copy, calls_of, require_gpu, rotating_copies
from asmgen.bench.problems import Problem, Verdict, find_kernels
from asmgen.bench.timing import Calls, time_in_turn
from asmgen.core.dtypes import as_dtype
from asmgen.core.errors import DeviceError, UsageError
from asmgen.runtime import Device, device_for
from asmgen.runtime.tuning import choosing

Result = TypeVar("Result")


def identify(device: str | None) -> tuple[str, str]:
    """The full name of this process's `device`, and its target."""
    found = device_for(device=device)
    return found.name, found.target.name


@dataclass(frozen=True, slots=True)
class Case:
    """The catalogue's `kernel` at one size, on the device of this name, or else the first."""

    kernel: str
    shape: tuple[int, ...]
    dtype: str
    _: KW_ONLY
    device: str | None = None
    transposed: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        # A case is hashed, sent to other processes and stored as JSON, whatever it was spelt with.
        object.__setattr__(self, "shape", tuple(self.shape))
        object.__setattr__(self, "dtype", as_dtype(self.dtype).name)
        object.__setattr__(self, "device", self.device and str(self.device))
        object.__setattr__(self, "transposed", tuple(self.transposed))

    def __str__(self) -> str:
        return f"{self.kernel} {self._problem_and_variant()[0]}"

    def verify(self) -> Verdict:
        """Run the kernel in this process, and judge its answer."""
        problem, variant = self._problem_and_variant()
        return problem.verify(variant, device_for(device=self.device))

    def choices(self) -> tuple[str, dict[str, Sequence[str]]]:
        """The GPU's model, and the candidates for each choice that a call makes."""
        found: dict[str, Sequence[str]] = {}
        with choosing(lambda choice, names: found.update({choice: list(names)})):
            self._calls()[0]()
        return device_for(device=self.device).model, found

    def trial(self, model: str, choice: str, candidates: Sequence[str], seconds: float) -> list[float]:
        """Check the first candidate's answer, and then time them all in turn, for `seconds` each."""
        device = device_for(device=self.device)
        if device.model != model:
            raise DeviceError(f"the workers must have one model of GPU, not {model} and {device.model}")
        verdict = _forcing(choice, candidates[0], self.verify)
        if not verdict.is_right:
            raise DeviceError(f"its answer is wrong: error {verdict.error:.1e} of {verdict.allowed:.1e}")
        calls = self._calls()
        laps = [
            [functools.partial(_forcing, choice, each, lambda: [call() for call in calls])]
            for each in candidates
        ]
        return [lap / len(calls) for lap in time_in_turn(laps, device, seconds * len(laps))]

    def _problem_and_variant(self) -> tuple[Problem, str]:
        family, _, variant = self.kernel.partition("/")
        problem = _problem(family, self.shape, self.dtype, self.transposed)
        return problem, problem.family.variant_name(variant or None)

    def _calls(self) -> Calls:
        (problem, variant), device = self._problem_and_variant(), device_for(device=self.device)
        require_gpu(device)
        if obstacle := problem.obstacle(variant, device.target):
            raise DeviceError(obstacle)
        return calls_of(problem, variant, _copies(problem, device), device)


def require_case(case: object) -> None:
    if not isinstance(case, Case):
        raise UsageError(f'expected a case, such as Case("add/scalar", (64, 64), "f32"), not {case!r}')


def _forcing(choice: str, candidate: str, work: Callable[[], Result]) -> Result:
    """The result of `work`, in which the tuned `choice` falls on `candidate`."""
    with choosing(lambda problem, _: candidate if problem == choice else None):
        return work()


# A worker meets the jobs of one problem in a row, and its arrays and reference are slow to make.
@functools.lru_cache(1)
def _problem(family: str, shape: tuple[int, ...], dtype: str, transposed: tuple[int, ...]) -> Problem:
    return Problem(find_kernels(family)[0], shape, as_dtype(dtype), transposed=transposed)


@functools.lru_cache(1)
def _copies(problem: Problem, device: Device) -> list[Copy]:
    return rotating_copies(problem, device)
