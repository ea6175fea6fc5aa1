"""PyTorch modules for inference, whose work is done by the library's kernels.

Each is a subclass of PyTorch's module where there is one, and so is made, saved and loaded as that is.
None has a backward pass, and one that a gradient reaches raises an error.
"""

# PyTorch is not needed to check the types, and its classes are then unknown.
# mypy: disable-error-code="misc"

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from asmgen import Device, UsageError, kernels
from asmgen.kernels.layers.rope import BASE

try:
    import torch
except ModuleNotFoundError as error:
    error.msg += "; asmgen.kernels.nn needs PyTorch: pip install 'gpu-asmgen[torch]'"
    raise

__all__ = ["Conv1d", "Conv2d", "LayerNorm", "RMSNorm", "RoPE", "SelfAttention"]


class _Inference(torch.autograd.Function):
    """Keeps a result in autograd's graph, where a gradient that would be lost is noticed."""

    @staticmethod
    def forward(context: Any, name: str, compute: Callable[[], Any], *inputs: Any) -> Any:
        context.name = name
        return compute()

    @staticmethod
    def backward(context: Any, *gradients: Any) -> Any:
        raise UsageError(f"asmgen's {context.name} is for inference, and has no backward pass")


class _Module(torch.nn.Module):
    runs_on: Device | str | None = None
    """Where tensors on the CPU are worked on. By default, that is the first GPU, or else a simulator."""

    def _infer(self, x: Any, compute: Callable[[], Any]) -> Any:
        if not torch.is_tensor(x):
            raise UsageError(f"{type(self).__name__} takes a PyTorch tensor, not {type(x).__name__}")
        if not torch.is_grad_enabled():
            return compute()
        return _Inference.apply(type(self).__name__, compute, x, *self.parameters())


class _Convolution(_Module):
    _function: Callable[..., Any]

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        if self.padding_mode != "zeros":
            raise UsageError(f"{type(self).__name__} pads only with zeros, not by {self.padding_mode!r}")

    def forward(self, input: Any) -> Any:
        settings = (self.weight, self.bias, self.stride, self.padding, self.dilation, self.groups)
        return self._infer(input, lambda: self._function(input, *settings, device=self.runs_on))


class Conv1d(_Convolution, torch.nn.Conv1d):
    """`torch.nn.Conv1d`, with zeros for padding."""

    _function = staticmethod(kernels.conv1d)


class Conv2d(_Convolution, torch.nn.Conv2d):
    """`torch.nn.Conv2d`, with zeros for padding."""

    _function = staticmethod(kernels.conv2d)


class _Norm(_Module):
    def _normalise(self, norm: Callable[..., Any], x: Any, *vectors: Any) -> Any:
        """The kernels work along one axis, which all of `normalized_shape` is made into."""
        shape = tuple(self.normalized_shape)
        if not shape or tuple(x.shape[-len(shape) :]) != shape:
            raise UsageError(
                f"{type(self).__name__} takes a shape that ends in {shape}, got {tuple(x.shape)}"
            )

        def compute() -> Any:
            flat = [each if each is None else each.flatten(-len(shape)) for each in (x, *vectors)]
            out = x.new_empty(x.shape)
            norm(*flat, self.eps, out=out.flatten(-len(shape)), device=self.runs_on)
            return out

        return self._infer(x, compute)


class LayerNorm(_Norm, torch.nn.LayerNorm):
    """`torch.nn.LayerNorm`."""

    def forward(self, input: Any) -> Any:
        return self._normalise(kernels.layer_norm, input, self.weight, self.bias)


class RMSNorm(_Norm, torch.nn.RMSNorm):
    """`torch.nn.RMSNorm`."""

    def forward(self, x: Any) -> Any:
        return self._normalise(kernels.rms_norm, x, self.weight)


class RoPE(_Module):
    """`asmgen.kernels.rope`, of (..., length, head size). It has no table, and so needs neither size."""

    def __init__(self, *, base: float = BASE, interleaved: bool = False) -> None:
        super().__init__()
        self.base, self.interleaved = base, interleaved

    def forward(self, x: Any, positions: Any = None, *, offset: int = 0) -> Any:
        settings: Any = {"base": self.base, "interleaved": self.interleaved, "device": self.runs_on}
        return self._infer(x, lambda: kernels.rope(x, positions, offset=offset, **settings))

    def extra_repr(self) -> str:
        return f"base={self.base}, interleaved={self.interleaved}"


class SelfAttention(_Module, torch.nn.MultiheadAttention):
    """`torch.nn.MultiheadAttention` with one input for the queries, keys and values, and one output.

    A `rope` is applied to the queries and the keys.
    """

    def __init__(self, *arguments: Any, rope: RoPE | None = None, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        if self.in_proj_weight is None or self.bias_k is not None or self.add_zero_attn:
            raise UsageError("SelfAttention takes no add_bias_kv or add_zero_attn, nor another kdim or vdim")
        if rope is not None and not callable(rope):
            raise UsageError(f"rope is a module, such as RoPE(), not {rope!r}")
        self.rope = rope

    def forward(self, x: Any, *, is_causal: bool = False, positions: Any = None) -> Any:
        """`positions` are for the `rope`, as (length,) or (batch, length)."""
        if self.training and self.dropout:
            raise UsageError("SelfAttention has no dropout; call .eval() on it first")
        if x.ndim not in (2, 3) or x.shape[-1] != self.embed_dim:
            raise UsageError(
                f"SelfAttention takes 2 or 3 axes, the last of {self.embed_dim}; got {tuple(x.shape)}"
            )
        if positions is not None and self.rope is None:
            raise UsageError("positions are for a rope, and this SelfAttention has none")
        if positions is not None and not (torch.is_tensor(positions) and positions.ndim in (1, 2)):
            raise UsageError("positions must be a tensor of (length,) or (batch, length)")
        return self._infer(x, lambda: self._attend(x, is_causal, positions))

    def _attend(self, x: Any, is_causal: bool, positions: Any) -> Any:
        def batch_first(tokens: Any) -> Any:
            return tokens[None] if x.ndim == 2 else tokens if self.batch_first else tokens.transpose(0, 1)

        device, weights = self.runs_on, (self.in_proj_weight, self.in_proj_bias)
        q, k, v = kernels.qkv_projection(batch_first(x), *weights, heads=self.num_heads, device=device)
        if self.rope is not None:
            q, k = (
                self.rope(each, positions if positions is None else positions.unsqueeze(-2))
                for each in (q, k)
            )
        mixed = x.new_empty(x.shape)
        heads = batch_first(mixed).unflatten(2, (self.num_heads, self.head_dim)).transpose(1, 2)
        kernels.attention(q, k, v, causal=is_causal, out=heads, device=device)
        return kernels.matmul(mixed, self.out_proj.weight.T, bias=self.out_proj.bias, device=device)
