"""The copy that brings any layout to one that the fast kernels take."""

import numpy as np
import pytest

from asmgen.kernels.common.copies.moves import clear, copy_to
from asmgen.ptx import bf16, e4m3, f32, f64
from asmgen.runtime import view_of

pytestmark = pytest.mark.target("sm_75")


@pytest.mark.parametrize("dtype", [e4m3, bf16, f32, f64], ids=str)
def test_elements_of_any_size_are_copied_between_strided_views(device, dtype):
    source = np.random.default_rng(0).normal(size=(2, 70, 9)).astype(dtype.numpy).transpose(0, 2, 1)[:, ::-1]
    memory = np.ones((2, 9, 141), dtype.numpy)
    expected = memory.copy()
    expected[..., 1::2] = source
    copy_to(view_of(memory[..., 1::2]), view_of(source), device)
    assert memory.tobytes() == expected.tobytes()


@pytest.mark.parametrize("columns", [512, 1025, 1151])
def test_long_lines_are_copied_up_to_their_ends_and_no_further(device, columns):
    source = np.random.default_rng(0).integers(1, 1 << 16, (2, columns), "u2")
    memory = np.zeros((2, 1200), "u2")
    copy_to(view_of(memory[:, :columns]), view_of(source), device)
    np.testing.assert_array_equal(memory, np.pad(source, ((0, 0), (0, 1200 - columns))))


@pytest.mark.parametrize("dtype", [e4m3, f32], ids=str)
def test_clearing_touches_only_the_view(device, dtype):
    memory = np.ones((3, 5), dtype.numpy)
    clear(view_of(memory[:, :4]), device)
    assert memory.astype("f4").tolist() == [[0, 0, 0, 0, 1]] * 3


@pytest.mark.parametrize("shape", [(264, 80), (260, 80), (7, 21), (3, 9)])
def test_bytes_change_order_up_to_every_edge(device, shape):
    rows, columns = shape
    source = np.random.default_rng(0).integers(1, 256, (columns, 264), "u1").T[:rows]
    memory = np.zeros((rows + 1, 96), "u1")
    copy_to(view_of(memory[:rows, :columns]), view_of(source), device)
    np.testing.assert_array_equal(memory, np.pad(source, ((0, 1), (0, 96 - columns))))
