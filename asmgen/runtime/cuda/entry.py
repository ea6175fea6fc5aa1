"""One kernel on a GPU: its attributes, its occupancy and the launch itself."""

from __future__ import annotations

import ctypes
import itertools
import math
import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from cuda.bindings import driver as cu

from asmgen.core.errors import LaunchError
from asmgen.ir import Resources, Signature
from asmgen.runtime.backend import Geometry, Properties, Start
from asmgen.runtime.cuda.driver import Context, call, failure

_PORTABLE_CLUSTER = 8
_MOST_STREAMS = 64


class _ArgumentSpace(threading.local):
    """Room for a launch's arguments, with the table of pointers into it that the driver takes.

    The driver works out where each parameter goes. It reads them with the GIL released, so each
    thread has a space of its own. `had_context` is whether the kernel's context was current at the
    thread's last launch.
    """

    def __init__(self, sizes: Sequence[int]) -> None:
        self.had_context = False
        data = ctypes.create_string_buffer(sum(sizes))
        starts = itertools.accumulate(sizes, initial=ctypes.addressof(data))
        self._table = (ctypes.c_void_p * (len(sizes) + 1))(*starts)
        self.parts = (memoryview(data).cast("B") if sizes else bytearray(), ctypes.addressof(self._table))


class CudaEntry:
    """See `Entry`."""

    def __init__(
        self,
        context: Context,
        device: Properties,
        module: Any,
        signature: Signature,
        resources: Resources | None,
    ) -> None:
        self._context = context
        self._device = device
        self._name = signature.name
        self._counts_clusters = signature.counts_clusters
        self._space = _ArgumentSpace([parameter.size for parameter in signature.parameters])
        self._lock = threading.Lock()
        with context.beside_capture():
            self._function = call(cu.cuModuleGetFunction, module, signature.name.encode())
            self._shared_limit = self._get("MAX_DYNAMIC_SHARED_SIZE_BYTES")
            self.max_threads = self._get("MAX_THREADS_PER_BLOCK")
            self.resources = resources or Resources(
                self._get("NUM_REGS"), self._get("SHARED_SIZE_BYTES"), self._get("LOCAL_SIZE_BYTES")
            )

    def resident_blocks(self, geometry: Geometry) -> int:
        self._opt_in(geometry)
        with self._context.entered():
            if geometry.cluster is not None:
                clusters = call(cu.cuOccupancyMaxActiveClusters, self._function, self._config(geometry, 0))
                return int(clusters) * math.prod(geometry.cluster)
            threads = math.prod(geometry.block)
            each = call(
                cu.cuOccupancyMaxActiveBlocksPerMultiprocessor, self._function, threads, geometry.shared
            )
            return int(each) * self._device.multiprocessors

    def prepare(self, geometry: Geometry) -> Start:
        self._opt_in(geometry)
        asked = _in_clusters(geometry) if self._counts_clusters else geometry
        # Locals, since every lookup shows in the cost of a launch.
        launch, function, space = cu.cuLaunchKernelEx, self._function, self._space
        configs: dict[int, Any] = {}

        def start(arguments: bytes, stream: int) -> None:
            config = configs.get(stream)
            if config is None:
                if len(configs) >= _MOST_STREAMS:
                    configs.clear()
                config = configs[stream] = self._config(asked, stream)
            data, table = space.parts
            data[:] = arguments
            # The driver refuses to run a function in another context than its own. So a thread that
            # had the right one last time simply tries, and saves the call that would ask.
            if space.had_context:
                (status,) = launch(config, function, table, 0)
                if not status:
                    return
                if self._context.is_current():
                    raise self._refusal(status, geometry)
            space.had_context = self._context.is_current()
            with self._context.entered():
                (status,) = launch(config, function, table, 0)
            if status:
                raise self._refusal(status, geometry)

        return start

    def _refusal(self, status: Any, geometry: Geometry) -> Exception:
        if status.name != "CUDA_ERROR_INVALID_CLUSTER_SIZE":
            return failure(status, f"launching {self._name}")
        if geometry.cluster is None:
            return LaunchError(f"{self._name}: the kernel must be launched in clusters, so give cluster=")
        return LaunchError(
            f"{self._name}: {self._device.name} can't run it in clusters of {geometry.cluster}"
        )

    def _opt_in(self, geometry: Geometry) -> None:
        """Allow the kernel more shared memory, or larger clusters, than every GPU has."""
        with self._lock:
            if geometry.shared > self._shared_limit:
                self._set("MAX_DYNAMIC_SHARED_SIZE_BYTES", geometry.shared)
                self._shared_limit = geometry.shared
        if math.prod(geometry.cluster or ()) > _PORTABLE_CLUSTER:
            self._set("NON_PORTABLE_CLUSTER_SIZE_ALLOWED", 1)

    def _config(self, geometry: Geometry, stream: int) -> Any:
        config = cu.CUlaunchConfig()
        config.gridDimX, config.gridDimY, config.gridDimZ = geometry.grid
        config.blockDimX, config.blockDimY, config.blockDimZ = geometry.block
        config.sharedMemBytes = geometry.shared
        config.hStream = stream
        attributes = []
        if geometry.cluster is not None:
            attributes.append(_launch_attribute("CLUSTER_DIMENSION"))
            sides = attributes[-1].value.clusterDim
            sides.x, sides.y, sides.z = geometry.cluster
        if geometry.cooperative:
            attributes.append(_launch_attribute("COOPERATIVE"))
            attributes[-1].value.cooperative = 1
        # Overlap is only a permission, so a GPU without it runs the kernels one after the other.
        if geometry.overlap and "sm_90" in self._device.target.provides:
            attributes.append(_launch_attribute("PROGRAMMATIC_STREAM_SERIALIZATION"))
            attributes[-1].value.programmaticStreamSerializationAllowed = 1
        if attributes:
            config.attrs, config.numAttrs = attributes, len(attributes)
        return config

    def _get(self, name: str) -> int:
        attribute = getattr(cu.CUfunction_attribute, f"CU_FUNC_ATTRIBUTE_{name}")
        return int(call(cu.cuFuncGetAttribute, attribute, self._function))

    def _set(self, name: str, value: int) -> None:
        attribute = getattr(cu.CUfunction_attribute, f"CU_FUNC_ATTRIBUTE_{name}")
        with self._context.entered():
            call(cu.cuFuncSetAttribute, self._function, attribute, value)


def _in_clusters(geometry: Geometry) -> Geometry:
    """The same launch of a `.blocksareclusters` kernel, whose code tells the driver what a cluster is."""
    x, y, z = (side // step for side, step in zip(geometry.grid, geometry.cluster or (1, 1, 1), strict=True))
    return replace(geometry, grid=(x, y, z), cluster=None)


def _launch_attribute(name: str) -> Any:
    attribute = cu.CUlaunchAttribute()
    attribute.id = getattr(cu.CUlaunchAttributeID, f"CU_LAUNCH_ATTRIBUTE_{name}")
    return attribute
