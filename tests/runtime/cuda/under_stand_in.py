"""The tests that test_stand_in.py runs with stand_in.c as the driver."""

import ctypes
import struct
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from cuda.bindings import driver

from asmgen.core.dtypes import bf16, f32
from asmgen.core.errors import AssemblyError, DeviceError, KernelFault, KernelWarning, LaunchError
from asmgen.ir import Parameter
from asmgen.ptx.dialect import parse
from asmgen.runtime import Device, TensorMap, device_for, survey_devices, view_of
from asmgen.runtime.cuda.driver import call
from asmgen.runtime.dispatcher import Dispatcher
from tests.runtime.cuda import kernels
from tests.runtime.host_backend import error_after_fork, kernel_of, module_of
from tests.runtime.test_libraries import Lender
from tools.matmul.kernels import Built

LIBRARY = ctypes.CDLL("libcuda.so.1")
JOURNAL = (ctypes.c_char * (1 << 16)).in_dll(LIBRARY, "journal")
SIZES = (ctypes.c_int * 16).in_dll(LIBRARY, "parameter_sizes")
REFUSE_CUBINS = ctypes.c_int.in_dll(LIBRARY, "refuse_cubins")
PENDING_FAULT = ctypes.c_int.in_dll(LIBRARY, "pending_fault")


@pytest.fixture(autouse=True)
def _fresh_driver():
    JOURNAL.value = b""
    SIZES[:] = [0] * 16
    REFUSE_CUBINS.value = PENDING_FAULT.value = 0
    yield
    assert current_context() == 0


def journal():
    return JOURNAL.value.decode().splitlines()


def current_context():
    return int(driver.cuCtxGetCurrent()[1])


def test_devices_are_listed_and_described():
    hopper, ampere, _ = survey_devices()[0].devices
    assert (hopper.target.name, ampere.target.name) == ("sm_90a", "sm_80")
    assert (ampere.name, ampere.multiprocessors, ampere.l2_bytes) == ("cuda:1", 10, 1 << 20)
    assert ampere.description == "Stand-in 1, with a driver for CUDA 13.2"
    assert device_for(np.zeros(1)) is Device("cuda") is hopper
    with pytest.raises(DeviceError, match="no device cuda:3; this machine has cuda:0, cuda:1 or cuda:2"):
        Device("cuda:3")


def test_each_parameter_gets_a_pointer_to_its_bytes():
    SIZES[:4] = 4, 8, 8, 4
    x = Device().empty(4, f32)
    dispatcher = Dispatcher(kernels.saxpy, "saxpy")
    for n in range(3):
        dispatcher.launcher((5, 6, 7), stream=n)(0.1, x, None, n)
    fields = f"{struct.pack('<f', 0.1).hex()} {struct.pack('<Q', x.address).hex()} {'00' * 8}"
    assert journal() == [
        f"launch on 0 grid 5,6,7 block 256,1,1 shared 0 stream {n} {fields} 0{n}000000" for n in range(3)
    ]


def test_launch_options_become_attributes():
    kernel = kernel_of(Device())
    kernel.launch(grid=(8, 2), cluster=(8, 2), shared=30_000, cooperative=True, overlap=True)
    kernel.launch(grid=1, shared=29_500)
    kernel_of(Device("cuda:1"), target="sm_80").launch(grid=1, overlap=True, cluster=1)
    assert list(dict.fromkeys(journal())) == [
        "allow shared 30000",
        "allow large clusters 1",
        "launch on 0 grid 8,2,1 block 1,1,1 shared 30000 stream 0 cluster 8,2,1 cooperative 1 overlap 1",
        "launch on 0 grid 1,1,1 block 1,1,1 shared 29500 stream 0",
        "launch on 1 grid 1,1,1 block 1,1,1 shared 0 stream 0",
    ]


def test_a_kernel_whose_grid_is_read_as_clusters_still_gets_the_blocks_asked_for():
    Device().load(parse(kernels.COUNT_BLOCKS))["count"].launch(None, grid=(6, 5))
    assert journal() == ["launch on 0 grid 3,5,1 block 32,1,1 shared 0 stream 0"]


def test_occupancy_comes_from_the_driver():
    kernel = kernel_of(Device(), block=(256, 2, 1))
    assert (kernel.resident_blocks(), kernel.resident_clusters(cluster=4)) == (40, 16)


def test_a_launch_works_whichever_context_is_current_and_leaves_it_so():
    arrays = [Device(name).empty(4, f32) for name in ("cuda:0", "cuda:1")]
    saxpy = Dispatcher(kernels.saxpy, "saxpy").launcher(1)

    def launch_under(context):
        driver.cuCtxPushCurrent(context)
        for array in 2 * arrays:
            saxpy(1.0, array, array, 4)
        return current_context()

    with ThreadPoolExecutor(1) as pool:
        assert list(pool.map(launch_under, [0, 1, 2, 0])) == [0, 1, 2, 0]
    assert [line.split()[2] for line in journal()] == ["0", "1"] * 8


def test_a_tensor_map_is_encoded_from_the_innermost_axis_out():
    SIZES[0] = 128
    parameter, array = Parameter("a", "tensor_map", 128), np.zeros((3, 5, 64), bf16.numpy)[:, :, :40]
    tensor_map = TensorMap(array, bf16, (1, 4, 32), swizzle=64, fill_nan=True)
    kernel_of(Device(), parameter).launch(tensor_map, grid=1)
    assert journal()[0] == "map bf16 1 swizzle64 1 l2_128 1 nan 1 (40 0 32 1) (5 128 4 1) (3 640 1 1)"
    assert journal()[1].endswith(" " + "ab" * 128)
    with pytest.raises(LaunchError, match="tensor maps need sm_90"):
        kernel_of(Device("cuda:1"), parameter, target="sm_80").launch(tensor_map, grid=1)


@pytest.mark.parametrize(
    ("name", "rows", "is_mended"), [("cuda:2", 1023, True), ("cuda:2", 1024, False), ("cuda:0", 1023, False)]
)
def test_blackwell_is_not_told_that_an_array_below_128_kib_is_large(name, rows, is_mended):
    SIZES[0] = 128
    tensor_map = TensorMap(Device(name).empty((rows, 32), f32), f32, (8, 32))
    kernel_of(Device(name), Parameter("a", "tensor_map", 128), target="sm_90").launch(tensor_map, grid=1)
    words = list(struct.unpack("<16Q", b"\xab" * 128))
    words[1] &= ~(is_mended << 21)
    assert journal()[-1].split()[-1] == struct.pack("<16Q", *words).hex()


def test_a_foreign_array_is_ordered_with_the_default_stream():
    array = Device("cuda:1").from_numpy(np.arange(4, dtype=np.float32))
    foreign = Lender(array.__dlpack__)
    assert (view_of(foreign).address, view_of(foreign).device) == (array.address, "cuda:1")
    Dispatcher(kernels.saxpy, "saxpy").launcher(1, stream=9)(1.0, foreign, foreign, 4)
    assert journal()[:3] == ["record 0", "wait 9", "launch on 1 grid 1,1,1 block 256,1,1 shared 0 stream 9"]
    assert array.to_numpy().tolist() == [0, 1, 2, 3]


def test_a_graph_is_captured_on_its_own_stream_and_timed_between_events():
    device = Device()
    with pytest.raises(ZeroDivisionError):
        device.capture(lambda: 1 / 0)
    assert device.capture(lambda: kernel_of(device).launch(grid=1)).time() == 0.25
    assert journal() == [
        "launch on 0 grid 1,1,1 block 1,1,1 shared 0 stream 77",
        "record 0",
        "replay 0",
        "record 0",
    ]


def test_a_graph_that_dies_does_not_spoil_a_librarys_strict_capture():
    graphs = [Device().capture(lambda: None)]
    driver.cuStreamBeginCapture(8, driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_GLOBAL)
    graphs.clear()
    driver.cuStreamEndCapture(8)
    assert journal() == []


def test_a_forked_process_is_told_why_it_has_no_gpu():
    device = Device()
    assert "'spawn'" in error_after_fork(lambda: device.empty(1, f32))


def test_a_function_that_the_driver_lacks_is_named():
    with pytest.raises(DeviceError, match=r"older than its Python bindings .*cuMemGetInfo"):
        call(driver.cuMemGetInfo)


def test_a_cubin_that_the_driver_refuses_is_given_as_ptx():
    REFUSE_CUBINS.value = 1
    module = module_of()
    with pytest.warns(KernelWarning, match="without the options -O1"):
        assert Device().load(module, options=["-O1"])["k"].resources.registers == 99
    assert journal() == [f"assembled {len(str(module))} characters"]
    with pytest.raises(AssemblyError, match=r"k.ptx:2: .*Unsupported .version"):
        Device().load(parse(f"// too new\n{module}", file="k.ptx"))


def test_the_gemm_tools_prebuilt_module_is_enough_for_the_back_end():
    module = module_of()
    entries, _ = Device().backend.load(Built(module.assemble(), module.signatures), ())
    assert list(entries) == ["k"]


def test_the_drivers_errors_become_ours():
    with pytest.raises(
        DeviceError, match=r"allocating 4398046511104 bytes on cuda:0 failed: .*OUT_OF_MEMORY"
    ):
        Device().empty(1 << 40, f32)
    PENDING_FAULT.value = driver.CUresult.CUDA_ERROR_ILLEGAL_ADDRESS
    with pytest.raises(KernelFault) as caught:
        Device().synchronize()
    assert caught.value.location.file == __file__
