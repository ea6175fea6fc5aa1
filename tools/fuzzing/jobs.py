"""All that can be done with a parsed text, each with what it promises."""

from __future__ import annotations

import contextlib
import signal
import time
import traceback
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import asmgen
from asmgen import AsmgenError, Diagnostic, Module, gcn, ptx, sim
from asmgen.ir.signature import Parameter

_FILE = "sample"
_STEPS = 400


class Sample(NamedTuple):
    """A text, the `target` to take if it names none, and the `grid` on which to launch its kernels."""

    text: str
    target: str
    grid: tuple[int, ...] = (1,)

    def parsed(self) -> Module:
        if asmgen.as_target(self.target).dialect == "ptx":
            return ptx.parse(self.text, file=_FILE)
        return gcn.parse(self.text, self.target, file=_FILE)

    def reread(self, text: object) -> Module:
        """`text`, which a job has made of this sample, and which must be legal."""
        try:
            return self._replace(text=str(text)).parsed()
        except AsmgenError as error:
            raise BrokenPromise("its output can't be read", error) from None


_Job = Callable[[Module, Sample], object]


class Fault(NamedTuple):
    """Faults with the same `job` and `cause` are taken for one."""

    job: str
    cause: str
    detail: str


class BrokenPromise(Exception):
    """What was promised, and perhaps the error that shows the breach."""


class _Overdue(BaseException):
    """No handler in the code under test may take this for its own."""


@dataclass(frozen=True, slots=True)
class Trial:
    """What went wrong with a sample, the processor time of each job, and the errors that jobs ended in."""

    faults: list[Fault] = field(default_factory=list)
    seconds: dict[str, float] = field(default_factory=dict)
    refusals: dict[str, str] = field(default_factory=dict)


def tried(sample: Sample, seconds: float = 0, only: str | None = None) -> Trial:
    """How `sample` fares in all jobs, or `only` in one. With `seconds`, each has so much processor time."""
    trial, module = Trial(), None
    with _watched("parse", sample, seconds, trial):
        module = sample.parsed()
    if module is not None:
        for name, job in _jobs(module).items():
            if only in (None, name):
                with _watched(name, sample, seconds, trial):
                    job(module, sample)
    return trial


def shrunk(sample: Sample, fault: Fault, seconds: float = 0) -> Sample:
    """`sample` without the lines that `fault` does not need."""
    lines = sample.text.splitlines(keepends=True)
    size = len(lines)
    while size := size // 2:
        for start in reversed(range(0, len(lines), size)):
            fewer = lines[:start] + lines[start + size :]
            found = tried(sample._replace(text="".join(fewer)), seconds, fault.job).faults
            if any(each.cause == fault.cause for each in found):
                lines = fewer
    return sample._replace(text="".join(lines))


def _jobs(module: Module) -> dict[str, _Job]:
    shared = {"print": _print, "format": _format, "query": _query, "edit": _edit, "check": _check}
    own: dict[str, _Job] = {"expand": _expand, "repair": _repair, "report": _report}
    if module.dialect.name == "ptx":
        own = {"export": lambda module, _: ptx.to_cuda(module)}
    return shared | own | {"schedule": _schedule, "allocate": _allocate, "lift": _lift, "simulate": _simulate}


@contextlib.contextmanager
def _watched(job: str, sample: Sample, seconds: float, trial: Trial) -> Iterator[None]:
    found, start = trial.faults, time.process_time()
    try:
        with _alarm(seconds):
            try:
                yield
            except AsmgenError as error:
                trial.refusals[job] = str(error)
                _require_places(getattr(error, "diagnostics", []), sample)
    except BrokenPromise as breach:
        found.append(Fault(job, breach.args[0], "\n".join(map(str, breach.args[1:]))))
    except _Overdue:
        found.append(Fault(job, "it takes too long", traceback.format_exc(-6)))
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        last = next((each for each in reversed(frames) if "/asmgen/" in each.filename), frames[-1])
        cause = f"{type(error).__name__} in {Path(last.filename).name}, {last.name}"
        found.append(Fault(job, cause, traceback.format_exc(-4)))
    trial.seconds[job] = time.process_time() - start


@contextlib.contextmanager
def _alarm(seconds: float) -> Iterator[None]:
    def ring(*_: object) -> None:
        raise _Overdue

    earlier = signal.signal(signal.SIGPROF, ring)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, earlier)


def _require(holds: object, breach: str, *details: object) -> None:
    if not holds:
        raise BrokenPromise(breach, *details)


def _require_places(diagnostics: list[Diagnostic], sample: Sample) -> None:
    lines = sample.text.count("\n") + 1
    for each in diagnostics:
        _require(len(str(each)) < 20_000, f"a message for {each.code} is too long", str(each)[:200])
        if each.location and each.location.file == _FILE:
            _require(1 <= each.location.line <= lines, f"{each.code} names a line that is not there", each)


def _opcodes(module: Module) -> list[str]:
    return [instruction.opcode for instruction in module.instructions()]


def _print(module: Module, sample: Sample) -> None:
    _require(str(module) == sample.text, "the text does not come back")


def _format(module: Module, sample: Sample) -> None:
    text = module.format()
    again = sample.reread(text)
    _require(_opcodes(again) == _opcodes(module), "the instructions change")
    _require(again.format() == text, "a second pass changes the text")


def _query(module: Module, sample: Sample) -> None:
    for instruction in module.instructions():
        _require(instruction.line >= 1, "an instruction has no line")
        module.function_of(instruction)
    for function in module.functions.values():
        module.dialect.register_usage(function)
    repr((module, module.target, module.signatures))
    module._repr_html_()


def _edit(module: Module, sample: Sample) -> None:
    written = [each for each in module.instructions() if each in module]
    if len(written) < 3:
        return
    opcode, line = ("ret", "ret;") if module.dialect.name == "ptx" else ("s_endpgm", "s_endpgm")
    first, middle, last = written[0], written[len(written) // 2], written[-1]
    edit = module.edit()
    edit.insert_before(first, line)
    edit.replace(middle, line)
    edit.insert_after(last, line)
    edited = edit.apply()
    _require(_opcodes(edited).count(opcode) >= 3, "a new instruction is lost")
    _require(_opcodes(sample.reread(edited)) == _opcodes(edited), "the text differs from the module")


def _check(module: Module, sample: Sample) -> None:
    _require_places(asmgen.check(module), sample)


def _expand(module: Module, sample: Sample) -> None:
    _require(_opcodes(sample.reread(module.expand())) == _opcodes(module), "the instructions change")


def _repair(module: Module, sample: Sample) -> None:
    repaired = sample.reread(gcn.repair(module))
    left = [each for each in asmgen.check(repaired) if each.code in ("missing-wait", "hazard")]
    _require(not left, "a finding is left", *left)


def _report(module: Module, sample: Sample) -> None:
    for report in gcn.report(module).values():
        str(report)


def _schedule(module: Module, sample: Sample) -> None:
    scheduled = ptx.schedule(module) if module.dialect.name == "ptx" else gcn.schedule(module)
    _require(_opcodes(sample.reread(scheduled)) == _opcodes(scheduled), "the text differs from the module")


def _allocate(module: Module, sample: Sample) -> None:
    sample.reread(ptx.allocate(module) if module.dialect.name == "ptx" else gcn.allocate(module))


def _lift(module: Module, sample: Sample) -> None:
    source = asmgen.lift(module)
    names: dict[str, Any] = {}
    try:
        exec(compile(source, "lifted.py", "exec"), names)
    except AsmgenError as error:
        # The builder may refuse what the checker does.
        is_wrong = any(each.severity == "error" for each in asmgen.check(module))
        _require(is_wrong, f"a sound program is not rebuilt: {getattr(error, 'code', '')}", error)
    else:
        rebuilt = sample.reread(names["module"])
        _require(len(_opcodes(rebuilt)) == len(_opcodes(module)), "the instructions change")


def _simulate(module: Module, sample: Sample) -> None:
    with warnings.catch_warnings(action="ignore", category=asmgen.KernelWarning), sim.step_budget(_STEPS):
        loaded = asmgen.Device(f"sim:{module.target or sample.target}").load(module)
        for name, signature in list(module.signatures.items())[:2]:
            arguments = map(_argument, signature.parameters)
            loaded[name].launch(*arguments, grid=sample.grid, block=signature.block or 32, shared=1024)


def _argument(parameter: Parameter) -> object:
    if parameter.kind == "bytes":
        return bytes(min(parameter.size, 4096))
    if parameter.kind == "pointer" and parameter.dtype:
        return np.ones(4096, parameter.dtype.numpy)
    is_float = parameter.dtype and parameter.dtype.is_float
    return np.ones(4096, np.uint32) if parameter.size == 8 and not is_float else 16
