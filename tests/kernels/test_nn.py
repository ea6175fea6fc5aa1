import pytest

from asmgen import UsageError, kernels

torch = pytest.importorskip("torch")
nn = pytest.importorskip("asmgen.kernels.nn")


@pytest.fixture
def place(device):
    """Where the tensors are. The simulator takes those of the CPU."""
    torch.manual_seed(0)
    return "cpu" if device.is_simulated else "cuda"


def pair(ours, theirs, device, place, dtype=torch.float32):
    """Our module, which has loaded random weights from PyTorch's, and that one in float64."""
    for parameter in theirs.parameters():
        torch.nn.init.normal_(parameter, std=0.3)
    ours.load_state_dict(theirs.to(dtype).state_dict())
    for module in ours.modules():
        module.runs_on = device
    return ours.to(place, dtype).eval(), theirs.double().eval()


def assert_close(answer, exact, tolerance=1e-5):
    torch.testing.assert_close(answer.cpu().double(), exact, rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize(
    ("name", "arguments", "keywords", "shape"),
    [
        ("Conv1d", (4, 2, 3), {"padding": "same", "dilation": 2, "groups": 2}, (4, 9)),
        ("Conv2d", (2, 2, (1, 2), 2, (0, 1)), {"bias": False}, (2, 2, 5, 4)),
        ("LayerNorm", ((3, 4),), {"eps": 0.1}, (2, 3, 4)),
        ("RMSNorm", (12,), {}, (2, 3, 12)),
    ],
)
def test_a_module_computes_what_pytorchs_does(device, place, name, arguments, keywords, shape):
    ours, theirs = pair(
        *(getattr(home, name)(*arguments, **keywords) for home in (nn, torch.nn)), device, place
    )
    x = torch.randn(shape)
    assert_close(ours(x.to(place)), theirs(x.double()))


@pytest.mark.parametrize(
    ("shape", "batch_first", "dtype"),
    [
        ((5, 2, 16), False, torch.float32),
        pytest.param((2, 70, 16), True, torch.float16, marks=pytest.mark.hardware),
        pytest.param((9, 16), False, torch.bfloat16, marks=pytest.mark.hardware),
    ],
)
def test_self_attention_is_pytorchs_with_one_input(device, place, shape, batch_first, dtype):
    kinds = nn.SelfAttention, torch.nn.MultiheadAttention
    ours, theirs = pair(*(kind(16, 2, 0.5, batch_first=batch_first) for kind in kinds), device, place, dtype)
    x, length = torch.randn(shape).to(dtype), shape[batch_first]
    later = torch.ones(length, length, dtype=torch.bool).triu(1)
    with torch.inference_mode():
        answer = ours(x.to(place), is_causal=True)
    assert_close(answer, theirs(*[x.double()] * 3, attn_mask=later)[0], 16 * torch.finfo(dtype).eps)


def test_a_rope_turns_the_queries_and_keys_of_self_attention(device, place):
    def turned(x):
        turns = torch.polar(
            torch.ones(4).double(), positions[:, None, :, None] * 16 ** -(torch.arange(4) / 4).double()
        )
        return torch.view_as_real(
            torch.view_as_complex(x.unflatten(-1, (4, 2)).contiguous()) * turns
        ).flatten(-2)

    ours = nn.SelfAttention(16, 2, rope=nn.RoPE(base=16, interleaved=True))
    ours, theirs = pair(ours, torch.nn.MultiheadAttention(16, 2), device, place)
    x, positions = torch.randn(5, 2, 16), torch.randint(50, (2, 5))
    product = torch.nn.functional.linear(x.double(), theirs.in_proj_weight, theirs.in_proj_bias)
    q, k, v = product.unflatten(-1, (3, 2, 8)).permute(2, 1, 3, 0, 4)
    mixed = torch.nn.functional.scaled_dot_product_attention(turned(q), turned(k), v, is_causal=True)
    exact = theirs.out_proj(mixed.permute(2, 0, 1, 3).flatten(2))
    assert_close(ours(x.to(place), is_causal=True, positions=positions.to(place)), exact)


def test_a_gradient_that_reaches_a_module_is_an_error(device, place):
    norm, _ = pair(nn.RMSNorm(12), torch.nn.RMSNorm(12), device, place)
    loss = norm(torch.randn(2, 3, 12, device=place)).relu_().sum() + norm.weight.sum()
    with pytest.raises(UsageError, match="RMSNorm is for inference"):
        loss.backward()


@pytest.mark.parametrize(
    ("use", "words"),
    [
        (lambda: nn.Conv2d(1, 1, 3, padding_mode="reflect"), "pads only with zeros"),
        (lambda: nn.LayerNorm((2, 3))(torch.ones(3, 2)), r"ends in \(2, 3\)"),
        (lambda: nn.SelfAttention(8, 2, kdim=4), "another kdim or vdim"),
        (lambda: nn.SelfAttention(8, 2, add_bias_kv=True), "no add_bias_kv"),
        (lambda: nn.SelfAttention(8, 2, 0.1)(torch.ones(3, 8)), r"call \.eval\(\)"),
        (lambda: nn.SelfAttention(8, 2)(torch.ones(3, 4)), "the last of 8"),
        (lambda: nn.SelfAttention(8, 2)(torch.ones(3, 8), positions=torch.arange(3)), "has none"),
        (
            lambda: nn.SelfAttention(8, 2, rope=nn.RoPE())(torch.ones(3, 8), positions=[0, 1, 2]),
            "a tensor of",
        ),
        (lambda: nn.SelfAttention(8, 2, rope=True), "rope is a module"),
        (lambda: nn.LayerNorm(2)(torch.ones(2).numpy()), "takes a PyTorch tensor, not ndarray"),
    ],
)
def test_what_is_not_supported_is_refused_by_name(use, words):
    with pytest.raises(UsageError, match=words):
        use()


def test_the_modules_are_reached_from_the_library_as_pytorchs_are(monkeypatch):
    monkeypatch.delattr(kernels, "nn")
    assert kernels.nn is nn


def test_a_head_size_is_not_taken_for_a_ropes_base():
    with pytest.raises(TypeError):
        nn.RoPE(64)
