import os
import shutil
import stat
import subprocess
from pathlib import Path

import pytest

from asmgen import ptx
from tests.cli.samples import FILES, SCALE

FORMATTED = ptx.parse(SCALE).format()


def test_a_file_is_formatted_in_place_once(cli):
    assert cli("fmt", "scale.ptx") == (0, b"", "formatted scale.ptx\n")
    assert Path("scale.ptx").read_text() == FORMATTED != SCALE
    inode = os.stat("scale.ptx").st_ino
    assert cli("fmt", "scale.ptx") == cli("fmt", "--check", "scale.ptx") == (0, b"", "")
    assert os.stat("scale.ptx").st_ino == inode


def test_standard_input_goes_to_standard_output(cli):
    assert cli("fmt", stdin=SCALE.encode()) == cli("fmt", "-", stdin=FORMATTED.encode())
    assert cli("fmt", stdin=SCALE.encode()).out == FORMATTED


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "latin-1", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_encoding_and_line_endings_are_kept(cli, encoding, ending):
    Path("a.ptx").write_bytes(SCALE.replace("\n", ending).encode(encoding))
    assert cli("fmt", "a.ptx").status == 0
    assert Path("a.ptx").read_bytes() == FORMATTED.replace("\n", ending).encode(encoding)


def test_permissions_and_links_are_kept(cli):
    os.chmod("scale.ptx", 0o640)
    os.symlink("scale.ptx", "link.ptx")
    cli("fmt", "link.ptx")
    assert Path("link.ptx").is_symlink()
    assert (Path("scale.ptx").read_text(), stat.S_IMODE(os.stat("scale.ptx").st_mode)) == (FORMATTED, 0o640)


def test_a_bad_file_is_left_alone_and_the_rest_go_on(cli):
    assert cli("fmt", "broken.ptx", "scale.ptx").status == 1
    assert Path("broken.ptx").read_text() == FILES["broken.ptx"]
    assert Path("scale.ptx").read_text() == FORMATTED


def test_a_failed_write_leaves_the_file_and_no_litter(cli, monkeypatch):
    def refuse(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "replace", refuse)
    assert "No space left" in cli("fmt", "scale.ptx").err
    assert {path.name: path.read_text() for path in Path().iterdir()} == FILES


def test_check_names_the_files_and_writes_nothing(cli):
    assert cli("fmt", "--check", "scale.ptx") == (1, b"would format scale.ptx\n", "")
    assert Path("scale.ptx").read_text() == SCALE


@pytest.mark.skipif(not shutil.which("patch"), reason="needs patch")
@pytest.mark.parametrize(
    "text", [SCALE, SCALE.rstrip(), SCALE.replace("\n", "\r\n")], ids=["lf", "cut", "crlf"]
)
def test_patch_applies_the_diff(cli, text):
    (path := Path("a b.ptx")).write_bytes(text.encode())
    result = cli("fmt", "--diff", path)
    assert (result.status, path.read_bytes()) == (1, text.encode())
    subprocess.run(["patch", "--binary", "--silent", "-p0"], input=result.stdout, check=True)
    assert path.read_bytes() == cli("fmt", stdin=text.encode()).stdout
