"""The arrays of `asmgen run` after the launch: which have changed, and how they are printed and saved."""

import hashlib
import io
from collections.abc import Mapping, Sequence

import numpy as np

from asmgen.cli.output import remark, say
from asmgen.cli.values import Array
from asmgen.core.errors import UsageError
from asmgen.core.files import write_file
from asmgen.ir import Signature
from asmgen.runtime import TensorMap


class Results:
    """Made before the launch, from its `arguments`. `paths` has the file for each array that is saved."""

    def __init__(self, signature: Signature, arguments: Sequence[object], paths: Mapping[int, str]) -> None:
        self._names = [parameter.name for parameter in signature.parameters]
        self._paths = paths
        reached = [each.array if isinstance(each, TensorMap) else each for each in arguments]
        self._arrays = {at: each for at, each in enumerate(reached) if isinstance(each, np.ndarray)}
        if strays := paths.keys() - self._arrays.keys():
            raise UsageError(f"--save takes an array, and {self._names[min(strays)]} is not given one")
        self._before = {at: _digest(array) for at, array in self._arrays.items()}

    def save(self) -> None:
        for at, path in self._paths.items():
            write_file(path, _as_npy(self._arrays[at]))
            remark(f"wrote {self._names[at]} to {path}")

    def show_changes(self) -> bool:
        """Print each array that has changed and is not saved. Returns whether any has changed."""
        changed = [at for at, array in self._arrays.items() if _digest(array) != self._before[at]]
        for at in changed:
            if at not in self._paths:
                say(f"{self._names[at]}: {_summary(self._arrays[at])}")
        return bool(changed)


def _digest(array: Array) -> bytes:
    """What tells whether `array` has changed, without a second copy of it."""
    return hashlib.sha256(array.reshape(-1).view(np.uint8).data).digest()


def _summary(array: Array) -> str:
    """The array's type and shape, and its elements or those at its edges."""
    return f"{array.dtype} {array.shape}\n{np.array2string(array, max_line_width=110, threshold=256)}"


def _as_npy(array: Array) -> bytes:
    """The content of a .npy file. That format lacks the narrow floats, so those are saved as bare bytes."""
    is_native = array.dtype.isbuiltin != 2
    content = io.BytesIO()
    np.save(content, array if is_native else array.view(f"V{array.itemsize}"), allow_pickle=False)
    return content.getvalue()
