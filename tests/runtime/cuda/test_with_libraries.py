"""Launches on the GPU arrays, streams and graphs of PyTorch, CuPy and JAX."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from asmgen.core.dtypes import bf16, e4m3, e5m2, f16, f32
from asmgen.core.errors import LaunchError, UsageError
from asmgen.runtime import device_for, empty_like, view_of
from asmgen.runtime.dispatcher import Dispatcher
from asmgen.runtime.streams import stream_handle
from tests.runtime.cuda import kernels

pytestmark = pytest.mark.target("sm_75")

N = 1000
SPIN = 200_000_000
"""GPU cycles for which a stream is kept busy, so that work which fails to wait for it runs first."""


@pytest.fixture
def index(device):
    if not device.name.startswith("cuda:"):
        pytest.skip(f"array libraries have no arrays on {device.name}")
    return int(device.name.removeprefix("cuda:"))


@pytest.fixture
def torch(index):
    torch = pytest.importorskip("torch")
    with torch.cuda.device(index):
        yield torch


@pytest.fixture
def cupy(index):
    cupy = pytest.importorskip("cupy")
    with cupy.cuda.Device(index):
        yield cupy


@pytest.fixture
def jnp(index):
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = pytest.importorskip("jax")
    with jax.default_device(jax.devices("gpu")[index]):
        yield jax.numpy


@pytest.fixture
def saxpy(device):
    dispatcher = Dispatcher(kernels.saxpy, "saxpy")
    dispatcher.loaded(device)
    return dispatcher.launcher(4)


def test_views_and_new_arrays_agree_with_pytorch(device, torch):
    for theirs, ours in [(torch.bfloat16, bf16), (torch.float8_e4m3fn, e4m3), (torch.float8_e5m2, e5m2)]:
        tensor = torch.empty(4, 6, dtype=theirs, device="cuda")[1:].T
        view, made = view_of(tensor), empty_like(torch.empty(1, device="cuda"), (2, 3), ours)
        assert (view.address, view.shape, view.strides, view.dtype) == (
            tensor.data_ptr(),
            (6, 3),
            (1, 6),
            ours,
        )
        assert (made.shape, made.dtype, made.device) == ((2, 3), theirs, tensor.device)
        assert device_for(tensor) is device_for(device=tensor.device) is device
    for odd in (torch.ones(2, device="meta"), torch.ones(2, device="cuda").to_sparse()):
        with pytest.raises(UsageError):
            view_of(odd)


def test_views_and_new_arrays_agree_with_cupy(device, cupy):
    array = cupy.zeros((4, 6), "float16")[1:].T
    view, made = view_of(array), empty_like(array, dtype=f32)
    assert (view.address, view.strides, view.dtype, view.device) == (array.data.ptr, (1, 6), f16, device.name)
    assert (type(made), made.shape, made.dtype) == (cupy.ndarray, (6, 3), np.float32)


def test_jax_arrays_are_read_and_made(device, jnp, saxpy):
    for dtype in (bf16, e4m3):
        view = view_of(empty_like(jnp.ones(2), (3, 5), dtype))
        assert (view.shape, view.strides, view.dtype, view.device) == ((3, 5), (5, 1), dtype, device.name)
    y = jnp.arange(N, dtype="float32") + 1
    saxpy(2.0, jnp.arange(N, dtype="float32"), y, N)
    np.testing.assert_array_equal(y - 1, 3 * np.arange(N))


def test_a_repeated_launch_still_checks_its_tensors(torch, saxpy):
    x = torch.ones(2 * N, device="cuda")
    for _ in range(2):
        saxpy(2.0, x, torch.nn.Parameter(x), 0)
        saxpy(2.0, x, x, 0)
    for y, complaint in [(x.half(), "one of f16"), (x[::2], "not contiguous"), (x.cpu(), "on the cpu")]:
        with pytest.raises(LaunchError, match=rf"argument 3 \(y.*{complaint}"):
            saxpy(2.0, x, y, N)


def test_a_repeated_launch_still_checks_its_cupy_arrays(cupy, saxpy):
    x = cupy.ones(2 * N, "float32")
    for _ in range(2):
        saxpy(2.0, x, x, 0)
    shifted = x.view("uint8")[1:-3].view("float32")
    for y, complaint in [
        (x.astype("int32"), "one of s32"),
        (x[::2], "not contiguous"),
        (shifted, "multiple of 4"),
    ]:
        with pytest.raises(LaunchError, match=rf"argument 3 \(y.*{complaint}"):
            saxpy(2.0, x, y, N)


def test_tensors_that_are_all_on_the_cpu_are_copied(torch, saxpy):
    y = torch.ones(N)
    saxpy(2.0, torch.ones(N), y, N)
    assert y.tolist() == [3] * N


def test_a_launch_follows_pytorchs_current_stream(torch, saxpy):
    x, y = torch.zeros(2, N, device="cuda")
    for turn, given in enumerate([x, x, view_of(x), x.data_ptr()], 1):
        torch.cuda.synchronize()
        with torch.cuda.stream(torch.cuda.Stream()):
            x.zero_()
            torch.cuda._sleep(SPIN)
            x.fill_(1)
            saxpy(1.0, given, y.data_ptr() if turn == 4 else y, N)
            assert y.tolist() == [turn] * N


def test_arrays_of_two_libraries_are_ordered_with_both_streams(torch, cupy, saxpy):
    x, y = cupy.ones(N, "float32"), torch.zeros(N, device="cuda")
    for turn in (1, 2):
        torch.cuda.synchronize()
        with torch.cuda.stream(torch.cuda.Stream()), cupy.cuda.Stream(non_blocking=True):
            torch.cuda._sleep(SPIN)
            y.fill_(turn)
            saxpy(1.0, x, y, N)
            assert y.tolist() == [turn + 1] * N


def test_pytorch_captures_a_launch(torch, saxpy):
    x, y = torch.ones(N, device="cuda"), torch.zeros(N, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        saxpy(1.0, x, y, N)
        saxpy(1.0, x, y, N)
        Dispatcher(kernels.saxpy, "saxpy").launcher(4)(1.0, x, y, N)
    assert y[0] == 0
    graph.replay()
    assert y[0] == 3


def test_pytorchs_capture_survives_the_end_of_one_of_our_graphs(device, torch, saxpy):
    x = torch.ones(N, device="cuda")
    ours, theirs = [device.capture(lambda: saxpy(1.0, x, x, N))], torch.cuda.CUDAGraph()
    with torch.cuda.graph(theirs):
        saxpy(1.0, x, x, N)
        ours.clear()
    theirs.replay()
    assert x[0] == 2


def test_cupy_captures_a_launch(cupy, saxpy):
    x, y = cupy.ones(N, "float32"), cupy.zeros(N, "float32")
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        saxpy(1.0, x, y, N)
        saxpy(1.0, x, y, N)
        graph = stream.end_capture()
        assert y[0] == 0
        graph.launch()
        assert y[0] == 2


def test_our_graph_captures_pytorchs_and_cupys_work(device, torch, cupy, saxpy):
    a, product = torch.ones(2, 64, 64, device="cuda")
    x, y = cupy.ones(N, "float32"), cupy.zeros(N, "float32")

    def work():
        torch.matmul(a, a, out=product)
        cupy.add(x, x, out=x)
        saxpy(1.0, x, y, N)

    graph = device.capture(work)
    assert (product[0, 0].item(), x[0].item(), y[0].item()) == (1, 1, 0)
    graph.replay()
    assert (product[0, 0].item(), x[0].item(), y[0].item()) == (64, 2, 2)


def test_our_graph_keeps_the_scratch_that_its_work_made(device, torch, saxpy):
    x, y = torch.ones(N, device="cuda"), torch.zeros(N, device="cuda")

    def work():
        saxpy(1.0, empty_like(x).fill_(2), y, N)

    graph = device.capture(work)
    later = []
    device.capture(lambda: later.append(torch.empty_like(x)))
    later[0].fill_(7)
    graph.replay()
    assert (y[0].item(), later[0][0].item()) == (2, 7)


def test_each_kind_of_stream_is_taken(device, torch, cupy):
    from cuda.bindings import driver

    kernel, x = device.load(kernels.saxpy())["saxpy"], torch.ones(N, device="cuda")
    ours = torch.cuda.Stream()
    for stream in (ours, cupy.cuda.Stream(), driver.CUstream(ours.cuda_stream), ours.cuda_stream):
        device.synchronize()
        kernel.launch(1.0, x, x, N, grid=4, stream=stream)
    device.synchronize()
    assert x[0] == 16


def test_a_stream_of_torch_accelerator_is_taken(torch):
    if not hasattr(torch.Stream, "native_handle"):
        pytest.skip("this PyTorch's generic streams don't give their handles")
    with torch.cuda.stream(side := torch.cuda.Stream()):
        assert stream_handle(torch.accelerator.current_stream()) == side.cuda_stream


def test_a_new_thread_is_left_with_no_context(torch, saxpy):
    from cuda.bindings import driver

    x, contexts = torch.ones(N, device="cuda"), []

    def launch():
        saxpy(1.0, x, x, N)
        saxpy(1.0, x, x, N)
        contexts.append(int(driver.cuCtxGetCurrent()[1]))

    thread = threading.Thread(target=launch)
    thread.start()
    thread.join()
    assert (contexts, x[0].item()) == ([0], 4)


@pytest.mark.parametrize("how", ["default stream", "own stream", "graph"])
def test_a_launch_survives_a_change_of_context(device, index, saxpy, how):
    from cuda.bindings import driver

    x = device.from_numpy(np.ones(N, np.float32))
    _, ours = driver.cuDevicePrimaryCtxRetain(index)
    _, other = driver.cuCtxCreate(None, 0, index)
    driver.cuCtxPopCurrent()

    def launch_under_each():
        for context in (ours, ours, other, other, ours, ours, driver.CUcontext(0), driver.CUcontext(0)):
            driver.cuCtxSetCurrent(context)
            saxpy(1.0, x, x, N)
            assert int(driver.cuCtxGetCurrent()[1]) == int(context)
        driver.cuCtxSetCurrent(ours)

    def work():
        if how == "graph":
            return device.capture(launch_under_each).replay()
        driver.cuCtxSetCurrent(ours)
        with device.streams.redirect(int(driver.cuStreamCreate(0)[1]) if how == "own stream" else 0):
            return launch_under_each()

    with ThreadPoolExecutor(1) as pool:
        pool.submit(work).result()
    driver.cuCtxDestroy(other)
    assert x.to_numpy()[0] == 2**8


def test_libraries_borrow_a_device_array(device, torch, cupy, jnp):
    values = np.arange(6, dtype=np.float32).reshape(2, 3)
    for borrow in (torch.from_dlpack, torch.as_tensor, cupy.from_dlpack, cupy.asarray, jnp.from_dlpack):
        array = device.from_numpy(values)
        address, borrowed = array.address, borrow(array)
        del array
        assert (borrowed.tolist(), view_of(borrowed).address) == (values.tolist(), address)
    for dtype in (bf16, e4m3):
        assert (
            torch.from_dlpack(device.from_numpy(values.astype(dtype.numpy))).float().tolist()
            == values.tolist()
        )
