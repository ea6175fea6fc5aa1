"""What the HIP back end asks of the runtime. `test_stand_in.py` runs these in a process of their own."""

import ctypes
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
from hip import hip

from asmgen import gcn
from asmgen.bench import Case, Problem, Verdict, measure, measurement
from asmgen.core.dtypes import bf16, f32
from asmgen.core.errors import DeviceError, KernelFault, KernelWarning, LaunchError
from asmgen.kernels import catalogue
from asmgen.runtime import Device, TensorMap, device_for, survey_devices
from asmgen.runtime.hip.driver import loaded_runtimes
from tests.runtime.host_backend import error_after_fork

LIBRARY = ctypes.CDLL("libamdhip64.so")
JOURNAL = (ctypes.c_char * (1 << 16)).in_dll(LIBRARY, "journal")
SIZES = (ctypes.c_int * 16).in_dll(LIBRARY, "parameter_sizes")

KERNEL = """\
.amdgcn_target "amdgcn-amd-amdhsa--{target}"
.text
.globl probe
.p2align 8
.type probe,@function
probe:
  s_endpgm
.rodata
.p2align 6
.amdhsa_kernel probe
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_group_segment_fixed_size 1024
  .amdhsa_next_free_vgpr 12
  .amdhsa_next_free_sgpr 8
  {accumulators}
.end_amdhsa_kernel
.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: probe
    .symbol: probe.kd
    .kernarg_segment_size: {size}
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 1024
    .private_segment_fixed_size: 0
    .wavefront_size: {lanes}
    .sgpr_count: 8
    .vgpr_count: 12
    .max_flat_workgroup_size: 256
    .args: [{arguments}]
...
.end_amdgpu_metadata
"""


class Arguments(ctypes.Structure):
    """C's layout, as the judge of where the arguments of `PADDED` go."""

    _fields_ = (
        ("flag", ctypes.c_uint8),
        ("data", ctypes.c_void_p),
        ("count", ctypes.c_uint32),
        ("half", ctypes.c_uint16),
        ("wide", ctypes.c_uint64),
        ("hidden", ctypes.c_uint64),
    )


def argument(offset, size, kind="by_value"):
    return f"{{.offset: {offset}, .size: {size}, .value_kind: {kind}}}"


PADDED = [argument(0, 1), argument(8, 8, "global_buffer"), argument(16, 4), argument(20, 2), argument(24, 8)]
POINTER = [argument(0, 8, "global_buffer")]


def load(arguments=(), size=0, device="hip:0", target="gfx942"):
    is_rdna = target == "gfx1100"
    text = KERNEL.format(
        target=target,
        size=size,
        arguments=", ".join(arguments),
        lanes=32 if is_rdna else 64,
        accumulators="" if is_rdna else ".amdhsa_accum_offset 12",
    )
    return Device(device).load(gcn.parse(text))["probe"]


def setting(name, kind=ctypes.c_int):
    return kind.in_dll(LIBRARY, name)


def describe(name, architecture, cooperates):
    """The bytes of a hipDeviceProp_t, at the offsets that it has had since HIP 6.0."""
    raw = ctypes.create_string_buffer(name, hip.hipDeviceProp_t().c_sizeof())
    raw[1160 : 1160 + len(architecture)] = architecture
    (ctypes.c_int * 6).from_buffer(raw, 324)[:] = [1024, 1024, 1024, 2**31 - 1, 65536, 65536]
    for offset, value in {296: 65536, 348: 2_100_000, 388: 304, 616: 4 << 20, 688: cooperates}.items():
        ctypes.c_int.from_buffer(raw, offset).value = value
    return raw


GPUS = [
    describe(b"Instinct", b"gfx942:sramecc+:xnack-", True),
    describe(b"Built in", b"gfx1036", False),
    describe(b"Radeon", b"gfx1100", False),
]


def install(gpus):
    setting("device_count").value = len(gpus)
    setting("properties_size").value = len(GPUS[0])
    setting("properties", ctypes.c_void_p * 4)[: len(gpus)] = [ctypes.addressof(gpu) for gpu in gpus]


@pytest.fixture(autouse=True)
def _fresh_runtime():
    install(GPUS)
    JOURNAL.value = b""
    SIZES[:] = [0] * 16
    for name in ("refuse_images", "hide_kernels", "pending_error"):
        setting(name).value = 0
    yield
    assert hip.hipGetDevice()[1] == 0
    assert LIBRARY.hipGetLastError() == 0


def journal():
    return JOURNAL.value.decode().splitlines()


def test_devices_of_known_architectures_are_listed_and_described():
    (survey,) = [survey for survey in survey_devices() if survey.kind == "hip"]
    instinct, radeon = survey.devices
    assert [(each.name, each.target.name) for each in survey.devices] == [
        ("hip:0", "gfx942"),
        ("hip:2", "gfx1100"),
    ]
    assert instinct.description == "Instinct (gfx942:sramecc+:xnack-), with HIP 7.2"
    assert (radeon.multiprocessors, radeon.l2_bytes) == (304, 4 << 20)
    assert device_for() is Device("hip") is instinct


def test_a_device_that_cannot_be_had_is_explained():
    with pytest.raises(DeviceError, match=r"hip:1 is a gfx1036, and asmgen needs a gfx90a"):
        Device("hip:1")
    with pytest.raises(DeviceError, match="there is no device hip:3"):
        Device("hip:3")
    for gpus, complaint in [(GPUS[1:2], "hip:0 is a gfx1036"), ([], "HIP_VISIBLE_DEVICES")]:
        install(gpus)
        assert complaint in next(survey.problem for survey in survey_devices() if survey.kind == "hip")


def test_arguments_go_where_c_would_put_them_and_hidden_ones_are_left_to_hip():
    kernel = load([*PADDED, argument(32, 8, "hidden_global_offset_x")], 40)
    array = Device("hip:0").empty(4, f32)
    for values in [(1, 2, 3, 4), (255, 2**32 - 1, 65535, 2**64 - 1), (5, 6, 7, 8)]:
        kernel.launch(values[0], array, *values[1:], grid=(2, 3, 4), block=(8, 4, 2), shared=512, stream=9)
        expected = bytes(Arguments(values[0], array.address, *values[1:])).hex()
        assert journal()[-1] == f"launch 2,3,4 of 8,4,2 with 512 on 9: {expected}"


def test_arguments_may_be_listed_out_of_order_and_past_the_stated_size():
    load([argument(4, 4), argument(0, 2)], 4).launch(0x11223344, 0x5566, grid=1, block=1)
    assert journal() == ["launch 1,1,1 of 1,1,1 with 0 on 0: 6655000044332211"]


def test_a_kernel_with_a_heap_gets_a_pointer_to_each_argument():
    SIZES[0] = 2
    load([argument(0, 2), argument(8, 8, "hidden_heap_v1")], 16).launch(0x1234, grid=1, block=1)
    assert journal() == ["launch 1,1,1 of 1,1,1 with 0 on 0: 3412"]


def test_host_arrays_are_copied_in_and_back():
    array = np.arange(8, dtype=np.float32)
    load(POINTER, 8).launch(array, grid=1, block=8)
    steps = [line.split()[0] for line in journal()]
    assert steps == ["copy", "wait", "launch", "wait", "copy", "wait"]
    assert (Device("hip:0").from_numpy(array).to_numpy() == np.arange(8)).all()


def test_a_raw_address_must_be_on_the_device():
    kernel, array = load(POINTER, 8), Device("hip:0").empty(4, f32)
    kernel.launch(array.address + 4, grid=1, block=1)
    with pytest.raises(LaunchError, match="no address on hip:0"):
        kernel.launch(4096, grid=1, block=1)


def test_a_cooperative_grid_is_held_to_the_occupancy():
    kernel = load(PADDED, 32)
    SIZES[:5] = [1, 8, 4, 2, 8]
    assert (kernel.resident_blocks(256), kernel.resident_blocks(64, shared=32768)) == (8 * 304, 2 * 304)
    kernel.launch(1, None, 2, 3, 4, grid=8 * 304, block=256, cooperative=True)
    assert journal() == [
        "cooperate 2432,1,1 of 256,1,1 with 0 on 0: 01 0000000000000000 02000000 0300 0400000000000000"
    ]
    with pytest.raises(LaunchError, match="holds 2432 of these blocks"):
        kernel.launch(1, None, 2, 3, 4, grid=8 * 304 + 1, block=256, cooperative=True)
    setting("pending_error").value = hip.hipError_t.hipErrorCooperativeLaunchTooLarge
    with pytest.raises(LaunchError, match="too large for hip:0"):
        kernel.launch(1, None, 2, 3, 4, grid=1, block=256, cooperative=True)
    with pytest.raises(LaunchError, match="hip:2 has no cooperative launches"):
        load(device="hip:2", target="gfx1100").launch(grid=1, block=1, cooperative=True)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"grid": 2, "cluster": 2}, "a cluster on hip:0 is a single block"),
        ({"grid": 2**26}, r"fewer than 2\*\*32 threads along x"),
        ({"grid": 1, "shared": 65536 - 1023}, "too few for 64513 dynamic and 1024 static"),
        ({"grid": 1, "block": 257}, "allows a block of 256 threads"),
    ],
)
def test_a_shape_that_the_gpu_lacks_is_refused(options, complaint):
    with pytest.raises(LaunchError, match=complaint):
        load().launch(**{"block": 64, **options})
    assert journal() == []


def test_a_tensor_map_is_refused():
    tensor_map = TensorMap(Device("hip:0").empty((8, 8), f32), f32, (8, 8))
    with pytest.raises(LaunchError, match="tensor maps are for NVIDIA's sm_90"):
        load([argument(0, 128)], 128).launch(tensor_map, grid=1, block=1)


@pytest.mark.parametrize(
    ("target", "complaint"),
    [
        ("gfx90a", "can't run code for gfx90a"),
        ("gfx942:xnack+", r"can't run code for xnack\+; start the process with HSA_XNACK=1"),
        ("gfx942:sramecc-:xnack-", "can't run code for sramecc-; take :sramecc- out"),
    ],
)
def test_code_for_another_target_or_mode_is_refused(target, complaint):
    with pytest.raises(DeviceError, match=complaint):
        load(target=target)


def test_code_for_the_gpus_own_modes_loads():
    assert load(target="gfx942:sramecc+:xnack-").resources.registers == 12


def test_a_launch_works_whichever_device_is_current_and_leaves_it_so():
    kernels = [load(), load(device="hip:2", target="gfx1100")]

    def launch_under(current):
        hip.hipSetDevice(current)
        for kernel in kernels * 2:
            kernel.launch(grid=1, block=1)
        return hip.hipGetDevice()[1]

    with ThreadPoolExecutor(1) as pool:
        assert list(pool.map(launch_under, [0, 1, 2])) == [0, 1, 2]
    assert len(journal()) == 12


def test_a_forked_process_is_stopped_before_it_reaches_the_runtime():
    kernel = load()
    kernel.launch(grid=1, block=1)
    assert "'spawn'" in error_after_fork(lambda: kernel.launch(grid=1, block=1))


def test_a_second_runtime_in_the_process_is_warned_of(tmp_path):
    rival = ctypes.CDLL(shutil.copy(*loaded_runtimes(), tmp_path / "libamdhip64.so.7"))
    with pytest.warns(KernelWarning, match=rf"(?s)several HIP runtimes.*{tmp_path}"):
        load()
    ctypes.CDLL(None).dlclose(ctypes.c_void_p(rival._handle))


def test_a_launch_goes_on_the_stream_of_a_rocm_build_of_pytorch(monkeypatch):
    kernel = load(device="hip:2", target="gfx1100")
    monkeypatch.setattr(kernel.device.streams, "_readers", {})
    raw = SimpleNamespace(_cuda_getCurrentRawStream=lambda index: 40 + index)
    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(version=SimpleNamespace(hip="7.2"), _C=raw))
    monkeypatch.setitem(sys.modules, "torch.cuda", SimpleNamespace(is_initialized=lambda: True))
    kernel.launch(grid=1, block=1)
    kernel.launch(grid=1, block=1, stream=hip.hipStreamCreateWithFlags(hip.hipStreamNonBlocking)[1])
    assert [line.partition(":")[0].split()[-1] for line in journal()] == ["42", "77"]


def test_one_stream_is_ordered_after_another_by_an_event():
    Device("hip:0").backend.order(3, 4)
    assert journal() == ["event on 3", "4 waits"]


def test_a_graph_is_captured_on_its_own_stream_and_timed_between_events():
    kernel = load()
    assert kernel.device.capture(lambda: kernel.launch(grid=1, block=1)).time() == 0.25
    assert journal() == [
        "capture 77 in mode 2",
        "launch 1,1,1 of 1,1,1 with 0 on 77: 00",
        "destroy 5",
        *["event on 0", "replay 6 on 0", "event on 0"],
    ]


def test_a_cooperative_launch_is_not_captured_and_the_capture_ends():
    kernel = load()
    with pytest.raises(LaunchError, match="can't capture a cooperative launch"):
        kernel.device.capture(lambda: kernel.launch(grid=1, block=1, cooperative=True))
    assert journal() == ["capture 77 in mode 2", "destroy 5"]


def test_allocating_does_not_spoil_a_librarys_strict_capture():
    hip.hipStreamBeginCapture(8, hip.hipStreamCaptureMode.hipStreamCaptureModeGlobal)
    try:
        Device("hip:0").empty(4, f32)
        assert hip.hipMalloc(4)[0].name == "hipErrorStreamCaptureUnsupported"
    finally:
        hip.hipStreamEndCapture(8)
        hip.hipGetLastError()


def test_the_runtimes_errors_become_ours():
    device = Device("hip:0")
    with pytest.raises(DeviceError, match=r"allocating \d+ bytes on hip:0 failed: out of memory \(hipError"):
        device.empty(1 << 40, f32)
    setting("pending_error").value = hip.hipError_t.hipErrorIllegalAddress
    with pytest.raises(KernelFault, match="hipErrorIllegalAddress"):
        device.synchronize()
    setting("hide_kernels").value = 1
    with pytest.raises(DeviceError, match=r"needs an entry in \.amdgpu_metadata"):
        load()
    setting("refuse_images").value = 1
    with pytest.raises(DeviceError, match=r"loading the code object on hip:0 .*hipErrorNoBinaryForGpu"):
        load()


def test_verify_bench_and_tune_reach_the_runtime(monkeypatch):
    monkeypatch.setattr(measurement, "_MOST_COPIES", 2)
    case = Case("matmul/auto", (16, 16, 16), "bf16", device="hip:0")
    assert not case.verify().is_right  # The stand-in runs no kernel.

    monkeypatch.setattr(Problem, "judge", lambda *_: Verdict(0, 1))
    (timed,) = measure(Problem(catalogue["matmul"], case.shape, bf16), ["auto"], Device("hip:0"), seconds=0)
    assert timed.seconds == 0.25 / 2
    assert round(timed.peak) == 1307  # AMD's figure for an MI300X, which the stand-in resembles.
    assert "hipBLAS" in timed.absent

    model, choices = case.choices()
    ((choice, candidates),) = choices.items()
    assert model == "Instinct gfx942"
    assert case.trial(model, choice, candidates[:2], seconds=0) == [0.25 / 2] * 2
