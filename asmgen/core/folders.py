"""Where asmgen keeps things between runs."""

import os
from pathlib import Path


def cache_folder() -> Path | None:
    """`ASMGEN_CACHE_DIR`, or the user's cache folder. A user with no home, as in a container, has none."""
    return _folder("ASMGEN_CACHE_DIR", "user_cache_path")


def tuning_folder() -> Path | None:
    """`ASMGEN_TUNING_DIR`, or a part of the user's data folder if there is one."""
    return _folder("ASMGEN_TUNING_DIR", "user_data_path", "tuning")


def _folder(variable: str, kind: str, part: str = "") -> Path | None:
    if chosen := os.environ.get(variable):
        return Path(os.path.expanduser(chosen))
    import platformdirs

    try:
        folder: Path = getattr(platformdirs.PlatformDirs("asmgen"), kind) / part
    except RuntimeError:
        return None
    # Older releases of platformdirs give a path that starts with a literal ~.
    return folder if folder.is_absolute() else None
