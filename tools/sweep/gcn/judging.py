"""Puts the same text before llvm-mc and the checker."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from asmgen import gcn
from asmgen.core.errors import ParseError
from asmgen.core.targets import Target
from asmgen.gcn.binding import OPAQUE, Binder
from asmgen.spec import InstructionSet, Mismatch
from tools.sweep.gcn.oracle import ask_llvm
from tools.sweep.judging import Outcome

_BATCH = 5000


class Case(NamedTuple):
    """An instruction, and what it is judged for. `change` says where it came from."""

    text: str
    target: Target
    wave: int
    change: str = "none"

    @property
    def opcode(self) -> str:
        return self.text.split()[0]

    @property
    def version(self) -> str:
        return f"wave{self.wave}"

    def __str__(self) -> str:
        return self.text


def judge(cases: Iterable[Case], isa: InstructionSet) -> Iterator[Outcome]:
    """The outcome of each case, except those of images and graphics."""
    groups: dict[tuple[Target, int], list[Case]] = defaultdict(list)
    for case in cases:
        groups[case.target, case.wave].append(case)
    for (target, wave), group in groups.items():
        binder = Binder(target, wave, isa)
        for start in range(0, len(group), _BATCH):
            batch = group[start : start + _BATCH]
            for case, verdict in zip(
                batch, ask_llvm([case.text for case in batch], target, wave), strict=True
            ):
                fault = _fault(case, binder)
                if fault is None or fault.code != OPAQUE:
                    yield Outcome(case, verdict, fault and fault.message)


def _fault(case: Case, binder: Binder) -> Mismatch | None:
    """What `check` would say of the instruction itself. Its symbols are a matter for the module around it."""
    try:
        module = gcn.parse(case.text, case.target)
        for instruction in module.instructions():
            binder.bind(gcn.resolve(instruction, module))
    except ParseError as error:
        return Mismatch(error.code, error.diagnostics[0].message)
    except Mismatch as mismatch:
        return mismatch
    return None
