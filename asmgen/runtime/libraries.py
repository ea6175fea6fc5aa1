"""What a launch needs from each array library. None is imported here, as one in use is loaded already."""

from __future__ import annotations

import contextlib
import functools
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, ClassVar

from asmgen.core.dtypes import DType, as_dtype
from asmgen.core.errors import UsageError
from asmgen.runtime import dlpack
from asmgen.runtime.device_array import DeviceArray
from asmgen.runtime.keeping import keep_for_graph
from asmgen.runtime.rehearsal import imaginary_address, is_rehearsing
from asmgen.runtime.views import HOST, ArrayView, as_shape, element_type


class Library(ABC):
    """One kind of array.

    `guard`, `address` and `layout` are for generated code. They are Python expressions about an array
    `{a}`: whether it is contiguous and on the `device` with this `index`, where its first element is,
    and all else that its view depends on.
    """

    guard: ClassVar[str] = ""
    address: ClassVar[str] = ""
    layout: ClassVar[str] = ""

    @functools.cached_property
    def locate(self) -> Callable[[Any], tuple[Hashable, int]]:
        """A function that gives an array's `layout` and `address`."""
        return eval(f"lambda a: (({self.layout}), {self.address})".format(a="a"))  # type: ignore[no-any-return]

    @abstractmethod
    def view(self, array: Any) -> ArrayView:
        """Where the array's elements are."""

    @abstractmethod
    def empty(self, like: Any, shape: tuple[int, ...], dtype: DType) -> Any:
        """A new contiguous array on the device of `like`."""

    def is_plain(self, kind: type) -> bool:
        """Whether `guard` and `address` can be trusted for this class, which may be a subclass."""
        return bool(self.guard)

    def matcher(self, array: Any) -> Callable[[Any], bool] | None:
        """A quick test that holds only for arrays with this one's `layout`, if not for all of them."""
        return None


class Queueing(Library):
    """A library that queues its work on a current stream."""

    @abstractmethod
    def is_running(self, device: str) -> bool:
        """Whether the library is loaded, and may have work on `device`."""

    @abstractmethod
    def stream_reader(self, index: int) -> Callable[[], int]:
        """A function that gives the calling thread's current stream on the device `index`."""

    @abstractmethod
    def using(self, stream: int, index: int) -> contextlib.AbstractContextManager[object]:
        """Make `stream` the current one for a while."""


class _NumPy(Library):
    def view(self, array: Any) -> ArrayView:
        dtype = element_type(array.dtype)
        strides = _in_elements(array.shape, array.strides, array.itemsize)
        return ArrayView(
            array.ctypes.data, array.shape, strides, dtype, HOST, not array.flags.writeable, array
        )

    def empty(self, like: Any, shape: tuple[int, ...], dtype: DType) -> Any:
        return sys.modules["numpy"].empty(shape, dtype.numpy)


class _Own(Library):
    guard = "{a}.device is device"
    address = "{a}.address"
    layout = "{a}.shape, {a}.dtype, {a}.device"

    def view(self, array: DeviceArray) -> ArrayView:
        return array.view()

    def empty(self, like: DeviceArray, shape: tuple[int, ...], dtype: DType) -> DeviceArray:
        return like.device.empty(shape, dtype)


class _PyTorch(Queueing):
    # is_neg() is not worth its time here: such a tensor is a strided part of a complex one, and so
    # is contiguous only with a single element.
    guard = "{a}.get_device() == index and {a}.is_contiguous()"
    address = "{a}.data_ptr()"
    layout = "{a}.shape, {a}.stride(), {a}.dtype, {a}.get_device(), {a}.is_neg()"

    def view(self, array: Any) -> ArrayView:
        if array.is_cuda:
            device = f"{self._gpu_kind()}:{array.get_device()}"
        elif array.is_cpu or (array.is_meta and is_rehearsing.get()):
            device = HOST
        else:
            raise UsageError(f"no back end reaches a tensor on {array.device}; move it with .to()")
        if is_rehearsing.get():
            # Asking for a symbolic size's value makes torch.compile build anew when it changes.
            shape, strides = tuple(map(int, array.shape)), tuple(map(int, array.stride()))
            return ArrayView(
                imaginary_address(), shape, strides, element_type(array.dtype), device, False, array
            )
        try:
            address, shape, strides = array.data_ptr(), tuple(array.shape), array.stride()
        except RuntimeError as error:
            raise UsageError(f"this tensor is not a plain array in memory: {error}") from None
        if not address and array.numel():
            raise UsageError(f"this {type(array).__name__} has no memory of its own")
        if array.is_neg():
            raise UsageError("this tensor's memory holds its values negated; call .resolve_neg() on it")
        return ArrayView(address, shape, strides, element_type(array.dtype), device, False, array)

    def empty(self, like: Any, shape: tuple[int, ...], dtype: DType) -> Any:
        return keep_for_graph(like.new_empty(shape, dtype=_torch_dtype(dtype)))

    def is_plain(self, kind: type) -> bool:
        torch = sys.modules["torch"]
        return kind in (torch.Tensor, torch.nn.Parameter)

    def matcher(self, array: Any) -> Callable[[Any], bool] | None:
        # torch.compile's own guard makes one call of our five. It is not public, so it may be gone.
        try:
            guards = sys.modules["torch"]._C._dynamo.guards.TensorGuards(
                array, dynamic_dims_sizes=[[*array.shape]], dynamic_dims_strides=[[*array.stride()]]
            )
            check: Callable[[Any], bool] = guards.check
            return check if check(array) is True else None
        except (AttributeError, TypeError, RuntimeError):
            return None

    def is_running(self, device: str) -> bool:
        cuda = sys.modules.get("torch.cuda")
        return cuda is not None and cuda.is_initialized() and device.startswith(self._gpu_kind())

    def stream_reader(self, index: int) -> Callable[[], int]:
        torch = sys.modules["torch"]
        # The public function builds a Stream object, which takes as long as the rest of a launch.
        if raw := getattr(torch._C, "_cuda_getCurrentRawStream", None):
            return functools.partial(raw, index)
        return lambda: torch.cuda.current_stream(index).cuda_stream

    def using(self, stream: int, index: int) -> contextlib.AbstractContextManager[object]:
        cuda = sys.modules["torch.cuda"]
        manager: contextlib.AbstractContextManager[object] = cuda.stream(cuda.ExternalStream(stream, index))
        return manager

    def device_name(self, device: Any) -> str:
        """Our name for a `torch.device`. A ROCm build says "cuda" too, and no index means the current GPU."""
        if device.type != "cuda":
            return str(device)
        index = sys.modules["torch.cuda"].current_device() if device.index is None else device.index
        return f"{self._gpu_kind()}:{index}"

    def _gpu_kind(self) -> str:
        return "hip" if sys.modules["torch"].version.hip else "cuda"


class _CuPy(Queueing):
    guard = "{a}._c_contiguous and {a}.data.device_id == index"
    address = "{a}.data.ptr"
    layout = "{a}.shape, {a}.strides, {a}.dtype, {a}.data.device_id"

    def view(self, array: Any) -> ArrayView:
        dtype = element_type(array.dtype)
        strides = _in_elements(array.shape, array.strides, array.itemsize)
        device = f"{self._gpu_kind()}:{array.data.device_id}"
        return ArrayView(array.data.ptr, array.shape, strides, dtype, device, False, array)

    def empty(self, like: Any, shape: tuple[int, ...], dtype: DType) -> Any:
        with like.device:
            return keep_for_graph(sys.modules["cupy"].empty(shape, dtype.numpy))

    def is_running(self, device: str) -> bool:
        return "cupy.cuda" in sys.modules and device.startswith(self._gpu_kind())

    def stream_reader(self, index: int) -> Callable[[], int]:
        current = sys.modules["cupy.cuda"].get_current_stream
        return lambda: current(index).ptr

    @contextlib.contextmanager
    def using(self, stream: int, index: int) -> Iterator[None]:
        cuda = sys.modules["cupy.cuda"]
        with cuda.Device(index):
            # CuPy 14 replaced ExternalStream.
            adopt = getattr(cuda.Stream, "from_external", None)
            with adopt(_StreamHandle(stream)) if adopt else cuda.ExternalStream(stream, index):
                yield

    def _gpu_kind(self) -> str:
        return "hip" if sys.modules["cupy.cuda"].runtime.is_hip else "cuda"


class _StreamHandle(int):
    def __cuda_stream__(self) -> tuple[int, int]:
        return 0, int(self)


class _Foreign(Library):
    """Any other array that speaks DLPack, such as JAX's."""

    def view(self, array: Any) -> ArrayView:
        return dlpack.borrow(array)

    def empty(self, like: Any, shape: tuple[int, ...], dtype: DType) -> Any:
        if not hasattr(like, "__array_namespace__"):
            raise UsageError(
                f"there is no standard way to make a {type(like).__name__}; pass an output array"
            )
        space = like.__array_namespace__()
        made = space.empty(shape, dtype=_their_dtype(space, dtype), device=like.device)
        if self.view(made).dtype.numpy != dtype.numpy:
            raise UsageError(f"{space.__name__} made an array of {made.dtype} when asked for {dtype}")
        return made


OWN, PYTORCH, CUPY, FOREIGN = _Own(), _PyTorch(), _CuPy(), _Foreign()
_KNOWN = (("numpy", "ndarray", _NumPy()), ("torch", "Tensor", PYTORCH), ("cupy", "ndarray", CUPY))


@functools.lru_cache(maxsize=256)
def library_of(kind: type) -> Library | None:
    """The library whose arrays are of this class, if it is a class of arrays."""
    if issubclass(kind, DeviceArray):
        return OWN
    if isinstance(library := getattr(kind, "__asmgen_library__", None), Library):
        return library
    for module, name, library in _KNOWN:
        if issubclass(kind, getattr(sys.modules.get(module), name, ())):
            return library
    return FOREIGN if hasattr(kind, "__dlpack__") else None


def is_array(value: object) -> bool:
    """Whether `view_of` knows this kind of value."""
    kind: type = type(value)
    return kind is ArrayView or library_of(kind) is not None


def view_of(array: object) -> ArrayView:
    """The layout of a NumPy, PyTorch, CuPy or JAX array, or of any other that speaks DLPack."""
    return array if isinstance(array, ArrayView) else library_for(array).view(array)


def empty_like(array: object, shape: int | Sequence[int] | None = None, dtype: object = None) -> Any:
    """A new contiguous array of the same kind as `array`, on the same device. A view stands for its owner."""
    if shape is None and is_rehearsing.get() and not isinstance(array, ArrayView):
        like: Any = array  # Its sizes may be symbols, which a view would fix.
        return library_for(like).empty(like, like.shape, element_type(like.dtype if dtype is None else dtype))
    view = view_of(array)
    shape = view.shape if shape is None else as_shape(shape)
    return library_for(view.owner).empty(view.owner, shape, view.dtype if dtype is None else as_dtype(dtype))


def library_for(array: object) -> Library:
    """The library that `array` belongs to."""
    kind: type = type(array)
    library = library_of(kind)
    if library is None:
        raise UsageError(f"expected a NumPy, PyTorch, CuPy or DLPack array, not {kind.__name__}")
    return library


def device_name(device: object) -> str:
    """Our name for what a library calls `device`."""
    is_pytorchs = isinstance(device, getattr(sys.modules.get("torch"), "device", ()))
    return PYTORCH.device_name(device) if is_pytorchs else str(device)


def _in_elements(shape: tuple[int, ...], strides: tuple[int, ...], size: int) -> tuple[int, ...]:
    for extent, stride in zip(shape, strides, strict=True):
        if stride % size and extent > 1:
            raise UsageError(
                f"the strides {strides} are not whole {size}-byte elements; copy the array first"
            )
    return tuple([stride // size for stride in strides])


@functools.cache
def _torch_dtype(dtype: DType) -> object:
    return _their_dtype(sys.modules["torch"], dtype)


def _their_dtype(space: Any, dtype: DType) -> object:
    found = getattr(space, dtype.numpy_name or "", None)
    if found is None:
        raise UsageError(f"{space.__name__} has no type for {dtype}")
    return found
