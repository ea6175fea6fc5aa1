"""Checks that a wrong call in a kernel is reported at the line that is marked `# here`."""

import linecache

import pytest

from asmgen import BuildError, ptx


def blamed(build, code, *words, target="sm_90a"):
    """What `build`, a kernel or a plain function, raises. It must have this code and these words."""
    with pytest.raises(BuildError) as caught:
        (build if isinstance(build, ptx.Kernel) else ptx.kernel(build)).module(target)
    (diagnostic,) = caught.value.diagnostics
    line = linecache.getline(diagnostic.location.file, diagnostic.line)
    assert line.rstrip().endswith("# here"), str(diagnostic)
    assert diagnostic.code == code, str(diagnostic)
    for word in words:
        assert word in "\n".join([diagnostic.message, *diagnostic.notes]), str(diagnostic)
    return diagnostic
