"""Launches on a real GPU."""

import dataclasses
import struct
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from asmgen.core.dtypes import as_dtype, f32, u32
from asmgen.core.errors import AssemblyError, KernelWarning, LaunchError, ToolError
from asmgen.ptx import ptxas
from asmgen.ptx.dialect import parse
from asmgen.runtime import TensorMap, tma_obstacle, view_of
from tests.runtime.cuda import kernels
from tests.runtime.host_backend import error_after_fork

pytestmark = [pytest.mark.target("sm_75"), pytest.mark.hardware]
needs_hopper = pytest.mark.target("sm_90")


def check_saxpy(kernel):
    x, y = np.random.default_rng(0).integers(-99, 99, (2, 1001)).astype(np.float32)
    expected = np.concatenate([y[:1], 0.5 * x[1:] + y[1:]])
    kernel.launch(0.5, x[1:], y[1:], 1000, grid=4)
    np.testing.assert_array_equal(y, expected)


def test_numpy_arrays_are_copied_in_and_back(device):
    kernel = device.load(kernels.saxpy())["saxpy"]
    check_saxpy(kernel)
    assert 0 < kernel.resources.registers < 32


def test_parameters_land_where_the_kernel_reads_them(device):
    out = np.zeros(40, np.uint8)
    device.load(parse(kernels.ECHO))["echo"].launch(
        -3, 0.1, np.float16(2), bytes(range(16)), out, grid=1, block=1
    )
    assert out.tobytes() == struct.pack("<qde6x", -3, 0.1, 2) + bytes(range(16))


def test_a_raw_address_must_be_the_devices(device):
    kernel, x = device.load(kernels.saxpy())["saxpy"], device.from_numpy(np.ones(4, np.float32))
    kernel.launch(2.0, x.address, x.address + 8, 2, grid=1)
    assert x.to_numpy().tolist() == [1, 1, 3, 3]
    with pytest.raises(LaunchError, match="no address"):
        kernel.launch(2.0, 4096, x, 2, grid=1)


def test_threads_with_no_context_launch_side_by_side(device):
    kernel, ones = device.load(kernels.saxpy())["saxpy"], device.from_numpy(np.ones(8, np.float32))

    def accumulate(step):
        total = device.from_numpy(np.zeros(8, np.float32))
        for _ in range(500):
            kernel.launch(float(step), ones, total, 8, grid=1)
        return total.to_numpy()[0]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(accumulate, range(4))) == [0, 500, 1000, 1500]


def test_a_graph_replays_and_is_timed(device):
    x, y = (device.from_numpy(np.full(8, value, np.float32)) for value in (1, 0))
    doomed = [device.empty(8, f32)]

    def work():
        kernel = device.load(kernels.saxpy())["saxpy"]
        doomed.clear()
        for _ in range(10):
            kernel.launch(1.0, x, y, 8, grid=1)

    with pytest.raises(ZeroDivisionError):
        device.capture(lambda: 1 / 0)
    graph = device.capture(work)
    assert y.to_numpy()[0] == 0
    graph.replay()
    assert 1e-6 < graph.time() < 1
    assert y.to_numpy()[0] == 20


@needs_hopper
@pytest.mark.parametrize(
    "options",
    [
        {"shared": 40_000},
        {"shared": 70_000, "cluster": 2, "overlap": True},
        {"shared": 16, "cluster": 16},
        {"shared": 16, "cooperative": True},
        {"shared": 16, "cooperative": True, "cluster": 2},
    ],
)
def test_the_kernel_sees_the_clusters_and_shared_memory_asked_for(device, options):
    out = np.zeros((32, 2), np.uint32)
    device.load(parse(kernels.PROBE))["probe"].launch(out, grid=32, block=32, **options)
    assert out.tolist() == [[options.get("cluster", 1), options["shared"]]] * 32


@needs_hopper
def test_the_grid_counts_blocks_even_where_the_driver_counts_clusters(device):
    total = np.zeros(1, np.uint32)
    device.load(parse(kernels.COUNT_BLOCKS))["count"].launch(total, grid=(6, 5))
    assert total[0] == 6 * 5 * 32


@needs_hopper
def test_occupancy_is_what_a_cooperative_grid_can_have(device):
    kernel, shared = device.load(parse(kernels.PROBE))["probe"], device.target.shared_bytes - 20_000
    assert kernel.resident_blocks(32, shared) == device.multiprocessors
    assert 0 < kernel.resident_clusters(32, shared, cluster=2) <= device.multiprocessors // 2
    out = device.empty((device.multiprocessors, 2), u32)
    kernel.launch(out, grid=device.multiprocessors, block=32, shared=shared, cooperative=True)
    assert (out.to_numpy() == [1, shared]).all()


def copy_box(device, source, target, box, **settings):
    maps = [TensorMap(array, as_dtype(source.dtype), box, **settings) for array in (source, target)]
    kernel = device.load(kernels.box_copy(len(box)))["copy"]
    kernel.launch(int(np.prod(box)) * source.itemsize, *maps, grid=1, block=1, shared=kernels.BOX_COPY_SHARED)


@needs_hopper
@pytest.mark.parametrize("dtype", ["e4m3", "bf16", "s16", "f32", "f64"])
@pytest.mark.parametrize(
    ("cut", "box", "swizzle"),
    [
        (np.s_[1, 2], (32,), 0),
        (np.s_[1, ::2, 16:], (4, 16), 0),
        (np.s_[1, :1], (4, 16), 128),
        (np.s_[:, 1:, :16], (2, 8, 16), 128),
    ],
)
def test_a_tensor_map_moves_its_box_and_nothing_else(device, dtype, cut, box, swizzle):
    source = np.random.default_rng(0).integers(1, 9, (3, 6, 64)).astype(as_dtype(dtype).numpy)
    target, expected = np.zeros_like(source), np.zeros_like(source)
    corner = tuple(map(slice, box))
    expected[cut][corner] = source[cut][corner]
    copy_box(device, source[cut], target[cut], box, swizzle=swizzle)
    assert target.tobytes() == expected.tobytes()


@needs_hopper
def test_a_tensor_map_takes_broadcast_rows_and_fills_outside_them(device):
    row, target = np.arange(8, dtype=np.float32), np.zeros((4, 8), np.float32)
    copy_box(device, np.broadcast_to(row[:5], (3, 5)), target, (4, 8), fill_nan=True)
    expected = np.full((4, 8), np.nan)
    expected[:3, :5] = row[:5]
    np.testing.assert_array_equal(target, expected)


@needs_hopper
@pytest.mark.parametrize("width", [3, 4, 5, 8])
def test_a_store_overruns_a_row_just_when_we_say_that_it_would(device, width):
    whole = device.from_numpy(np.zeros((4, 16), np.float32))
    part = dataclasses.replace(view_of(whole), shape=(3, width))
    copy_box(device, np.ones((4, 16), np.float32), part, (4, 16))
    assert (whole.to_numpy().sum() == 3 * width) == (tma_obstacle(part, store=True) is None)


def test_a_strided_view_is_only_changed_where_it_has_elements(device):
    x, y = np.ones(8, np.float32), np.zeros(8, np.float32)
    device.load(kernels.saxpy())["saxpy"].launch(1.0, x, view_of(y[::7]), 8, grid=1)
    assert y.tolist() == [1, 0, 0, 0, 0, 0, 0, 1]


def test_without_ptxas_the_driver_assembles(device, monkeypatch):
    def missing():
        raise ToolError("ptxas was not found")

    monkeypatch.setattr(ptxas, "find_ptxas", missing)
    with pytest.warns(KernelWarning, match="without the options -O1"):
        kernel = device.load(kernels.saxpy(), options=["-O1"])["saxpy"]
    check_saxpy(kernel)
    assert 0 < kernel.resources.registers < 32
    with pytest.raises(AssemblyError) as caught:
        device.load(parse(kernels.ECHO.replace("ld.param.u16", "ld.param.u17") + "// é"))
    assert caught.value.line == 13


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_process_is_told_why_it_has_no_gpu(device):
    kernel, x = device.load(kernels.saxpy())["saxpy"], device.empty(1, f32)
    for _ in range(2):
        kernel.launch(1.0, x, x, 0, grid=1)
    assert "'spawn'" in error_after_fork(lambda: kernel.launch(1.0, x, x, 0, grid=1))


def test_a_fault_is_reported_as_one(device):
    # A fault leaves the driver unusable, so it gets a process of its own.
    program = (
        "from asmgen.runtime import Device; from tests.runtime.cuda.kernels import saxpy;"
        f"device = Device({device.name!r});"
        "device.load(saxpy())['saxpy'].launch(1.0, None, device.empty(1, 'f32'), 1, grid=1);"
        "device.synchronize()"
    )
    last_words = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    assert "KernelFault: <string>:1: error[device-fault]" in last_words
    assert last_words.count("Traceback") == 1
