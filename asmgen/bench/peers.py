"""The vendor's kernels that ours are timed against. They are reached through PyTorch."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from asmgen.core.errors import ToolError
from asmgen.runtime import DeviceArray


class Peer(NamedTuple):
    """`run` takes the torch module, then the operands and the output as tensors."""

    name: str
    run: Callable[..., object]

    def bind(self, arrays: Sequence[DeviceArray]) -> Callable[[], object]:
        """A call of the peer on these very arrays."""
        torch = _torch()
        return functools.partial(self.run, torch, *map(torch.from_dlpack, arrays))


def _cudnn_attention(torch: Any, q: Any, k: Any, v: Any, _out: Any, *, causal: bool) -> object:
    """PyTorch takes no output here. In a graph, the one that it allocates costs no time."""
    from torch.nn.attention import SDPBackend, sdpa_kernel

    with sdpa_kernel(SDPBackend.CUDNN_ATTENTION):
        return torch.nn.functional.scaled_dot_product_attention(q, k, v, is_causal=causal)


PEERS = {
    "matmul": Peer("cuBLAS", lambda torch, a, b, out: torch.matmul(a, b, out=out)),
    "attention": Peer("cuDNN", functools.partial(_cudnn_attention, causal=False)),
    "causal_attention": Peer("cuDNN", functools.partial(_cudnn_attention, causal=True)),
}


def _torch() -> Any:
    try:
        import torch
    except ImportError:
        raise ToolError(
            "the peer is reached through PyTorch, which is not installed: pip install torch"
        ) from None
    if not torch.cuda.is_available():
        raise ToolError(
            f"the peer is reached through PyTorch, and this one ({torch.__version__}) sees no GPU"
        )
    return torch
