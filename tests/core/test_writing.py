import contextlib
import errno
import os
import resource
import stat
from pathlib import Path

import pytest

from asmgen import UsageError
from asmgen.core.files import write_file


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / "kernel.s").write_bytes(b"the old text")
    return path


@contextlib.contextmanager
def room_for(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("content", [b"new", b"a text that is longer"])
def test_each_hard_link_sees_the_new_content(path, content):
    os.link(path, other := path.with_name("other.s"))
    write_file(path, content)
    assert other.read_bytes() == content


def test_the_owner_and_permissions_stay_and_the_time_moves_on(path):
    owner = (54321, 54321) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    os.chown(path, *owner)
    path.chmod(0o750)
    os.utime(path, (0, 0))
    write_file(path, b"new")
    after = path.stat()
    assert (after.st_uid, after.st_gid, stat.S_IMODE(after.st_mode)) == (*owner, 0o750)
    assert after.st_mtime > 0


@pytest.mark.parametrize("room", [5, 20])
@pytest.mark.parametrize("names", [["kernel.s"], ["kernel.s", "other.s"]], ids=["renamed", "in place"])
def test_a_full_disk_leaves_the_old_content_and_no_draft(path, names, room):
    for name in names[1:]:
        os.link(path, path.with_name(name))
    with pytest.raises(UsageError, match=r"kernel\.s: File too large"), room_for(room):
        write_file(path, b"new" * 100)
    assert (path.read_bytes(), sorted(os.listdir(path.parent))) == (b"the old text", names)


def test_a_file_that_is_mounted_on_its_own_is_written_in_place(path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EBUSY, "Device or resource busy")

    monkeypatch.setattr(Path, "replace", refuse)
    write_file(path, b"new")
    assert (path.read_bytes(), os.listdir(path.parent)) == (b"new", [path.name])


def test_a_read_only_file_is_refused(path, monkeypatch):
    path.chmod(0o444)
    if os.geteuid() == 0:
        monkeypatch.setattr(os, "access", lambda *_: False)
    with pytest.raises(UsageError, match="read-only"):
        write_file(path, b"new")
    assert path.read_bytes() == b"the old text"


def test_a_log_behind_a_descriptor_is_added_to(path):
    with path.open("ab") as log:
        write_file(f"/dev/fd/{log.fileno()}", b", and more")
    assert path.read_bytes() == b"the old text, and more"
