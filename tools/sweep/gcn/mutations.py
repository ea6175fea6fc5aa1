"""Changes one thing in an instruction. The result may still be legal: llvm-mc is the judge of that."""

from __future__ import annotations

import dataclasses
import random
from collections.abc import Callable, Sequence
from typing import Any

from asmgen.gcn.binding import split_suffix
from asmgen.gcn.operands import Call, Literal, Register, Resolved, Setting, Source, Special, Symbol, Value
from tools.sweep.gcn.drawing import INLINE, LITERALS

_SPECIALS = (
    "vcc", "vcc_lo", "vcc_hi", "exec", "exec_lo", "m0", "null", "off", "flat_scratch", "xnack_mask_lo",
    "src_scc", "src_vccz", "src_shared_base", "src_lds_direct",
)  # fmt: skip
_EXTREMES = (0x10000, 0x100000000, -0x80000001, 0x3FF0000000000000, 0x3FF00000, 0x3F80, 70000.0, 1e-9, 1e50)
_SUFFIXES = ("", "_e32", "_e64", "_dpp", "_sdwa", "_e64_dpp")
_STRANGERS = (
    *[
        Setting(name, True, "flag")
        for name in ("clamp", "glc", "slc", "dlc", "sc0", "sc1", "nt", "lds", "gds")
    ],
    *[Setting(name, True, "flag") for name in ("offen", "idxen", "tfe", "row_mirror")],
    *[Setting(name, 1) for name in ("offset", "offset0", "row_shr", "row_share", "row_newbcast", "wave_shl")],
    *[Setting(name, 1) for name in ("row_mask", "bound_ctrl", "fi", "cbsz", "blgp", "bitop3")],
    *[Setting(name, (0, 1, 0)) for name in ("op_sel", "op_sel_hi", "neg_lo", "neg_hi")],
    *[Setting(name, "WORD_1") for name in ("dst_sel", "src0_sel", "src1_sel")],
    Setting("mul", 2),
    Setting("dpp8", (7, 6, 5, 4, 3, 2, 1, 0)),
)


class Mutator:
    """Makes near misses. `mnemonics` are those that one may be swapped for, in alphabetical order."""

    def __init__(self, rng: random.Random, mnemonics: Sequence[str]) -> None:
        self._rng = rng
        self._mnemonics = mnemonics
        self._places = {name: place for place, name in enumerate(mnemonics)}

    def near_miss(self, instruction: Resolved) -> tuple[Resolved, str]:
        """`instruction` with one change, and the name of that change."""
        rng = self._rng
        if instruction.second and rng.random() < 0.5:
            second, change = self.near_miss(instruction.second)
            return dataclasses.replace(instruction, second=second), change
        opcode, items = instruction.opcode, list(instruction.items)
        change = rng.choice(
            ("mnemonic", "suffix", "count", "order", "modifier", "modifier", *["operand"] * 7)
        )
        at = rng.randrange(len(items) or 1)
        if change in ("mnemonic", "suffix"):
            opcode = self._renamed(opcode, change)
        elif change == "modifier" or not items:
            items.insert(rng.randint(len(instruction.operands), len(items)), rng.choice(_STRANGERS))
        elif change == "count":
            items[at : at + 1] = [items[at]] * rng.choice((0, 0, 2))
        elif change == "order":
            items.insert(max(at - 1, 0), items.pop(at))
        else:
            items[at] = self._changed(items[at])
        return dataclasses.replace(instruction, opcode=opcode, items=tuple(items)), change

    def _renamed(self, opcode: str, change: str) -> str:
        mnemonic, _ = split_suffix(opcode)
        if change == "suffix":
            return mnemonic + self._rng.choice(_SUFFIXES)
        place = self._places.get(mnemonic, 0) + self._rng.choice((-3, -2, -1, 1, 2, 3))
        return self._mnemonics[place % len(self._mnemonics)] + opcode.removeprefix(mnemonic)

    def _changed(self, item: Value | Setting) -> Value | Setting:
        rng = self._rng
        if isinstance(item, Setting):
            return dataclasses.replace(item, value=self._field(item.value))
        if isinstance(item, Call):
            return Call(item.name, self._field(item.arguments))
        count = item.count if isinstance(item, Register) else rng.choice((1, 1, 2))
        ways: list[Callable[[], Value]] = [
            lambda: Register(rng.choice(("v", "s", "a")), 4 * rng.randrange(27), count),
            lambda: Special(rng.choice(_SPECIALS)),
            lambda: Literal(rng.choice(rng.choice((INLINE, LITERALS, _EXTREMES)))),
        ]
        if isinstance(item, Source):
            ways.append(lambda: dataclasses.replace(item, **{rng.choice(("neg", "abs", "sext")): True}))
        if isinstance(item, Literal) and isinstance(item.value, int):
            ways.append(lambda: Literal(self._field(item.value)))
        if isinstance(item, Register):
            ways.append(lambda: dataclasses.replace(item, first=item.first + rng.choice((1, 2, 4, 128))))
            ways.append(
                lambda: dataclasses.replace(item, count=rng.choice((1, 2, count + 1, 2 * count)), half=None)
            )
            ways.append(lambda: Register(item.file, item.first, half=None if item.half else "l"))
        return Symbol("there") if rng.random() < 0.03 else rng.choice(ways)()

    def _field(self, value: Any) -> Any:
        rng = self._rng
        if isinstance(value, bool):
            return not value
        if isinstance(value, int):
            return rng.choice((value + 1, value - 1, 2 * value + 1, -value - 1))
        if isinstance(value, Call):
            return Call(value.name, self._field(value.arguments))
        if value == ():
            return (1,)
        if isinstance(value, tuple):
            at = rng.randrange(len(value))
            changed = (*value[:at], self._field(value[at]), *value[at + 1 :])
            return rng.choice((changed, changed, value[1:] or changed, (*value, value[-1])))
        return rng.choice((1, 9, "WORD_2"))
