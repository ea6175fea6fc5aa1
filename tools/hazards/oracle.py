"""Asks llc what it puts between instructions. It reads only MIR, which is made here from llvm-mc's dump."""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Sequence

from asmgen.core.errors import ToolError
from asmgen.gcn.binding import Binder, Bound
from asmgen.gcn.operands import Resolved
from asmgen.gcn.toolchain import find_llvm

Run = Sequence[Resolved]
Padding = list[list[str]]
"""What stands before each instruction of a run: "s_nop" for each wait state, and any other cure."""

_ENCODING = re.compile(r"(_(vi|gfx9|gfx90a|gfx940|gfx950|gfx11))+(_[av]cd)?$")
_RESPELLINGS = (
    (r"^V_\w+[0-9](V_)", r"\1"),
    (r"^(V_(ADDC|SUBB|SUBBREV))_CO_", r"\1_"),
    (r"^V_ADD_CO_CI_", "V_ADDC_"),
    (r"^V_SUB_CO_CI_", "V_SUBB_"),
    (r"^V_SUBREV_CO_CI_", "V_SUBBREV_"),
    (r"^(V_(READ|WRITE)LANE_B32)_e64", r"\1"),
    (r"_twoaddr_", "_threeaddr_"),
)
_CURES = {"S_WAITCNT_DEPCTR": "s_waitcnt_depctr", "V_NOP_e32": "v_nop", "V_MOV_B32_e32": "v_mov_b32"}
# A flag that changes nothing here, and that tells the given instructions from those that llc adds.
_MARK = "frame-setup"
_BATCH = 200


class Oracle:
    """LLVM for the target and wave size of `binder`."""

    def __init__(self, binder: Binder) -> None:
        self._binder = binder
        self._assembler = os.path.realpath(find_llvm().assembler)
        self._compiler = os.path.join(os.path.dirname(self._assembler), "llc")
        if not os.path.exists(self._compiler):
            raise ToolError(f"there is no llc beside {self._assembler}")
        self._options = [f"-mcpu={binder.target}", f"-mattr=+wavefrontsize{binder.wave}"]

    def paddings(self, runs: Sequence[Run]) -> list[Padding | None]:
        """The padding of each run, or None if it can't be put to llc."""
        distinct = list(dict.fromkeys(instruction for run in runs for instruction in run))
        lines = dict(zip(distinct, self._as_mir(distinct), strict=True))
        bodies = {n: [lines[each] for each in run] for n, run in enumerate(runs) if all(map(lines.get, run))}
        # Trying one of each shape first is much quicker than starting all the runs again for each refusal.
        samples = list({_shape(line): line for body in bodies.values() for line in body}.values())
        taken = self._outputs({number: [line] for number, line in enumerate(samples)})
        shapes = {_shape(samples[number]) for number in taken}
        found = self._outputs({n: body for n, body in bodies.items() if shapes.issuperset(map(_shape, body))})
        return [_padding(found[number]) if number in found else None for number in range(len(runs))]

    def _outputs(self, bodies: dict[int, list[str]]) -> dict[int, str]:
        """What llc makes of each function that it takes. It stops at the first that it refuses."""
        found: dict[int, str] = {}
        numbers = list(bodies)
        for start in range(0, len(numbers), _BATCH):
            batch = {number: bodies[number] for number in numbers[start : start + _BATCH]}
            while (done := self._compile(batch)).returncode:
                del batch[_blamed(batch, done.stderr)]
            found |= {
                int(n): text for n, text in re.findall(r"name: +f(\d+)\n(.*?)\n\.\.\.", done.stdout, re.S)
            }
        return found

    def _compile(self, bodies: dict[int, list[str]]) -> subprocess.CompletedProcess[str]:
        text = "".join(_function(number, body) for number, body in bodies.items())
        command = [
            self._compiler,
            "-mtriple=amdgcn-amd-amdhsa",
            *self._options,
            "-run-pass=post-RA-hazard-rec",
        ]
        command += ["-simplify-mir", "-x", "mir", "-o", "-"]
        # A refusal is a crash, and to name the frames of its stack takes seconds.
        environment = {**os.environ, "LLVM_DISABLE_SYMBOLIZATION": "1"}
        return subprocess.run(command, input=text, capture_output=True, text=True, env=environment)

    def _as_mir(self, instructions: Sequence[Resolved]) -> list[str]:
        text = "".join(f"i{n}:\n{instruction}\n" for n, instruction in enumerate(instructions))
        command = [self._assembler, "-triple=amdgcn-amd-amdhsa", *self._options, "-show-inst"]
        dump = subprocess.run(command, input=text, capture_output=True, text=True).stdout
        parts = re.split(r"^i\d+:$", dump, flags=re.M)[1:]
        return [
            self._line(part, self._binder.bind(each)) for part, each in zip(parts, instructions, strict=True)
        ]

    def _line(self, dump: str, bound: Bound) -> str:
        opcode = re.search(r"<MCInst #\d+ (\w+)", dump)
        # llc takes the first operand of any matrix instruction for its result, and crashes if it is none.
        if opcode is None or "Expr:" in dump or (bound.format == "vop3p" and not bound.writes):
            return ""
        operands = [
            value if kind == "Imm" else "$" + re.sub(r"_(vi|ci|gfx\w+)$", "", value).lower()
            for kind, value in re.findall(r"<MCOperand (Reg|Imm):([-\w]+)>", dump)
        ]
        results = sum(
            operand.is_written and not _is_implied(bound, operand.name) for operand in bound.all_operands
        )
        operands[:results] = [f"def {operand}" for operand in operands[:results]]
        if bound.format == "mubuf" and bound.is_a("atomic"):
            operands.pop()
        if (
            bound.is_a("sdwa")
            and not bound.is_a("compare")
            and results
            and bound.options.get("dst_unused", 2) in (2, "UNUSED_PRESERVE")
        ):
            operands.append(f"implicit {operands[0].removeprefix('def ')}(tied-def 0)")
        return f"{_MARK} {_pseudo(opcode[1], bound)} {', '.join(operands + self._implicit(bound))}"

    def _implicit(self, bound: Bound) -> list[str]:
        """llc insists on each one that it knows of, so none that is missing here goes unseen."""
        reads = {cell.file for cell in bound.implicit_reads}
        writes = {cell.file for cell in bound.implicit_writes}
        for operand in bound.operands:
            if _is_implied(bound, operand.name):
                (writes if operand.is_written else reads).add("vcc")
        if bound.format.startswith("vop") or bound.format == "ds":
            reads |= {"mode", "exec"}
        if bound.format == "ds":
            reads.add("m0")
        if bound.format in ("flat", "scratch"):
            reads.add("flat_scratch")
        names = {"flat_scratch": "flat_scr"}
        found = [f"implicit-def ${names.get(name, name)}" for name in sorted(writes)]
        return found + [f"implicit ${names.get(name, name)}" for name in sorted(reads)]


def _is_implied(bound: Bound, name: str) -> bool:
    """Whether an operand is a mask that the encoding has no field for."""
    is_sdwa_compare = bound.is_a("sdwa") and bound.is_a("compare")
    return name in ("sdst", "carry", "selector") and bound.format in ("vop2", "vopc") and not is_sdwa_compare


def _pseudo(opcode: str, bound: Bound) -> str:
    """LLVM's name for an instruction before it is given the encoding of one target."""
    name = _ENCODING.sub("", opcode.replace("_vi_agpr", "_agpr"))
    for real, pseudo in _RESPELLINGS:
        name = re.sub(real, pseudo, name)
    if name.startswith("V_CMPX") and "_gfx11" in opcode:
        name = re.sub(r"_(e32|e64)", r"_nosdst_\1", name)
    if bound.is_a("mfma"):
        return name + "_vgprcd" * opcode.endswith("_vcd") + "_e64"
    if (
        bound.format == "vop3"
        and "_e64" not in name
        and not (bound.is_a("lane_read") or bound.is_a("lane_write"))
    ):
        return f"{name}_e64"
    return f"{name}_e64" if bound.format == "vop3p" and bound.is_a("accumulator_move") else name


def _blamed(bodies: dict[int, list[str]], message: str) -> int:
    """The function that `message` is about: the verifier or a crash names it, and the parser gives a line."""
    if named := re.search(r"function(?:: +| '@)f(\d+)", message):
        return int(named[1])
    if located := re.search(r":(\d+):\d+: ", message):
        line = int(located[1])
        for number, body in bodies.items():
            line -= _function(number, body).count("\n")
            if line <= 0:
                return number
    raise ToolError(f"llc failed: {message[:2000]}")


def _shape(line: str) -> str:
    return re.sub(r"(?<=gpr)\d+", "", line)


def _function(number: int, body: Sequence[str]) -> str:
    lines = "".join(f"    {line}\n" for line in body)
    return (
        f"---\nname: f{number}\nmachineFunctionInfo:\n  isEntryFunction: true\nbody: |\n  bb.0:\n{lines}...\n"
    )


def _padding(function: str) -> Padding:
    found: Padding = [[]]
    for line in function.partition("bb.0:")[2].splitlines():
        if _MARK in line:
            found.append([])
        elif idle := re.search(r"S_NOP (\d+)", line):
            found[-1] += ["s_nop"] * (int(idle[1]) + 1)
        else:
            found[-1] += [cure for opcode, cure in _CURES.items() if opcode in line]
    return found
