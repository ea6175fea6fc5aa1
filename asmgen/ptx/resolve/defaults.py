"""The modifiers that PTX before 1.4 implied, and that later versions make a program spell out."""

from __future__ import annotations

from asmgen.core.targets import Version

EXPLICIT_SINCE = Version(1, 4)

_APPROXIMATED = ("div", "rcp", "sqrt", "rsqrt", "sin", "cos", "lg2", "ex2")

IMPLIED = {
    **{f"{name}.f32": f"{name}.approx.ftz.f32" for name in _APPROXIMATED},
    **{f"{name}.f64": f"{name}.rn.f64" for name in ("div", "sqrt", "mad")},
    "rsqrt.f64": "rsqrt.approx.f64",
}
"""What each old opcode stands for."""
