"""Every GCN instruction, made from the spec when it is first named: `from asmgen.gcn.ops import v_add_f32`.

A name may end in the suffix of an encoding, as `v_add_f32_e64` does. Without one, the assembler picks.
"""

from asmgen.build import ops as _ops
from asmgen.gcn.dsl import calls as _calls

_SUFFIXES = ("e32", "e64", "dpp", "sdwa", "e64_dpp")


def __getattr__(name: str) -> _calls.Op:
    if name == "__all__":
        # Which encodings an instruction has is known only once its forms are read, so a call judges that.
        suffixed = [f"{each}_{suffix}" for each in __dir__() if each[:2] == "v_" for suffix in _SUFFIXES]
        return __dir__() + suffixed  # type: ignore[return-value]
    if name.startswith("__"):
        raise AttributeError(name)
    return globals().setdefault(name, _calls.find_op(name))  # type: ignore[no-any-return]


def __dir__() -> list[str]:
    return sorted(_ops.mnemonics("gcn"))
