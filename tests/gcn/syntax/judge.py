"""llvm-mc as the judge of what a text means."""

import subprocess

import pytest

from asmgen import gcn
from asmgen.core.errors import ToolError
from asmgen.gcn.toolchain import find_llvm
from asmgen.ir import Instruction


def llvm():
    """The LLVM at hand. Without one that has the macro rules of version 22, the test is skipped."""
    try:
        found = find_llvm()
    except ToolError as error:
        pytest.skip(str(error))
    if int(found.version.partition(".")[0]) < 22:
        pytest.skip(f"the judge is LLVM 22 or later, and this is {found.version}")
    return found


def run_llvm_mc(text, processor="gfx942", options=()):
    command = [llvm().assembler, "-triple=amdgcn-amd-amdhsa", f"-mcpu={processor}", "-filetype=obj", *options]
    return subprocess.run([*command, "-o", "-"], input=text.encode("latin-1"), capture_output=True)


def object_file(text, processor="gfx942", options=()):
    done = run_llvm_mc(text, processor, options)
    assert done.returncode == 0, f"{done.stderr.decode(errors='replace')}\n{text}"
    return done.stdout


def resolved_text(module):
    """The expansion, with each instruction printed from what its operands were resolved to."""
    expanded = module.expand()
    return "".join(
        f"{gcn.resolve(s, expanded)}\n" if isinstance(s, Instruction) else s.text for s in expanded.statements
    )


def require_agreement(text, processor="gfx942", options=(), **settings):
    """`text` round-trips, and its expansion, its resolved operands and its layout all assemble as it does."""
    module = gcn.parse(text, processor, **settings)
    assert str(module) == text
    expected = object_file(text, processor, options)
    assert object_file(resolved_text(module), processor) == expected, resolved_text(module)
    assert object_file(str(module.expand()), processor) == expected, str(module.expand())
    formatted = module.format()
    assert object_file(formatted, processor, options) == expected, formatted
    assert gcn.parse(formatted, processor, **settings).format() == formatted
    return module
