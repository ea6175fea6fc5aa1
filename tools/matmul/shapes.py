"""Seeded spreads of the products that models make.

The cost model is fitted to the layers of some models, and judged on those of others.
"""

from __future__ import annotations

import math
import random
from collections.abc import Container, Sequence
from typing import NamedTuple


class Case(NamedTuple):
    """`batch` products of M × K by K × N. With `weights`, B is the transpose of a row-major matrix."""

    m: int
    n: int
    k: int
    weights: bool = False
    batch: int = 1

    def __str__(self) -> str:
        return f"{self.batch}*" * (self.batch > 1) + f"{self.m}x{self.n}x{self.k}" + "T" * self.weights

    @classmethod
    def parse(cls, text: str) -> Case:
        """The case that prints as `text`, such as 16x4096x1024T or 32*512x512x64."""
        batch, _, sides = text.rpartition("*")
        m, n, k = map(int, sides.removesuffix("T").split("x"))
        return cls(m, n, k, sides.endswith("T"), int(batch or 1))

    @property
    def flops(self) -> int:
        return 2 * self.batch * self.m * self.n * self.k

    @property
    def least_seconds(self) -> float:
        """Roughly what an H200 needs for a launch, and for the products or else the bytes."""
        size = 2 * self.batch * (self.m * self.k + self.k * self.n + self.m * self.n)
        return 2e-6 + max(self.flops / 650e12, size / 4.3e12)


class Model(NamedTuple):
    """A transformer's widths: of its stream, its joint Q, K and V, and its MLP. An image has `patches`."""

    hidden: int
    qkv: int
    mlp: int
    vocabulary: int = 1000
    patches: int = 0

    def layers(self) -> list[tuple[int, int]]:
        """The N and K of each linear layer. Those of the MLP come twice, as they matter most."""
        hidden, qkv, mlp, vocabulary, patches = self
        up, down = (mlp, hidden), (hidden, mlp)
        both = up if patches else (2 * mlp, hidden)
        return [(qkv, hidden), (hidden, hidden), up, both, down, down, (vocabulary, hidden)]


FITTED = {
    "Llama 2 7B": Model(4096, 12288, 11008, 32000),
    "Llama 2 7B, an eighth": Model(4096, 1536, 1376, 4000),
    "Llama 3 8B": Model(4096, 6144, 14336, 128256),
    "Llama 3 70B": Model(8192, 10240, 28672, 128256),
    "Llama 3 70B, an eighth": Model(8192, 1280, 3584, 16032),
    "Llama 3.2 1B": Model(2048, 3072, 8192, 128256),
    "Llama 2 13B": Model(5120, 15360, 13824, 32000),
    "Qwen1.5 14B, a quarter": Model(5120, 3840, 3424, 38016),
    "Qwen1.5 14B, an eighth": Model(5120, 1920, 1712, 19008),
    "Qwen2.5 0.5B": Model(896, 1152, 4864, 151936),
    "Qwen2.5 1.5B": Model(1536, 2048, 8960, 151936),
    "Qwen2.5 7B": Model(3584, 4608, 18944, 152064),
    "Qwen3 30B, an expert": Model(2048, 5120, 768, 128),
    "DeepSeek V3": Model(7168, 2112, 18432, 129280),
    "DeepSeek V3, an expert": Model(7168, 576, 2048, 256),
    "DeepSeek V3, attention": Model(512, 32768, 1536, 24576),
    "GPT-2": Model(768, 2304, 3072, 50304),
    "BERT large": Model(1024, 3072, 4096, 30528),
    "ViT-B/16": Model(768, 2304, 3072, patches=197),
    "ViT-L/14": Model(1024, 3072, 4096, patches=577),
    "ViT-H/14": Model(1280, 3840, 5120, patches=257),
}

HELD_OUT = {
    "Llama 3.2 3B": Model(3072, 5120, 8192, 128256),
    "Llama 30B": Model(6656, 19968, 17920, 32000),
    "Llama 3.1 405B, an eighth": Model(16384, 2304, 6656, 16032),
    "Qwen3 4B": Model(2560, 6144, 9728, 151936),
    "Qwen3 32B": Model(5120, 10240, 25600, 151936),
    "Qwen2.5 72B, a quarter": Model(8192, 2560, 7392, 38016),
    "DeepSeek V2 Lite": Model(2048, 3648, 10944, 102400),
    "Gemma 2 2B": Model(2304, 4096, 9216, 256000),
    "GPT-2 XL": Model(1600, 4800, 6400, 50304),
    "gpt-oss": Model(2880, 5120, 2880, 201088),
    "MiniLM": Model(384, 1152, 1536, 30528),
    "SigLIP 400M": Model(1152, 3456, 4304, patches=729),
    "ViT-g/14": Model(1408, 4224, 6144, patches=257),
}

_MOST_TOKENS = 16384
_MOST_FLOPS = 1e12
_BATCHED_SHARE = 0.06


def fitted(count: int, seed: int) -> list[Case]:
    """So many different cases to fit the cost model to."""
    return _spread([*FITTED.values()], count, seed, stretch=1, avoided=())


def held_out(count: int, seed: int) -> list[Case]:
    """So many different cases, none with an N and a K that `fitted` can give."""
    seen = {layer for model in FITTED.values() for layer in model.layers()}
    return _spread([*HELD_OUT.values()], count, seed, stretch=1.5, avoided=seen)


def _spread(
    models: Sequence[Model], count: int, seed: int, stretch: float, avoided: Container[tuple[int, int]]
) -> list[Case]:
    draw = random.Random(seed)
    cases: dict[Case, None] = {}
    while len(cases) < count:
        model = draw.choice(models)
        case = _batched(draw, stretch) if draw.random() < _BATCHED_SHARE else _linear(draw, model)
        if case.flops <= _MOST_FLOPS and (case.n, case.k) not in avoided:
            cases[case] = None
    return [*cases]


def _linear(draw: random.Random, model: Model) -> Case:
    """M is even in its logarithm, and as often a round number as not."""
    tokens = round(_MOST_TOKENS ** draw.random())
    if model.patches:
        tokens = model.patches * round((_MOST_TOKENS / model.patches) ** draw.random())
    elif draw.random() < 0.5:
        grain = 2 ** max(int(math.log2(tokens)) - draw.randrange(2), 0)
        tokens = round(tokens / grain) * grain
    return Case(tokens, *draw.choice(model.layers()), weights=draw.random() < 0.5)


def _batched(draw: random.Random, stretch: float) -> Case:
    """Attention's two products, or experts that have equally many tokens. `stretch` lengthens one side."""
    batch, length, head = 2 ** draw.randint(2, 7), 2 ** draw.randint(7, 10), draw.choice((64, 128))
    tokens, wide, narrow = 2 ** draw.randint(2, 9), draw.choice((2048, 4096)), draw.choice((768, 1408))
    length, wide = int(length * stretch), int(wide * stretch)
    sides = draw.choice([(length, length, head), (length, head, length), (tokens, narrow, wide)])
    return Case(*sides, weights=draw.random() < 0.5, batch=batch)
