"""Reads and writes DLPack capsules, the way that array libraries lend one another memory."""

from __future__ import annotations

import ctypes
from typing import Any

from asmgen.core import dtypes
from asmgen.core.errors import UsageError
from asmgen.runtime.views import HOST, ArrayView, row_major_strides, window

_VERSION = (1, 1)
_READ_ONLY, _IS_A_COPY = 1, 2

DEVICE_CODES = {HOST: 1, "cuda": 2, "hip": 10}
# Pinned memory counts as the host's, and managed memory as its GPU's.
_DEVICE_KINDS = {code: kind for kind, code in DEVICE_CODES.items()} | {3: HOST, 11: HOST, 13: "cuda"}

_TYPE_CODES = {
    **dict.fromkeys([dtypes.s8, dtypes.s16, dtypes.s32, dtypes.s64], 0),
    **dict.fromkeys([dtypes.u8, dtypes.u16, dtypes.u32, dtypes.u64], 1),
    **dict.fromkeys([dtypes.f16, dtypes.f32, dtypes.f64], 2),
    dtypes.bf16: 4,
    dtypes.pred: 6,
    dtypes.e4m3: 10,
    dtypes.e4m3fnuz: 11,
    dtypes.e5m2fnuz: 13,
    dtypes.e5m2: 12,
    dtypes.ue8m0: 14,
}
_TYPES = {(code, 8 * dtype.size, 1): dtype for dtype, code in _TYPE_CODES.items()}


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


class _VersionedTensor(ctypes.Structure):
    _fields_ = (
        ("version", ctypes.c_uint32 * 2),
        ("manager", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
        ("flags", ctypes.c_uint64),
        ("tensor", _Tensor),
    )


# Prototypes of our own, because those on `ctypes.pythonapi` are shared with every other package.
_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def capsule_address(capsule: object) -> int:
    """The pointer in a capsule, whatever its name."""
    return int(_capsule_pointer(capsule, _capsule_name(capsule)))


def borrow(array: Any) -> ArrayView:
    """A view of `array`, whose contents are ready for work on the default stream."""
    try:
        try:
            # None is the standard's default, but PyTorch's is to order nothing, and wrappers inherit that.
            capsule = array.__dlpack__(stream=None, max_version=_VERSION)
        except TypeError:
            capsule = array.__dlpack__()
        tensor, flags = _open(capsule)
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        raise UsageError(f"this {type(array).__name__} can't be shared through DLPack: {error}") from error
    kind = _DEVICE_KINDS.get(tensor.device_type)
    dtype = _TYPES.get((tensor.code, tensor.bits, tensor.lanes))
    if kind is None:
        raise UsageError(f"no back end reaches the memory of DLPack's device type {tensor.device_type}")
    if dtype is None:
        name = getattr(array, "dtype", f"DLPack's type {tensor.code}")
        raise UsageError(f"kernels have no type for elements of {name}; view the array as one of integers")
    shape = tuple(tensor.shape[: tensor.ndim])
    # The capsule is not marked as used, so its own destructor gives the memory back.
    return ArrayView(
        address=(tensor.data or 0) + tensor.byte_offset,
        shape=shape,
        strides=tuple(tensor.strides[: tensor.ndim]) if tensor.strides else row_major_strides(shape),
        dtype=dtype,
        device=HOST if kind == HOST else f"{kind}:{tensor.device_id}",
        readonly=bool(flags & (_READ_ONLY | _IS_A_COPY)),
        owner=array,
        lease=capsule,
    )


def lend(view: ArrayView, max_version: tuple[int, int] | None) -> object:
    """A capsule that describes `view`, and keeps it alive."""
    if view.dtype not in _TYPE_CODES:
        raise BufferError(f"DLPack has no type for {view.dtype}")
    # NumPy makes the capsule, without touching the memory, so that the deleter is C code:
    # a consumer may call it from any thread, or while the interpreter shuts down.
    stand_in = window(view.address, view, keep=view)
    capsule = stand_in.__dlpack__(max_version=max_version) if max_version else stand_in.__dlpack__()
    tensor, _ = _open(capsule)
    tensor.device_type, tensor.device_id = device_code(view.device)
    tensor.code = _TYPE_CODES[view.dtype]
    if not view.size:
        tensor.data = None
    return capsule


def device_code(device: str) -> tuple[int, int]:
    """DLPack's name for `device`."""
    kind, _, index = device.partition(":")
    if kind not in DEVICE_CODES:
        raise BufferError(f"DLPack has no name for {device}")
    return DEVICE_CODES[kind], int(index or 0)


def _open(capsule: object) -> tuple[_Tensor, int]:
    """The tensor in `capsule`, and its flags."""
    name = _capsule_name(capsule)
    if name == b"dltensor":
        return _Tensor.from_address(_capsule_pointer(capsule, name)), 0
    versioned = _VersionedTensor.from_address(_capsule_pointer(capsule, b"dltensor_versioned"))
    if versioned.version[0] != _VERSION[0]:
        raise BufferError(f"it uses version {versioned.version[0]}, and asmgen reads {_VERSION[0]}")
    return versioned.tensor, versioned.flags
