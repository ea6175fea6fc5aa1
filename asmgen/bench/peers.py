"""The kernels that ours are timed against. They are reached through PyTorch."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from asmgen.core.errors import ToolError
from asmgen.core.targets import Target
from asmgen.kernels.gemm.family import SCALES
from asmgen.kernels.grouped.family import group_rows
from asmgen.kernels.layers.family import settings_for
from asmgen.kernels.layers.rope import BASE as ROPE_BASE
from asmgen.kernels.memory.family import DROPOUT
from asmgen.runtime import view_of

_MOST_SHAPES = 256


class Peer(NamedTuple):
    """`run` takes the torch module, then the operands and the results as tensors.

    `on_amd` is its name with PyTorch for ROCm, where that differs.
    """

    name: str
    run: Callable[..., object]
    on_amd: str | None = None

    def name_on(self, target: Target) -> str:
        return self.on_amd if self.on_amd and target.dialect == "gcn" else self.name

    def bind(self, arrays: Sequence[Any]) -> Callable[[], object]:
        """A call of the peer on these very arrays."""
        torch = _torch()
        return functools.partial(self.run, torch, *[_tensor(torch, array) for array in arrays])


def _matmul(torch: Any, a: Any, b: Any, out: Any) -> object:
    return (torch.matmul if a.is_floating_point() else torch._int_mm)(a, b, out=out)


def _sgemm(torch: Any, a: Any, b: Any, c: Any, out: Any) -> object:
    """BLAS scales its result in place. Given `c`, PyTorch would first copy that, so `out` stands for it."""
    return out.addmm_(a, b, **SCALES)


def _attention(torch: Any, q: Any, k: Any, v: Any, _out: Any, *, causal: bool) -> object:
    """PyTorch takes no output here. In a graph, the one that it allocates costs no time."""
    from torch.nn.attention import SDPBackend, sdpa_kernel

    with sdpa_kernel(SDPBackend.FLASH_ATTENTION if torch.version.hip else SDPBackend.CUDNN_ATTENTION):
        return torch.nn.functional.scaled_dot_product_attention(q, k, v, is_causal=causal)


def _attention_backward(torch: Any, grad: Any, q: Any, k: Any, v: Any, *_: Any, causal: bool) -> object:
    """The operator that autograd calls, on what the peer's own forward pass saved."""
    aten, flash = torch.ops.aten, bool(torch.version.hip)
    output, lse, *lengths, seed, offset, _ = _forward_results(torch, q, k, v, causal, flash)
    if flash:
        backward = aten._scaled_dot_product_flash_attention_backward
        return backward(grad, q, k, v, output, lse, *lengths, 0.0, causal, seed, offset)
    backward = aten._scaled_dot_product_cudnn_attention_backward
    return backward(grad, q, k, v, output, lse, seed, offset, None, *lengths, 0.0, causal)


@functools.lru_cache(8)
def _forward_results(torch: Any, q: Any, k: Any, v: Any, causal: bool, flash: bool) -> Any:
    """The results of a forward pass, which is no part of a peer's time."""
    if flash:
        return torch.ops.aten._scaled_dot_product_flash_attention(q, k, v, 0.0, causal)
    return torch.ops.aten._scaled_dot_product_cudnn_attention(q, k, v, None, True, 0.0, causal)


def _grouped(torch: Any, a: Any, b: Any, counts: Any, out: Any) -> object:
    """PyTorch has no masked product, so there it makes all the rows."""
    return torch.bmm(a, b, out=out) if a.ndim == 3 else torch._grouped_mm(a, b, _counts_and_totals(counts)[1])


def _group_by_group(torch: Any, a: Any, b: Any, counts: Any, out: Any) -> None:
    for group, rows in enumerate(group_rows(_counts_and_totals(counts)[0], packed=a.ndim == 2)):
        torch.matmul(a[rows], b[group], out=out[rows])


@functools.lru_cache(256)
def _counts_and_totals(counts: Any) -> tuple[list[int], Any]:
    """The counts on the host, and their running totals on the GPU. Neither is part of a peer's time."""
    return counts.tolist(), counts.cumsum(0, dtype=counts.dtype)


def _scaled(
    torch: Any, a: Any, b: Any, scale_a: Any, scale_b: Any, out: Any, *, fast: bool = False
) -> object:
    return torch._scaled_mm(a, b.T, scale_a.T, scale_b.T, out_dtype=out.dtype, use_fast_accum=fast, out=out)


def _memory_bound(formula: Callable[..., Any], eager: Any = None, triton: str | None = None) -> list[Peer]:
    """`formula` takes the torch module and the operands. `eager` is PyTorch's call, if it takes an output."""

    @functools.cache
    def compiled(torch: Any) -> Any:
        # Past its limit of shapes, the compiler would hand them to eager PyTorch.
        torch._dynamo.config.recompile_limit = max(torch._dynamo.config.recompile_limit, _MOST_SHAPES)
        return torch.compile(formula, dynamic=False, fullgraph=True)

    peers = [
        Peer("PyTorch", eager or (lambda torch, *arrays: formula(torch, *arrays[:-1]))),
        Peer("torch.compile", lambda torch, *arrays: compiled(torch)(torch, *arrays[:-1])),
    ]
    return [*peers, _triton(triton)] if triton else peers


def _triton(name: str) -> Peer:
    def run(torch: Any, *arrays: Any) -> None:
        try:
            from asmgen.bench import triton_peers
        except ImportError:
            raise ToolError("Triton is not installed: pip install triton") from None
        getattr(triton_peers, name)(*arrays)

    return Peer("Triton", run)


def _layer_norm_dropout(torch: Any, kept: Any, x: Any, w: Any, b: Any, residual: Any) -> Any:
    return torch.layer_norm(torch.addcmul(residual, x, kept, value=1 / (1 - DROPOUT)), w.shape, w, b)


def _with_mask(peer: Peer) -> Peer:
    """PyTorch draws random numbers only in its own graphs, so it reads a mask of bytes made beforehand."""
    return peer._replace(run=lambda torch, x, *rest: peer.run(torch, _mask(torch, x), x, *rest))


@functools.lru_cache(64)
def _mask(torch: Any, x: Any) -> Any:
    return torch.rand(x.shape, device=x.device) >= DROPOUT


def _convolution(torch: Any, x: Any, weight: Any, _out: Any, *, stride: int = 1) -> object:
    """Without TF32, which PyTorch's convolutions of f32 use by default."""
    convolve = torch.conv1d if x.ndim == 3 else torch.conv2d
    with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
        return convolve(x, weight, **settings_for(x.shape, weight.shape, stride))


def _rope(torch: Any, x: Any, _out: Any, *, interleaved: bool) -> object:
    """As models write it. Their tables of sines are made beforehand."""
    cosines, sines = _rope_tables(torch, *x.shape[-2:], x.dtype, x.device)
    real, imaginary = x.unflatten(-1, (-1, 2)).unbind(-1) if interleaved else x.chunk(2, -1)
    pairs = real * cosines - imaginary * sines, imaginary * cosines + real * sines
    return torch.stack(pairs, -1).flatten(-2) if interleaved else torch.cat(pairs, -1)


@functools.lru_cache(8)
def _rope_tables(torch: Any, length: int, size: int, dtype: Any, device: Any) -> tuple[Any, Any]:
    angles = torch.outer(torch.arange(length), ROPE_BASE ** (-torch.arange(0, size, 2) / size))
    return angles.cos().to(device, dtype), angles.sin().to(device, dtype)


def _qkv_projection(torch: Any, x: Any, weight: Any, bias: Any, q: Any, *_: Any) -> object:
    """One copy makes the heads contiguous, as in `nn.MultiheadAttention`."""
    product = torch.nn.functional.linear(x, weight, bias).unflatten(-1, (3, q.shape[1], -1))
    return product.permute(2, 0, 3, 1, 4).contiguous()


_CUDNN = Peer("cuDNN", _convolution, on_amd="MIOpen")
_BLAS = Peer("cuBLAS", _matmul, on_amd="hipBLAS")

PEERS: dict[str, Sequence[Peer]] = {
    "matmul": [_BLAS, _triton("matmul")],
    "sgemm": [_BLAS._replace(run=_sgemm)],
    "gemm_sm90": [_BLAS],
    "gemm_sm100": [_BLAS],
    "grouped_matmul": [Peer("PyTorch", _grouped), Peer("cuBLAS loop", _group_by_group)],
    "scaled_matmul": [Peer("cuBLASLt", _scaled)],
    "scaled_matmul_fast": [Peer("cuBLASLt", functools.partial(_scaled, fast=True))],
    "scaled_matmul_rows": [Peer("PyTorch", _scaled)],
    "scaled_matmul_blocks": [Peer("cuBLASLt", _scaled)],
    "attention": [Peer("cuDNN", functools.partial(_attention, causal=False), on_amd="PyTorch")],
    "causal_attention": [Peer("cuDNN", functools.partial(_attention, causal=True), on_amd="PyTorch")],
    "attention_backward": [
        Peer("cuDNN", functools.partial(_attention_backward, causal=False), on_amd="PyTorch")
    ],
    "causal_attention_backward": [
        Peer("cuDNN", functools.partial(_attention_backward, causal=True), on_amd="PyTorch")
    ],
    "add": _memory_bound(lambda _, x, y: x + y, lambda torch, x, y, out: torch.add(x, y, out=out), "add"),
    "copy": _memory_bound(lambda _, x: x.clone(), lambda _, x, out: out.copy_(x)),
    "transpose": _memory_bound(lambda _, x: x.mT.contiguous(), lambda _, x, out: out.copy_(x.mT)),
    "sum": _memory_bound(lambda _, x: x.sum()),
    "sum_rows": _memory_bound(lambda _, x: x.sum(1)),
    "sum_columns": _memory_bound(lambda _, x: x.sum(0)),
    "softmax": _memory_bound(lambda _, x: x.softmax(-1), triton="softmax"),
    "layer_norm": _memory_bound(
        lambda torch, x, w, b: torch.layer_norm(x, w.shape, w, b), triton="layer_norm"
    ),
    "layer_norm_dropout": [*map(_with_mask, _memory_bound(_layer_norm_dropout))],
    "rms_norm": _memory_bound(lambda torch, x, w: torch.rms_norm(x, w.shape, w)),
    "conv1d": [_CUDNN],
    "conv2d": [_CUDNN],
    "conv2d_strided": [_CUDNN._replace(run=functools.partial(_convolution, stride=2))],
    "conv2d_depthwise": [Peer("PyTorch", _convolution)],
    "rope": [Peer("PyTorch", functools.partial(_rope, interleaved=False))],
    "rope_interleaved": [Peer("PyTorch", functools.partial(_rope, interleaved=True))],
    "qkv_projection": [Peer("PyTorch", _qkv_projection)],
}
"""By family. A ratio is to the fastest of them."""


def _tensor(torch: Any, array: Any) -> Any:
    view = view_of(array)
    return torch.from_dlpack(view.owner).as_strided(view.shape, view.strides)


def _torch() -> Any:
    try:
        import torch
    except ImportError:
        raise ToolError("it is reached through PyTorch, which is not installed: pip install torch") from None
    if not torch.cuda.is_available():
        raise ToolError(f"it is reached through PyTorch, and this one ({torch.__version__}) sees no GPU")
    return torch
