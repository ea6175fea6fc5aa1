"""LLVM's names for a processor and the features that code for it assumes."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from asmgen.core.targets import Target, all_targets

_TRIPLE = "amdgcn-amd-amdhsa"
_ID = re.compile(
    r"(?:(amd[\w.]+-\w*-\w*-\w*)-)?(gfx\d{1,2}[\da-f]{2}|gfx\d{1,2}(?:-\d)?-generic)((?::\w+[-+]|\+[\w-]+)*)",
    re.ASCII,
)
_GENERICS = {"gfx942": "gfx9-4-generic", "gfx950": "gfx9-4-generic", "gfx1100": "gfx11-generic"}


@dataclass(frozen=True, slots=True)
class TargetId:
    """As in `gfx90a:sramecc+:xnack-`. A feature is None where the code must run with it on or off."""

    processor: str
    xnack: bool | None = None
    sramecc: bool | None = None
    triple: str = field(default=_TRIPLE, compare=False)

    @classmethod
    def parse(cls, text: str) -> TargetId | None:
        """The id in `text`, which may start with a triple: `amdgcn-amd-amdhsa--`, or `amdgpu9.42-...`."""
        found = _ID.fullmatch(text)
        if found is None:
            return None
        # Code objects before version 4 wrote `+xnack+sram-ecc`.
        features = found[3].replace("+xnack", ":xnack+").replace("+sram-ecc", ":sramecc+")
        states = {name: sign == "+" for name, sign in re.findall(r":(\w+)([-+])", features)}
        return cls(found[2], states.get("xnack"), states.get("sramecc"), (found[1] or _TRIPLE).rstrip("-"))

    @property
    def target(self) -> Target | None:
        """The processor, if it is one that asmgen knows."""
        return all_targets().get(self.processor)

    def runs_on(self, target: Target) -> bool:
        """Whether this is `target`, or the generic processor of its family."""
        return self.processor in (target.name, _GENERICS.get(target.name))

    @property
    def generation(self) -> tuple[int, int, int]:
        """The major and minor version and the stepping: (9, 0, 10) for gfx90a."""
        digits = self.processor.removeprefix("gfx")
        if digits.endswith("-generic"):
            major, minor, *_ = *digits.split("-")[:-1], "0"
            return int(major), int(minor), 0
        return int(digits[:-2]), int(digits[-2], 16), int(digits[-1], 16)

    @property
    def features(self) -> dict[str, bool]:
        """The features that are set one way or the other, in LLVM's order."""
        states = {"sramecc": self.sramecc, "xnack": self.xnack}
        return {name: state for name, state in states.items() if state is not None}

    def __str__(self) -> str:
        return self.processor + "".join(f":{name}{'-+'[on]}" for name, on in self.features.items())
