"""The commands, on GCN that needs a target, an included file and a symbol from outside."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

from asmgen import Device
from tests.gcn.syntax.judge import llvm

FRAGMENT = """\
.include "zero.inc"
zero row
global_load_dword v1,v[2:3],off
v_add_f32 v0, v1, v1
s_endpgm
"""
OPTIONS = ("-I", "include", "-Drow=4", "--target", "gfx90a:xnack-")


@pytest.fixture(autouse=True)
def _files(cli):
    Path("include").mkdir()
    Path("include/zero.inc").write_text(".macro zero n\n  v_mov_b32 v[\\n], 0\n.endm\n")
    Path("part.s").write_text(FRAGMENT)
    Path("whole.s").write_text('.amdgcn_target "amdgcn-amd-amdhsa--gfx942"\ns_endpgm\n')


def test_what_check_finds_fix_repairs(cli):
    assert [(each["code"], each["line"]) for each in cli("check", "part.s", *OPTIONS, "--json").json] == [
        ("missing-wait", 4)
    ]
    assert cli("fix", "part.s", *OPTIONS).status == 0
    assert cli("check", "part.s", *OPTIONS, "--json").json == []


def test_fmt_keeps_the_include_and_the_macro_call(cli):
    assert cli("fmt", "part.s", *OPTIONS).status == 0
    assert (
        Path("part.s")
        .read_text()
        .startswith('.include "zero.inc"\n    zero row\n    global_load_dword v1, v')
    )


def test_build_makes_the_code_that_llvm_mc_does_with_the_same_options(cli):
    assembler = llvm().assembler
    words = "-triple=amdgcn-amd-amdhsa -mcpu=gfx90a -mattr=-xnack -Iinclude --defsym=row=4 -filetype=obj"
    subprocess.run([assembler, *words.split(), "part.s", "-o", "theirs.o"], check=True)
    assert cli("build", "part.s", *OPTIONS).status == 0
    ours, theirs = Path("part.hsaco").read_bytes(), Path("theirs.o").read_bytes()
    flags, code = slice(48, 52), slice(64, 64 + 20)
    assert ours[flags] == theirs[flags]
    assert theirs[code] in ours


def test_a_symbol_with_no_value_is_one(cli):
    text = b'.if flag != 1\n.error "wrong"\n.endif\ns_endpgm\n'
    assert [cli("check", "-t", "gfx942", "-D", flag, stdin=text).status for flag in ("flag", "flag=2")] == [
        0,
        1,
    ]


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("build part.s -t gfx942", "name its folder with -I"),
        ("build part.s -I include -D row", "--target"),
        ("build part.s -I nowhere", "--include takes a folder"),
        ("build part.s -D row -D row=2", "--define is given twice for row"),
        ("build part.s -t gfx942:xnack", "may end in :xnack+"),
        ("build part.s -t gfx942:xnack+:xnack-", "may end in :xnack+"),
        ("build scale.ptx -t sm_90a:xnack+", "an AMD target"),
        ("build whole.s -t gfx942:xnack+", "the file is for gfx942, not gfx942:xnack+"),
        ("build --python -t gfx942:xnack+", "give a Python file the processor alone"),
    ],
)
def test_a_wrong_or_missing_option_is_named(cli, words, complaint):
    result = cli(*words.split())
    assert result.status
    assert complaint in result.err


def test_run_says_that_another_vendors_device_cannot_run_gcn(cli, host):
    Path("kernel.s").write_text(
        '.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"\nidle:\ns_endpgm\n.rodata\n.amdhsa_kernel idle\n'
        ".amdhsa_next_free_vgpr 1\n.amdhsa_next_free_sgpr 1\n.end_amdhsa_kernel\n"
    )
    assert "runs ptx code, not gcn" in cli("run", "kernel.s", "--grid", 1, "--device", host.name).err


@pytest.mark.parametrize("number", ["-0xD", "-0X1", "-Inf"])
def test_run_finds_no_option_among_the_letters_of_a_number(cli, host, number):
    result = cli("run", "scale.ptx", "--grid", 1, "--device", host.name, number, "1", "2", "3", "4")
    assert "got 5" in result.err


def test_isa_describes_a_special_register(cli):
    assert [(each["kind"], each["dialect"]) for each in cli("isa", "exec", "--json").json] == [
        ("register", "gcn")
    ]


def test_run_simulates_the_target_that_the_kernel_is_for(cli, monkeypatch, pytestconfig):
    monkeypatch.setattr("asmgen.runtime.device._first_device", lambda: Device("sim:sm_90a"))
    np.save("x.npy", np.arange(4, dtype=np.float32))
    example = str(pytestconfig.rootpath / "examples" / "vector_add.py")
    arguments = ("x.npy", "x.npy", "zeros:f32:4", "4", "--grid", "1", "--save", "3=sum.npy")
    for options, target in [((), "gfx942"), (("--target", "gfx1100"), "gfx1100")]:
        assert f"on sim:{target}" in cli("run", example, *arguments, *options).err
        assert np.load("sum.npy").tolist() == [0, 2, 4, 6]
