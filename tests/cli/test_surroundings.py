"""Commands among odd files, pipes, full disks and signals."""

import contextlib
import io
import os
import shlex
import signal
import sys
import tempfile
import threading
from pathlib import Path

import numpy as np
import pytest

from asmgen.cli import main
from asmgen.cli.interrupts import abruptly, unwinding
from asmgen.ptx.ptxas import find_ptxas
from tests.cli.samples import FILES, FILL, SCALE

LOOP = "global_load_dword v0, v[2:3], off\nv_mov_b32 v1, v0\n"


@pytest.fixture
def ptxas(tmp_path, monkeypatch):
    """Puts a shell script in ptxas's place, with empty folders for the cache and for temporary files."""
    real, path = shlex.quote(find_ptxas().path), tmp_path / "ptxas"
    (tmp_path / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "tmp"))
    monkeypatch.setenv("ASMGEN_CACHE_DIR", str(tmp_path / "cache"))

    def install(script):
        path.write_text(f'#!/bin/sh\nreal={real}\n[ "$1" = --version ] && exec $real "$1"\n{script}\n')
        path.chmod(0o755)
        monkeypatch.setenv("ASMGEN_PTXAS", str(path))

    return install


@contextlib.contextmanager
def piped(name, content):
    os.mkfifo(name)
    writer = threading.Thread(target=Path(name).write_bytes, args=(content,), daemon=True)
    writer.start()
    yield name
    writer.join()


@pytest.mark.parametrize(
    ("name", "text", "quote"), [("a.ptx", FILES["wrong.ptx"], "ld.globl"), ("a.py", FILL + "1 / 0", "1 / 0")]
)
def test_a_named_pipe_is_read_once_and_still_quoted(cli, name, text, quote):
    with piped(name, text.encode()):
        result = cli("check", name)
    assert (result.status, quote in result.out) == (1, True)


def test_an_array_may_come_through_a_pipe(cli):
    np.save(content := io.BytesIO(), np.ones(2, np.float32))
    with piped("x.npy", content.getvalue()):
        result = cli("run", "scale.ptx", 3, "x.npy", "--grid", 1, "--block", 2, "--device", "sim:sm_90")
    assert "[3. 3.]" in result.out


def test_a_suffix_may_be_in_capitals(cli):
    Path("FILL.PY").write_text(FILL)
    assert cli("build", "FILL.PY", "-o", "FILL.CUBIN").status == 0
    assert Path("FILL.CUBIN").read_bytes().startswith(b"\x7fELF")


def test_a_name_that_is_not_utf_8_is_shown_by_its_bytes(cli):
    assert "caf\\xe9.ptx" in cli("check", os.fsdecode(b"caf\xe9.ptx")).out


def test_a_hard_link_to_an_input_is_no_place_for_a_result(cli):
    os.link("scale.ptx", "link.py")
    assert "which is an input" in cli("lift", "scale.ptx", "-o", "link.py").err
    assert Path("scale.ptx").read_text() == SCALE


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b"\nFatbin ptx code:\n================\narch = sm_90\n\n" + SCALE.encode(), "cuobjdump"),
        (b"\nk.hsaco:\tfile format elf64-amdgpu\n\nDisassembly of section .text:\n\ts_endpgm\n", "objdump"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\1", "binary data"),
    ],
    ids=["cuobjdump", "objdump", "lfs", "picture"],
)
def test_what_only_passes_for_assembly_is_named(cli, content, kind):
    (found,) = cli("check", "--json", stdin=content).json
    assert (found["code"], kind in found["message"]) == ("not-text", True)


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        (SCALE.replace("\n", "\r"), ["line-ends"]),
        (SCALE.replace("\n", "\r\r\n"), []),
        ("/* // a\r b */ // c\r // d\n" + SCALE, []),
        ("#ifdef FAST\ns_nop 0\n#endif\n", ["preprocessor"]),
        ("# if it is fast\ns_nop 0\n", []),
    ],
    ids=["cr", "doubled cr", "harmless cr", "ifdef", "comment"],
)
def test_text_that_the_assembler_would_silently_skip_gets_a_warning(cli, text, codes):
    result = cli("check", "--json", *["-t", "gfx942"] * ("s_nop" in text), stdin=text.encode())
    assert (result.status, [found["code"] for found in result.json]) == (0, codes)


@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_fix_keeps_the_line_ends(cli, end):
    fixed = cli("fix", "-t", "gfx942", stdin=LOOP.replace("\n", end).encode()).out
    assert fixed == LOOP.replace("v_mov", "s_waitcnt vmcnt(0)\nv_mov").replace("\n", end)


@pytest.mark.parametrize(
    ("stream", "status", "complaint"), [("stdout", 2, "standard output: it is closed"), ("stderr", 0, "")]
)
def test_a_closed_stream_matters_only_if_results_go_there(cli, monkeypatch, stream, status, complaint):
    with monkeypatch.context() as patch:
        patch.setattr(sys, stream, None)
        result = cli("build", "fill.py")
        getattr(sys, stream).close()
    assert (result.status, complaint in result.err) == (status, True)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize(
    ("redirect", "words", "status"),
    [
        (contextlib.redirect_stdout, ["--help"], 2),
        (contextlib.redirect_stderr, ["fmt", "--wrong"], 2),
        (contextlib.redirect_stderr, ["fmt", "scale.ptx", "wrong.ptx"], 0),
    ],
)
def test_a_full_stream_gives_a_status(cli, redirect, words, status):
    with open("/dev/full", "w") as full, redirect(full):
        assert main(words) == status


def test_a_deleted_working_folder_is_named(cli, monkeypatch):
    monkeypatch.chdir(folder := tempfile.mkdtemp(dir=os.getcwd()))
    os.rmdir(folder)
    assert "working folder has been deleted" in cli("check", "--python", stdin=FILL.encode()).err


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ('trap "" XFSZ; ulimit -f 2; exec $real "$@"', "cut short; make room"),
        ("echo 'LLVM ERROR: IO failure on output stream: No space left on device'; exit 1", "TMPDIR"),
        ("kill -KILL $$", "SIGKILL"),
    ],
    ids=["silent", "spoken", "killed"],
)
def test_an_assembler_without_room_leaves_no_result_and_no_entry(cli, ptxas, script, cause):
    ptxas(script)
    result = cli("build", "scale.ptx")
    assert (result.status, "error[tool]" in result.err, cause in result.err) == (1, True, True)
    assert not any(map(os.path.exists, ["scale.cubin", "cache/ptxas"]))


def test_a_temporary_folder_that_cannot_be_written_is_named(cli, ptxas):
    os.rmdir("tmp")
    assert "can't write in the temporary folder" in cli("build", "scale.ptx").err


def test_a_signal_stops_the_assembler_and_leaves_nothing_behind(cli, ptxas, tmp_path):
    # The pause lets the command come to its wait for the assembler.
    ptxas(f"echo $$ > {shlex.quote(str(tmp_path))}/pid; sleep 0.3; kill -TERM $PPID; exec sleep 60")
    assert cli("build", "scale.ptx") == (143, b"", "")
    assert os.listdir("tmp") == []
    with pytest.raises(ProcessLookupError):
        os.kill(int(Path("pid").read_text()), 0)


def test_no_handler_stands_between_a_signal_and_a_hung_gpu():
    with unwinding():
        with abruptly():
            assert signal.getsignal(signal.SIGTERM) is signal.SIG_DFL
        assert callable(signal.getsignal(signal.SIGTERM))
    assert signal.getsignal(signal.SIGTERM) is signal.SIG_DFL
