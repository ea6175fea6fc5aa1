import os
import subprocess
import sys
from pathlib import Path

import pytest

import asmgen
from tests.cli.samples import SCALE

ENVIRONMENT = {**os.environ, "PYTHONPATH": str(Path(asmgen.__file__).parent.parent)}


def in_a_process(*arguments, stdout, **environment):
    command = [sys.executable, "-m", "asmgen", *arguments]
    return subprocess.run(
        command, input=SCALE.encode(), stdout=stdout, stderr=subprocess.PIPE, env=ENVIRONMENT | environment
    )


def test_the_version_is_the_package_s(cli):
    assert cli("--version") == (0, f"asmgen {asmgen.__version__}\n".encode(), "")


@pytest.mark.parametrize("command", ["check", "fmt", "lift", "build", "run", "isa", "doctor"])
def test_each_command_has_help(cli, command):
    result = cli(command, "--help")
    assert (result.status, result.out.split()[:3]) == (0, ["Usage:", "asmgen", command])


@pytest.mark.parametrize("arguments", [["chek"], ["check", "--jsn"], ["check", "-t", "sm_9a"], ["run"]])
def test_misuse_ends_with_2(cli, arguments):
    result = cli(*arguments)
    assert (result.status, result.out) == (2, "")
    assert "error" in result.err.lower()


def test_an_interrupt_ends_quietly(cli):
    Path("slow.py").write_text("raise KeyboardInterrupt")
    assert cli("build", "slow.py") == (130, b"", "")


def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        done = in_a_process("fmt", stdout=pipe)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_is_one_line():
    with open("/dev/full", "wb") as full:
        done = in_a_process("fmt", stdout=full)
    assert done.returncode == 2
    assert done.stderr == b"error[usage]: can't write standard output: No space left on device\n"


def test_a_terminal_that_lacks_a_character_gets_an_escape():
    done = in_a_process("isa", "wgmma.mma_async", stdout=subprocess.PIPE, PYTHONIOENCODING="ascii")
    assert done.returncode == 0
    assert b"A\\xb7B" in done.stdout


def test_starting_imports_nothing_heavy():
    script = "import sys, asmgen.cli.app; print(*{name.partition('.')[0] for name in sys.modules})"
    loaded = subprocess.check_output([sys.executable, "-c", script], env=ENVIRONMENT, text=True).split()
    assert {"numpy", "lark", "rich", "cuda", "torch"}.isdisjoint(loaded)
