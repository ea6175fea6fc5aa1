"""A seeded slice of the sweep, which holds every form against ptxas."""

import random
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from asmgen.core.targets import ISA_FOLDER, Version, as_target
from asmgen.ptx.versions import VERSIONS
from asmgen.spec import InstructionSet, instruction_set
from tests.ptx.syntax.judge import require_the_newest_ptxas
from tools.sweep import Case, Drawer, judge, near_miss
from tools.sweep.oracle import ask_ptxas
from tools.sweep.report import report

# Between them these have every form that a current target has, and few targets make few runs of ptxas.
TARGETS = [as_target(name) for name in ("sm_75", "sm_90a", "sm_103a", "sm_107a", "sm_120a")]


@pytest.fixture(scope="module", autouse=True)
def _ptxas_that_reads_the_newest_ptx():
    require_the_newest_ptxas()


def case(opcode, target="sm_100a"):
    return Case(opcode, (), as_target(target), VERSIONS[-1])


@pytest.fixture(scope="module")
def drawn():
    drawer = Drawer(random.Random(0), TARGETS, oldest=0, unusual=0)
    return {form: drawer.draw(form) for form in instruction_set("ptx")}


def described(outcomes):
    return "\n".join(report(outcomes, examples=2))


def test_every_form_is_drawn_unless_current_targets_have_dropped_it(drawn):
    undrawn = [form for form, instruction in drawn.items() if instruction is None]
    assert [form for form in undrawn if all(gate.dropped is None for _, gate in form.gates)] == []


def test_ptxas_and_the_checker_accept_an_instruction_of_every_form(drawn):
    outcomes = list(judge([each.case for each in drawn.values() if each], instruction_set("ptx")))
    assert all(o.verdict.result == "accepted" and not o.complaint for o in outcomes), described(outcomes)


def test_the_checker_agrees_with_ptxas_on_near_misses(drawn):
    isa, rng = instruction_set("ptx"), random.Random(0)
    misses = [near_miss(each, isa, rng, TARGETS) for each in drawn.values() if each]
    cases = [miss for miss in misses if miss.change != "version"]
    outcomes = list(judge(cases, isa))
    assert sum(o.verdict.result == "refused" for o in outcomes) > len(outcomes) / 2
    assert sum(o.disagrees for o in outcomes) <= len(outcomes) / 200, described(outcomes)


def test_a_few_draws_cover_every_word_and_operand_count_of_a_form():
    form = max(instruction_set("ptx").forms("ld"), key=lambda form: len(form.slots))
    drawer = Drawer(random.Random(0))
    words = {word for _ in range(150) for word in drawer.draw(form).variant.opcode.split(".")}
    assert {word for slot in form.slots for word in slot.choices} <= words


def test_each_verdict_is_the_one_that_the_instruction_gets_alone():
    permit = "tcgen05.relinquish_alloc_permit.sync.aligned.cta_group::"
    legal = [case("exit"), case(f"{permit}1"), case(f"{permit}2"), case("membar.gl")]
    illegal = [case("exit.u32"), case("exit.1.2"), case("membar"), case("bra")]
    verdicts = ask_ptxas([each for pair in zip(illegal, legal, strict=True) for each in pair])
    assert {each for each, verdict in verdicts.items() if verdict.result == "accepted"} == set(legal)


def test_a_wrong_spec_is_caught_both_ways(tmp_path):
    shutil.copy(Path(ISA_FOLDER, "ptx", "prelude.isa"), tmp_path)
    (tmp_path / "wrong.isa").write_text(
        'form exit .ftz?\n    "Too loose."\nform trap    since 9.0\n    "Too strict."\n'
        'form ret\n    "R."\nform bra\n    "B."\n    to: in label\n'
        'form ld .param.u32\n    "L."\n    d: out reg(u32)\n    a: in addr(param)\n'
        'form setp .eq.u32\n    "S."\n    p: out reg(pred)\n    a, b: in value(u32)\n'
    )
    cases = [case("exit"), case("exit.ftz"), replace(case("trap"), version=Version(8, 8))]
    outcomes = list(judge(cases, InstructionSet(tmp_path)))
    assert [(o.case.opcode, o.verdict.result) for o in outcomes if o.disagrees] == [
        ("exit.ftz", "refused"),
        ("trap", "accepted"),
    ]


def test_the_command_prints_its_totals():
    arguments = ["--mnemonic", "popc", "--target", "sm_80", "--count", "20", "--misses", "0"]
    command = [sys.executable, "-m", "tools.ptx_sweep", *arguments]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=True)
    assert "agreement         100.000% of 20" in done.stdout
