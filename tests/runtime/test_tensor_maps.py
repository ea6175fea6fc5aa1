"""Tensor maps are checked, with the broken rule named, before a back end encodes them."""

import dataclasses

import numpy as np
import pytest

from asmgen.core.dtypes import b16, bf16, f16, u4
from asmgen.core.errors import LaunchError
from asmgen.ir import Parameter
from asmgen.runtime import TensorMap, tma_obstacle, view_of
from tests.runtime.host_backend import array_at, kernel_of

ANY_MAP = Parameter("a", "bytes", 128)


def aligned(*shape):
    count = int(np.prod(shape))
    block = np.zeros(count + 8, np.float16)
    return block[-block.ctypes.data % 16 // 2 :][:count].reshape(shape)


@pytest.mark.parametrize(
    ("array", "complaint"),
    [
        (aligned(8, 16).T, "last axis must be contiguous"),
        (aligned(8, 16)[:, 1:], "starts 2 past one"),
        (aligned(8, 12), "multiples of 16 bytes, and that of axis 0 is 24"),
        (aligned(8, 16)[::-1], "that of axis 0 is -32"),
        (aligned(0, 16), "from 1 to"),
        (np.broadcast_to(aligned(8), (2**31 + 1, 8)), "from 1 to"),
        (aligned(1, 1, 1, 1, 1, 8), "1 to 5 axes"),
    ],
)
def test_an_array_that_the_copy_engine_cannot_take_is_told_why(host, array, complaint):
    assert complaint in tma_obstacle(array)
    box = (1, 1, 1, 1, 8)[-array.ndim :]
    with pytest.raises(LaunchError, match=f"argument 1 .*{complaint}"):
        kernel_of(host, ANY_MAP).launch(TensorMap(array, f16, box), grid=1)


@pytest.mark.parametrize(
    "array", [aligned(8, 16)[2:, 8:11], aligned(1, 5), aligned(8, 16)[:, ::16], aligned(3)]
)
def test_ragged_rows_and_axes_of_one_element_hinder_only_stores(array):
    assert tma_obstacle(array) is None
    assert "overrun each row" in tma_obstacle(array, store=True)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"box": (300, 8)}, "from 1 to 256"),
        ({"box": (8, 4)}, "multiple of 16 bytes long"),
        ({"box": (8, 64), "swizzle": 64}, "fit in the 64-byte swizzle"),
        ({"box": (8,)}, "as many axes"),
        ({"box": 8}, "a box is a tuple"),
        ({"box": (256, 256)}, "shared memory"),
        ({"swizzle": 16}, "0, 32, 64 or 128"),
        ({"l2_promotion": 32}, "l2_promotion"),
        ({"dtype": bf16}, "its array holds f16"),
        ({"dtype": u4}, "its array holds f16"),
        ({"dtype": np.float16}, "one of asmgen's"),
        ({"dtype": b16, "fill_nan": True}, "fill_nan needs"),
        ({"array": 3}, "not int"),
    ],
)
def test_a_broken_rule_is_named(host, change, complaint):
    tensor_map = dataclasses.replace(TensorMap(aligned(8, 16), f16, (8, 8)), **change)
    with pytest.raises(LaunchError, match=complaint):
        kernel_of(host, ANY_MAP).launch(tensor_map, grid=1)


@pytest.mark.parametrize("expected", [{"dtype": bf16}, {"box": (8, 16)}, {"swizzle": 32}])
def test_a_map_must_be_the_one_that_the_kernel_was_written_for(host, expected):
    kernel = kernel_of(host, Parameter("a", "tensor_map", 128, **expected))
    with pytest.raises(LaunchError, match="the kernel expects"):
        kernel.launch(TensorMap(aligned(8, 16), f16, (8, 8)), grid=1)


def test_a_map_is_encoded_once_for_each_layout(host):
    kernel, array = kernel_of(host, ANY_MAP), host.empty((8, 16), f16)
    narrower = dataclasses.replace(view_of(array), shape=(8, 8))
    for source, box in [(array, (8, 8)), (narrower, (8, 8)), (array, (4, 8)), (view_of(array).T.T, [8, 8])]:
        kernel.launch(TensorMap(source, f16, box), grid=1)
    encoded = [(layout.shape, layout.strides, layout.box) for layout in host.backend.layouts]
    assert encoded == [((8, 16), (32, 2), (8, 8)), ((8, 8), (32, 2), (8, 8)), ((8, 16), (32, 2), (4, 8))]


def test_a_host_array_behind_a_map_is_copied_in_and_back(host):
    whole = aligned(4, 16)
    part = whole[:, 8:]
    host.backend.kernel = lambda launch: array_at(*launch.unpack("Q120x"), part).fill(1)
    kernel_of(host, ANY_MAP).launch(TensorMap(part, f16, (4, 8)), grid=1)
    assert (part.sum(), whole.sum()) == (32, 32)
