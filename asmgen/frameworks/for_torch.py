"""PyTorch custom operators."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from asmgen.core.errors import ToolError, UsageError
from asmgen.runtime.rehearsal import rehearsing

Function = Callable[..., Any]


@dataclass(frozen=True, slots=True)
class _Saved:
    """Marks the place of a tensor that autograd holds."""

    is_float: bool


def torch_op(
    name: str, *, mutates: Sequence[str] = (), backward: Function | None = None
) -> Callable[[Function], Any]:
    """Decorate a function that launches kernels, to make the operator `name`, as in "mylib::swiglu".

    Its parameters and result need annotations that PyTorch knows, such as `torch.Tensor` and `float`.
    `mutates` names those that its kernels write. `backward` is another such function. It takes the gradient
    of each result, then the positional arguments, the results and the keyword-only arguments, and gives
    a gradient for each positional tensor of floats.
    """
    try:
        import torch
    except ImportError:
        raise ToolError("torch_op needs PyTorch: pip install torch") from None
    if not isinstance(name, str) or name.count("::") != 1:
        raise UsageError(f'an operator is named as in @torch_op("mylib::swiglu"), not by {name!r}')
    written = (mutates,) if isinstance(mutates, str) else tuple(mutates)
    if written and backward:
        raise UsageError(f"{name} writes its arguments, and PyTorch can't differentiate such an operator")

    def decorate(function: Function) -> Any:
        try:
            operator = torch.library.custom_op(name, function, mutates_args=written)
        except ValueError as error:
            raise UsageError(f"{function.__name__} can't be the operator {name}: {error}") from None
        operator.register_fake(rehearsing()(function))
        if backward:
            gradients = torch_op(f"{name}_backward")(backward) if inspect.isfunction(backward) else backward
            operator.register_autograd(
                functools.partial(_differentiate, name, gradients), setup_context=_save
            )
        return operator

    return decorate


def _save(ctx: Any, inputs: Sequence[Any], output: Any, keyword_only_inputs: Any = None) -> None:
    results = output if isinstance(output, tuple) else (output,)
    tensors: list[Any] = []

    def set_aside(tensor: Any) -> _Saved:
        tensors.append(tensor)
        return _Saved(tensor.is_floating_point())

    ctx.inputs, ctx.results = _replaced(inputs, set_aside), _replaced(results, set_aside)
    ctx.keywords = keyword_only_inputs or {}
    ctx.save_for_backward(*tensors)


def _differentiate(name: str, backward: Function, ctx: Any, *gradients: Any) -> tuple[Any, ...]:
    saved = iter(ctx.saved_tensors)
    values = _replaced([*ctx.inputs, *ctx.results], lambda _: next(saved))
    # A gradient is often a broadcast, as that of a sum is, and a kernel that takes a pointer would refuse it.
    found = backward(*_replaced(gradients, lambda each: each.contiguous()), *values, **ctx.keywords)
    found = list(found) if isinstance(found, tuple | list) else [found]
    floats = sum(tensor.is_float for value in ctx.inputs for tensor in _tensors_in(value))
    if len(found) != floats:
        raise UsageError(f"{name} has {floats} tensors of floats, but got {len(found)} gradients")
    with_tensors = [value if _tensors_in(value) else None for value in ctx.inputs]
    return tuple(_replaced(with_tensors, lambda tensor: found.pop(0) if tensor.is_float else None))


def _tensors_in(value: Any) -> list[Any]:
    """An operator's argument or result is a tensor, a list of them, or holds none."""
    import torch

    members = value if isinstance(value, list) else [value]
    return members if all(isinstance(each, torch.Tensor | _Saved) for each in members) else []


def _replaced(values: Sequence[Any], change: Function) -> list[Any]:
    """`values`, with `change(tensor)` in place of each tensor in them."""

    def changed(value: Any) -> Any:
        return [*map(change, value)] if isinstance(value, list) else change(value)

    return [changed(value) if _tensors_in(value) else value for value in values]
