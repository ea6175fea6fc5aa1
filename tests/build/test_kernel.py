from __future__ import annotations

import numpy as np
import pytest

from asmgen import BuildError, LaunchError, UsageError, ptx
from asmgen.ptx import Ptr, ctaid, f32, ntid, tid, u32, when
from asmgen.ptx.ops import fma, ld, mad, st


@ptx.kernel(block=256)
def saxpy(a: f32, x: Ptr[f32], y: Ptr[f32], n: u32) -> None:
    i = mad.lo.u32(ctaid.x, ntid.x, tid.x)
    with when(i < n):
        st.global_.f32(y + i, fma.rn.f32(a, ld.global_.f32(x + i), ld.global_.f32(y + i)))


@ptx.kernel
def fill(out: Ptr[dtype], *, dtype, value=1):  # noqa: F821
    out[0] = value


def test_a_kernel_gives_a_module_with_its_signature():
    signature = saxpy.module("sm_90a").signatures["saxpy"]
    assert [(each.name, each.kind, each.dtype) for each in signature.parameters] == [
        ("a", "scalar", f32),
        ("x", "pointer", f32),
        ("y", "pointer", f32),
        ("n", "scalar", u32),
    ]
    assert signature.block == (256, 1, 1)
    assert saxpy.module("sm_90a").assemble().resources["saxpy"].spill_stores == 0


def test_compile_time_parameters_make_one_module_each_and_can_type_the_others():
    assert fill.module("sm_80", dtype=u32) is fill.specialize(dtype=u32).module("sm_80")
    assert fill.module("sm_80", dtype=f32).signatures["fill"].parameters[0].dtype is f32
    assert "0f40400000" in str(fill.specialize(dtype=f32).module("sm_80", value=3))


def test_an_annotation_may_use_a_name_of_the_enclosing_function():
    element = u32

    @ptx.kernel
    def inner(out: Ptr[element]):
        out[0] = 1

    assert inner.module("sm_80").signatures["inner"].parameters[0].dtype is u32


@pytest.mark.parametrize(
    ("misuse", "words"),
    [
        (lambda: fill.module("sm_80"), "needs a value for its compile-time parameter dtype"),
        (lambda: fill.specialize(valeu=1), "did you mean value"),
        (lambda: fill.specialize(value=[1]), "hashable"),
        (lambda: saxpy(1, 2, 3, 4), r"saxpy\[blocks\]"),
        (lambda: saxpy.module("sm90"), "did you mean sm_90"),
        (lambda: saxpy.module("gfx942"), "gcn target"),
    ],
)
def test_misuse_of_a_kernel_is_named(misuse, words):
    with pytest.raises(UsageError, match=words):
        misuse()


def untyped(n): ...
def python_type(n: int): ...
def variadic(*n: u32): ...
def returns(n: u32):
    return n


@pytest.mark.parametrize("function", [untyped, python_type, variadic, returns])
def test_a_wrong_signature_is_blamed_on_the_functions_head(function):
    with pytest.raises(BuildError) as caught:
        ptx.kernel(function).module("sm_80")
    assert (caught.value.code, caught.value.line) == ("parameter", function.__code__.co_firstlineno)


def test_a_kernel_runs_on_numpy_arrays(device):
    x, y = np.random.default_rng(0).standard_normal((2, 1000), np.float32)
    expected = 2.5 * x.astype(float) + y
    saxpy.launch(2.5, x, y, 1000, grid=4, device=device)
    np.testing.assert_allclose(y, expected, rtol=2**-23)


def test_indexing_launches_where_the_arrays_are(device):
    out = device.from_numpy(np.zeros(256, np.float32))
    saxpy[1](2.0, device.from_numpy(np.ones(256, np.float32)), out, 256)
    assert out.to_numpy().tolist() == [2.0] * 256
    with pytest.raises(LaunchError, match="x"):
        saxpy[1](2.0, device.from_numpy(np.ones(256, np.int32)), out, 256)
