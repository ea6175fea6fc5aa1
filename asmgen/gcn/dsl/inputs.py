"""What a wave starts with: its parameters, its ids, and its share of LDS.

Where the hardware puts each depends on all that the kernel asks for. So the kernel works with virtual
registers, and a prologue that is written last fills them.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator

from asmgen.build.axes import AXES
from asmgen.build.context import mistake
from asmgen.core.dtypes import DType, b32, u16, u32
from asmgen.core.numbers import rounded_up
from asmgen.gcn.dsl.registers import File, Register
from asmgen.gcn.dsl.stream import Stream
from asmgen.ir import Parameter

_ID_BITS = 10
_LOADS = (8, 4, 2, 1)
_HIDDEN_BYTES = 256
_HIDDEN = {f"block_count_{axis}": (4 * at, u32) for at, axis in enumerate(AXES)} | {
    f"group_size_{axis}": (12 + 2 * at, u16) for at, axis in enumerate(AXES)
}
"""The arguments that the runtime adds after the kernel's own, with their offsets in code objects 5 and 6."""

_INITIALISED_SGPRS = 16
"""gfx1100 in wave32 may fill its first SGPRs wrongly, unless it is asked for this many."""


class Inputs:
    """The inputs that a kernel has asked for. `shared_bytes` is its static LDS."""

    def __init__(self, builder: Stream) -> None:
        self.parameters: list[Parameter] = []
        self.shared_bytes = 0
        self.dynamic_alignment = 1
        self._builder = builder
        self._registers: dict[str, Register] = {}

    def declare(self, parameter: Parameter) -> None:
        if any(each.name == parameter.name for each in self.parameters):
            raise mistake("parameter", f"there is a parameter {parameter.name} already")
        offset = rounded_up(self._explicit_bytes, parameter.size)
        self.parameters.append(dataclasses.replace(parameter, offset=offset))

    def register(self, key: str, file: File, dtype: DType, most: int | None = None) -> Register:
        """The register that the prologue fills with `key`. It can be used anywhere in the kernel."""
        builder = self._builder
        if not builder.passes:
            cure = "name the registers that your descriptor asks for, as in gcn.v[0] and gcn.s[0:2]"
            raise mistake("unsupported", "with passes=False, no prologue fetches ids or parameters", cure)
        if key not in self._registers:
            register = builder.fresh(dtype, file, name=key.removeprefix("param ")).frozen()
            register.scope, register.most = builder.body.scopes[0], most
            self._registers[key] = register
        return self._registers[key]

    @property
    def hidden(self) -> list[Parameter]:
        start = rounded_up(self._explicit_bytes, 8)
        return [
            Parameter(f"hidden_{key}", "scalar", dtype.size, dtype, offset=start + offset)
            for key, (offset, dtype) in _HIDDEN.items()
            if key in self._registers
        ]

    @property
    def argument_bytes(self) -> int:
        return (
            rounded_up(self._explicit_bytes, 8) + _HIDDEN_BYTES
            if self.hidden
            else rounded_up(self._explicit_bytes, 4)
        )

    @property
    def static_shared(self) -> int:
        """The static LDS, with the padding after which a launch's own begins."""
        return rounded_up(self.shared_bytes, self.dynamic_alignment)

    @property
    def initial_sgprs(self) -> int:
        return self._user_sgprs + len(self._group_axes)

    def fields(self) -> dict[str, int]:
        """The part of the descriptor that asks for these inputs."""
        return {
            "group_segment_fixed_size": self.static_shared,
            "kernarg_size": self.argument_bytes,
            "user_sgpr_count": self._user_sgprs,
            "user_sgpr_kernarg_segment_ptr": int(self.argument_bytes > 0),
            **{f"system_sgpr_workgroup_id_{axis}": int(axis in self._group_axes) for axis in AXES},
            "system_vgpr_workitem_id": self._last_item_axis,
        }

    def prologue(self) -> Iterator[str]:
        """The instructions that fill the registers. All copies come first, so most of them can vanish."""
        known = {key: register.operand for key, register in self._registers.items()}
        for number, axis in enumerate(self._group_axes, self._user_sgprs):
            if f"group_id_{axis}" in known:
                yield f"s_mov_b32 {known[f'group_id_{axis}']}, s{number}"
        for place, axis in enumerate(AXES):
            if (result := known.get(f"workitem_id_{axis}")) and self._last_item_axis:
                yield f"v_bfe_u32 {result}, v0, {place * _ID_BITS}, {_ID_BITS}"
            elif result:
                yield f"v_mov_b32 {result}, v0"
        if "dynamic_shared" in known:
            yield f"s_mov_b32 {known['dynamic_shared']}, {self.static_shared}"
        wanted = [(each, self._registers[f"param {each.name}"]) for each in self.parameters]
        yield from self._loads(wanted, "arguments")
        hidden = [(each, self._registers[each.name.removeprefix("hidden_")]) for each in self.hidden]
        yield from self._loads(hidden, "hidden")

    def _loads(self, wanted: list[tuple[Parameter, Register]], name: str) -> Iterator[str]:
        """Fetch a run of arguments with as few loads as cover it, and hand each its part."""
        if not wanted:
            return
        start = (wanted[0][0].offset or 0) // 4
        stop = rounded_up((wanted[-1][0].offset or 0) + wanted[-1][0].size, 4) // 4
        words: dict[int, str] = {}
        while start < stop:
            size = next(size for size in _LOADS if size <= stop - start)
            chunk = f"%s__{name}_{start}"
            yield f"s_load_dword{f'x{size}' * (size > 1)} {chunk}[0:{size - 1}], s[0:1], {4 * start:#x}"
            words |= {start + at: f"{chunk}[{at}]" for at in range(size)}
            start += size
        for parameter, register in wanted:
            word, byte = divmod(parameter.offset or 0, 4)
            if parameter.size < 4:
                kind = "i32" if (parameter.dtype or b32).family == "signed" else "u32"
                yield f"s_bfe_{kind} {register.operand}, {words[word]}, {parameter.size << 19 | 8 * byte:#x}"
            else:
                for at, part in enumerate(register.words, word):
                    yield f"s_mov_b32 {part.operand}, {words[at]}"

    @property
    def _explicit_bytes(self) -> int:
        return max(((each.offset or 0) + each.size for each in self.parameters), default=0)

    @property
    def _group_axes(self) -> list[str]:
        return [axis for axis in AXES if axis == "x" or f"group_id_{axis}" in self._registers]

    @property
    def _last_item_axis(self) -> int:
        return max(
            (at for at, axis in enumerate(AXES) if f"workitem_id_{axis}" in self._registers), default=0
        )

    @property
    def _user_sgprs(self) -> int:
        if self._builder.is_rdna and self._builder.wave == 32:
            return _INITIALISED_SGPRS - len(self._group_axes)
        return 2 * (self.argument_bytes > 0)
