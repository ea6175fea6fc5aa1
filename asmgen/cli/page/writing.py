"""From the command's inputs to its pages."""

from __future__ import annotations

import contextlib
import warnings
from collections.abc import Sequence

from asmgen import sim
from asmgen.cli import values
from asmgen.cli.destination import Destination
from asmgen.cli.launches import Launch, boxes_by_position
from asmgen.cli.outcome import Outcome
from asmgen.cli.output import remark
from asmgen.cli.page.document import page
from asmgen.cli.page.subject import Run, Subject
from asmgen.cli.programs import Program, Request, programs
from asmgen.cli.sources import STANDARD, Source
from asmgen.core.diagnostics import Diagnostic
from asmgen.core.errors import KernelWarning, SourceError, UsageError
from asmgen.core.targets import DEFAULT_TARGETS, Target
from asmgen.core.tensor_map import TensorMap
from asmgen.runtime import Device


def write_pages(
    inputs: Sequence[Source], request: Request, launch: Launch, output: str, outcome: Outcome
) -> None:
    """A page for each module of `inputs`. The findings on it go to `outcome` too."""
    destination = Destination(output, [*[source.path for source in inputs], *values.files_in(launch.words)])
    if destination.suffix not in ("", ".html", ".htm"):
        raise UsageError(f"a report is a page, so its name ends with .html, unlike {output}")
    destination.expect(len(inputs))
    for source in inputs:
        with outcome.attempt(source.name):
            found = programs(source, request)
            destination.expect(len(found), ", or choose one with --kernel")
            for program in found:
                text, findings = page(_subject(source, program, request.target, launch))
                path = destination.put(f"{program.name}.html", text.encode())
                outcome.report(findings, source.name)
                if path != STANDARD:
                    remark(f"wrote {path}")


def _subject(source: Source, program: Program, target: Target | None, launch: Launch) -> Subject:
    module, geometry = program.module, launch.geometry
    has_macros = any(each not in module for each in module.instructions())
    return Subject(
        source.name,
        module.expand() if has_macros else module,
        not (has_macros or source.is_python),
        target,
        program.options,
        geometry["block"],
        geometry["shared"],
        launch.kernel,
        _simulated(program, target, launch) if geometry["grid"] else None,
    )


def _simulated(program: Program, target: Target | None, launch: Launch) -> Run:
    module = program.module
    signature = program.signature(launch.kernel)
    given = values.read_arguments(signature, launch.words, boxes_by_position(launch.boxes, signature))
    device = Device(f"sim:{target or module.target or DEFAULT_TARGETS[module.dialect.name]}")
    findings: list[Diagnostic] = []
    sampled = contextlib.nullcontext() if launch.sample is None else sim.sample(launch.sample)
    with sim.traffic() as traffic, sampled, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", KernelWarning)
        try:
            device.load(module, options=program.options)[signature.name].launch(*given, **launch.geometry)
        except SourceError as error:
            findings += error.diagnostics
    grid = " × ".join(map(str, launch.geometry["grid"]))
    description = f"{signature.name} ran on the simulator with a grid of {grid}"
    description += f", of which {launch.sample} blocks were sampled" * (launch.sample is not None)
    description += ", until it went wrong." if findings else "."
    findings += [
        found
        for each in caught
        if isinstance(each.message, KernelWarning)
        for found in each.message.diagnostics
    ]
    return Run(
        description, traffic.lines, findings, [each.swizzle for each in given if isinstance(each, TensorMap)]
    )
