import itertools
import math

import pytest

from asmgen.cli.isa.examples import example
from asmgen.cli.isa.wording import spell
from asmgen.core.targets import as_target
from asmgen.ptx import ops
from asmgen.spec import Mismatch, instruction_set

PTX = instruction_set("ptx")
WGMMA = "wgmma.mma_async.sync.aligned.m64n128k16.f32.bf16.bf16"


def test_the_start_of_an_opcode_shows_the_forms_that_fit(cli):
    forms = cli("isa", "mma.m16n8k16.bf16", "--json").json
    assert {form["kind"] for form in forms} == {"form"}
    assert all({"m16n8k16", "bf16"} <= set(form["example"]["name"].split(".")) for form in forms)
    assert len(forms) < len(cli("isa", "mma", "--json").json)
    assert "bf16 inputs accumulate in f32" in cli("isa", "mma").out


def test_a_whole_opcode_shows_its_exact_operands(cli):
    entry, *_ = cli("isa", WGMMA, "--json").json
    assert (entry["kind"], entry["targets"], entry["since"]) == ("instruction", ["sm_90a"], "8.0")
    assert entry["operands"][0]["takes"].startswith("a vector of 64")
    assert "d = ld.global_.f32(address)" in cli("isa", "ld.global.f32").out


@pytest.mark.parametrize(
    ("name", "same"),
    [
        ("ld.shared::cta.u32", "LD.shared__cta.U32"),
        ("and", "and_"),
        ("%tid", "tid.x"),
        ("cp.async", "cp.async_."),
    ],
)
def test_any_spelling_will_do(cli, name, same):
    assert cli("isa", name) == cli("isa", same)
    assert cli("isa", name).status == 0


def test_a_target_hides_what_it_lacks(cli):
    def listed(*target):
        return {entry["name"] for entry in cli("isa", "--json", *target).json}

    hopper = {"wgmma.mma_async", "%clusterid"}
    assert listed("-t", "sm_80") < listed("-t", "sm_90a") < listed()
    assert hopper <= listed("-t", "sm_90a") - listed("-t", "sm_80")
    assert "shared::cluster" not in cli("isa", "st", "-t", "sm_80").out.partition("rules")[0]
    assert cli("isa", WGMMA, "-t", "sm_100a") == (
        1,
        b"",
        f"error[failed]: sm_100a does not have {WGMMA}; it needs sm_90a\n",
    )


@pytest.mark.parametrize(
    ("name", "hint"),
    [
        ("wgma", "wgmma?"),
        ("ld.globl", ".global?"),
        ("%clok64", "%clock64?"),
        ("", "lists them"),
        ("[/]", "[/]"),
    ],
)
def test_an_unknown_name_gets_a_hint_and_the_rest_go_on(cli, name, hint):
    result = cli("isa", name, "ret")
    assert (result.status, hint in result.err, result.out.startswith("ret")) == (2, True, True)


def test_every_form_has_a_page_whose_example_is_real(cli):
    assert cli("isa", *PTX.mnemonics[::7]).status == 0
    forms = [entry for entry in cli("isa", "--json", *PTX.mnemonics).json if entry["kind"] == "form"]
    assert len(forms) == sum(1 for _ in PTX)
    for form in forms:
        opcode, python = form["example"]["name"], form["example"]["python"]
        assert PTX.variants(opcode)
        op = python.rpartition(" = ")[2].partition("(")[0]
        assert repr(eval(f"ops.{op}", {"ops": ops})) == f"<ptx {opcode}>"


def test_the_search_for_an_example_agrees_with_trying_every_opcode():
    targets = [as_target(name) for name in ("sm_75", "sm_90a", "sm_120")]
    for form in PTX:
        choices = [[*slot.choices, *[None] * slot.optional] for slot in form.slots]
        if math.prod(map(len, choices)) <= 24:
            opcodes = [".".join(filter(None, [form.name, *words])) for words in itertools.product(*choices)]
            variants = [
                variant for opcode in opcodes for variant in variants_of(opcode) if variant.form is form
            ]
            for target in targets:
                assert bool(example(form, target)) == any(not each.refusal(target) for each in variants), form


def variants_of(opcode):
    try:
        return PTX.variants(opcode)
    except Mismatch:
        return ()


def test_a_condition_has_the_brackets_that_it_needs():
    a, b, c = (("variable", name) for name in "abc")
    assert spell(("and", ("or", a, b), ("not", c))) == "(a or b) and not c"
    assert spell(("or", ("and", a, b), ("not", ("==", b, c)))) == "a and b or not (b == c)"
    assert spell(("-", a, ("-", b, ("bits", c)))) == "a - (b - bits(c))"
    assert spell(("in", a, ("|", ("constant", "f16"), ("constant", "f32")))) == "a in f16 | f32"
