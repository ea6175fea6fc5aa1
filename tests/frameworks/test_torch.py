import pytest

from asmgen import UsageError, kernels, lang
from asmgen.frameworks import torch_op
from tests.frameworks import swiglu as plain
from tests.frameworks.compiling import compiled

torch = pytest.importorskip("torch")
Tensor = torch.Tensor


def swiglu_backward(
    grad: Tensor, gate: Tensor, up: Tensor, beta: float, out: Tensor
) -> tuple[Tensor, Tensor]:
    return plain.swiglu_backward(grad, gate, up, beta, out)


@torch_op("asmgen_tests::swiglu", backward=swiglu_backward)
def swiglu(gate: Tensor, up: Tensor, beta: float) -> Tensor:
    return plain.swiglu(gate, up, beta)


@torch_op("asmgen_tests::swiglu_into", mutates="out")
def swiglu_into(gate: Tensor, up: Tensor, out: Tensor) -> None:
    plain.swiglu(gate, up, 1.0, lambda _: out)


@torch_op("asmgen_tests::linear")
def linear(x: Tensor, weight: Tensor, *, activation: str) -> Tensor:
    return kernels.matmul(x, weight.T, activation=activation)


def reference(gate, up, beta):
    return up * gate * torch.sigmoid(beta * gate)


def test_an_operator_passes_pytorchs_own_checks(draw):
    torch.library.opcheck(swiglu, (draw(3, 5).requires_grad_(), draw(3, 5).requires_grad_(), 1.5))
    torch.library.opcheck(swiglu_into, (draw(7), draw(7), draw(7)))


def test_one_compilation_gives_pytorchs_values_and_gradients_at_every_size(draw, device):
    def loss(function, gate, up):
        return function(gate * 2, up, 1.5).sum()

    ours = compiled(lambda gate, up: loss(swiglu, gate, up), device, dynamic=True)
    with torch._dynamo.config.patch(error_on_recompile=True):
        for rows in (3, 40):
            inputs = [draw(rows, 5).requires_grad_() for _ in range(2)]
            got, wanted = ours(*inputs), loss(reference, *inputs)
            torch.testing.assert_close(got, wanted)
            torch.testing.assert_close(torch.autograd.grad(got, inputs), torch.autograd.grad(wanted, inputs))


@lang.kernel(block=15)
def double(x: lang.Tensor[lang.f32]) -> None:
    x[lang.thread_id.x] *= 2


@pytest.mark.parametrize("way", ["library", "decorated", "loaded"])
def test_a_bare_launch_runs_between_compiled_graphs(draw, device, way):
    graphs, loaded = [], double.loaded(device)

    def model(x):
        y = torch.sin(x)
        if way == "library":
            kernels.add(y, y, out=y, device=device)
        else:
            (loaded if way == "loaded" else double)[1](y)
        return torch.exp(y)

    def record(graph, _):
        graphs.append([node.target for node in graph.graph.nodes if node.op == "call_function"])
        return graph

    x = draw(15)
    torch.testing.assert_close(torch.compile(model, backend=record)(x), (2 * x.sin()).exp())
    assert graphs == [[torch.sin], [torch.exp]]


def test_lists_of_tensors_and_plain_results_are_differentiated(draw):
    def backward(
        grads: list[Tensor], _: int | None, xs: list[Tensor], scales: list[int], ys: list[Tensor], count: int
    ) -> list[Tensor]:
        return [2 * scale * x * grad for scale, x, grad in zip(scales, xs, grads, strict=True)]

    def squares(xs: list[Tensor], scales: list[int]) -> tuple[list[Tensor], int]:
        return [scale * x * x for scale, x in zip(scales, xs, strict=True)], len(xs)

    xs = [draw(3).requires_grad_() for _ in range(2)]
    got, wanted = (
        torch.autograd.grad(sum(function(xs, [2, 3])[0]).sum(), xs)
        for function in (torch_op("asmgen_tests::squares", backward=backward)(squares), squares)
    )
    torch.testing.assert_close(got, wanted)


def test_a_write_to_an_argument_is_seen_by_compiled_code(draw, device):
    def function(gate, up):
        out = torch.empty_like(gate)
        swiglu_into(gate, up, out)
        return out + 1

    gate, up = draw(9), draw(9)
    torch.testing.assert_close(compiled(function, device)(gate, up), reference(gate, up, 1) + 1)


@pytest.mark.target("sm_90a")
def test_a_library_function_needs_no_rule_for_its_shapes(draw, device):
    x, weight = draw(2, 3, 20).round().half(), draw(11, 20).round().half()
    ours = compiled(lambda x, weight: linear(x, weight, activation="relu").flatten(1), device)
    torch.testing.assert_close(ours(x, weight), (x @ weight.T).relu().flatten(1))


@pytest.mark.hardware
def test_compiled_code_replays_as_a_cuda_graph(draw):
    ours = torch.compile(lambda gate, up: swiglu(gate, up, 1.0) + 1, fullgraph=True, mode="reduce-overhead")
    for _ in range(4):
        gate, up = draw(100), draw(100)
        torch.testing.assert_close(ours(gate, up), reference(gate, up, 1) + 1)
    assert not torch._dynamo.utils.counters["inductor"]["cudagraph_skips"]


@pytest.mark.parametrize(
    ("misuse", "words"),
    [
        (lambda: torch_op("swiglu"), "mylib::swiglu"),
        (lambda: torch_op("asmgen_tests::bare")(plain.swiglu), "annotation"),
        (lambda: torch_op("asmgen_tests::both", mutates=["x"], backward=swiglu_backward), "differentiate"),
    ],
)
def test_misuse_is_named(misuse, words):
    with pytest.raises(UsageError, match=words):
        misuse()
