"""What each instruction does. Every module here is imported, and registers the forms that it knows."""

import importlib
import pkgutil

from asmgen.sim.findings import Unsupported
from asmgen.sim.ptx.program import Step
from asmgen.sim.ptx.site import SEMANTICS, Site

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")


def compile_instruction(site: Site) -> Step:
    """The step that runs the instruction at `site`. Raises `Unsupported` if there is none."""
    if site.variant.form.name not in SEMANTICS:
        raise Unsupported(site.instruction.opcode)
    return SEMANTICS[site.variant.form.name](site)
