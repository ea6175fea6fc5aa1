"""Every PTX instruction, made from the spec when it is first named: `from asmgen.ptx.ops import fma, ld`."""

from asmgen.build import ops as _ops


def __getattr__(name: str) -> _ops.Op:
    if name == "__all__":
        return __dir__()  # type: ignore[return-value]
    if name.startswith("__"):
        raise AttributeError(name)
    return globals().setdefault(name, _ops.find_op("ptx", name))  # type: ignore[no-any-return]


def __dir__() -> list[str]:
    return sorted(_ops.mnemonics("ptx"))
