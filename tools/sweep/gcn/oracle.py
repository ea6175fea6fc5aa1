"""Runs llvm-mc on batches. It reports every line that it refuses, so a batch is only halved if it crashes."""

from __future__ import annotations

import re
import subprocess
from collections.abc import Sequence

from asmgen.core.targets import Target
from asmgen.gcn.toolchain import find_llvm
from tools.sweep.oracle import Verdict

_BLAME = re.compile(r"^<stdin>:(\d+):\d+: error: (.*)", re.MULTILINE)


def ask_llvm(lines: Sequence[str], target: Target, wave: int) -> list[Verdict]:
    """The verdict on each of `lines`."""
    done = _run("\n".join(lines), target, wave)
    if done.returncode < 0:
        if len(lines) == 1:
            return [Verdict("crashed", f"it dies of signal {-done.returncode}")]
        middle = len(lines) // 2
        return ask_llvm(lines[:middle], target, wave) + ask_llvm(lines[middle:], target, wave)
    blamed = {
        int(line): Verdict("refused", message) for line, message in reversed(_BLAME.findall(done.stderr))
    }
    return [blamed.get(line, Verdict("accepted")) for line in range(1, len(lines) + 1)]


def disassemble(words: Sequence[bytes], target: Target, wave: int) -> list[str]:
    """The distinct instructions that `words` decode to, leaving out those with an operand that is invalid."""
    done = _run("\n".join(f"[{' '.join(map(hex, word))}]" for word in words), target, wave, "--disassemble")
    if done.returncode < 0:
        halves = (words[: len(words) // 2], words[len(words) // 2 :]) if len(words) > 1 else ()
        return [line for half in halves for line in disassemble(half, target, wave)]
    lines = dict.fromkeys(line.strip() for line in done.stdout.splitlines())
    return [line for line in lines if line[:1].isalpha() and "/*" not in line and ";" not in line]


def _run(text: str, target: Target, wave: int, *options: str) -> subprocess.CompletedProcess[str]:
    command = [find_llvm().assembler, "-triple=amdgcn-amd-amdhsa", f"-mcpu={target}", *options]
    if wave != target.lanes:
        command.append("-mattr=+wavefrontsize64")
    return subprocess.run(command, input=f"{text}\n", capture_output=True, text=True, errors="replace")
