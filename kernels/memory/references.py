"""What the kernels here should give, in NumPy."""

from __future__ import annotations

from typing import Any

import numpy as np

from asmgen.kernels.memory import dropout
from asmgen.kernels.memory.norms import LAYER_EPS, RMS_EPS


def softmax(x: Any) -> Any:
    weights = np.exp(x - x.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)


def rms_norm(x: Any, w: Any = 1, eps: float = RMS_EPS) -> Any:
    return x / np.sqrt(np.mean(x * x, -1, keepdims=True) + eps) * w


def layer_norm(x: Any, w: Any = 1, b: Any = 0, eps: float = LAYER_EPS) -> Any:
    return rms_norm(x - x.mean(-1, keepdims=True), w, eps) + b


def dropped(x: Any, probability: float, seed: int) -> Any:
    """`x` after the dropout of `layer_norm`."""
    rows, columns = x.size // x.shape[-1], x.shape[-1]
    high, low = np.indices((rows, -(-columns // 4)), np.uint64)
    numbers = np.stack(philox([*_halves(low), *_halves(high)], _halves(seed)), -1).reshape(rows, -1)
    threshold, scale = dropout.threshold_and_scale(probability)
    return x * ((numbers[:, :columns] >= threshold) * scale).reshape(x.shape)


def philox(counter: list[Any], key: list[Any]) -> list[Any]:
    """Four words from the four of `counter` and the two of `key`, each in 64 bits. No kernel shares this."""
    for _ in range(10):
        first, second = (
            _halves(word * by) for word, by in zip(counter[::2], (0xD2511F53, 0xCD9E8D57), strict=True)
        )
        counter = [second[1] ^ counter[1] ^ key[0], second[0], first[1] ^ counter[3] ^ key[1], first[0]]
        key = [_halves(word + by)[0] for word, by in zip(key, (0x9E3779B9, 0xBB67AE85), strict=True)]
    return counter


def _halves(number: Any) -> list[Any]:
    return [number & 0xFFFFFFFF, number >> 32]
