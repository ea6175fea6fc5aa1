"""ptxas as the judge of syntax. It is given bytes directly, so that none of our code stands in between."""

import struct
import subprocess
import tempfile
from pathlib import Path

import pytest

from asmgen.core.errors import ToolError
from asmgen.ptx.ptxas import find_ptxas
from asmgen.ptx.versions import VERSIONS

HEAD = ".version 8.7\n.target sm_90\n.address_size 64\n"


def in_module(text):
    return f"{HEAD}.global .u32 g[4];\n{text}\n"


def in_kernel(text):
    registers = ".reg .b32 r, a, %r<4>; .reg .f32 x; .reg .b64 d; .reg .pred p, q; .reg .v2 .b32 v;"
    return in_module(f".func f() {{ ret; }}\n.entry k()\n{{\n{registers}\n{text}\nret;\n}}")


def run_ptxas(source, flags=("-arch=sm_90",)):
    """The cubin, or None if there is none, and what ptxas said."""
    try:
        ptxas = find_ptxas().path
    except ToolError as error:
        pytest.skip(str(error))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in.ptx").write_bytes(source.encode() if isinstance(source, str) else source)
        done = subprocess.run([ptxas, *flags, "in.ptx", "-o", "out.cubin"], cwd=folder, capture_output=True)
        cubin = Path(folder, "out.cubin").read_bytes() if done.returncode == 0 else None
    return cubin, done.stderr.decode(errors="replace")


def newest_version_of_ptxas():
    return next(
        version
        for version in reversed(VERSIONS)
        if run_ptxas(f".version {version}\n.target sm_75\n.address_size 64\n", ["-arch=sm_75"])[0]
    )


def require_the_newest_ptxas():
    """Skip a test whose verdicts are those of the ptxas that the spec follows, if an older one is at hand."""
    if newest_version_of_ptxas() != VERSIONS[-1]:
        pytest.skip(f"ptxas {find_ptxas().version} does not read PTX {VERSIONS[-1]}")


def machine_code(source, flags=("-arch=sm_90",)):
    """ptxas's code and data, by section. Debug sections quote the source, and are left out."""
    cubin, log = run_ptxas(source, flags)
    assert cubin is not None, log
    (table,) = struct.unpack_from("<Q", cubin, 0x28)
    entry_size, count, names_index = struct.unpack_from("<3H", cubin, 0x3A)
    headers = [struct.unpack_from("<IIQQQQ", cubin, table + n * entry_size) for n in range(count)]
    names = cubin[headers[names_index][4] :]
    sections = {}
    for name_at, kind, _, _, offset, size in headers:
        name = names[name_at : names.index(b"\0", name_at)].decode()
        if name.startswith((".text", ".nv.constant", ".nv.global", ".nv.shared")):
            takes_no_room = kind == 8 or name.startswith(".nv.shared") or name == ".nv.global"
            sections[name] = size if takes_no_room else cubin[offset : offset + size]
    return sections
