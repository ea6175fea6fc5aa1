"""Matches the modes that a code object assumes to those that a GPU is in.

HIP refuses a mismatch too, but says only that there is no binary for the GPU.
"""

from __future__ import annotations

from asmgen.core.errors import DeviceError

_E_FLAGS = slice(48, 52)
# Each feature has two bits of the ELF header's flags: 0 is unsupported, 1 is either way, 2 off and 3 on.
_SHIFTS = {"sramecc": 10, "xnack": 8}
_SIGNS = {2: "-", 3: "+"}


def require_features(image: bytes, architecture: str, device: str) -> None:
    """Refuse `image` unless a GPU that HIP describes as `gfx942:sramecc+:xnack-` can run it."""
    flags = int.from_bytes(image[_E_FLAGS], "little")
    modes = architecture.split(":")[1:]
    for feature, shift in _SHIFTS.items():
        sign = _SIGNS.get(flags >> shift & 3)
        if sign is None or feature + sign in modes:
            continue
        cure = f"take :{feature}{sign} out of the module's target"
        if feature == "xnack" and any(mode.startswith(feature) for mode in modes):
            cure = f"start the process with HSA_XNACK={int(sign == '+')}, or {cure}"
        raise DeviceError(f"{device} is a {architecture}, which can't run code for {feature}{sign}; {cure}")
