"""Running ptxas, and what is made of its messages."""

import dataclasses
import shlex
import subprocess
import sys

import pytest

from asmgen.core.errors import AssemblyError, ToolError, UsageError
from asmgen.core.location import Location
from asmgen.ptx.dialect import parse
from asmgen.ptx.ptxas import find_ptxas
from asmgen.ptx.toolkit import find_program

HEADER = ".version 8.0\n.target sm_90a\n.address_size 64\n"
MMA = "wgmma.mma_async.sync.aligned.m64n8k16.f32.bf16.bf16 {%f0, %f1, %f2, %f3}, %p, %p, 1, 1, 1, 0, 0;"
FENCE, COMMIT = "wgmma.fence.sync.aligned;", "wgmma.commit_group.sync.aligned;"
WAIT = "wgmma.wait_group.sync.aligned 0;"
LOAD, STORE = "ld.global.v4.f32 {%f0, %f1, %f2, %f3}, [%p];", "st.global.v4.f32 [%p], {%f0, %f1, %f2, %f3};"
FIRST_LINE = 7


def kernel(*lines, settings=""):
    """A kernel whose body starts on `FIRST_LINE`."""
    opening = (
        f".entry k(.param .u64 p) {settings}\n{{\n.reg .u64 %p; .reg .f32 %f<99>; ld.param.u64 %p, [p];\n"
    )
    return HEADER + opening + "\n".join(lines) + "\n}\n"


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ASMGEN_CACHE_DIR", str(tmp_path / "cache"))
    try:
        find_ptxas()
    except ToolError as error:
        pytest.skip(str(error))


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts a shell script in ptxas's place. `$real` in it is the real one."""
    real = shlex.quote(find_ptxas().path)

    def install(script, name="ptxas"):
        path = tmp_path / name
        path.write_text(f"#!/bin/sh\nreal={real}\n{script}\n")
        path.chmod(0o755)
        monkeypatch.setenv("ASMGEN_PTXAS", str(path))

    return install


def test_the_cubin_is_the_one_that_ptxas_makes_by_hand(tmp_path):
    text = kernel(LOAD, STORE)
    (tmp_path / "module.ptx").write_text(text)
    command = [
        find_ptxas().path,
        "--verbose",
        "--gpu-name=sm_90a",
        "-O0",
        "module.ptx",
        "--output-file",
        "module.cubin",
    ]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    binary = parse(text).assemble(options=["-O0"])
    assert (binary.image, binary.target.name) == ((tmp_path / "module.cubin").read_bytes(), "sm_90a")


def test_registers_spills_and_shared_memory_are_reported_for_each_kernel():
    loads = [f"ld.volatile.global.f32 %f{n}, [%p+{4 * n}];" for n in range(60)]
    stores = [f"st.volatile.global.f32 [%p], %f{n};" for n in range(60)]
    text = (
        kernel(".shared .b32 s[64]; st.volatile.shared.u64 [s], %p;", *loads, *stores)
        + ".entry idle() { ret; }"
    )
    roomy, tight = (
        parse(text).assemble(options=options).resources for options in ([], ["--maxrregcount=32"])
    )
    assert (roomy["k"].shared, roomy["k"].spill_stores, roomy["idle"].shared) == (256, 0, 0)
    assert roomy["idle"].registers < tight["k"].registers <= 32 < 60 <= roomy["k"].registers
    assert min(tight["k"].spill_stores, tight["k"].spill_loads, tight["k"].stack) >= 4 * (60 - 32)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_errors_keep_their_lines_in_text_that_ptxas_would_refuse(line_end):
    text = (
        "\ufeff"
        + kernel("/* é \udce9", "*/ add.f33 %f0, %f0, %f0;", "add.f32 %f0,", "  %f0, %nope; // ü")
        + "\0"
    )
    with pytest.raises(AssemblyError) as caught:
        parse(text.replace("\n", line_end), file="k.ptx").assemble()
    lines = {found.message: found.line - FIRST_LINE for found in caught.value.diagnostics}
    assert (lines["Unknown modifier '.f33'"], lines["Unknown symbol '%nope'"]) == (1, 2)
    assert parse(text.replace("f33", "f32").replace("%nope", "%f1")).assemble().image.startswith(b"\x7fELF")


def test_a_line_marker_does_not_move_an_error():
    with pytest.raises(AssemblyError) as caught:
        parse(kernel('#line 400 "other.cu"', "add.f33 %f0, %f0, %f0;")).assemble()
    assert caught.value.line == FIRST_LINE + 1


def test_an_error_that_names_no_line_is_placed_at_its_kernel():
    with pytest.raises(AssemblyError, match="too much shared data") as caught:
        parse(kernel(".shared .b32 s[640000]; st.volatile.shared.u64 [s], %p;")).assemble()
    assert caught.value.line == 4


def test_a_finding_leads_with_the_statements_origin_even_from_the_cache():
    parsed = parse(kernel("setmaxnreg.inc.sync.aligned.u32 232;"))
    for origin in (Location("gemm.py", 41), Location("attention.py", 7)):
        moved = [
            dataclasses.replace(s, origin=origin) if "setmaxnreg" in s.text else s for s in parsed.statements
        ]
        (warning,) = dataclasses.replace(parsed, statements=tuple(moved)).assemble().diagnostics
        assert (warning.code, warning.location) == ("setmaxnreg-ignored", origin)


@pytest.mark.parametrize(
    ("faulty", "cured", "code", "cure"),
    [
        (
            kernel("setmaxnreg.inc.sync.aligned.u32 232;"),
            kernel("setmaxnreg.inc.sync.aligned.u32 232;", settings=".reqntid 384 .minnctapersm 1"),
            "setmaxnreg-ignored",
            ".minnctapersm",
        ),
        (
            kernel(LOAD, FENCE, MMA, COMMIT, STORE),
            kernel(LOAD, FENCE, MMA, COMMIT, WAIT, STORE),
            "wgmma-wait-injected",
            "wgmma.wait_group before",
        ),
        (
            kernel(LOAD, FENCE, MMA, COMMIT, "ld.global.f32 %f0, [%p+64];", WAIT, STORE),
            kernel(LOAD, FENCE, MMA, COMMIT, WAIT, "ld.global.f32 %f0, [%p+64];", STORE),
            "wgmma-serialized",
            "after wgmma.wait_group",
        ),
    ],
    ids=["setmaxnreg", "wait", "serialized"],
)
def test_a_note_about_lost_speed_is_a_warning_whose_cure_works(faulty, cured, code, cure):
    warning, *_ = (found for found in parse(faulty).assemble().diagnostics if found.code == code)
    assert (warning.severity, "C75" in warning.message, cure in warning.notes[-1]) == ("warning", True, True)
    assert warning.line >= 4
    assert parse(cured).assemble().diagnostics == ()


def test_the_cache_is_keyed_by_text_options_and_version_and_heals(tmp_path, install):
    runs = tmp_path / "runs"
    counting = f'[ "$1" = --version ] || echo >> {shlex.quote(str(runs))}; $real "$@"'
    install(counting)
    module = parse(kernel(LOAD, STORE))
    first = module.assemble()
    assert (parse(str(module)).assemble(), len(runs.read_text())) == (first, 1)
    (entry,) = (tmp_path / "cache" / "ptxas").iterdir()
    entry.write_bytes(entry.read_bytes()[:-9])
    assert (module.assemble(), module.assemble(), len(runs.read_text())) == (first, first, 2)
    module.assemble(options=["-O1"])
    parse(kernel(STORE)).assemble()
    install(f"{counting}; echo another build", name="other")
    module.assemble()
    assert len(runs.read_text()) == 5


def test_a_target_that_ptxas_has_dropped_is_assembled_for_the_oldest_that_it_has():
    assert (
        parse(".version 6.0\n.target sm_52\n.address_size 64\n.entry k() { ret; }").assemble().target.name
        == "sm_75"
    )


def test_a_version_that_only_a_later_ptxas_reads_is_the_tools_fault(install):
    refusal = "ptxas module.ptx, line 1; fatal   : Unsupported .version {}; current version is '7.8'"
    for version, error in [("8.0", ToolError), ("99.0", AssemblyError)]:
        install(f'[ "$1" = --version ] && exec $real "$@"; echo "{refusal.format(version)}"; exit 255')
        with pytest.raises(error, match=r"7\.8"):
            parse(kernel().replace("8.0", version, 1)).assemble()


def test_the_toolkit_is_found_without_nvidias_python_packages(tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "ptxas").touch(0o755)
    monkeypatch.setitem(sys.modules, "cuda.pathfinder", None)
    monkeypatch.setenv("CUDA_PATH", str(tmp_path))
    assert find_program("ptxas") == str(tmp_path / "bin" / "ptxas")


def test_bad_options_are_refused():
    with pytest.raises(AssemblyError, match="Unknown option"):
        parse(kernel()).assemble(options=["--no-such-option"])
    with pytest.raises(UsageError, match="list of words"):
        parse(kernel()).assemble(options="-O3 -g")


def test_a_crash_is_reported_with_its_last_words(install):
    install('[ "$1" = --version ] && exec $real "$@"; echo out of luck; exit 3')
    with pytest.raises(AssemblyError, match=r"status 3\n  out of luck"):
        parse(kernel()).assemble()


def test_a_missing_or_wrong_ptxas_is_told_apart(install, monkeypatch):
    install("echo something else")
    with pytest.raises(UsageError, match="correct ASMGEN_PTXAS"):
        find_ptxas()
    monkeypatch.delenv("ASMGEN_PTXAS")
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr("asmgen.ptx.toolkit._find_installed", lambda name: None)
    with pytest.raises(ToolError, match="pip install"):
        find_ptxas()
