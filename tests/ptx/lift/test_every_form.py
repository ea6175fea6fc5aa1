"""Instructions drawn from every form of the spec, made through `ptx.ops` and judged by ptxas."""

import os
import random
import subprocess
from collections import defaultdict

import pytest

import asmgen
from asmgen import ptx
from asmgen.ptx.ptxas import find_ptxas
from asmgen.spec import instruction_set
from tests.ptx.lift.rebuilding import rebuilt
from tests.ptx.syntax.judge import newest_version_of_ptxas, run_ptxas
from tools.sweep import Drawer
from tools.sweep.cases import module_text
from tools.sweep.oracle import ask_ptxas


def is_readable(case):
    try:
        return bool(ptx.parse(module_text([case])))
    except asmgen.ParseError:
        return False


def legal_batches():
    """Draws that both the parser and ptxas take as text, grouped by the header that they need."""
    drawer = Drawer(random.Random(0), newest=newest_version_of_ptxas(), oldest=0)
    groups, form_of = defaultdict(list), {}
    for form in instruction_set("ptx"):
        for case in (drawn.case for _ in range(2) if (drawn := drawer.draw(form))):
            if is_readable(case):
                form_of[case] = form
                groups[case.target, case.version, case.needs_sampler, "cta_group::1" in case.opcode].append(
                    case
                )
    verdicts = [ask_ptxas(cases, back_end=False) for cases in groups.values()]
    batches = [[case for case in batch if batch[case].result == "accepted"] for batch in verdicts]
    covered = {form_of[case] for batch in batches for case in batch}
    assert len(covered) > 0.98 * len(set(form_of.values()))
    return [batch for batch in batches if batch]


def test_every_form_can_be_called_and_ptxas_accepts_the_result():
    for cases in legal_batches():
        original = ptx.parse(module_text(cases))
        source = asmgen.lift(original)
        assert "ptx.raw" not in source, [line for line in source.splitlines() if "# Raw" in line]
        built = rebuilt(source)
        assert [each.opcode for each in built.instructions()] == [i.opcode for i in original.instructions()]
        # For a virtual architecture ptxas judges each instruction, but makes no code of the nonsense.
        architecture = cases[0].target.name.replace("sm_", "compute_")
        command = [find_ptxas().path, f"-arch={architecture}", "-o", os.devnull, "-"]
        done = subprocess.run(command, input=str(built), capture_output=True, text=True)
        assert done.returncode == 0, done.stderr


def test_a_modifier_that_python_cannot_spell_is_given_in_brackets():
    with ptx.Builder("sm_107a") as builder:
        dense = ptx.regs(ptx.b32, 2)
        ptx.ops.spcompress.b8.b2["sp::2:4"].x1(dense[:], 0)
    if newest_version_of_ptxas() < builder.version:
        pytest.skip("this ptxas is too old for the instruction")
    cubin, log = run_ptxas(str(builder), ["-arch=sm_107a"])
    assert cubin is not None, log
