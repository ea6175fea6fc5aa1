"""Lifts a module, and runs what comes of it."""

import asmgen
from asmgen import ptx
from tests.ptx.syntax.judge import machine_code


def rebuilt(source):
    """The module that the lifted `source` builds."""
    namespace = {}
    exec(compile(source, "lifted.py", "exec"), namespace)
    return namespace["module"]


def lifted_faithfully(text, flags=("-arch=sm_90",)):
    """The Python for `text`, which ptxas has seen to build the same machine code."""
    source = asmgen.lift(ptx.parse(text))
    assert machine_code(bytes(rebuilt(source)), flags) == machine_code(text, flags)
    return source
