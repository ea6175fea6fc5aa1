import numpy as np
import pytest

import asmgen
from asmgen import UsageError
from asmgen.bench import Problem
from asmgen.kernels import catalogue, grouped_matmul
from asmgen.kernels.gemm.designs import fitted
from asmgen.kernels.grouped.launch import launch
from asmgen.ptx import bf16
from asmgen.runtime import view_of

FAMILY = catalogue["grouped_matmul"]
on_hopper = pytest.mark.target("sm_90a")


def integers(shape, seed=0):
    return np.random.default_rng(seed).integers(-3, 4, shape).astype("f2")


def product(a, b, counts):
    """Each row by its own matrix, and NaNs in a row that has none."""
    c = np.full((*a.shape[:-1], b.shape[-1]), np.nan, "f2")
    for group, count in enumerate(counts):
        rows = np.s_[group, :count] if a.ndim == 3 else np.s_[sum(counts[:group]) : sum(counts[: group + 1])]
        c[rows] = a[rows].astype("f4") @ b[group].astype("f4")
    return c


def on_device(device, a, b, counts):
    out = device.from_numpy(np.full((*a.shape[:-1], b.shape[-1]), np.nan, "f2"))
    return grouped_matmul(*map(device.from_numpy, (a, b, counts)), out=out).to_numpy()


def test_the_largest_kernel_checks_clean_and_assembles_with_no_spill_or_note():
    module = FAMILY.variants["contiguous"].module("sm_90a", bf16)
    binary = module.assemble()
    assert asmgen.check(module) == []
    assert binary.diagnostics == ()
    assert binary.resources["grouped_matmul"].spill_stores == 0


@pytest.mark.parametrize(
    ("a", "b", "counts", "options", "words"),
    [
        ((8,), (2, 8, 8), [1, 1], {}, r"a of \(M, K\) or \(G, M, K\)"),
        ((4, 8), (8, 8), [4], {}, r"b of \(G, K, N\)"),
        ((4, 8), (2, 8, 8), [1, 1], {"variant": "masked"}, r"masked takes a of \(G, M, K\) and"),
        ((4, 8), (2, 8, 8), [1, 1], {"variant": "mask"}, "it has contiguous, masked"),
        ((4, 7), (2, 8, 8), [1, 1], {}, "columns must match"),
        ((3, 4, 8), (2, 8, 8), [1, 1], {}, "a has 3 groups and b has 2"),
        ((4, 8), (2, 8, 8), [1, 1], {"out": np.ones((2, 8), "f2")}, r"out must be \(4, 8\)"),
        ((4, 8), (2, 8, 8), [4], {}, r"counts must be \(2,\)"),
        ((4, 8), (2, 8, 8), np.array([2, -1]), {}, r"counts\[1\] must be an integer from 0 to a's 4 rows"),
        ((4, 8), (2, 8, 8), np.array([2.0, 1.0]), {}, "counts must be integers, not f64"),
        ((2, 4, 8), (2, 8, 8), [1, 5], {}, r"counts\[1\] .* not 5"),
        ((4, 8), (2, 8, 8), [1, 4], {}, "add up to 5, and a has 4 rows"),
    ],
)
def test_misuse_is_named_before_any_device_is_needed(a, b, counts, options, words):
    with pytest.raises(UsageError, match=words):
        grouped_matmul(np.ones(a, "f2"), np.ones(b, "f2"), counts, **options)


@on_hopper
def test_counts_on_the_device_must_be_integers(device):
    with pytest.raises(UsageError, match=r"counts must be \(2,\) of s32.* of f32"):
        on_device(device, integers((4, 8)), integers((2, 8, 8)), np.ones(2, "f4"))


@on_hopper
@pytest.mark.parametrize("variant", ["contiguous", "masked"])
def test_the_catalogue_verifies_each_variant_on_its_own_operands(device, variant):
    assert Problem(FAMILY, (3, 5, 21, 45), bf16).verify(variant, device).is_right


def test_a_masked_answer_is_wrong_if_it_writes_a_row_too_many():
    problem = Problem(FAMILY, (3, 5, 8, 8), bf16).posed_to("masked")
    assert problem.judge(problem.expected).is_right
    assert not problem.judge(np.nan_to_num(problem.expected)).is_right


@on_hopper
@pytest.mark.parametrize(
    ("a", "columns", "counts"),
    [
        ((3, 70, 72), 136, [70, 0, 3]),
        ((90, 8), 24, [0] * 30 + [3, 0, 70, 1] + [0] * 62 + [1] * 5),
        ((70, 9, 8), 8, [1] + [0] * 31 + [9, 2] + [0] * 35 + [5]),
        ((8, 8), 8, [0, 0]),
    ],
    ids=["masked", "sparse", "sparse masked", "all empty"],
)
def test_groups_of_any_size_are_right_and_the_other_rows_are_left_alone(device, a, columns, counts):
    a, b = integers(a), integers((len(counts), a[-1], columns), 1)
    np.testing.assert_array_equal(on_device(device, a, b, np.int32(counts)), product(a, b, counts))


@on_hopper
@pytest.mark.parametrize("tile", [(128, 256), (64, 256)], ids=str)
def test_a_large_tile_stops_at_its_groups_end(device, tile):
    a, b, counts = integers((140, 8)), integers((3, 8, 24), 1), [1, 0, 137]
    out = device.from_numpy(np.full((140, 24), np.nan, "f2"))
    launch(fitted(*tile), *map(view_of, (device.from_numpy(a), b, out, np.int32(counts))), device)
    np.testing.assert_array_equal(out.to_numpy(), product(a, b, counts))


@on_hopper
@pytest.mark.parametrize(
    ("a", "given", "taken"),
    [
        ((20, 8), np.int32([3, -5, 2**31 - 1, 2**31 - 1, 7]), [3, 0, 17, 0, 0]),
        ((20, 8), np.int64([2, 1 - 2**32, 9, 2**32 + 1, 1]), [2, 0, 9, 9, 0]),
        ((3, 10, 8), np.int32([11, -(2**31), 4]), [10, 0, 4]),
    ],
)
def test_bad_counts_on_the_device_are_clamped_to_the_rows(device, a, given, taken):
    a, b = integers(a), integers((len(given), 8, 8), 1)
    np.testing.assert_array_equal(on_device(device, a, b, given), product(a, b, taken))


@on_hopper
@pytest.mark.parametrize("layout", ["column-major", "unaligned"])
def test_views_of_host_arrays_are_right(device, layout):
    a, b, counts = integers((24, 16)), integers((3, 16, 8), 1), [5, 0, 17]
    whole = np.full((26, 12), np.nan, "f2")
    if layout == "column-major":
        a, b = np.asfortranarray(a), b.swapaxes(1, 2).copy().swapaxes(1, 2)
    else:
        a, b = a[:, 1:], b[:, 1:, ::-1]
    expected = whole.copy()
    expected[1:25, 1:9] = product(a, b, counts)
    grouped_matmul(a, b, counts, out=whole[1:25, 1:9], device=device)
    np.testing.assert_array_equal(whole, expected)


@on_hopper
def test_the_result_may_overwrite_an_operand(device):
    a, b, counts = integers((16, 136)), integers((2, 136, 136), 1), [7, 9]
    x = device.from_numpy(a)
    grouped_matmul(x, b, counts, out=x)
    np.testing.assert_array_equal(x.to_numpy(), product(a, b, counts))


@on_hopper
@pytest.mark.parametrize("hidden", [16, 9])
def test_a_masked_result_may_be_the_next_operand_with_its_other_rows_never_written(device, hidden):
    a, up, down, counts = (
        integers((2, 6, 8)),
        integers((2, 8, hidden), 1),
        integers((2, hidden, 8), 2),
        [2, 5],
    )
    middle = grouped_matmul(device.from_numpy(a), up, counts)
    out = grouped_matmul(middle, down, counts, out=np.full((2, 6, 8), np.nan, "f2"))
    np.testing.assert_array_equal(out, product(product(a, up, counts), down, counts))


@on_hopper
@pytest.mark.parametrize(
    ("m", "n", "k", "counts"), [(0, 8, 8, [0]), (4, 0, 8, [4]), (4, 8, 0, [1, 2]), (4, 8, 8, [])]
)
def test_a_side_may_be_empty(device, m, n, k, counts):
    a, b, out = integers((m, k)), integers((len(counts), k, n)), np.full((m, n), np.nan, "f2")
    np.testing.assert_array_equal(grouped_matmul(a, b, counts, out=out, device=device), product(a, b, counts))


@on_hopper
@pytest.mark.hardware
def test_pytorch_tensors_on_the_host_give_one_there(device):
    torch = pytest.importorskip("torch")
    a, b, counts = integers((8, 8)), integers((2, 8, 8), 1), [3, 5]
    c = grouped_matmul(torch.from_numpy(a), torch.from_numpy(b), torch.tensor(counts), device=device)
    np.testing.assert_array_equal(c.numpy(), product(a, b, counts))


@on_hopper
@pytest.mark.hardware
def test_a_graph_follows_the_counts_that_it_finds_at_each_replay(device):
    torch = pytest.importorskip("torch")
    a, b = integers((3000, 256)), integers((40, 256, 512), 1)
    x, y, experts = (torch.from_numpy(each).to(device.name) for each in (a, b, np.zeros((3000, 1), "i8")))
    numbers, out = torch.arange(40, device=device.name), x.new_empty((3000, 512))

    def layer():
        grouped_matmul(x, y, (experts == numbers).sum(0), out=out)

    layer()
    graph = device.capture(layer)
    for used in (40, 3):
        routed = np.random.default_rng(used).integers(0, used, 3000)
        experts.copy_(torch.from_numpy(routed)[:, None])
        graph.replay()
        np.testing.assert_array_equal(out.cpu().numpy(), product(a, b, np.bincount(routed, minlength=40)))
