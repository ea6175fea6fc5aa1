import codecs
import gzip
import os

import pytest

from asmgen.core.errors import ParseError, UsageError
from asmgen.files import read
from asmgen.ptx.dialect import parse
from tests.gcn.syntax.samples import KERNEL as GCN_KERNEL
from tests.ptx.syntax.samples import KERNEL, meaning

ACCENTED = KERNEL.replace("Scales", "Café: scales")
SAVED = {
    "utf-8": ACCENTED.encode(),
    "crlf": ACCENTED.replace("\n", "\r\n").encode(),
    "bom": codecs.BOM_UTF8 + ACCENTED.encode(),
    "latin-1": ACCENTED.encode("latin-1"),
    "windows-1252": ACCENTED.replace(":", " \N{EN DASH}\N{HORIZONTAL ELLIPSIS}", 1).encode("cp1252"),
    "bom and latin-1": codecs.BOM_UTF8 + ACCENTED.encode("latin-1"),
    "utf-16-le": ("\ufeff" + ACCENTED).encode("utf-16-le"),
    "utf-16-be": ("\ufeff" + ACCENTED).encode("utf-16-be"),
    "utf-32": ACCENTED.encode("utf-32"),
    "nul": KERNEL.encode() + b"\0",
    "nul and a line end": KERNEL.encode().rstrip() + b"\0\n",
    "ctrl-z": KERNEL.encode() + b"\x1a",
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "kernel.ptx"


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_file_is_read_however_it_was_saved_and_written_back_the_same(path, content):
    path.write_bytes(content)
    module = read(path)
    assert meaning(module) == meaning(parse(KERNEL))
    assert module.instructions()[0].location[:3] == (str(path), 16, 5)
    module.edit().apply().write(copy := path.with_name("copy.ptx"))
    assert copy.read_bytes() == content


def test_writing_keeps_a_link_and_the_permissions(path):
    path.write_text("old")
    path.chmod(0o640)
    (link := path.with_name("link.ptx")).symlink_to(path)
    parse(KERNEL).write(link)
    assert (path.read_text(), path.stat().st_mode & 0o777, link.is_symlink()) == (KERNEL, 0o640, True)
    assert len(os.listdir(path.parent)) == 2


def test_text_that_the_encoding_lacks_is_named_and_the_file_is_left_alone(path):
    path.write_bytes(SAVED["latin-1"])
    module = read(path)
    editor = module.edit()
    editor.insert_before(module.instructions()[0], "// \N{SNOWMAN}")
    with pytest.raises(UsageError, match=r"line 16 .*latin-1"):
        editor.apply().write(path)
    assert path.read_bytes() == SAVED["latin-1"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\x7fELF\2\1\1", "machine code"),
        (gzip.compress(KERNEL.encode()), "gzip"),
        (SAVED["utf-16-le"][:-1], "starts as utf-16-le"),
        (KERNEL.encode("utf-16-le"), "UTF-16"),
    ],
    ids=["cubin", "gzip", "cut utf-16", "unmarked utf-16"],
)
def test_a_file_that_is_not_text_is_named(path, content, cause):
    path.write_bytes(content)
    with pytest.raises(ParseError, match=cause):
        read(path)


def test_a_file_over_the_limit_is_refused(path):
    path.touch()
    os.truncate(path, (256 << 20) + 1)
    with pytest.raises(ParseError, match="limit of 256 MB"):
        read(path)


def test_a_wrong_argument_is_named(path):
    with pytest.raises(UsageError, match="No such file"):
        read(path)
    with pytest.raises(UsageError, match="this is text"):
        read(KERNEL)
    with pytest.raises(UsageError, match="can't write"):
        parse(KERNEL).write(path / "below" / "kernel.ptx")
    path.write_text(KERNEL)
    with pytest.raises(UsageError, match="unknown target"):
        read(path, "sm90")


@pytest.mark.parametrize(
    ("name", "text", "target", "dialect"),
    [
        ("k.s", GCN_KERNEL, None, "gcn"),
        ("k.txt", GCN_KERNEL, None, "gcn"),
        ("k.s", KERNEL, None, "ptx"),
        ("k", "\ufeffv_mov_b32 v0, 0\n", None, "gcn"),
        ("k", "mov.u32 %r1, 0;\n", None, "ptx"),
        ("k.S", "rows = 4\n", None, "gcn"),
        ("k.inc", "rows = 4\n", "gfx90a:xnack-", "gcn"),
    ],
    ids=["gcn", "gcn as text", "clang's ptx", "gcn fragment", "ptx fragment", "suffix", "target"],
)
def test_the_dialect_is_told_by_content_then_suffix_then_target(tmp_path, name, text, target, dialect):
    (tmp_path / name).write_text(text, encoding="utf-8")
    assert read(tmp_path / name, target).dialect.name == dialect


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "latin-1", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_gcn_is_read_however_it_was_saved_and_written_back_the_same(tmp_path, encoding, line_end):
    content = GCN_KERNEL.replace("Stores", "Café: stores").replace("\n", line_end).encode(encoding)
    (path := tmp_path / "kernel.s").write_bytes(content)
    module = read(path)
    assert (len(module.instructions()), len(module.signatures["k"].parameters)) == (9, 4)
    assert bytes(module.edit().apply()) == content


def test_a_target_of_the_other_vendor_is_named(path):
    path.write_text(KERNEL)
    with pytest.raises(UsageError, match="is a gcn target"):
        read(path, "gfx942")
