"""The back end for NVIDIA's GPUs, on the driver API of cuda-python."""

from asmgen.core.errors import DeviceError

try:
    from asmgen.runtime.cuda.backend import device_names, open_device
except ImportError as error:
    raise DeviceError(
        f"CUDA devices need cuda-python ({error}); get it with `pip install 'gpu-asmgen[cuda]'`"
    ) from error

__all__ = ["device_names", "open_device"]
