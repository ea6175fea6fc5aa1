"""From a decorated function to a launch: arguments, variants, notebooks, and the builders' own parts."""

import linecache
import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from asmgen import LaunchError, UsageError, check, lang, ptx, read, sim
from asmgen.lang import Ptr, Tensor, bf16, f32, s64, u32
from asmgen.lang.launching import Launcher
from asmgen.runtime import view_of
from asmgen.tile import Accumulator, Ring, Tile

ROOT = Path(__file__).parents[2]


@lang.kernel(block=256)
def histogram(values: Tensor[f32], bins: Tensor[u32], width: f32) -> None:
    for i in range(lang.global_id.x, len(values), lang.global_size.x):
        if values[i] >= 0:
            lang.atomic_add(bins, min(u32(values[i] / width), len(bins) - 1), 1)


def counted(values, bins=6):
    return np.bincount(np.minimum(values[values >= 0] * 2, bins - 1).astype(int), minlength=bins)


VALUES = np.random.default_rng(0).standard_normal(900, np.float32)


@pytest.mark.parametrize("chosen", [slice(None), slice(None, None, -3), slice(0)])
def test_the_histogram_counts(gpu, chosen):
    bins = np.zeros(12, np.uint32)
    histogram.launch(VALUES[chosen], bins[::2], 0.5, grid=2, device=gpu)
    np.testing.assert_array_equal(bins[::2], counted(VALUES[chosen]))


def test_a_repeated_launch_takes_a_shortcut_whatever_the_sizes(gpu, monkeypatch):
    def launch(size, dtype=np.float32):
        bins = gpu.from_numpy(np.zeros(6, np.uint32))
        histogram[2](gpu.from_numpy(VALUES[:size].astype(dtype)), bins, 0.5)
        np.testing.assert_array_equal(bins.to_numpy(), counted(VALUES[:size]))

    launch(100)
    with pytest.raises(LaunchError, match="expected an array of f32, got one of f64"):
        launch(100, np.float64)
    monkeypatch.delattr(Launcher, "choose")
    launch(333)


def test_a_huge_grid_gets_wide_indices_even_after_a_shortcut(device):
    @lang.kernel(block=1024)
    def count(out: Tensor[s64]) -> None:
        if lang.block_id.x == 0 and lang.thread_id.x == 0:
            out[0] = lang.global_size.x

    out = device.empty(1, s64)
    for blocks in (2, 2**22 + 1):
        with sim.sample([0]):
            count[blocks](out)
        assert out.to_numpy()[0] == blocks * 1024


@pytest.mark.hardware
@pytest.mark.parametrize("library", ["torch", "cupy"])
def test_arrays_of_other_libraries_serve_with_any_strides(device, library):
    space = pytest.importorskip(library)
    values = space.asarray(VALUES, **({"device": "cuda"} if library == "torch" else {}))
    for chosen in [slice(None), slice(1, None, 3), slice(2, None, 3), slice(1, None, 2), slice(50)] * 2:
        bins = device.from_numpy(np.zeros(6, np.uint32))
        histogram[2](values[chosen], bins, 0.5)
        np.testing.assert_array_equal(bins.to_numpy(), counted(VALUES[chosen]))


@pytest.mark.hardware
def test_more_than_two_to_the_31_elements(device):
    torch = pytest.importorskip("torch")
    values, bins = torch.zeros(2**31 + 1000, device="cuda"), device.from_numpy(np.zeros(3, np.uint32))
    values[-7:] = 1
    histogram[2](values[:8], bins, 0.5)
    values[: 2**31 - 5] = -1
    histogram[4096](values, bins, 0.5)
    assert bins.to_numpy().tolist() == [8 + 998, 0, 7]


@lang.kernel(block=4)
def last(x: Tensor[f32], out: Tensor[s64]) -> None:
    for i in range(len(x) - 1 - lang.global_id.x, -1, -(2**30)):
        lang.atomic_add(out, 0, i * x[i].to(s64))


def test_a_huge_tensor_gets_wide_indices(gpu):
    size, out = 2**32 + 9, np.zeros(1, np.int64)
    x = np.broadcast_to(np.float32(1), size)
    last.launch(x, out, grid=1, device=gpu)
    assert out[0] == sum(sum(range(size - 1 - t, -1, -(2**30))) for t in range(4))


def test_small_tensors_get_narrow_indices():
    small, huge = (np.broadcast_to(np.float32(1), size) for size in (2**30, 2**30 + 1))
    sizes = [
        last.for_arguments(x, np.zeros(1, np.int64)).module("sm_80").signatures["last"].parameters[-1].size
        for x in (small, huge)
    ]
    assert sizes == [4, 8]


@lang.kernel(block=lambda threads: threads)
def scale(x: Tensor["dtype"], bias: Tensor[f32] | None, by: float, negate: bool, *, dtype=f32, threads=4):  # noqa: F821
    t = lang.thread_id.x
    x[t] = (-by if negate else by) * x[t] + (0 if bias is None else bias[t])


def test_types_sizes_and_absent_tensors_are_fixed_at_compile_time(gpu):
    x = np.arange(8, dtype=np.float16)
    scale.launch(x, None, 2, True, grid=1, device=gpu, dtype=lang.f16, threads=8)
    np.testing.assert_array_equal(x, -2 * np.arange(8))
    y = np.ones(4, np.float32)
    scale.launch(view_of(y), y.copy(), 2, False, grid=1, device=gpu)
    np.testing.assert_array_equal(y, [3] * 4)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((VALUES,), r"histogram\(values, bins, width\) takes 3 arguments, got 1"),
        ((VALUES, [1], 0.5), r"argument 2 \(bins: Tensor\[u32\]\): expected an array, got list"),
        ((VALUES, np.zeros(2, np.uint32), "wide"), r"argument 3 \(width: f32\): expected a number"),
    ],
)
def test_a_wrong_argument_is_named(device, arguments, message):
    with pytest.raises(LaunchError, match=message):
        histogram.launch(*arguments, grid=1, device=device)


def test_a_module_needs_the_types_of_its_tensors():
    @lang.kernel
    def generic(x: Tensor) -> None: ...

    with pytest.raises(UsageError, match="for_arguments"):
        generic.module("sm_90a")


A, B = Tile(bf16, (64, 64)), Tile(bf16, (64, 64), column_major=True)


@pytest.mark.target("sm_90a")
def test_tile_helpers_and_instructions_mix_with_python(device):
    @lang.kernel(block=160)
    def product(a: A, b: B, out: Ptr[f32], steps: u32) -> None:
        t, ring = lang.thread_id.x, Ring(2, 4, a=A, b=B)
        if t >= 128:
            if t == 128:
                for stage in ring.fill(steps):
                    stage.a.load(a, (0, stage.step * 64), stage.full)
                    stage.b.load(b, (stage.step * 64, 0), stage.full)
            return
        sums, taken = Accumulator(f32, 64, 64), 0
        for stage in ring.take(steps):
            sums.mma(stage.a, stage.b, accumulate=taken > 0)
            sums.wait()
            taken += 1
        for index, register in enumerate(sums.registers):
            row, column = sums.layout.element(u32(t), index)
            out[row * 64 + column] = ptx.ops.neg.f32(register) + taken

    draw = np.random.default_rng(0)
    a, b = (draw.integers(-3, 3, (64, 192)).astype(bf16.numpy) for _ in range(2))
    out = np.zeros((64, 64), np.float32)
    product.launch(A.tensor_map(a), B.tensor_map(b.T), out, 3, grid=1, device=device)
    np.testing.assert_array_equal(out, 3 - a.astype(np.float32) @ b.T.astype(np.float32))


def run_cell(text, name, names):
    """Run `text` as IPython does, which keeps a cell's lines under a name that is no file's."""
    linecache.cache[name] = (len(text), None, text.splitlines(keepends=True), name)
    exec(compile(text, name, "exec"), names)


def test_the_manuals_examples_work_as_cells_of_a_notebook():
    names = {}
    for number, cell in enumerate(
        re.findall(r"```python\n(.*?)```", (ROOT / "docs/lang.md").read_text("utf-8"), re.S)
    ):
        run_cell(cell, f"<ipython-input-{number}-0123abcd>", names)
    kernels = [each for each in names.values() if isinstance(each, lang.Kernel)]
    assert len(kernels) == 3
    for kernel in kernels:
        for target in ("sm_90a", "gfx942"):
            assert check(kernel.module(target)) == []
            kernel.module(target).assemble()


def test_the_example_computes_a_softmax(device, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["example", device.name])
    runpy.run_path(str(ROOT / "examples/lang_softmax.py"), run_name="__main__")


def test_only_the_vendor_in_use_is_imported():
    script = "import runpy, sys; runpy.run_path(sys.argv[1])['softmax'].module('sm_90a'); print(*sys.modules)"
    command = [sys.executable, "-c", script, str(ROOT / "examples/lang_softmax.py")]
    modules = subprocess.run(command, capture_output=True, text=True, check=True, cwd=ROOT).stdout.split()
    assert "asmgen.ptx" in modules
    assert "asmgen.gcn" not in modules


def test_a_module_takes_its_sizes_from_the_arrays_even_after_a_file(gpu, tmp_path):
    @lang.kernel(block=1)
    def measure(x: Tensor[f32, 2], out: Tensor[u32], more: u32) -> None:
        out[0], out[1], out[2] = x.shape[0], x.shape[1], len(out) + more

    measure.module(gpu.target).write(tmp_path / "measure")
    launch, out = gpu.load(read(tmp_path / "measure"))["measure"][1], np.zeros((2, 2), np.uint32)
    launch(np.zeros((3, 5), np.float32), out, 10)
    assert out.tolist() == [[3, 5], [14, 0]]
    with pytest.raises(LaunchError, match=r"x has 2 axes, unlike \(4,\)"):
        launch(np.zeros(4, np.float32), out, 10)
    with pytest.raises(LaunchError, match="x is small"):
        launch(np.broadcast_to(np.float32(0), (1 << 16, 1 << 15)), out, 10)
    with pytest.raises(LaunchError, match="got 2"):
        launch(out, out)
