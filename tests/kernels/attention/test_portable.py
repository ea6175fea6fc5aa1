"""A build takes about a second, so the sweeps are left to hardware and to `asmgen verify`."""

import numpy as np
import pytest

from asmgen import Device
from asmgen.kernels import attention, attention_backward
from asmgen.kernels.attention import gradients, reference
from asmgen.kernels.attention.attention import BACKWARD, FORWARD
from asmgen.kernels.attention.engines import Request
from asmgen.kernels.attention.portable_launch import PORTABLE, PORTABLE_BACKWARD
from asmgen.lang import bf16, f16, f32
from tests.kernels.layers.judging import arrays, in_a_frame


def operands(dtype, queries, keys, size, value_size, heads=2):
    """grad, q, k and v, where two heads of queries share each head of keys."""
    own, shared = (1, heads, queries), (1, heads // 2, keys)
    return arrays(dtype, (*own, value_size), (*own, size), (*shared, size), (*shared, value_size))


def check_forward(device, dtype, q, k, v, **options):
    out, _ = in_a_frame(np.full((*q.shape[:3], v.shape[3]), np.nan, q.dtype), (0, 2, 1, 3))
    _, lse = attention(q, k, v, return_lse=True, out=out, variant="portable", device=device, **options)
    assert reference.error(out, q, k, v, **options) <= reference.allowed(dtype, *k.shape[2:])
    exact = reference.attend(q[0, -1], k[0, -1], v[0, -1], np.arange(q.shape[2]), **options)
    np.testing.assert_allclose(lse[0, -1], exact.lse, rtol=1e-5, atol=1e-5)
    return out, lse


def check_both(device, dtype, grad, *inputs, **options):
    given = (grad, *inputs, *check_forward(device, dtype, *inputs, **options))
    out = tuple(np.full_like(each, np.nan) for each in inputs)
    attention_backward(*given, out=out, variant="portable", device=device, **options)
    assert gradients.error(out, *given, **options) <= reference.allowed(dtype, *inputs[1].shape[2:])


@pytest.mark.parametrize(
    ("target", "dtype", "size"),
    [("sm_75", f16, 64), ("sm_86", bf16, 64), ("sm_90a", f32, 64), ("sm_90a", f16, 257), ("gfx942", f32, 8)],
)
def test_it_serves_whatever_no_other_engine_does(target, dtype, size):
    request = Request(Device(f"sim:{target}"), "auto", False, 1.0)
    assert FORWARD.engine(request, dtype, size) is PORTABLE
    assert BACKWARD.engine(request, dtype, size) is PORTABLE_BACKWARD


def test_causal_grouped_queries_and_their_gradients_with_a_negative_scale(device):
    check_both(device, bf16, *operands(bf16, 70, 66, 13, 20), causal=True, scale=-0.4)


def test_wide_heads_of_f32_with_scores_that_outgrow_the_first_ones(device):
    _, q, k, v = operands(f32, 3, 70, 20, 132)
    k[:, :, 64:] *= 3
    check_forward(device, f32, q, k, v, causal=False)


def test_infinities_and_nans_are_as_in_pytorch(device):
    torch = pytest.importorskip("torch")
    _, q, k, v = operands(bf16, 4, 5, 13, 20)
    k[..., 0], q[0, 0, 0, 0], q[0, 0, 1, 0], q[0, 1, 2, 3] = 1, -np.inf, np.inf, np.nan
    ours = attention(q, k, v, variant="portable", device=device).astype("f4")
    theirs = torch.nn.functional.scaled_dot_product_attention(
        *(torch.from_numpy(each.astype("f8")) for each in (q, k, v)), enable_gqa=True
    )
    np.testing.assert_allclose(ours, theirs.numpy(), atol=0.02)


@pytest.mark.hardware
@pytest.mark.parametrize(
    ("dtype", "sizes", "options"),
    [
        (f32, (333, 517, 64, 64), {"causal": False}),
        (f32, (517, 333, 45, 130), {"causal": True}),
        (bf16, (1, 700, 128, 128), {"causal": False, "scale": 0}),
        (bf16, (300, 300, 256, 256), {"causal": True}),
        (f16, (200, 1, 1, 1), {"causal": True}),
        (f16, (193, 257, 576, 72), {"causal": False}),
    ],
)
def test_any_lengths_and_head_sizes_match_numpy(device, dtype, sizes, options):
    check_both(device, dtype, *operands(dtype, *sizes, heads=4), **options)
