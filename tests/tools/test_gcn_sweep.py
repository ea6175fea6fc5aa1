"""A seeded slice of the sweep that holds the GCN spec against llvm-mc."""

import shutil
from pathlib import Path

import pytest

from asmgen.core.targets import ISA_FOLDER, as_target
from asmgen.spec import InstructionSet, instruction_set
from tests.gcn.syntax.judge import llvm
from tools.sweep.gcn import Plan, cases_in, census, judge, uncovered

TARGETS = [as_target(name) for name in ("gfx90a", "gfx942", "gfx950", "gfx1100")]


@pytest.fixture(autouse=True)
def _needs_llvm():
    llvm()


def refusals(outcomes):
    return [f"{each.case}: {each.complaint}" for each in outcomes if each.disagrees and each.complaint]


def test_the_checker_agrees_with_llvm_mc_on_drawn_instructions_and_near_misses():
    isa = instruction_set("gcn")
    outcomes = list(judge(Plan(isa, TARGETS, seed=1).drawn(900), isa))
    assert {each.verdict.result for each in outcomes} >= {"accepted", "refused"}
    assert sum(each.disagrees for each in outcomes) <= 0.01 * len(outcomes)
    assert refusals(each for each in outcomes if each.case.change == "none") == []


def test_the_checker_refuses_nothing_that_llvm_mc_decodes_and_takes_back():
    isa = instruction_set("gcn")
    assert refusals(judge(Plan(isa, TARGETS[1:2], seed=1).decoded(400), isa)) == []


@pytest.mark.parametrize("target", TARGETS, ids=str)
def test_the_spec_has_every_mnemonic_that_llvm_mc_decodes(target):
    isa = instruction_set("gcn")
    known = census(target, isa)
    assert len(known) > 1000
    assert uncovered(known, target, isa) == []


def test_the_sweep_finds_a_fault_that_is_planted_in_the_spec(tmp_path):
    for name in ("prelude.isa", "prelude_vector.isa", "vector_float.isa"):
        shutil.copy(Path(ISA_FOLDER, "gcn", name), tmp_path)
    forms = tmp_path / "vector_float.isa"
    forms.write_text(forms.read_text().replace("t, scaled)", "t, clamp)"))
    (tmp_path / "lines.s").write_text("v_add_f32_e64 v0, v1, v2 mul:2 // doubles it\n.text\n")
    isa = InstructionSet(tmp_path)
    (refusal,) = refusals(judge(cases_in([str(tmp_path / "lines.s")], Plan(isa, TARGETS[:1])), isa))
    assert "no modifier mul" in refusal
    assert uncovered(["v_add_f32", "v_mov_b32"], TARGETS[0], isa) == ["v_mov_b32"]
