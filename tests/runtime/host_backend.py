"""A back end whose devices are this process's memory, and whose kernels are Python functions.

It lets the front be tested with no GPU. It also serves as the provider of the kind `host`.
"""

import ctypes
import dataclasses
import itertools
import os
import struct
from typing import NamedTuple

import numpy as np
import pytest

from asmgen.core.targets import as_target
from asmgen.ir import Parameter, Resources, Signature
from asmgen.ptx.dialect import parse
from asmgen.runtime import Device, backend
from asmgen.runtime.backend import ALIGNMENT, Geometry, Properties

CAPTURE_STREAM = 99
_fresh_index = itertools.count()


class Launch(NamedTuple):
    geometry: Geometry
    arguments: bytes
    stream: int

    def unpack(self, layout):
        return struct.unpack(f"<{layout}", self.arguments)


class HostEntry:
    resources = Resources(registers=128, shared=1024)
    max_threads = 512

    def __init__(self, owner):
        self.owner = owner

    def resident_blocks(self, geometry):
        return 24

    def prepare(self, geometry):
        return lambda arguments, stream: self.owner.start(Launch(geometry, arguments, stream))


class HostRecording(NamedTuple):
    owner: object
    launches: list

    def replay(self, stream):
        for launch in self.launches:
            self.owner.start(launch._replace(stream=stream))


class HostBackend:
    """`launches` lists what has run, and `kernel` is called with each."""

    def __init__(self, name):
        self.properties = Properties(
            name,
            "host memory",
            as_target("sm_90a"),
            4,
            1 << 20,
            100_000,
            (2**31 - 1, 65535, 65535),
            (1024, 1024, 64),
            8,
        )
        self.memory, self.launches, self.layouts, self.loads = {}, [], [], []
        self.kernel = lambda launch: None
        self.diagnostics = ()
        self.captured = None

    def start(self, launch):
        if self.is_capturing(launch.stream):
            self.captured.append(launch)
        else:
            self.launches.append(launch)
            self.kernel(launch)

    def load(self, module, options):
        self.loads.append(options)
        return {name: HostEntry(self) for name in module.signatures}, self.diagnostics

    def allocate(self, size, lead=0):
        block = np.full(size + ALIGNMENT, 0xEE, np.uint8)
        skip = (lead - block.ctypes.data) % ALIGNMENT
        self.memory[block.ctypes.data + skip] = block[skip : skip + size]
        return block.ctypes.data + skip

    def free(self, address):
        del self.memory[address]

    def holds(self, address):
        return any(start <= address < start + block.size for start, block in self.memory.items())

    def write(self, address, source, size, stream):
        assert size == 0 or (self.holds(address) and self.holds(address + size - 1))
        ctypes.memmove(address, source, size)

    def read(self, address, destination, size, stream):
        assert size == 0 or (self.holds(address) and self.holds(address + size - 1))
        ctypes.memmove(destination, address, size)

    def encode(self, layout):
        self.layouts.append(layout)
        return struct.pack("<Q120x", layout.address)

    def synchronize(self, stream=None):
        """Kernels here end before their launch returns."""

    def is_capturing(self, stream):
        return self.captured is not None and stream == CAPTURE_STREAM

    def capture(self, work):
        self.captured = []
        try:
            work(CAPTURE_STREAM)
            return HostRecording(self, self.captured)
        finally:
            self.captured = None


def open_device(which, check):
    return HostBackend(f"host:{which or 0}")


def new_device():
    """A device that no test has used. The `host` fixture must be active."""
    return Device(f"host:{next(_fresh_index)}")


@pytest.fixture
def host(monkeypatch):
    """A new device of this back end."""
    monkeypatch.setitem(backend.PROVIDERS, "host", __name__)
    return new_device()


def error_after_fork(work):
    """The message of what `work` raises in a child of this process."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            work()
        except Exception as error:
            os.write(writing, str(error).encode())
        finally:
            os._exit(0)
    os.close(writing)
    os.waitpid(child, 0)
    with open(reading) as pipe:
        return pipe.read()


def scalar(dtype, name="n"):
    return Parameter(name, "scalar", dtype.size, dtype)


def pointer(dtype=None, name="x", **details):
    return Parameter(name, "pointer", 8, dtype, **details)


def module_of(*parameters, target="sm_90a", **geometry):
    """A module whose one kernel, `k`, has this signature."""
    module = parse(f".version 8.8\n.target {target}\n.address_size 64\n.entry k() {{ ret; }}\n")
    return dataclasses.replace(module, known_signatures={"k": Signature("k", parameters, **geometry)})


def kernel_of(device, *parameters, **geometry):
    """`module_of`'s kernel on `device`, with a block of one thread unless `geometry` says otherwise."""
    return device.load(module_of(*parameters, **{"block": (1, 1, 1), **geometry}))["k"]


def array_at(address, like):
    """The memory at `address` as a kernel sees it, given the shape and strides of the NumPy array `like`."""
    first = np.frombuffer((ctypes.c_char * like.itemsize).from_address(address), like.dtype)
    return np.lib.stride_tricks.as_strided(first, like.shape, like.strides)
