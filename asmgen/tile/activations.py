"""The activation functions of neural networks, on f32 values, each within 1e-6 · max(|x|, 1) of the truth."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping

from asmgen.ptx import Value, ops

_LOG2_E = math.log2(math.e)

# Abramowitz and Stegun, 7.1.26: erfc(z) is exp(-z²) times a polynomial in 1 / (1 + p·z), to within 1.5e-7.
_ERFC_P = 0.3275911
_ERFC_TERMS = (1.061405429, -1.453152027, 1.421413741, -0.284496736, 0.254829592)


def relu(x: Value) -> Value:
    """max(x, 0), which keeps a NaN."""
    result: Value = ops.max.NaN.f32(x, 0.0)
    return result


def silu(x: Value) -> Value:
    """x · sigmoid(x)."""
    return _gated(x, x * -_LOG2_E)


def gelu_tanh(x: Value) -> Value:
    """GELU by its usual approximation, x · (1 + tanh(u)) / 2, which is x · sigmoid(2u)."""
    scale = -2 * math.sqrt(2 / math.pi) * _LOG2_E
    return _gated(x, x * ops.fma.rn.f32(x * x, 0.044715 * scale, scale))


def gelu(x: Value) -> Value:
    """x times the normal distribution's share below x."""
    t = ops.rcp.approx.ftz.f32(ops.fma.rn.f32(ops.abs.f32(x), _ERFC_P / math.sqrt(2), 1.0))
    series = _ERFC_TERMS[0] / 2
    for term in _ERFC_TERMS[1:]:
        series = ops.fma.rn.f32(t, series, term / 2)
    tail = t * series * ops.ex2.approx.ftz.f32(x * x * (-_LOG2_E / 2))
    result: Value = x * ops.selp.f32(tail, 1.0 - tail, x < 0)
    return result


def _gated(x: Value, exponent: Value) -> Value:
    """x / (1 + 2 ** exponent)."""
    result: Value = x * ops.rcp.approx.ftz.f32(ops.ex2.approx.ftz.f32(exponent) + 1.0)
    return result


ACTIVATIONS: Mapping[str, Callable[[Value], Value]] = {
    function.__name__: function for function in (relu, gelu, gelu_tanh, silu)
}
