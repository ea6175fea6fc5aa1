"""Random operands for a case, on the GPU, and the check of a result."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import torch

from asmgen import Device
from asmgen.bench.measurement import copies_needed
from tools.matmul.shapes import Case


class Operands(NamedTuple):
    a: Any
    b: Any
    c: Any

    def transposed(self) -> Operands:
        return Operands(self.b.mT, self.a.mT, self.c.mT)


def rotating_copies(case: Case, device: Device, dtype: Any = torch.bfloat16) -> list[Operands]:
    """As many as `asmgen bench` makes: enough to overflow the L2 cache twice."""
    m, n, k, weights, batch = case
    leading = (batch,) * (batch > 1)

    def normal(*shape: int) -> Any:
        return torch.randn(*leading, *shape, dtype=dtype, device=device.name)

    count = copies_needed(dtype.itemsize * batch * (m + n) * k, device)
    return [
        Operands(normal(m, k), normal(n, k).mT if weights else normal(k, n), normal(m, n))
        for _ in range(count)
    ]


class Judge:
    """Compares with a product in f32, and allows what `asmgen verify` does."""

    def __init__(self, operands: Operands) -> None:
        self._c = operands.c
        self._expected = operands.a.float() @ operands.b.float()
        scale = self._expected.abs() + self._expected.square().mean().sqrt()
        self._allowed = scale * torch.finfo(self._c.dtype).eps
        self._c.fill_(math.nan)

    def __call__(self) -> Any:
        """Whether C is right, as a tensor, so that the host need not wait. C is then NaNs again."""
        is_right = ((self._c - self._expected).abs_() <= self._allowed).all()
        self._c.fill_(math.nan)
        return is_right
