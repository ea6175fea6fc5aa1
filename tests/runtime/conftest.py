from tests.runtime.host_backend import host

__all__ = ["host"]
