"""Looks for assembly that asmgen answers with neither a result nor a clear error, soon and in little memory.

    python -m tools.fuzz slips $ASMGEN_CORPUS --count 20000    damaged files and invented ones
    python -m tools.fuzz growth --only gfx942                  texts that grow in one way each
    python -m tools.fuzz limits                                small texts that ask for too much

It shows each fault, and then exits with 1.
"""

from __future__ import annotations

import argparse
import resource
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from asmgen.core.limits import MAX_NESTING
from tools.fuzzing import NESTS, QUADRATIC, SHAPES, Fault, draw, excesses, grown, originals, shrunk, tried

_SUFFIXES = (".ptx", ".s")
_STEP = 4
_SHORTEST_TIME = 0.3

_Found = Iterator[tuple[str, Fault]]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    searches = {"slips": _slips, "growth": _growth, "limits": _limits}
    parser.add_argument("search", choices=searches)
    parser.add_argument("folders", nargs="*", type=Path, help="where to find files to damage")
    parser.add_argument("--only", default="", help="take the texts with this in their name or target")
    parser.add_argument("--count", type=int, default=1000, help="how many samples, or pieces in a shape")
    parser.add_argument("--seed", type=int, default=0, help="that of the first sample")
    parser.add_argument("--seconds", type=float, default=20, help="the processor time that a job may take")
    parser.add_argument("--megabytes", type=int, default=1024, help="the memory that the process may map")
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_AS, (options.megabytes << 20,) * 2)
    status = 0
    for name, fault in searches[options.search](options):
        print(f"== {name}, {fault.job}: {fault.cause}\n{fault.detail:.3000}", flush=True)
        status = 1
    return status


def _slips(options: argparse.Namespace) -> _Found:
    """Each kind of fault once, with the fewest lines that cause it."""
    paths = sorted(path for each in options.folders for path in each.rglob("*") if path.suffix in _SUFFIXES)
    among = [each for each in originals(paths) if options.only in each.target]
    if not among:
        sys.exit("name a folder with assembly that can be read")
    seen = set()
    for seed in range(options.seed, options.seed + options.count):
        sample = draw(seed, among)
        for fault in tried(sample, options.seconds).faults:
            if (fault.job, fault.cause) not in seen:
                seen.add((fault.job, fault.cause))
                text = shrunk(sample, fault, options.seconds).text
                yield f"seed {seed}", fault._replace(detail=f"{text!a:.1500}\n{fault.detail}")


def _growth(options: argparse.Namespace) -> _Found:
    """The jobs whose time grows twice as fast as their text, or which refuse what is within the limits."""
    for name, shape in SHAPES.items():
        if options.only in name:
            count = min(options.count, MAX_NESTING - 2) if name in NESTS else options.count
            small, large = (tried(grown(shape, n), options.seconds) for n in (count // _STEP, count))
            yield from ((name, fault) for fault in large.faults)
            if "parse" in large.refusals:
                yield name, Fault("parse", "it is refused", large.refusals["parse"])
            allowed = 2 * (_STEP**2 if name in QUADRATIC else _STEP)
            for job, seconds in large.seconds.items():
                if seconds > max(allowed * small.seconds.get(job, 0), _SHORTEST_TIME):
                    times = (
                        f"{small.seconds.get(job, 0):.2f} s, and {seconds:.2f} s for {_STEP} times as much"
                    )
                    yield name, Fault(job, "it grows too fast", times)


def _limits(options: argparse.Namespace) -> _Found:
    """The excesses that neither the parser nor the simulator refuses by a limit of its own."""
    with tempfile.TemporaryDirectory() as folder:
        for name, sample in excesses(Path(folder)).items():
            if options.only in name:
                trial = tried(sample, options.seconds, only="simulate")
                yield from ((name, fault) for fault in trial.faults)
                refusal = "".join(trial.refusals.values())
                if not trial.faults and ("limit" not in refusal or "host's memory" in refusal):
                    yield name, Fault("simulate", "no limit is named", refusal)


if __name__ == "__main__":
    sys.exit(main())
