"""The rules for arguments that all of the library's functions share."""

import inspect

import numpy as np
import pytest
from ml_dtypes import float8_e4m3fn
from numpy.lib.stride_tricks import as_strided

from asmgen import Device, UsageError, kernels

X, HEADS, FP8 = np.ones((2, 2), "f4"), np.ones((1, 1, 2, 8), "f2"), np.ones((2, 2), float8_e4m3fn)
QKV = dict.fromkeys("qkv", HEADS)
CALLS = {
    "add": {"x": X, "y": X},
    "attention": QKV,
    "attention_backward": QKV | {"grad": HEADS, "output": HEADS, "lse": np.ones((1, 1, 2), "f4")},
    "conv1d": {"x": X, "weight": X[..., None], "bias": X[0]},
    "grouped_matmul": {"a": HEADS[0, 0], "b": HEADS[0].transpose(0, 2, 1), "counts": np.array([2])},
    "matmul": {"a": X, "b": X, "bias": X[0]},
    "qkv_projection": {"x": X[None], "weight": np.ones((3, 2), "f4")},
    "rope": {"x": X, "positions": np.arange(2)},
    "scaled_matmul": {"a": FP8, "b": FP8, "scale_a": 1, "scale_b": 1, "bias": X[0]},
    "sgemm": {"a": X, "b": X, "c": X},
    "sum": {"x": X},
    "transpose": {"x": X},
}


def call(name, **changes):
    return getattr(kernels, name)(**CALLS[name] | changes, device="sim:sm_90a")


@pytest.mark.parametrize("name", CALLS)
def test_an_argument_that_is_no_array_is_named(name):
    for argument in [*CALLS[name], "out"]:
        with pytest.raises(UsageError, match=rf"^{argument}\b"):
            call(name, **{argument: "text"})


@pytest.mark.parametrize(
    ("name", "flag"),
    [
        (name, each.name)
        for name in CALLS
        for each in inspect.signature(getattr(kernels, name)).parameters.values()
        if each.default is False
    ],
)
def test_a_mask_or_a_word_does_not_pass_for_a_flag(name, flag):
    for wrong in (X > 0, "false"):
        with pytest.raises(UsageError, match=f"{flag} must be True or False"):
            call(name, **{flag: wrong})


@pytest.mark.parametrize("number", [1e39, 10**400], ids=["float", "int"])
@pytest.mark.parametrize(
    ("name", "argument"),
    [
        ("sgemm", "alpha"),
        ("sgemm", "beta"),
        ("attention", "scale"),
        ("scaled_matmul", "scale_b"),
        ("rope", "base"),
    ],
)
def test_a_number_that_f32_cannot_hold_is_named(name, argument, number):
    with pytest.raises(UsageError, match=f"{argument} is too large for f32"):
        call(name, **{argument: number})


@pytest.mark.parametrize("strides", [(0, 4), (4, 4), (-4, 4)])
@pytest.mark.parametrize("name", ["add", "matmul"])
def test_an_out_whose_elements_share_memory_is_refused(name, strides):
    with pytest.raises(UsageError, match="share memory"):
        call(name, out=as_strided(np.zeros(8, "f4")[4:], (2, 2), strides))


@pytest.mark.parametrize(
    ("name", "changes", "words"),
    [
        ("sum", {"dim": True}, "dim must name axes"),
        ("grouped_matmul", {"counts": X[0, :1]}, "counts must be integers, not f32"),
        ("matmul", {"variant": "gemm_sm90/v1"}, "only in bf16, f16, not in f32"),
        ("attention", {"variant": "wide", "v": np.ones((1, 1, 2, 136), "f2")}, "up to 128, not of 136"),
    ],
)
def test_what_no_gpu_could_do_is_a_misuse(name, changes, words):
    with pytest.raises(UsageError, match=words):
        call(name, **changes)


@pytest.mark.parametrize(("name", "argument"), [("add", "y"), ("sgemm", "b"), ("qkv_projection", "weight")])
def test_a_new_result_is_on_the_device_if_any_operand_is(name, argument):
    there = Device("sim:sm_90a").from_numpy(CALLS[name][argument])
    result = call(name, **{argument: there}, variant="scalar" if name == "add" else "naive")
    assert type(result[0] if isinstance(result, tuple) else result) is type(there)
