"""Every variant against its NumPy reference, and what the functions have in common."""

import subprocess
import sys

import numpy as np
import pytest

from asmgen import Device, UsageError, kernels
from asmgen.bench import Problem
from asmgen.kernels.common import delivery
from asmgen.kernels.memory.family import FAMILIES
from asmgen.lang import bf16, f32

VARIANTS = [(family, name) for family in FAMILIES for name in family.variants]
IDS = [f"{family.name}/{name}" for family, name in VARIANTS]
AMD = ["gfx942", "gfx1100"]


@pytest.mark.parametrize("place", range(len(VARIANTS)), ids=IDS)
def test_each_variant_is_right(device, place):
    family, variant = VARIANTS[place]
    cases = [((5, 333) if variant == "naive" else (5, 1031), family.dtypes[place % 3])]
    if not device.is_simulated:
        cases += [(shape, family.dtypes[(place + n) % 3]) for n, shape in enumerate(family.checked[1:], 1)]
    for shape, dtype in cases:
        assert Problem(family, shape, dtype).verify(variant, device).is_right


@pytest.mark.parametrize("place", range(len(FAMILIES)), ids=[family.name for family in FAMILIES])
def test_each_default_is_right_on_amd(place):
    problem = Problem(FAMILIES[place], (8, 136), (f32, bf16)[place % 2])
    assert problem.verify("auto", Device(f"sim:{AMD[place % 3 == 1]}")).is_right


@pytest.mark.parametrize("name", ["sum", "softmax"])
def test_no_two_steps_are_the_same_kernel(name):
    steps = [variant for step, variant in kernels.catalogue[name].variants.items() if step != "auto"]
    assert len({str(variant.module("sm_90a", f32)) for variant in steps}) == len(steps)


@pytest.mark.parametrize(("name", "wanted"), [("copy", "global_load_dwordx4"), ("sum", "row_bcast")])
def test_on_amd_copies_are_wide_and_reductions_use_dpp(name, wanted):
    assert wanted in str(kernels.catalogue[name].variants["auto"].module("gfx942", f32))


CALLS = {
    "add": lambda x, **options: kernels.add(x, x, **options),
    "copy": kernels.copy,
    "transpose": kernels.transpose,
    "sum": kernels.sum,
    "softmax": kernels.softmax,
    "layer_norm": kernels.layer_norm,
    "rms_norm": kernels.rms_norm,
}


@pytest.mark.parametrize("name", CALLS)
def test_a_repeated_call_is_replayed_on_its_own_data(device, draw, monkeypatch, name):
    call, shape = CALLS[name], (2, 9000 if name == "sum" else 8)
    for _ in range(2):
        call(device.from_numpy(draw(shape)))
    x = draw(shape)
    expected = call(x, device=device)
    monkeypatch.setattr(delivery, "run", None)
    np.testing.assert_allclose(call(device.from_numpy(x)).to_numpy(), expected, rtol=1e-4)


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("shape", [(0, 3), (3, 0)])
def test_empty_arrays_give_what_numpy_gives(device, name, shape):
    x = np.zeros(shape, "f4")
    expected = {"sum": x.sum(), "transpose": x.T}.get(name, x)
    np.testing.assert_array_equal(CALLS[name](x, device=device), expected, strict=True)


X = np.ones((2, 3), "f4")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: kernels.add(X, X[:, :2]), r"can't broadcast the shapes \(2, 3\) and \(2, 2\)"),
        (lambda: kernels.add(X, X.astype("f2")), "one type, got f32 and f16"),
        (lambda: kernels.add(X, 1.0), "array, not float"),
        (lambda: kernels.add(X, X, out=X.T), r"out must be \(2, 3\) of f32"),
        (lambda: kernels.copy(X, variant="tiled"), "no variant 'tiled'; it has auto, scalar, vectorised"),
        (lambda: kernels.transpose(X[0]), "at least two axes"),
        (lambda: kernels.sum(X, dim=2), "axes from -2 to 1"),
        (lambda: kernels.sum(X, dim=(1, -1)), "twice"),
        (lambda: kernels.softmax(X.astype("i4")), "f32, bf16, f16, not of s32"),
        (lambda: kernels.rms_norm(X, X[:, 0]), r"w must have the shape \(3,\)"),
        (lambda: kernels.layer_norm(X, eps="small"), "eps must be a number"),
        (lambda: kernels.rms_norm(X, eps=1e300), "eps is too large"),
        (lambda: kernels.layer_norm(X, residual=X[0]), r"residual must be \(2, 3\)"),
        (lambda: kernels.layer_norm(X, dropout=0.5), "needs a seed"),
        (lambda: kernels.layer_norm(X, dropout=1.5, seed=0), "from 0 to 1"),
    ],
)
def test_a_wrong_call_says_what_is_wrong(call, message):
    with pytest.raises(UsageError, match=message):
        call()


def test_importing_one_function_brings_in_no_other_kernel_and_no_vendor():
    code = "import sys; from asmgen.kernels import add; print(*sys.modules)"
    modules = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    others = {"asmgen.gcn", "asmgen.ptx", "asmgen.tile", "asmgen.kernels.gemm", "asmgen.kernels.memory.rows"}
    assert "asmgen.kernels.memory.arrays" in modules
    assert modules.isdisjoint({*others, "numpy"})


def test_a_folder_does_not_hide_the_function_that_has_its_name():
    kernels.attention = sys.modules["asmgen.kernels.attention"]  # As an import of the folder does.
    assert callable(kernels.attention)
