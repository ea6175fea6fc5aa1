"""Running llvm-mc and ld.lld, and what is made of their messages."""

import subprocess

import pytest

import asmgen
from asmgen import gcn
from asmgen.core.errors import AssemblyError, ToolError, UsageError
from asmgen.gcn import llvm as driver
from asmgen.gcn.toolchain import find_llvm
from asmgen.ir import Resources
from tests.gcn.syntax.judge import llvm, object_file
from tests.gcn.syntax.samples import KERNEL


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ASMGEN_CACHE_DIR", str(tmp_path / "cache"))
    llvm()


def linked(folder, text, processor="gfx942", options=()):
    (folder / "k.o").write_bytes(object_file(text, processor, options))
    subprocess.run([llvm().linker, "-shared", "k.o", "-o", "k.hsaco"], cwd=folder, check=True)
    return (folder / "k.hsaco").read_bytes()


def test_the_code_object_is_the_one_that_the_tools_make_of_the_text(tmp_path):
    binary = gcn.parse(KERNEL).assemble()
    assert binary.image == linked(tmp_path, KERNEL)
    assert (binary.target.name, binary.diagnostics) == ("gfx942", ())
    assert binary.resources == {
        "k": Resources(registers=3, shared=1024, scalar_registers=6, max_threads=1024)
    }


def test_features_and_the_wave_size_reach_the_assembler(tmp_path):
    text = KERNEL.replace("gfx942", "gfx942:sramecc+:xnack-")
    assert gcn.parse(text).assemble().image == linked(tmp_path, text, options=["-mattr=+sramecc,-xnack"])
    wide = (
        "k: v_cmp_eq_u32 vcc, v0, v1\n.rodata\n.amdhsa_kernel k\n.amdhsa_wavefront_size32 0\n"
        ".amdhsa_next_free_vgpr 2\n.amdhsa_next_free_sgpr 0\n.end_amdhsa_kernel\n"
    )
    expected = linked(tmp_path, wide, "gfx1100", ["-mattr=+wavefrontsize64"])
    assert gcn.parse(wide).assemble("gfx1100").image == expected


def test_code_for_a_generic_processor_is_assembled_as_such_for_its_members(tmp_path):
    text = KERNEL.replace("gfx942", "gfx9-4-generic")
    assert gcn.parse(text).assemble("gfx950").image == linked(tmp_path, text, "gfx9-4-generic")
    with pytest.raises(AssemblyError, match="does not match"):
        gcn.parse(text).assemble("gfx90a")


@pytest.mark.parametrize(
    ("target", "fields", "threads"),
    [
        ("gfx942", {"next_free_vgpr": 512, "accum_offset": 256}, 256),
        ("gfx942", {"next_free_vgpr": 129, "accum_offset": 132}, 768),
        ("gfx1100", {"next_free_vgpr": 256}, 640),
        ("gfx1100", {"next_free_vgpr": 256, "workgroup_processor_mode": 0}, 320),
        ("gfx1100", {"next_free_vgpr": 256, "wavefront_size32": 0}, 512),
    ],
)
def test_a_work_group_that_its_registers_leave_no_room_for_is_refused(target, fields, threads):
    descriptor = "".join(f".amdhsa_{name} {value}\n" for name, value in fields.items())
    module = gcn.parse(
        f"k: s_endpgm\n.rodata\n.amdhsa_kernel k\n{descriptor}.amdhsa_next_free_sgpr 0\n.end_amdhsa_kernel\n",
        target,
    )
    assert module.assemble().resources["k"].max_threads == threads
    with pytest.raises(asmgen.LaunchError, match=f"at most {threads} threads"):
        asmgen.Device(f"sim:{target}").load(module)["k"].launch(grid=1, block=threads + 1)


def test_a_symbol_that_is_left_for_the_loader_is_warned_of():
    module = gcn.parse("s_nop 0\ns_add_u32 s0, s0, table@gotpcrel32@lo+4\n")
    (warning,) = module.assemble("gfx942").diagnostics
    assert (warning.severity, warning.line, warning.message) == ("warning", 2, "undefined symbol: table")


@pytest.mark.parametrize(
    ("line", "instead", "cure"),
    [
        (".p2align 8", ".p2align 8\ns_nop 0", "`.p2align 8`"),
        (".p2align 6", ".p2align 6\n.long 0", "`.p2align 6`"),
        (".globl k", "", "`.globl k`"),
        (".globl k", ".globl k\n.hidden k", "don't hide it"),
    ],
)
def test_a_kernel_that_could_not_be_started_from_its_place_is_warned_of(line, instead, cure):
    (warning,) = gcn.parse(KERNEL.replace(line, instead)).assemble().diagnostics
    assert cure in warning.message
    assert warning.quote == ".amdhsa_kernel k"


def test_a_code_object_version_that_llvm_has_dropped_is_an_error_at_its_line():
    with pytest.raises(AssemblyError, match="Unsupported AMDHSA Code Object Version 3") as caught:
        gcn.parse("s_nop 0\n.amdhsa_code_object_version 3\n").assemble("gfx90a")
    assert caught.value.line == 2


def test_conditionals_see_the_target_that_is_assembled_for(tmp_path):
    text = ".if .amdgcn.gfx_generation_number == 9\ns_nop 1\n.else\ns_nop 2\n.endif\n"
    assert gcn.parse(text, "gfx942").assemble("gfx1100").image == linked(tmp_path, text, "gfx1100")


def test_a_string_keeps_its_bytes_whatever_the_encoding(tmp_path):
    (path := tmp_path / "k.s").write_bytes(b'.ascii "caf\xe9"\n')
    assert b"caf\xe9" in asmgen.read(path, "gfx942").assemble().image
    path.write_bytes('\ufeff.ascii "café"\r\n\x1a'.encode("utf-16-le"))
    assert "café".encode() in asmgen.read(path, "gfx942").assemble().image


def test_an_error_in_a_macro_is_reported_once_at_its_line_with_its_call():
    text = '# 70 "other.S"\n' + KERNEL.replace("v_lshlrev_b32 v[", "v_lshlrev_b33 v[").replace(
        ":16", ":99999"
    )
    with pytest.raises(AssemblyError) as caught:
        gcn.parse(text, file="k.s").assemble()
    in_macro, outside = caught.value.diagnostics
    assert (in_macro.location.file, in_macro.line, in_macro.location.callers[0].line) == ("k.s", 8, 19)
    assert "invalid instruction" in in_macro.message
    assert outside.line == 21


def test_the_linkers_error_is_placed_at_the_use_of_its_symbol():
    with pytest.raises(AssemblyError, match="table") as caught:
        gcn.parse(".hidden table\ns_nop 0\ns_add_u32 s0, s0, table@rel32@lo+4\n").assemble("gfx942")
    assert (caught.value.code, caught.value.line) == ("lld", 3)


def test_a_cached_result_has_the_warnings_of_the_module_that_asks(monkeypatch):
    text = 's_nop 0\n.warning "slow"\n'
    first = gcn.parse(text, "gfx942", file="a.s").assemble()
    monkeypatch.setattr(driver, "execute", None)
    second = gcn.parse(text, "gfx942", file="b.s").assemble()
    assert second.image == first.image
    assert [(d.severity, d.message, str(d.location)) for d in second.diagnostics] == [
        ("warning", "slow", "b.s:2")
    ]


def test_a_changed_include_is_not_served_from_the_cache(tmp_path):
    (tmp_path / "k.s").write_text('.include "n.inc"\n')
    images = set()
    for count in (1, 2):
        (tmp_path / "n.inc").write_text(f"s_nop {count}\n")
        images.add(asmgen.read(tmp_path / "k.s").assemble("gfx90a").image)
    assert len(images) == 2


def test_a_wrong_request_is_named():
    with pytest.raises(UsageError, match=r"no \.amdgcn_target"):
        gcn.parse("s_nop 0").assemble()
    with pytest.raises(UsageError, match="list of words"):
        gcn.parse(KERNEL).assemble(options="-g")
    with pytest.raises(AssemblyError, match="does not match") as caught:
        gcn.parse(KERNEL).assemble("gfx950")
    assert caught.value.line == 2
    with pytest.raises(AssemblyError, match="Unknown command line argument"):
        gcn.parse(KERNEL).assemble(options=["--no-such-option"])
    with pytest.raises(ToolError, match="too old"):
        gcn.parse(KERNEL.replace("amdgcn-amd", "amdgpu99.x-amd")).assemble()


def install(folder, version, suffix=""):
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("llvm-mc", "ld.lld"):
        (path := folder / f"{name}{suffix}").write_text(f"#!/bin/sh\necho LLVM version {version} amdgcn\n")
        path.chmod(0o755)


def test_the_chosen_llvm_comes_before_rocms_and_that_before_the_newest_on_the_path(tmp_path, monkeypatch):
    for name in ("ASMGEN_LLVM", "ROCM_PATH", "ROCM_HOME", "HIP_PATH"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("asmgen.gcn.toolchain._ROCM", str(tmp_path / "absent"))
    monkeypatch.setattr("sys.path", [])
    monkeypatch.setenv("PATH", str(tmp_path / "absent"))
    with pytest.raises(ToolError, match="llvm-mc was not found"):
        find_llvm()
    install(tmp_path / "bin", "14.0.6")
    install(tmp_path / "bin", "22.1.0", "-22")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    assert (find_llvm().version, find_llvm().linker) == ("22.1.0", str(tmp_path / "bin" / "ld.lld-22"))
    install(tmp_path / "site" / "_rocm_sdk_core" / "lib" / "llvm" / "bin", "20.0.0")
    monkeypatch.setattr("sys.path", [str(tmp_path / "site")])
    assert find_llvm().version == "20.0.0"
    install(tmp_path / "rocm" / "llvm" / "bin", "19.0.0")
    monkeypatch.setenv("ROCM_PATH", str(tmp_path / "rocm"))
    assert find_llvm().version == "19.0.0"
    monkeypatch.setenv("ASMGEN_LLVM", str(tmp_path))
    assert find_llvm().version == "14.0.6"
    monkeypatch.setenv("ASMGEN_LLVM", str(tmp_path / "absent"))
    with pytest.raises(UsageError, match="correct ASMGEN_LLVM"):
        find_llvm()
