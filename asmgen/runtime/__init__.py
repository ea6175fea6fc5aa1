"""Loads modules on a device and launches their kernels on the caller's arrays.

Everything here is vendor-neutral but the back ends, which `backend.py` describes. Importing
this package loads neither NumPy nor any vendor's library.
"""

from asmgen.core.tensor_map import TensorMap
from asmgen.runtime.device import Device, Survey, device_for, survey_devices
from asmgen.runtime.device_array import DeviceArray
from asmgen.runtime.geometry import Dimensions
from asmgen.runtime.graph import Graph
from asmgen.runtime.libraries import empty_like, view_of
from asmgen.runtime.loaded import LoadedKernel, LoadedModule
from asmgen.runtime.repeating import repeatable
from asmgen.runtime.tensor_maps import tma_obstacle
from asmgen.runtime.tuning import tuned
from asmgen.runtime.views import ArrayView

__all__ = [
    "ArrayView",
    "Device",
    "DeviceArray",
    "Dimensions",
    "Graph",
    "LoadedKernel",
    "LoadedModule",
    "Survey",
    "TensorMap",
    "device_for",
    "empty_like",
    "repeatable",
    "survey_devices",
    "tma_obstacle",
    "tuned",
    "view_of",
]
