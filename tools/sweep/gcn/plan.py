"""Decides which instructions a sweep judges."""

from __future__ import annotations

import itertools
import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from asmgen.core.errors import UsageError
from asmgen.core.targets import Target
from asmgen.gcn.binding import Binder, split_suffix
from asmgen.spec import InstructionSet
from tools.sweep.gcn.drawing import Drawer
from tools.sweep.gcn.encodings import scrambled
from tools.sweep.gcn.judging import Case
from tools.sweep.gcn.mutations import Mutator
from tools.sweep.gcn.oracle import disassemble

_INSTRUCTION = re.compile(r"\s*([a-z]+_\w+(?:\s[^;]*?)?)\s*(?:(?:;|//).*)?")
_WORDS_AT_ONCE = 5000
_IDLE_ROUNDS = 5


@dataclass(frozen=True, slots=True)
class Plan:
    """A sweep of the forms that are in `files` or whose names start with one of `prefixes`, or of all."""

    isa: InstructionSet
    targets: Sequence[Target]
    files: Sequence[str] = ()
    prefixes: Sequence[str] = ()
    seed: int = 0
    misses: int = 2

    def mnemonics(self) -> list[str]:
        stems = {Path(file).stem for file in self.files}
        return [
            name
            for name in self.isa.mnemonics
            if not (stems or self.prefixes)
            or name.startswith(tuple(self.prefixes))
            or any(Path(form.location.file).stem in stems for form in self.isa.forms(name))
        ]

    def drawn(self, count: int) -> Iterator[Case]:
        """Up to `count` cases: instructions that are drawn from the spec, and near misses of each."""
        return _distinct(self._rounds_of_drawing(), count)

    def decoded(self, count: int) -> Iterator[Case]:
        """Up to `count` cases from the disassembly of random words."""
        return _distinct(self._rounds_of_decoding(), count)

    def is_wanted(self, case: Case, mnemonics: set[str]) -> bool:
        """Whether `case` is in this sweep, whose `mnemonics()` are given."""
        mnemonic, _ = split_suffix(case.opcode)
        is_everything = not (self.files or self.prefixes)
        return is_everything or mnemonic in mnemonics or mnemonic.startswith(tuple(self.prefixes))

    def _machines(self) -> list[tuple[Target, int]]:
        return [(target, wave) for target in self.targets for wave in dict.fromkeys((target.lanes, 64))]

    def _rounds_of_drawing(self) -> Iterator[Iterator[Case]]:
        rng, mnemonics, machines = random.Random(self.seed), self.mnemonics(), self._machines()
        if not mnemonics:
            raise UsageError("no form is in those files or has those names")
        drawers = {machine: Drawer(rng, Binder(*machine, self.isa), self.isa) for machine in machines}
        mutator = Mutator(rng, self.isa.mnemonics)

        def one_round() -> Iterator[Case]:
            for mnemonic in rng.sample(mnemonics, len(mnemonics)):
                for machine in rng.sample(machines, len(machines)):
                    if drawn := drawers[machine].draw(mnemonic):
                        yield Case(str(drawn), *machine)
                        for _ in range(self.misses):
                            if rng.random() < 0.15:
                                yield Case(str(drawn), *rng.choice(machines), "target")
                            else:
                                miss, change = mutator.near_miss(drawn)
                                yield Case(str(miss), *machine, change)
                        break

        while True:
            yield one_round()

    def _rounds_of_decoding(self) -> Iterator[Iterator[Case]]:
        rng, mnemonics = random.Random(self.seed), set(self.mnemonics())
        while True:
            cases = [
                Case(line, target, wave, "decoded")
                for target, wave in self._machines()
                for line in disassemble(scrambled(target, rng, _WORDS_AT_ONCE), target, wave)
            ]
            rng.shuffle(cases)
            yield (case for case in cases if self.is_wanted(case, mnemonics))


def cases_in(paths: Sequence[str], plan: Plan) -> Iterator[Case]:
    """Each line of these files that looks like an instruction, on each of the plan's targets."""
    lines = (line for path in paths for line in Path(path).read_text(errors="replace").splitlines())
    texts = dict.fromkeys(found[1] for found in map(_INSTRUCTION.fullmatch, lines) if found)
    mnemonics = set(plan.mnemonics())
    cases = (Case(text, target, target.lanes, "read") for text in texts for target in plan.targets)
    return (case for case in cases if plan.is_wanted(case, mnemonics))


def _distinct(rounds: Iterator[Iterator[Case]], count: int) -> Iterator[Case]:
    """The first `count` distinct cases, or fewer if several rounds bring nothing new."""

    def fresh() -> Iterator[Case]:
        seen: set[object] = set()
        idle = 0
        while idle < _IDLE_ROUNDS:
            idle += 1
            for case in next(rounds):
                if case[:3] not in seen:
                    seen.add(case[:3])
                    idle = 0
                    yield case

    return itertools.islice(fresh(), count)
