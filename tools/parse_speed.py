"""Measures a parser: its speed (for PTX, beside pyptx's), its memory, and how both grow with the input.

    python -m tools.parse_speed FILE.ptx...
    python -m tools.parse_speed FILE.s...

Times are CPU times. Nothing is kept from one parse to the next. The exit status is 1 if a bound is missed.
"""

import argparse
import gc
import importlib
import itertools
import multiprocessing
import re
import resource
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from asmgen import gcn
from asmgen.ptx.dialect import parse

MB = 1_000_000
LEAST_SPEED_UP = 6
MOST_MEMORY = 20
MOST_SLOWDOWN = 1.5

Parser = Callable[[str], object]


def seconds(parser: Parser, text: str) -> float:
    start = time.process_time()
    module = parser(text)
    elapsed = time.process_time() - start
    del module
    return elapsed


def reads(parser: Parser, text: str) -> bool:
    try:
        parser(text)
    except Exception:
        return False
    return True


def compare(texts: Sequence[str], rounds: int) -> bool:
    """Time both parsers in turn on each text that both can read, and keep the best round of each."""
    try:
        peer: Parser = importlib.import_module("pyptx.parser").parse
    except ImportError:
        print("no comparison: `pip install pyptx` to make one")
        return True
    common = [text for text in texts if reads(peer, text)]
    if not common:
        print("no comparison: pyptx reads none of these files")
        return True
    ours = theirs = 0.0
    for text in common:
        gc.collect()
        times = [(seconds(parse, text), seconds(peer, text)) for _ in range(rounds)]
        ours += min(pair[0] for pair in times)
        theirs += min(pair[1] for pair in times)
    size = sum(map(len, common)) / MB
    print(f"pyptx reads {len(common)} of {len(texts)} files, {size:.2f} MB")
    print(f"asmgen {size / ours:.2f} MB/s, pyptx {size / theirs:.2f} MB/s: {theirs / ours:.1f} times as fast")
    return theirs / ours >= LEAST_SPEED_UP


def large_text(texts: Sequence[str], size: int) -> str:
    """`texts` over and over. Each copy has new registers, labels and lines, so none is found cached."""
    copies = []
    for number, text in enumerate(itertools.cycle(texts), 1):
        if size <= 0:
            break
        text = re.sub(r"(?<=[ |-][vs])\d+\b", lambda found, by=number: str((int(found[0]) + by) % 251), text)
        text = text.replace(".LBB", f".LBB{number}_")
        copies.append(
            re.sub(r"(%(?:r|rd|rs|f|fd|p)|\$L__[A-Za-z]+|\.loc\s+\d+ )(?=\d)", rf"\g<1>{number}", text)
        )
        size -= len(copies[-1])
    return "\n".join(copies)


def peak_memory() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def cost(parser: Parser, texts: Sequence[str], size: int) -> tuple[float, float]:
    """Seconds for each MB of a large text, and peak memory for each byte, that of the text included."""
    parser(texts[0])
    before = peak_memory()
    text = large_text(texts, size * MB)
    elapsed = seconds(parser, text)
    return elapsed / len(text) * MB, (peak_memory() - before) / len(text)


def scale(parser: Parser, texts: Sequence[str], sizes: Sequence[int]) -> bool:
    costs = []
    for size in sizes:
        # A process only ever raises its peak, so each size gets a new one.
        with multiprocessing.get_context("forkserver").Pool(1) as pool:
            costs.append(pool.apply(cost, (parser, texts, size)))
        print(f"{size} MB: {1 / costs[-1][0]:.2f} MB/s, {costs[-1][1]:.1f} MB of memory for each MB")
    slowdown = costs[-1][0] / costs[0][0]
    print(f"a byte takes {slowdown:.2f} times as long at {sizes[-1]} MB as at {sizes[0]} MB")
    return slowdown <= MOST_SLOWDOWN and all(memory <= MOST_MEMORY for _, memory in costs)


def main() -> int:
    options = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    options.add_argument("files", nargs="+", type=Path)
    options.add_argument("--rounds", type=int, default=5, help="how often each file is timed")
    options.add_argument("--sizes", type=int, nargs="+", default=[5, 50], help="the large inputs, in MB")
    arguments = options.parse_args()
    texts = [path.read_text(encoding="latin-1") for path in arguments.files]
    if all(path.suffix == ".s" for path in arguments.files):
        best = sum(min(seconds(gcn.parse, text) for _ in range(arguments.rounds)) for text in texts)
        print(f"one file at a time: {sum(map(len, texts)) / MB / best:.2f} MB/s")
        return 0 if scale(gcn.parse, texts, arguments.sizes) else 1
    return 0 if all([compare(texts, arguments.rounds), scale(parse, texts, arguments.sizes)]) else 1


if __name__ == "__main__":
    sys.exit(main())
