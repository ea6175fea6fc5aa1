import numpy as np
import pytest

import asmgen
from asmgen import Device, UsageError
from asmgen.kernels import catalogue, conv1d, conv2d
from asmgen.kernels.layers import implicit
from asmgen.kernels.layers.convolutions import CONVOLUTION
from asmgen.kernels.layers.references import convolution
from asmgen.lang import bf16, f16, f32
from tests.kernels.layers.judging import arrays, assert_close, exactly, in_a_frame

AWKWARD = {"stride": (2, 1), "padding": (1, 3), "dilation": (1, 2), "groups": 2}


def check(device, dtype, x_shape, weight_shape, variant=None, **settings):
    x, weight, bias = arrays(dtype, x_shape, weight_shape, weight_shape[:1])
    function = conv1d if weight.ndim == 3 else conv2d
    exact = exactly(convolution, x, weight, bias, **settings)
    out = np.full(exact.shape, np.nan, x.dtype)
    assert function(x, weight, bias, out=out, variant=variant, device=device, **settings) is out
    assert_close(out, exact, weight[0].size)


def test_the_reference_is_pytorchs_convolution():
    torch = pytest.importorskip("torch")
    operands = [each.astype("f8") for each in arrays(f32, (2, 6, 7, 8), (4, 3, 2, 3), 4)]
    theirs = torch.conv2d(*map(torch.from_numpy, operands), **AWKWARD)
    np.testing.assert_allclose(convolution(*operands, **AWKWARD), theirs.numpy(), atol=1e-12)


@pytest.mark.parametrize("variant", [name for name in CONVOLUTION if name != "auto"])
def test_each_variant_follows_every_setting_and_the_strides_of_its_arrays(device, variant):
    x, weight, bias = arrays(f32, (2, 6, 9, 5), (6, 3, 2, 3), 6)
    x[0, 0, 0, 0], x[1, 5, 8, 4] = np.inf, np.nan
    with np.errstate(invalid="ignore"):
        exact = exactly(convolution, x, weight, bias[::-1], **AWKWARD)
    (x, _), (weight, _) = in_a_frame(x, (0, 2, 3, 1)), in_a_frame(weight, (3, 0, 1, 2))
    out, memory = in_a_frame(np.zeros(exact.shape, "f4"), (1, 0, 3, 2))
    conv2d(x, weight, bias[::-1], out=out, variant=variant, device=device, **AWKWARD)
    assert_close(out, exact)
    out[...] = np.nan
    assert np.isnan(memory).all()


@pytest.mark.parametrize(("target", "dtype"), [("sm_75", f16), ("sm_90a", bf16), ("gfx942", bf16)])
def test_the_default_is_right_with_each_kind_of_multiplier(target, dtype):
    check(Device(f"sim:{target}"), dtype, (3, 10, 4, 6), (40, 10, 3, 3), padding=1)


def test_a_pointwise_filter_is_a_plain_product(device):
    check(device, f16, (2, 8, 4, 6), (16, 8, 1, 1))


@pytest.mark.parametrize("is_on_host", [True, False])
def test_a_constant_filter_may_be_on_the_host_or_on_the_device(device, is_on_host):
    x, weight = arrays(f16, (1, 2, 40), (1, 2, 3))
    answer = conv1d(x, weight if is_on_host else device.from_numpy(weight), variant="constant", device=device)
    assert_close(answer if is_on_host else answer.to_numpy(), exactly(convolution, x, weight))


def test_a_patch_that_is_too_large_for_shared_memory_is_taken_in_parts(device):
    check(device, f32, (1, 1, 9003), (1, 1, 3), "tiled", dilation=4500)


def test_one_long_line_without_a_batch_keeps_its_size_with_the_odd_zero_at_the_end(device):
    x, weight = arrays(f32, (1, 300), (2, 1, 4))
    exact = exactly(convolution, np.pad(x, [(0, 0), (1, 2)])[None], weight)[0]
    assert_close(conv1d(x, weight, padding="same", device=device), exact)


def test_the_result_may_overwrite_the_input(device):
    x, weight = arrays(f32, (1, 2, 9), (2, 2, 3))
    exact = exactly(convolution, x, weight, padding=1)
    assert_close(conv1d(x, weight, padding=1, out=x, variant="naive", device=device), exact)


def test_an_empty_batch_stays_empty_and_an_empty_line_gives_the_bias(device):
    weight, bias = arrays(f32, (2, 2, 3), 2)
    assert conv1d(np.ones((0, 2, 5), "f4"), weight, device=device).shape == (0, 2, 3)
    answer = conv1d(np.ones((1, 2, 0), "f4"), weight, bias, padding=2, device=device)
    np.testing.assert_array_equal(answer[0].T, [bias, bias])


def test_the_default_for_hopper_checks_clean_and_assembles_with_no_spill_or_note():
    module = catalogue["conv2d"].variants["auto"].module("sm_90a", bf16)
    binary = module.assemble()
    assert asmgen.check(module) == []
    assert binary.diagnostics == ()
    assert binary.resources["implicit_gemm"].spill_stores == 0


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"x": np.ones((5, 5), "f4")}, "an x with 3 or 4 axes"),
        ({"x": np.ones((1, 4, 5, 5), "i4")}, "not of s32"),
        ({"x": np.ones((1, 3, 5, 5), "f4")}, "takes 4 channels"),
        ({"weight": np.ones((6, 4, 3, 3), "f2")}, "weight must be of f32"),
        ({"weight": np.ones((6, 4, 0, 3), "f4")}, "at least one tap"),
        ({"bias": np.ones(4, "f4")}, r"bias must be \(6,\)"),
        ({"groups": 4}, "divides the 6 filters"),
        ({"stride": 0}, "stride must be a whole number from 1"),
        ({"padding": (1, 1, 1)}, "one for each axis"),
        ({"padding": "full"}, '"valid" and "same"'),
        ({"padding": "same", "stride": 2}, "needs a stride of 1"),
        ({"dilation": 3}, r"spans \(7, 7\)"),
        ({"variant": "winograd"}, "it has auto, naive"),
        ({"out": np.ones((1, 6, 5, 5), "f4")}, r"out must be \(1, 6, 3, 3\)"),
    ],
)
def test_misuse_is_named(changes, words):
    with pytest.raises(UsageError, match=words):
        conv2d(**{"x": np.ones((1, 4, 5, 5), "f4"), "weight": np.ones((6, 4, 3, 3), "f4")} | changes)


@pytest.mark.hardware
@pytest.mark.parametrize("dtype", [f32, bf16, f16])
@pytest.mark.parametrize("variant", CONVOLUTION)
def test_each_variant_and_type_matches_numpy(device, variant, dtype):
    check(device, dtype, (3, 38, 19, 23), (70, 19, 3, 2), variant, **AWKWARD)
    check(device, dtype, (2, 3, 1031), (5, 3, 31), variant, padding=40)


@pytest.mark.hardware
@pytest.mark.parametrize("dtype", [f32, bf16])
@pytest.mark.parametrize("tile", implicit.TILES)
def test_each_tile_of_the_implicit_product_matches_numpy(device, monkeypatch, tile, dtype):
    monkeypatch.setattr(implicit, "TILES", {tile: (1, 1)})
    check(device, dtype, (3, 24, 12, 10), (150, 24, 3, 3), "implicit", padding=1)


@pytest.mark.hardware
@pytest.mark.parametrize(("variant", "filters"), [("blocked", 2), ("implicit", 16)])
def test_a_result_may_have_more_than_two_billion_elements(device, variant, filters):
    torch = pytest.importorskip("torch")
    x = torch.randn(2, 3, 2**30 // filters + 77, dtype=torch.float16, device="cuda")
    weight = torch.randn(filters, 3, 3, dtype=torch.float16, device="cuda")
    ends = [
        each[1:, :, -last:].cpu().numpy()
        for each, last in ((conv1d(x, weight, variant=variant), 98), (x, 100))
    ]
    assert_close(ends[0], exactly(convolution, ends[1], weight.cpu().numpy()))
