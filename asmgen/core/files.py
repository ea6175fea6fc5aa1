"""Writing a file so that a reader sees the old content or the new, never a part."""

import contextlib
import os
import stat
from pathlib import Path


def replace_file(path: Path, content: bytes) -> None:
    """Give `path` this content atomically, keeping its permissions and following a symbolic link."""
    path = Path(os.path.realpath(path))
    draft = path.with_name(f".asmgen-{os.urandom(8).hex()}")
    try:
        with open(draft, "xb") as file:
            file.write(content)
        with contextlib.suppress(FileNotFoundError):
            draft.chmod(stat.S_IMODE(path.stat().st_mode))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
