"""Exports PTX files as CUDA C++, and has nvcc compile each. A ZLUDA kernel must give its recorded result.

python -m tools.export_sweep CORPUS/ptx/*/*.ptx
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import asmgen
from asmgen import ptx
from asmgen.ptx.toolkit import find_program


def buffer(text: str) -> np.ndarray:
    """Bytes that are written in hexadecimal, padded with zeros."""
    return np.frombuffer(bytes.fromhex(text).ljust(4096, b"\0"), np.uint8).copy()


def verdict(path: Path, folder: str) -> str:
    """How far the file gets when it is exported, compiled in `folder` and run."""
    try:
        module = asmgen.read(path)
        target = module.assemble(options=["-c"]).target
    except asmgen.AsmgenError:
        return "not valid"
    try:
        text = ptx.to_cuda(module)
    except asmgen.AsmgenError as error:
        return f"refused: {error}"
    source, output = Path(folder, "kernel.cu"), Path(folder, "kernel.ptx")
    source.write_text(text)
    flags = ["-rdc=true"] * ("-rdc=true" in text)
    command = [find_program("nvcc"), f"-arch={target}", *flags, "-ptx", source, "-o", output]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode or done.stderr:
        return f"WRONG: {done.stderr[:600]}"
    exported = asmgen.read(output)
    exported.assemble(options=["-c"])
    records = path.with_name("RESULTS.json")
    record = json.loads(records.read_text()).get(path.stem) if records.exists() else None
    if record is None:
        return "compiled"
    result = buffer("")
    arguments = [result] if record["input"] is None else [buffer(record["input"]), result]
    name = list(exported.signatures)[list(module.signatures).index(path.stem)]
    kernel = asmgen.Device("sim:sm_90a", check=False).load(exported)[name]
    kernel.launch(*arguments, grid=1, block=record["block"], shared=1024)
    return "ran" if result.tobytes().rstrip(b"\0").hex() == record["output"] else "WRONG: another result"


def main() -> None:
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        for path in map(Path, sys.argv[1:]):
            try:
                said = verdict(path, folder)
            except asmgen.AsmgenError as error:
                said = f"WRONG: {error}"
            failures += said.startswith("WRONG")
            print(f"{path.name}: {said}", flush=True)
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
