"""PTX's special registers, named without their %: `special.tid.x`, `special.clock64`."""

from asmgen.ptx.dsl import values as _values
from asmgen.spec import instruction_set as _instruction_set


def __getattr__(name: str) -> _values.Special:
    if name == "__all__":
        return __dir__()  # type: ignore[return-value]
    if name.startswith("__"):
        raise AttributeError(name)
    return globals().setdefault(name, _values.find_special(name))  # type: ignore[no-any-return]


def __dir__() -> list[str]:
    return sorted(_instruction_set("ptx").registers)
