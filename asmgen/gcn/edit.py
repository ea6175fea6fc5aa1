"""What editing GCN needs beyond the common editor: lines as separators, metadata, and numbered registers."""

from __future__ import annotations

import dataclasses
import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from asmgen.core.dtypes import DType, as_dtype
from asmgen.core.errors import UsageError
from asmgen.core.numbers import rounded_up
from asmgen.gcn import structure
from asmgen.gcn.descriptors import ACCUMULATOR_STEP, Descriptor, descriptors
from asmgen.gcn.meaning import resolve
from asmgen.gcn.metadata import metadata
from asmgen.gcn.operands import Register
from asmgen.gcn.syntax.scanner import BLOCKS, Scanner, ends_line, first_word, margins
from asmgen.ir import Editor, Function, Label, Module, Name, Statement, Trivia
from asmgen.ir.edit import Code

_HEADINGS = (".amdgcn_target", ".amdhsa_code_object_version")
_MOST_VECTOR = 256


@dataclass(slots=True)
class _Registers:
    """The first free register of each file in one kernel."""

    descriptor: Descriptor
    free: dict[str, int]


class GcnEditor(Editor):
    """An edit may name any statement of `module.statements`, a line of a macro's body among them."""

    def __init__(self, module: Module) -> None:
        super().__init__(module)
        self._kernels: dict[str, _Registers] = {}

    def replace(self, statement: Statement, new: Code) -> None:
        if isinstance(statement, Label) and not ends_line(statement):
            # Only a label may have more after it on its line.
            self.insert_before(statement, new)
            new = ()
        super().replace(statement, new)

    def register(
        self,
        where: Function | Statement,
        dtype: DType | str,
        *,
        name: str = "tmp",
        file: Literal["v", "s"] = "v",
    ) -> Name:
        """Registers for a `dtype` that the kernel `where`, or the one that holds it, does not use yet.

        They are of `file`, but a predicate is a mask of lanes in scalar ones. The descriptor and the
        metadata grow to match. Registers are numbered, so `name` is of no use.
        """
        kernel, dtype = self._function(where), as_dtype(dtype)
        if file not in ("v", "s"):
            raise UsageError(f"file is 'v' or 's', not {file!r}")
        bits = dtype.bits
        if dtype.family == "predicate":
            file, bits = "s", structure.wave_size(self._module, kernel.name) or 64
        count = -(-bits // 32)
        registers = self._kernels.get(kernel.name) or self._survey(kernel)
        first = rounded_up(registers.free[file], min(count, 4 if file == "s" else 2))
        target = structure.target_id(self._module)
        most = _MOST_VECTOR if file == "v" else 106 if target and target.generation[0] >= 10 else 102
        if first + count > most:
            taken = f"{kernel.name} has taken {registers.free[file]} of the {most} {file} registers"
            raise UsageError(f"{taken}, so there is no room for a {dtype.name}")
        registers.free[file] = first + count
        self._kernels[kernel.name] = registers
        return Name(str(Register(file, first, count)))

    def cover(self, where: Function | Statement, *, vgprs: int = 0, agprs: int = 0, sgprs: int = 0) -> None:
        """Grow the descriptor and metadata of a kernel, if need be, to at least so many registers."""
        kernel = self._function(where)
        free = self._kernels.setdefault(kernel.name, self._survey(kernel)).free
        free |= {file: max(free.get(file, 0), n) for file, n in {"v": vgprs, "a": agprs, "s": sgprs}.items()}

    def apply(self) -> Module:
        """A new module with these edits made, or a `ParseError` if it does not expand."""
        edited = super().apply()
        module = dataclasses.replace(edited, statements=tuple(self._with_blocks_intact(edited.statements)))
        descriptors(module)
        if not self._kernels:
            return module
        editor = GcnEditor(module)
        for registers in self._kernels.values():
            for statement, text in _recounted(module, registers):
                editor.replace(statement, text)
        return editor.apply()

    def _place_for_declarations(self) -> int | None:
        """The top of the file, below what names the target: a macro or symbol must come before its use."""
        module = self._module
        for index, statement in enumerate(module.statements):
            if not isinstance(statement, Trivia) and first_word(statement) not in _HEADINGS:
                return index
        return None

    def _survey(self, kernel: Function) -> _Registers:
        module = self._module
        descriptor = descriptors(module).get(kernel.name)
        if descriptor is None or not {"next_free_vgpr", "next_free_sgpr"} <= descriptor.values.keys():
            raise UsageError(
                f"no descriptor says how many registers {kernel.name} has, so none is sure to be free"
            )
        if descriptor.statement not in module:
            raise UsageError(
                f"a macro or include makes the descriptor of {kernel.name}; edit module.expand()"
            )
        # The descriptor also covers callees, raw words and indexed registers, which operands don't show.
        vector = descriptor.values["next_free_vgpr"]
        free = {
            "v": min(vector, descriptor.values.get("accum_offset", vector)),
            "s": descriptor.values["next_free_sgpr"],
        }
        for instruction in kernel.instructions():
            resolved = resolve(instruction, module)
            for item in resolved.items + (resolved.second.items if resolved.second else ()):
                if isinstance(item, Register) and item.file in free:
                    free[item.file] = max(free[item.file], item.numbers.stop)
        return _Registers(descriptor, free)

    def _with_blocks_intact(self, statements: Sequence[Statement]) -> Iterator[Statement]:
        """`statements`, with the new ones that are in a block of metadata read again as such."""
        block_end = None
        for is_old, group in itertools.groupby(statements, self._module.__contains__):
            run = list(group)
            if block_end and not is_old:
                run = list(Scanner().scan("".join(s.text for s in run), "", run[0].origin, block_end))
            for statement in run:
                if block_end in (None, word := first_word(statement)):
                    block_end = BLOCKS.get(word)
                yield statement


def _recounted(module: Module, registers: _Registers) -> Iterator[tuple[Statement, str]]:
    """The lines of `module` that count a kernel's registers, each with its new text."""
    name, before = registers.descriptor.name, registers.descriptor.values
    if name not in descriptors(module):
        return
    vector, scalar = registers.free["v"], registers.free["s"]
    counts = {"next_free_vgpr": vector, "next_free_sgpr": scalar}
    if "accum_offset" in before:
        # The accumulators come after the vector registers in one file, and move up to make room.
        accumulators = max(before["next_free_vgpr"] - before["accum_offset"], registers.free.get("a", 0))
        counts["accum_offset"] = max(before["accum_offset"], rounded_up(vector, ACCUMULATOR_STEP))
        counts["next_free_vgpr"] = counts["accum_offset"] + accumulators if accumulators > 0 else vector
    descriptor = descriptors(module)[name]
    for field, count in counts.items():
        if count > descriptor.values.get(field, count):
            yield descriptor.statements[field], f".amdhsa_{field} {count}"

    found = metadata(module)
    entry = found.kernels.get(name) if found else None
    texts: dict[Statement, str] = {}

    def recount(key: str, count: int) -> None:
        assert entry is not None
        line = entry.statements[key]
        text = texts.get(line) or line.text[len(margins(line)[0]) :].removesuffix(margins(line)[1])
        texts[line] = re.sub(rf"({re.escape(key)}\W+)\w+", rf"\g<1>{count}", text, count=1)

    for key, field in {".vgpr_count": "next_free_vgpr", ".sgpr_count": "next_free_sgpr"}.items():
        if entry and isinstance(entry.get(key), int) and counts[field] > before[field]:
            count = max(entry[key] + (counts[field] - before[field]) * (key == ".sgpr_count"), counts[field])
            recount(key, count)
    if (
        entry
        and isinstance(entry.get(".agpr_count"), int)
        and entry[".agpr_count"] < registers.free.get("a", 0)
    ):
        recount(".agpr_count", registers.free["a"])
    yield from texts.items()
