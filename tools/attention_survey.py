"""Times `attention` beside PyTorch's cuDNN and flash back ends, on shapes that models use.

It needs an NVIDIA GPU and PyTorch. A case is batch × heads × queries × keys × head size, as in
8x32/8x1x4096x128, where 32 heads share 8 of keys. A head size of 192/128 is 128 for v. After commas
come any of `causal`, `f16` (for bf16), `strided`, for views of (batch, length, heads, head size), and
`rising=0.5`, for scaled scores that rise by so much with each key.
"""

from __future__ import annotations

import argparse
import functools
import math
import re
import statistics
import warnings
from typing import Any, NamedTuple

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from asmgen import Device
from asmgen.bench import time_in_turn
from asmgen.bench.measurement import copies_needed
from asmgen.kernels import attention
from asmgen.kernels.attention.reference import ALLOWED_STEPS

SETS = {
    "decoding": """
        1x32/8x1x512x128 1x32/8x1x8192x128 1x32/8x1x131072x128 17x28/4x1x3000x128,f16 64x32/8x1x4096x128
        8x32x1x2048x64,strided 4x64/8x4x16384x128,strided 2x32/8x64x32768x128""",
    "short": """
        32x12x128x128x64,f16 64x12x197x197x64,strided 16x16x577x577x64,f16,strided 1x20x1500x1500x64,f16
        8x32/8x512x512x128,causal,strided 1x4x2048x2048x128,causal 2x10x4096x77x64,f16""",
    "heads": """
        8x16x729x729x72 2x32x2048x2048x96,causal 1x32x4096x4096x192/128,causal 2x16/8x2048x2048x256,causal
        8x16/8x1x4096x256""",
    "long": """
        4x16x4096x4096x128 1x16x16384x16384x128 4x32x4096x4096x64
        4x16x4096x4096x128,causal 1x16x16384x16384x128,causal 4x32x4096x4096x64,causal""",
    "rising": """
        4x16x4096x4096x128,rising=0.125 4x16x4096x4096x128,rising=0.5
        4x16x4096x4096x128,f16,rising=0.125 4x16x4096x4096x128,f16,rising=0.5""",
}
_DEFAULT = ["decoding", "short"]
_PEERS = {"cuDNN": SDPBackend.CUDNN_ATTENTION, "flash": SDPBackend.FLASH_ATTENTION}
_CASE = re.compile(
    r"(\d+)x(\d+)(?:/(\d+))?x(\d+)x(\d+)x(\d+)(?:/(\d+))?(?:,causal|,f16|,strided|,rising=(?P<rise>\d*\.?\d+))*"
)
_CHECKED_QUERIES = 48


class Case(NamedTuple):
    """The `shapes` are those of q, k, v and the result."""

    name: str
    shapes: tuple[tuple[int, int, int, int], ...]
    causal: bool
    dtype: Any
    strided: bool
    rise: float

    @classmethod
    def parse(cls, name: str) -> Case:
        if not (match := _CASE.fullmatch(name)):
            raise SystemExit(f"{name} is neither a case, such as 8x32/8x1x4096x128, nor one of {[*SETS]}")
        batches, heads, shared, queries, keys, size, value_size = (int(n or 0) for n in match.groups()[:7])
        own, other, value_size = (
            (batches, heads, queries),
            (batches, shared or heads, keys),
            value_size or size,
        )
        shapes = (*own, size), (*other, size), (*other, value_size), (*own, value_size)
        dtype = torch.float16 if "f16" in name else torch.bfloat16
        return cls(name, shapes, "causal" in name, dtype, "strided" in name, float(match["rise"] or 0))

    def rotating_copies(self, device: Device) -> list[list[Any]]:
        """Random arrays, enough times to overflow the L2 cache twice."""

        def normal(batches: int, heads: int, length: int, size: int) -> Any:
            draw = functools.partial(torch.randn, dtype=self.dtype, device=device.name)
            if self.strided:
                return draw(batches, length, heads, size).transpose(1, 2)
            return draw(batches, heads, length, size)

        count = copies_needed(self.dtype.itemsize * sum(map(math.prod, self.shapes)), device)
        copies = [[normal(*shape) for shape in self.shapes] for _ in range(count)]
        if self.rise:
            for q, k, _, _ in copies:
                self._tilt(q, k)
        return copies

    def _tilt(self, q: Any, k: Any) -> None:
        """Add the rise to the scores. A second column of `k` holds what rounding takes from the first."""
        ramp = torch.arange(k.shape[2], device=k.device) * self.rise
        q[..., :2], k[..., 0] = q.shape[3] ** 0.5, ramp
        k[..., 1] = ramp - k[..., 0]


class Judge:
    """Compares some queries of every head with float64, and allows what `asmgen verify` does."""

    def __init__(self, q: Any, k: Any, v: Any, out: Any, *, causal: bool) -> None:
        self._out, self._rows = (
            out.fill_(math.nan),
            torch.randperm(q.shape[2])[:_CHECKED_QUERIES].to(q.device),
        )
        queries, values = q[:, :, self._rows].double(), v.double()
        scores = queries.reshape(*k.shape[:2], -1, q.shape[3]) @ k.double().mT / q.shape[3] ** 0.5
        if causal:
            hidden = self._rows[:, None] < torch.arange(k.shape[2], device=q.device)
            scores.masked_fill_(hidden.repeat(q.shape[1] // k.shape[1], 1), -math.inf)
        weights = scores.softmax(-1)
        self._exact, spread = weights @ values, (weights.square() @ values.square()).sqrt()
        size = (self._exact.abs() + spread).clamp(min=torch.finfo(torch.float16).tiny)
        self._allowed = size * ALLOWED_STEPS * torch.finfo(q.dtype).eps

    def __call__(self) -> bool:
        """Whether the result is right. It is then NaNs again."""
        errors = (self._out[:, :, self._rows].reshape_as(self._exact) - self._exact).abs()
        is_right = bool((errors <= self._allowed).all() & self._out.isfinite().all())
        self._out.fill_(math.nan)
        return is_right


def peers(case: Case, copies: list[list[Any]]) -> dict[str, list[Any]]:
    """The calls of each back end that takes the case. In a graph, allocating a result costs no time."""

    def call(backend: SDPBackend, q: Any, k: Any, v: Any, _out: Any) -> Any:
        with sdpa_kernel(backend):
            function = torch.nn.functional.scaled_dot_product_attention
            return function(q, k, v, is_causal=case.causal, enable_gqa=q.shape[1] != k.shape[1])

    able = {}
    for name, backend in _PEERS.items():
        try:
            with warnings.catch_warnings(action="ignore"):
                call(backend, *copies[0])
        except RuntimeError:
            continue
        able[name] = [functools.partial(call, backend, *arrays) for arrays in copies]
    return able


def compare(case: Case, device: Device, seconds: float) -> float | None:
    """Print the case's times, and give our speed over the faster peer's, if there is one."""
    copies = case.rotating_copies(device)
    ours = [functools.partial(attention, q, k, v, causal=case.causal, out=out) for q, k, v, out in copies]
    judge = Judge(*copies[0], causal=case.causal)
    ours[0]()
    if not judge():
        raise SystemExit(f"{case.name} is wrong")
    rivals = peers(case, copies)
    own, *others = time_in_turn([ours, *rivals.values()], device, seconds)
    theirs, ratio = dict(zip(rivals, others, strict=True)), min(others) / own if others else None
    times = "".join(f"{time * 1e6:10.1f}" for time in (own, *(theirs.get(name, math.nan) for name in _PEERS)))
    print(f"{case.name:36}{times}{ratio or math.nan:8.2f}", flush=True)
    return ratio


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", nargs="*", default=_DEFAULT, help=f"cases, or the sets {', '.join(SETS)}")
    parser.add_argument("--seconds", type=float, default=0.3, help="for each case, at least")
    given = parser.parse_args()
    cases = [Case.parse(name) for each in given.cases for name in SETS.get(each, each).split()]
    device = Device("cuda:0")
    torch.manual_seed(0)
    print(f"{'µs':36}" + "".join(f"{name:>10}" for name in ("asmgen", *_PEERS)) + f"{'ratio':>8}")
    if ratios := [ratio for case in cases if (ratio := compare(case, device, given.seconds))]:
        print(f"geometric mean {statistics.geometric_mean(ratios):.2f}, lowest {min(ratios):.2f}")


if __name__ == "__main__":
    main()
