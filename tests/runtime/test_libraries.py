"""Views of each library's arrays agree with that library."""

import copy
import gc
import pickle
import weakref

import ml_dtypes
import numpy as np
import pytest

from asmgen.core.dtypes import bf16, e4m3, e5m2, f16, f32, pred, s64, u8
from asmgen.core.errors import UsageError
from asmgen.runtime import Device, DeviceArray, dlpack, empty_like, view_of
from asmgen.runtime.libraries import device_name, library_of
from tests.runtime.host_backend import CAPTURE_STREAM, array_at, kernel_of, pointer

BASE = np.arange(24, dtype=np.float32).reshape(2, 3, 4)
LAYOUTS = [
    BASE,
    BASE.T,
    BASE[:, ::-1],
    BASE[1:, :1],
    BASE[:, :1],
    BASE[:, 0, ::2],
    BASE[:0, ::2],
    BASE[0, 0, 0, ...],
]


class Lender:
    """An array of a library that asmgen has never heard of."""

    def __init__(self, export):
        self.export = export

    def __dlpack__(self, **options):
        return self.export(**options)

    def __dlpack_device__(self):
        return 1, 0


@pytest.mark.parametrize("array", LAYOUTS)
def test_a_view_agrees_with_numpy(array):
    for view in (view_of(array), view_of(Lender(array.__dlpack__))):
        assert (view.shape, view.dtype, view.device, view.readonly) == (array.shape, f32, "cpu", False)
        assert view.is_contiguous == array.flags.c_contiguous
        if array.size:
            assert view.address == array.ctypes.data
            assert (view.span.start, view.span.stop) == np.lib.array_utils.byte_bounds(array)


def test_a_transposed_view_agrees_with_numpy():
    for ours, theirs in [(view_of(BASE).T, BASE.mT), (view_of(BASE).transpose(0, 2), BASE.swapaxes(0, 2))]:
        assert (ours.shape, tuple(4 * stride for stride in ours.strides)) == (theirs.shape, theirs.strides)
    with pytest.raises(UsageError, match="no axes"):
        view_of(np.zeros(3)).transpose()


def test_a_lender_from_before_dlpack_1_is_read():
    assert view_of(Lender(lambda: BASE.__dlpack__())).strides == (12, 4, 1)


def test_a_lender_is_told_the_stream_in_case_its_own_default_orders_nothing():
    asked = {}
    view_of(Lender(lambda **options: asked.update(options) or BASE.__dlpack__(**options)))
    assert asked.get("stream", -1) is None


def test_an_empty_array_is_lent_with_a_null_pointer():
    assert view_of(Lender(lambda max_version, **_: dlpack.lend(view_of(BASE[:0]), max_version))).address == 0


def test_read_only_memory_is_known_for_it():
    array = np.broadcast_to(BASE, (2, 2, 3, 4))
    assert view_of(array).readonly
    assert view_of(Lender(array.__dlpack__)).readonly


def test_a_foreign_host_array_is_copied_in_and_back(host):
    array = np.zeros(4, np.float32)
    host.backend.kernel = lambda launch: array_at(*launch.unpack("Q"), array).fill(3)
    kernel_of(host, pointer(f32)).launch(Lender(array.__dlpack__), grid=1)
    assert array.tolist() == [3] * 4


@pytest.mark.parametrize("dtype", [f16, s64, u8, pred])
def test_numpy_reads_what_we_lend_and_keeps_it_alive(dtype):
    array = np.arange(12).astype(dtype.numpy).reshape(3, 4)[:, ::2]
    expected, alive, views = array.copy(), weakref.ref(array), [view_of(array)]
    borrowed = np.from_dlpack(Lender(lambda max_version, **_: dlpack.lend(views.pop(), max_version)))
    del array
    gc.collect()
    assert alive() is not None
    np.testing.assert_array_equal(borrowed, expected, strict=True)
    del borrowed
    assert alive() is None


@pytest.mark.parametrize("dtype", [bf16, e4m3, e5m2])
def test_narrow_floats_keep_their_type_through_dlpack(dtype):
    view = view_of(np.zeros(4, dtype.numpy))
    assert (
        view_of(Lender(lambda max_version, **_: dlpack.lend(view, max_version))).dtype is view.dtype is dtype
    )


@pytest.mark.parametrize(
    ("array", "complaint"),
    [
        ([1, 2], "not list"),
        (np.zeros(2, np.complex64), "no type for elements of complex64"),
        (Lender(np.zeros(2, np.complex64).__dlpack__), "no type for elements"),
        (Lender(np.zeros(2, object).__dlpack__), "can't be shared through DLPack"),
        (Lender(lambda **_: "no capsule"), "can't be shared through DLPack"),
        (np.zeros(2, [("a", "f4"), ("b", "u1")])["a"], "not whole 4-byte elements"),
    ],
)
def test_what_no_kernel_can_address_is_refused(array, complaint):
    with pytest.raises(UsageError, match=complaint):
        view_of(array)


def test_empty_like_gives_the_same_kind_on_the_same_device(host):
    made = empty_like(view_of(BASE).T, dtype=bf16)
    assert (type(made), made.shape, made.dtype) == (np.ndarray, (2, 4, 3), ml_dtypes.bfloat16)
    made = empty_like(host.empty(3, f16), shape=(2, 5))
    assert (type(made), made.shape, made.dtype, made.device) == (DeviceArray, (2, 5), f16, host)
    with pytest.raises(UsageError, match="negative"):
        empty_like(BASE, shape=-1)


@pytest.mark.parametrize("array", [*LAYOUTS, BASE.astype(ml_dtypes.bfloat16)])
def test_a_device_array_gives_back_what_it_was_given_and_is_freed(host, array):
    np.testing.assert_array_equal(host.from_numpy(array).to_numpy(), array, strict=True)
    assert not host.backend.memory


@pytest.mark.parametrize("duplicate", [copy.copy, lambda array: pickle.loads(pickle.dumps(array))])
def test_a_copy_of_a_device_array_has_memory_of_its_own(host, duplicate):
    twin = duplicate(host.from_numpy(BASE))
    assert list(host.backend.memory) == [twin.address]
    np.testing.assert_array_equal(twin.to_numpy(), BASE, strict=True)


def test_only_an_array_on_a_cuda_device_has_the_cuda_array_interface():
    assert not hasattr(Device("sim:sm_80").empty(1, f32), "__cuda_array_interface__")


def test_scratch_that_is_made_in_a_librarys_capture_is_never_freed(host):
    def work(stream):
        with host.streams.redirect(stream):
            host.empty(1, f32)

    work(CAPTURE_STREAM)
    assert not host.backend.memory
    host.backend.capture(work)
    assert len(host.backend.memory) == 1


def test_a_tensor_that_is_made_in_our_capture_lives_as_long_as_the_graph(host):
    torch, made = pytest.importorskip("torch"), []
    graph = host.capture(lambda: made.append(weakref.ref(empty_like(torch.ones(1)))))
    assert made[0]() is not None
    del graph
    assert made[0]() is None


@pytest.mark.parametrize(
    ("hip", "theirs", "ours"),
    [(None, "cuda:1", "cuda:1"), (None, "cuda", "cuda:3"), ("7.2", "cuda:0", "hip:0")],
)
def test_a_device_of_pytorchs_is_the_gpu_that_pytorch_means(monkeypatch, hip, theirs, ours):
    torch = pytest.importorskip("torch")
    monkeypatch.setattr(torch.version, "hip", hip)
    monkeypatch.setattr(torch.cuda, "current_device", lambda: 3)
    assert device_name(torch.device(theirs)) == ours


def test_pytorch_s_quick_matcher_accepts_no_other_layout():
    torch = pytest.importorskip("torch")
    x = torch.ones(4, 6)
    matches = library_of(torch.Tensor).matcher(x)
    others = [torch.ones(6, 4).T, x.double(), x[:2], x[..., None], torch._neg_view(x), x.to("meta")]
    assert matches(torch.zeros(4, 6))
    assert not any(map(matches, others))
