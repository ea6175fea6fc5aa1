"""How the catalogue lists attention: each pass, full and causal."""

from __future__ import annotations

import functools
from dataclasses import replace

from asmgen.kernels.attention import gradients, reference
from asmgen.kernels.attention.attention import BACKWARD, FORWARD, attention, attention_backward
from asmgen.kernels.families import Family, normal


def _forward(causal: bool) -> Family:
    return Family(
        name="causal_" * causal + FORWARD.name,
        function=functools.partial(attention, causal=causal),
        variants={name: FORWARD.listed(name, causal) for name in FORWARD.variants},
        dtypes=FORWARD.dtypes,
        axes=("B", "H", "S", "D"),
        operands=normal(lambda *shape: [shape] * 3),
        flops=lambda b, h, s, d: (2 if causal else 4) * b * h * s * s * d,
        reference=functools.partial(reference.reference, causal=causal),
        checked=((1, 1, 1, 64), (1, 2, 256, 128), (2, 1, 333, 64), (1, 1, 77, 45)),
        timed=((4, 16, 4096, 128), (1, 16, 16384, 128), (4, 32, 4096, 64)),
        results=lambda dtype, *shape: [(shape, dtype)],
        error=functools.partial(reference.error, causal=causal),
        allowed=lambda dtype, b, h, s, d: reference.allowed(dtype, s, d),
    )


def _backward(causal: bool) -> Family:
    """It is rated by the five products that it needs, however many a kernel makes."""
    return replace(
        _forward(causal),
        name="causal_" * causal + BACKWARD.name,
        function=functools.partial(attention_backward, causal=causal),
        variants={name: BACKWARD.listed(name, causal) for name in BACKWARD.variants},
        dtypes=BACKWARD.dtypes,
        operands=functools.partial(gradients.operands, causal=causal),
        flops=lambda b, h, s, d: (5 if causal else 10) * b * h * s * s * d,
        reference=functools.partial(gradients.reference, causal=causal),
        results=lambda dtype, *shape: [(shape, dtype)] * 3,
        error=functools.partial(gradients.error, causal=causal),
    )


FAMILIES = tuple(family(causal) for family in (_forward, _backward) for causal in (False, True))
