"""One kernel on an AMD GPU: its attributes, its occupancy and the launch itself."""

from __future__ import annotations

import math
from typing import Any

from hip import hip

from asmgen.core.errors import AsmgenError, DeviceError, LaunchError
from asmgen.ir import Resources, Signature
from asmgen.runtime.backend import Geometry, Properties, Start
from asmgen.runtime.hip.arguments import Segment
from asmgen.runtime.hip.driver import Selection, call, failure, forget_error

# A dispatch counts the grid in threads, in 32 bits. HIP checks that for x alone, and lets y and z wrap.
_MOST_THREADS = (1 << 32) - 1


class HipEntry:
    """See `Entry`. A geometry's `overlap` is only a permission, and kernels here run one after the other."""

    def __init__(
        self,
        selection: Selection,
        device: Properties,
        cooperates: bool,
        module: Any,
        signature: Signature,
        resources: Resources | None,
    ) -> None:
        self._selection = selection
        self._device = device
        self._cooperates = cooperates
        self._name = signature.name
        self._segment = Segment(signature)
        # A graph sets up the heap for a kernel only if its arguments came as a table.
        self._has_heap = any(hidden.name == "hidden_heap_v1" for hidden in signature.hidden)
        with selection.beside_capture():
            self._function = _find(module, signature.name)
            self.max_threads = self._get("MAX_THREADS_PER_BLOCK")
            self.resources = resources or Resources(
                self._get("NUM_REGS"), self._get("SHARED_SIZE_BYTES"), self._get("LOCAL_SIZE_BYTES")
            )

    def resident_blocks(self, geometry: Geometry) -> int:
        # This grid is the limit that HIP holds a cooperative launch to. Its figure for one multiprocessor
        # won't do: on RDNA that may be for a compute unit, while its count of them is of pairs.
        best_grid = hip.hipModuleOccupancyMaxPotentialBlockSize
        with self._selection.entered():
            return int(call(best_grid, self._function, geometry.shared, math.prod(geometry.block)))

    def prepare(self, geometry: Geometry) -> Start:
        for axis, blocks, threads in zip("xyz", geometry.grid, geometry.block, strict=True):
            if blocks * threads > _MOST_THREADS:
                raise LaunchError(
                    f"{self._name}: a grid on {self._device.name} has fewer than 2**32 threads along {axis}, "
                    f"not {blocks} blocks of {threads}"
                )
        shape = (self._function, *geometry.grid, *geometry.block, geometry.shared)
        return self._cooperative(shape) if geometry.cooperative else self._ordinary(shape)

    def _ordinary(self, shape: tuple[object, ...]) -> Start:
        # Locals, since every lookup shows in the cost of a launch.
        launch, current, segment = hip.hipModuleLaunchKernel, hip.hipGetDevice, self._segment
        selection, by_table = self._selection, self._has_heap

        def start(arguments: bytes, stream: int) -> None:
            segment.fill(arguments)
            table, extra = (segment.table, None) if by_table else (None, segment.extra)
            # Stream 0 is the current device's, and a GPU of the same kind might not refuse the kernel.
            if current()[1] == selection.index:
                (status,) = launch(*shape, stream, table, extra)
            else:
                with selection.entered():
                    (status,) = launch(*shape, stream, table, extra)
            if status:
                raise self._refusal(status)

        return start

    def _cooperative(self, shape: tuple[object, ...]) -> Start:
        if not self._cooperates:
            raise LaunchError(f"{self._name}: {self._device.name} has no cooperative launches")

        def start(arguments: bytes, stream: int) -> None:
            self._segment.fill(arguments)
            with self._selection.entered():
                # Some releases of HIP would run the kernel at once, and leave it out of the graph.
                if call(hip.hipStreamIsCapturing, stream):
                    raise LaunchError(
                        f"{self._name}: a graph on {self._device.name} can't capture a cooperative launch; "
                        "launch it between replays"
                    )
                (status,) = hip.hipModuleLaunchCooperativeKernel(*shape, stream, self._segment.table)
            if status:
                raise self._refusal(status)

        return start

    def _refusal(self, status: Any) -> AsmgenError:
        if status.name != "hipErrorCooperativeLaunchTooLarge":
            return failure(status, f"launching {self._name}")
        forget_error()
        return LaunchError(
            f"{self._name}: a cooperative grid must be resident all at once, and HIP finds this one too "
            f"large for {self._device.name}"
        )

    def _get(self, name: str) -> int:
        attribute = getattr(hip.hipFunction_attribute, f"HIP_FUNC_ATTRIBUTE_{name}")
        return int(call(hip.hipFuncGetAttribute, attribute, self._function))


def _find(module: Any, name: str) -> Any:
    status, function = hip.hipModuleGetFunction(module, name.encode())
    if not status:
        return function
    if status.name != "hipErrorNotFound":
        raise failure(status, f"finding {name}")
    forget_error()
    raise DeviceError(
        f"HIP finds no kernel {name} in the code object; it needs an entry in .amdgpu_metadata with "
        f"`.name: {name}` and `.symbol: {name}.kd`"
    )
