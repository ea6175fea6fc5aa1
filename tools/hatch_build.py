"""Refuses to build a package that would lack isa/ or kernels/.

They get inside the package through symbolic links, and git checks a link out as a small text file
where links are turned off, as they are by default on Windows.
"""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_LINKED = {"isa": "grammar.lark", "kernels": "__init__.py"}


class LinkGuard(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        for folder, landmark in _LINKED.items():
            if not Path(self.root, "asmgen", folder, landmark).is_file():
                raise RuntimeError(
                    f"asmgen/{folder} must be a symbolic link to ../{folder}, and this checkout has lost it; "
                    "clone again with `git clone -c core.symlinks=true`"
                )
