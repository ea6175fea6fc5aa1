import numpy as np
import pytest

from asmgen.kernels.gemm.costs import Sizes, nanoseconds
from asmgen.kernels.gemm.designs import CANDIDATES
from asmgen.kernels.gemm.hopper import NAME, Gemm
from asmgen.ptx import f16


def cheapest(m, n, k):
    return min(CANDIDATES, key=lambda design: nanoseconds(Gemm(design, f16), Sizes((m, n), k), 132))


def assert_multiplies(device, gemm, k):
    rows, columns = gemm.design.tile
    m, n = rows + 24, columns + 8
    shapes = {"a": (m, k), "b": (k, n), "c": (m, n)}
    random = np.random.default_rng(0)
    a, b, c = (
        random.integers(-2, 3, shape).astype("f2", "CF"[getattr(gemm, f"{name}_column_major")])
        for name, shape in shapes.items()
    )
    kernel = device.load(gemm.module(device.target))[NAME]
    maps = [tile.tensor_map(matrix) for tile, matrix in zip(gemm.tiles(), (a, b, c), strict=True)]
    kernel.launch(*maps, m, n, k, grid=gemm.design.blocks((m, n), kernel.resident_blocks()))
    np.testing.assert_array_equal(c, a.astype("f4") @ b.astype("f4"))


def test_every_candidate_can_be_laid_out_in_either_order():
    for design in CANDIDATES:
        assert design.stages >= 4
        Gemm(design, f16).tiles()
        Gemm(design, f16, True, True, True).tiles()


def test_the_choice_fills_the_device_with_the_largest_tiles_that_do():
    assert np.prod(cheapest(16384, 16384, 4096).tile) == 128 * 256
    assert 100 <= cheapest(1280, 1280, 1280).blocks((1280, 1280), 132) <= 132
    assert cheapest(128, 128, 32768).split > 2


@pytest.mark.target("sm_90a")
@pytest.mark.parametrize(
    ("tile", "cluster"), [((128, 160), (2, 1)), ((192, 64), (1, 1)), ((256, 16), (1, 1))], ids=str
)
def test_odd_panels_three_consumers_and_two_slabs_multiply(device, tile, cluster):
    (design,) = (each for each in CANDIDATES if (each.tile, each.cluster) == (tile, cluster))
    assert_multiplies(device, Gemm(design, f16, c_column_major=cluster == (1, 1)), k=8)


@pytest.mark.hardware
@pytest.mark.target("sm_90a")
@pytest.mark.parametrize("index", range(len(CANDIDATES)))
def test_every_candidate_multiplies(device, index):
    orders = [bool(index >> bit & 1) for bit in range(3)]
    assert_multiplies(device, Gemm(CANDIDATES[index], f16, *orders), k=328)
