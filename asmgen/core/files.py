"""Writing a file so that a failure or an interrupt leaves the old content, never a part of the new."""

import errno
import io
import os
import re
import shutil
from pathlib import Path

from asmgen.core.errors import UsageError

_DESCRIPTOR = re.compile(r"/dev/std(out|err)|/(dev|proc/self)/fd/\d+")
# The folder is closed to us, the owner is another, or the file is a mount point, as in a container.
_IRREPLACEABLE = {errno.EACCES, errno.EPERM, errno.EROFS, errno.EBUSY, errno.EINVAL, errno.ENOTSUP}


def write_file(path: str | os.PathLike[str], content: bytes, make_folder: bool = False) -> None:
    """Give a user's file this content. One that is there keeps its links, owner and permissions."""
    name = os.fspath(path)
    try:
        if make_folder:
            Path(name).parent.mkdir(parents=True, exist_ok=True)
        if _is_stream(name):
            with open(name, "ab") as stream:
                stream.write(content)
        elif not os.path.exists(name):
            replace_file(_behind_links(name), content)
        elif os.access(name, os.W_OK):
            _rewrite(_behind_links(name), content)
        else:
            raise UsageError(f"can't write {name}: it is read-only")  # A rename would not notice.
    except BrokenPipeError:
        raise
    except (OSError, ValueError) as error:
        raise UsageError(f"can't write {name}: {getattr(error, 'strerror', None) or error}") from None


def replace_file(path: Path, content: bytes, *, inherit: bool = False) -> None:
    """Put a new file at `path` atomically. To `inherit` is to take the old one's owner and permissions."""
    draft = path.with_name(f".asmgen-{os.urandom(8).hex()}")
    mode = 0o600 if inherit else 0o666
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content)
            if inherit:
                # Otherwise a power cut after the rename could leave neither the old content nor the new.
                file.flush()
                os.fsync(file.fileno())
        if inherit:
            _pass_on(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def identity(path: str) -> object:
    """What is equal for all the names of one file, whether or not it exists yet."""
    try:
        status = os.stat(path)
    except OSError:
        return os.path.realpath(path)
    return status.st_dev, status.st_ino


def _is_stream(name: str) -> bool:
    """A pipe or a device must not be replaced by a file, nor must the log that `/dev/stdout` leads to."""
    # A name that can only be a folder's goes this way too, so that `open` says what is wrong with it.
    is_special = not os.path.isfile(name) if os.path.exists(name) else not os.path.basename(name)
    return is_special or _DESCRIPTOR.fullmatch(name) is not None


def _behind_links(name: str) -> Path:
    return Path(os.path.realpath(name) if os.path.islink(name) else name)


def _rewrite(path: Path, content: bytes) -> None:
    """By a rename, unless that would part the file from its other names, or is not allowed."""
    if path.stat().st_nlink == 1:
        try:
            return replace_file(path, content, inherit=True)
        except OSError as error:
            if error.errno not in _IRREPLACEABLE:
                raise
    with open(path, "r+b", buffering=0) as file:
        old = file.readall()
        try:
            _fill(file, content)
        except BaseException:
            _fill(file, old)  # This fits, as the file still has its blocks.
            raise


def _fill(file: io.FileIO, content: bytes) -> None:
    file.seek(0)
    rest = memoryview(content)
    while rest:
        rest = rest[file.write(rest) :]
    file.truncate()


def _pass_on(old: Path, new: Path) -> None:
    theirs, ours = old.stat(), new.stat()
    if (theirs.st_uid, theirs.st_gid) != (ours.st_uid, ours.st_gid):
        os.chown(new, theirs.st_uid, theirs.st_gid)
    shutil.copystat(old, new)
    os.utime(new)  # The old times came too, and would hide the change from a build system.
