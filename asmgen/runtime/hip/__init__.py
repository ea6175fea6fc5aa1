"""The back end for AMD's GPUs, on hip-python."""

from asmgen.core.errors import DeviceError

try:
    from asmgen.runtime.hip.backend import device_names, open_device
except ImportError as error:
    raise DeviceError(
        f"HIP devices need hip-python ({error}); get it with `pip install 'gpu-asmgen[hip]'`"
    ) from error

__all__ = ["device_names", "open_device"]
