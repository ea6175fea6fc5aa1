import numpy as np
import pytest

from asmgen import UsageError
from asmgen.kernels import rope
from asmgen.kernels.layers import references
from asmgen.kernels.layers import rope as kernel
from asmgen.lang import bf16, f16, f32
from tests.kernels.layers.judging import arrays, assert_close, exactly, in_a_frame


@pytest.mark.parametrize("interleaved", [False, True])
def test_the_reference_multiplies_complex_numbers(interleaved):
    x = arrays(f32, (5, 6))[0].astype("f8")
    order = [0, 1, 2, 3, 4, 5] if interleaved else [0, 3, 1, 4, 2, 5]
    turns = np.exp(1j * np.outer(np.arange(7, 12), [1, 1 / 10, 1 / 100]))
    theirs = (x[:, order].copy().view("c16") * turns).view("f8")
    ours = references.rope(x, offset=7, base=1000, interleaved=interleaved)
    np.testing.assert_allclose(ours[:, order], theirs, atol=1e-12)


@pytest.mark.parametrize(("variant", "interleaved"), [("naive", False), ("auto", True)])
def test_a_late_position_is_turned_as_exactly_as_an_early_one(device, variant, interleaved):
    (x,), settings = arrays(f32, (2, 3, 5, 16)), {"offset": 10**7, "base": 5e5, "interleaved": interleaved}
    assert_close(rope(x, variant=variant, device=device, **settings), exactly(references.rope, x, **settings))


def test_a_thread_turns_several_heads_in_place_at_each_sequences_own_positions(device, monkeypatch):
    monkeypatch.setattr(kernel, "resident_threads", lambda device: 20)
    (x,), positions = arrays(bf16, (2, 7, 5, 8)), np.array([[[3, 1, 4, 1, 5]], [[-9, 2, 6, 5, 3]]])
    exact = exactly(references.rope, x, positions, offset=2)
    assert_close(rope(x, positions, offset=2, out=x, device=device), exact)


def test_the_heads_may_come_after_the_length(device):
    (x,) = arrays(f32, (1, 3, 4, 2))
    exact = exactly(references.rope, x.swapaxes(1, 2)).swapaxes(1, 2)
    assert_close(rope(x, np.arange(3, dtype="i4")[:, None], device=device), exact)


def test_a_view_is_right_with_its_infinities_and_its_surroundings_are_left_alone(device):
    (x,) = arrays(f16, (3, 4, 6))
    x[0, 1, 1], x[2, 3, 5] = np.inf, np.nan
    exact, (view, memory) = exactly(references.rope, x), in_a_frame(x, (1, 2, 0))
    assert_close(rope(view, out=view, device=device), exact)
    view[...] = np.nan
    assert np.isnan(memory).all()


@pytest.mark.parametrize("shape", [(0, 4), (3, 0), (0, 2, 4)])
def test_an_empty_array_stays_empty(device, shape):
    assert rope(np.ones(shape, "f4"), device=device).shape == shape


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"x": np.ones((4, 3), "f4")}, "an even head size"),
        ({"x": np.ones(4, "f4")}, r"\(\.\.\., length, head size\)"),
        ({"positions": np.ones(4, "f4")}, "positions of s32, s64"),
        ({"positions": np.arange(3)}, "or broadcast to that"),
        ({"offset": np.arange(4)}, "an array goes in positions"),
        ({"base": 0}, "base is a positive number"),
    ],
)
def test_misuse_is_named(changes, words):
    with pytest.raises(UsageError, match=words):
        rope(**{"x": np.ones((4, 2), "f4")} | changes)


@pytest.mark.hardware
@pytest.mark.parametrize("interleaved", [False, True])
def test_an_array_may_have_more_than_two_billion_elements(device, interleaved):
    torch = pytest.importorskip("torch")
    x = torch.randn(1, 1, 1031, 128, dtype=torch.float16, device="cuda")
    last = rope(x.expand(129, 127, -1, -1), interleaved=interleaved)[-1, -1].cpu().numpy()
    assert_close(last, exactly(references.rope, x[0, 0].cpu().numpy(), interleaved=interleaved))
