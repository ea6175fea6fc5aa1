"""Data types, under the names that PTX gives them."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any, Literal

from asmgen.core.errors import UsageError
from asmgen.core.spelling import did_you_mean

if TYPE_CHECKING:
    import numpy as np

Family = Literal["predicate", "bits", "unsigned", "signed", "float"]


class DType(type):
    """A data type. Each is a class, so that it can annotate a kernel's parameter.

    `bits` is the storage size, and `lanes` the number of values packed into it.
    """

    name: str
    family: Family
    bits: int
    lanes: int
    numpy_name: str | None

    def __repr__(cls) -> str:
        return cls.name

    def __call__(cls, value: Any) -> Any:
        """A kernel's run-time `value` as this type: `f32(n)` is `n.to(f32)`."""
        if not (isinstance(getattr(value, "dtype", None), DType) and hasattr(value, "to")):
            cure = f"a Python number needs no type, and var({cls.name}, number) puts one in a register"
            raise UsageError(f"{cls.name}(...) converts a kernel's run-time value, not {value!r}; {cure}")
        return value.to(cls)

    @property
    def size(cls) -> int:
        """The storage size in bytes."""
        return (cls.bits + 7) // 8

    @property
    def is_integer(cls) -> bool:
        return cls.family in ("unsigned", "signed") and cls.lanes == 1

    @property
    def is_float(cls) -> bool:
        return cls.family == "float"

    @property
    def integers(cls) -> range:
        """The integers that this type holds. Untyped bits take either sign."""
        half = 1 << (cls.bits - 1)
        if cls.is_integer:
            return range(-half, half) if cls.family == "signed" else range(2 * half)
        return range(-half, 2 * half)

    @property
    def numpy(cls) -> np.dtype[Any]:
        """The NumPy type with the same values."""
        import ml_dtypes
        import numpy as np

        if cls.numpy_name is None:
            raise UsageError(f"{cls.name} has no NumPy equivalent")
        return np.dtype(getattr(ml_dtypes, cls.numpy_name, cls.numpy_name))


_BY_NAME: dict[str, DType] = {}
_BY_NUMPY_NAME: dict[str, DType] = {}


def _define(name: str, family: Family, bits: int, numpy_name: str | None = None, lanes: int = 1) -> DType:
    fields = {"name": name, "family": family, "bits": bits, "lanes": lanes, "numpy_name": numpy_name}
    defined = _BY_NAME.setdefault(name, DType(name, (), fields))
    if numpy_name is not None and family != "bits":
        _BY_NUMPY_NAME.setdefault(numpy_name, defined)
    return defined


pred = _define("pred", "predicate", 1, "bool")
b1 = _define("b1", "bits", 1)
b8 = _define("b8", "bits", 8, "uint8")
b16 = _define("b16", "bits", 16, "uint16")
b32 = _define("b32", "bits", 32, "uint32")
b64 = _define("b64", "bits", 64, "uint64")
b128 = _define("b128", "bits", 128)
u2 = _define("u2", "unsigned", 2)
u4 = _define("u4", "unsigned", 4)
u8 = _define("u8", "unsigned", 8, "uint8")
u16 = _define("u16", "unsigned", 16, "uint16")
u32 = _define("u32", "unsigned", 32, "uint32")
u64 = _define("u64", "unsigned", 64, "uint64")
s2 = _define("s2", "signed", 2)
s4 = _define("s4", "signed", 4)
s8 = _define("s8", "signed", 8, "int8")
s16 = _define("s16", "signed", 16, "int16")
s32 = _define("s32", "signed", 32, "int32")
s64 = _define("s64", "signed", 64, "int64")
f16 = _define("f16", "float", 16, "float16")
bf16 = _define("bf16", "float", 16, "bfloat16")
f32 = _define("f32", "float", 32, "float32")
tf32 = _define("tf32", "float", 32, "float32")
f64 = _define("f64", "float", 64, "float64")
e4m3 = _define("e4m3", "float", 8, "float8_e4m3fn")
e5m2 = _define("e5m2", "float", 8, "float8_e5m2")
e4m3fnuz = _define("e4m3fnuz", "float", 8, "float8_e4m3fnuz")
e5m2fnuz = _define("e5m2fnuz", "float", 8, "float8_e5m2fnuz")
e2m3 = _define("e2m3", "float", 8, "float6_e2m3fn")
e3m2 = _define("e3m2", "float", 8, "float6_e3m2fn")
e2m1 = _define("e2m1", "float", 4, "float4_e2m1fn")
e2m1p4 = _define("e2m1p4", "float", 8)
ue8m0 = _define("ue8m0", "float", 8, "float8_e8m0fnu")
ue4m3 = _define("ue4m3", "float", 8)
ue5m3 = _define("ue5m3", "float", 8)
s2f6 = _define("s2f6", "float", 8)


def find_dtype(name: str) -> DType | None:
    """The type called `name`, such as `f32` or the packed `bf16x2`, if there is one."""
    if name in _BY_NAME:
        return _BY_NAME[name]
    packed = re.fullmatch(r"([a-z0-9]+?)x([248])", name)
    element = _BY_NAME.get(packed[1]) if packed else None
    if packed is None or element is None or element is pred:
        return None
    lanes = int(packed[2])
    return _define(name, element.family, element.bits * lanes, lanes=lanes)


def as_dtype(value: object) -> DType:
    """The type that `value` stands for: one of ours, its name, or a NumPy, CuPy or PyTorch type."""
    if isinstance(value, DType):
        return value
    name = value.__name__ if isinstance(value, type) else str(value).removeprefix("torch.")
    found = _BY_NUMPY_NAME.get(name) or find_dtype(name)
    if found is None:
        raise UsageError(f"unknown data type {name!r}{did_you_mean(name, [*_BY_NAME, *_BY_NUMPY_NAME])}")
    return found


def untyped(bits: int) -> DType:
    """The type that is `bits` wide and says nothing of what they mean."""
    return as_dtype(f"b{bits}")


def is_alike(first: DType, second: DType) -> bool:
    """Whether the two types are the same, or one is the other's bits."""
    return first is second or (first.bits == second.bits and "bits" in (first.family, second.family))


def register_type(element: DType) -> DType:
    """The type that an `element` of an array is loaded as. Narrow integers are widened."""
    if element.is_integer and element.bits < 32:
        return s32 if element.family == "signed" else u32
    return element


f16x2 = as_dtype("f16x2")
bf16x2 = as_dtype("bf16x2")
