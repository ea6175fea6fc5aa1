"""A seeded slice of the fuzzer, and texts in which it has found faults."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from asmgen import Module
from tests.gcn.syntax.samples import KERNEL as GCN
from tests.ptx.syntax.samples import KERNEL as PTX
from tools.fuzzing import SHAPES, Sample, draw, grown, shrunk, tried
from tools.fuzzing.shapes import GCN_FIELDS, GCN_KERNEL, PTX_KERNEL

ORIGINALS = [Sample(PTX, "sm_90a"), Sample(GCN, "gfx942")]


def on_nvidia(body):
    return grown(Sample(PTX_KERNEL.format(body), "sm_90a"), 0)


def described(field):
    return grown(Sample(GCN_FIELDS.format(field), "gfx942"), 0)


def on_amd(body):
    return grown(Sample(GCN_KERNEL.format(body), "gfx942"), 60)


@pytest.mark.parametrize("original", ORIGINALS, ids=["ptx", "gcn"])
def test_damaged_and_invented_texts_give_results_or_clear_errors(original):
    trials = [tried(draw(seed, [original])) for seed in range(12)]
    assert [fault for trial in trials for fault in trial.faults] == []
    assert {"parse" in trial.refusals for trial in trials} == {True, False}


def test_a_fault_is_found_and_shrunk(monkeypatch):
    monkeypatch.setattr(Module, "format", lambda module: str(module).replace("s_endpgm", "s_nop 0"))
    (fault,) = tried(ORIGINALS[1], only="format").faults
    lines = shrunk(ORIGINALS[1], fault).text.splitlines()
    assert "done: s_endpgm" in lines
    assert len(lines) <= 3


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux holds a process to a cap on its memory")
def test_each_excess_is_refused_by_name_under_a_cap_on_memory():
    command = [sys.executable, "-m", "tools.fuzz", "limits"]
    run = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=False)
    assert (run.returncode, run.stdout, run.stderr) == (0, "", "")


WRONG = {
    "does not fit in 32 bits": on_nvidia(f".reg .b32 r<{2**64 - 1}>;¶mov.u32 r1, 0;"),
    "nothing can be added to %tid.x": on_nvidia("shl.b32 a, a, %tid.x + 2;"),
    "an offset from %laneid": on_nvidia("mov.u32 a, %laneid + 2;"),
    "divides by zero": on_amd(".data¶.long k / (k - k)¶.text"),
    "in terms of itself": on_amd("s_mov_b32 s0, x¶x = y¶y = x"),
    "4,000,000,000 bytes of arguments": Sample(
        re.sub(r"(kernarg\w*_size:?) 40", r"\1 4000000000", GCN), "gfx942"
    ),
    "there is no function g": on_nvidia(".alias f, g;"),
    "a run of 4,000,000,000 variables": on_nvidia("ret;¶}¶.global .b8 x<4000000000>;¶.func f()¶{"),
    "starts past the end": described(".amdhsa_user_sgpr_kernarg_preload_length 2"),
    "a negative group_segment_fixed_size": described(".amdhsa_group_segment_fixed_size -1"),
    "-1 bytes": on_amd(".comm x, -1"),
    ".amdhsa_a.b": on_amd("s_endpgm¶j: s_endpgm¶.amdhsa_kernel j¶.amdhsa_a.b 0¶.end_amdhsa_kernel"),
}
SOUND = {
    "an initialised array of length 0": on_nvidia(".global .u32 x[0] = {1, 2};"),
    "a hidden argument of no size": Sample(GCN.replace("32, .size: 4", "32, .size: 0"), "gfx942"),
    "a deep initialiser": grown(SHAPES["sm_90a: initialisers"], 1100),
    "a long chain of addresses": grown(SHAPES["gfx942: symbols for an address"], 300),
    "addresses that double": on_amd("x0 = k¶«x§ = x# + x#¶».data¶.quad x#¶.text"),
}


@pytest.mark.parametrize("cause", WRONG)
def test_an_odd_mistake_is_named(cause):
    trial = tried(WRONG[cause])
    assert trial.faults == []
    assert cause in "".join(trial.refusals.values())


@pytest.mark.parametrize("name", SOUND)
def test_an_odd_program_runs(name):
    trial = tried(SOUND[name], only="simulate")
    assert (trial.faults, trial.refusals) == ([], {})
